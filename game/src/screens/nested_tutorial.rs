//! The tutorial within a study: a local session, played while the study's connection stays up.

use snapback_shared::protocol::step::Syllabus;

use super::dialog::{GUARD_S, notice};
use super::{Choice, Ending, Session, backdrop, failure};
use crate::Error;
use crate::ui::{Frame, Page};

pub(super) struct NestedTutorial {
    syllabus: Syllabus,
    /// How many lessons need not be done again.
    pub passed: usize,
    session: Option<Result<Box<Session>, Error>>,
    page: Page,
}

impl NestedTutorial {
    pub(super) fn new(syllabus: Syllabus) -> Self {
        Self { syllabus, passed: 0, session: None, page: Page::new().guarded(GUARD_S) }
    }

    /// Returns whether the participant is through.
    pub(super) fn frame(&mut self, frame: &mut Frame) -> bool {
        // As in a study of clips.
        if self.syllabus == Syllabus::default() {
            return true;
        }
        let choice = Choice::Tutorial { syllabus: self.syllabus, passed: self.passed };
        let launcher = frame.launcher;
        match self.session.get_or_insert_with(|| Session::start(choice, launcher, None).map(Box::new)) {
            Ok(session) => {
                let ending = session.show(frame);
                self.passed = session.lessons_passed();
                match ending {
                    Some(Ending::Over) => return true,
                    Some(Ending::Then(_)) => self.session = None,
                    Some(Ending::Failed(failure)) => self.session = Some(Err(failure.into())),
                    None => {}
                }
            }
            Err(cause) => {
                backdrop::still(frame);
                let cause = failure::explain(frame.canvas, cause);
                let words = frame.phrase("tutorial.failed_text", &[("cause", &cause)]);
                let (title, again) = (frame.word("tutorial.failed"), frame.word("button.try_again"));
                if notice(frame, &mut self.page, &title, &words, &again) {
                    *self = Self::new(self.syllabus);
                }
            }
        }
        false
    }
}
