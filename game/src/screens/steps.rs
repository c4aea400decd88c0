//! The page for each step of a session.

use snapback_shared::protocol::step::{Questions, Reply, Step};

use super::dialog::{GUARD_S, Verdict};
use super::document::Document;
use super::farewell::Farewell;
use super::nested_tutorial::NestedTutorial;
use super::question::QuestionPage;
use super::trial::{self, Judgement};
use super::{backdrop, ready, waiting};
use crate::draft::Draft;
use crate::ui::{Frame, Page};

/// What a step's page remembers.
pub(super) enum StepPage {
    Plain(Page),
    /// A wait, and when it began.
    Wait(f64),
    Document(Document),
    /// A break, and when it ends.
    Break(Document, f64),
    Question(Box<QuestionPage>),
    Judgement(Judgement),
    Tutorial(NestedTutorial),
    Farewell(Farewell),
}

impl StepPage {
    /// For a step that came at `time_s`.
    pub(super) fn new(step: &Step, time_s: f64) -> Self {
        let plain = || Self::Plain(Page::new().guarded(GUARD_S));
        match step {
            Step::Consent(text) | Step::Instructions { text, .. } | Step::Debrief(text) => {
                Self::Document(Document::new(text))
            }
            Step::Break { text, left_s, .. } => Self::Break(Document::new(text), time_s + f64::from(*left_s)),
            Step::Questions(page) => QuestionPage::new(&page.instructions, &page.items)
                .map_or_else(plain, |page| Self::Question(Box::new(page))),
            Step::Judgement { intervals, .. } => Self::Judgement(Judgement::new(*intervals)),
            Step::Tutorial(syllabus) => Self::Tutorial(NestedTutorial::new(*syllabus)),
            Step::End { exit, cause, completion, next_visit } => {
                Self::Farewell(Farewell::new(*exit, *cause, completion.clone(), *next_visit))
            }
            Step::Queueing(_) | Step::Waiting(_) => Self::Wait(time_s),
            Step::Screening | Step::Ready { .. } | Step::Playing | Step::Feedback { .. } => plain(),
        }
    }

    /// What has been done on it so far, if that would be a loss.
    pub(super) fn draft(&self) -> Option<Draft> {
        match self {
            Self::Question(page) => Some(Draft::Answers(page.draft())),
            Self::Tutorial(tutorial) => Some(Draft::Lessons(tutorial.passed)),
            _ => None,
        }
    }

    /// Goes on from there.
    pub(super) fn restore(&mut self, draft: &Draft) {
        match (self, draft) {
            (Self::Question(page), Draft::Answers(answers)) => page.restore(answers),
            (Self::Tutorial(tutorial), Draft::Lessons(passed)) => tutorial.passed = *passed,
            _ => {}
        }
    }

    /// Draws the page that was made for `step`. A player who is `alone` has no rounds to count.
    pub(super) fn frame(&mut self, frame: &mut Frame, step: &Step, alone: bool) -> Option<Verdict> {
        if !matches!(self, Self::Tutorial(_)) {
            backdrop::still(frame);
        }
        let go_on = |done: bool| done.then_some(Verdict::Reply(Reply::Continue));
        match (self, step) {
            (Self::Document(document), Step::Consent(_)) => return document.consent(frame),
            (Self::Document(document), Step::Instructions { title, .. }) => {
                return go_on(document.instructions(frame, title));
            }
            (Self::Document(document), _) => return go_on(document.debrief(frame)),
            (Self::Question(page), Step::Questions(Questions { heading, number, of, .. })) => {
                return page.frame(frame, heading, *number, *of).map(Verdict::Reply);
            }
            (Self::Plain(page), Step::Ready { round, intervals: None }) => {
                return go_on(ready::ready(frame, page, *round, alone));
            }
            (Self::Plain(page), Step::Ready { round, intervals: Some(intervals) }) => {
                let (title, words) = trial::introduction(frame, *intervals, round.practice);
                return go_on(ready::ready_for(frame, page, round.activity, &title, &words));
            }
            (Self::Judgement(page), Step::Judgement { question, .. }) => {
                return page.frame(frame, &question.text).map(Verdict::Reply);
            }
            (Self::Tutorial(tutorial), _) => return go_on(tutorial.frame(frame)),
            (Self::Farewell(page), _) => return page.frame(frame),
            (Self::Break(document, until_s), Step::Break { title, .. }) => {
                document.rest(frame, title, (*until_s - frame.time_s).ceil() as u32);
            }
            (_, Step::Feedback { right }) => trial::feedback(frame, *right),
            (_, Step::Screening) => waiting::for_screening(frame),
            (Self::Wait(since_s), Step::Queueing(queue)) => {
                waiting::in_queue(frame, *queue, frame.time_s - *since_s)
            }
            // A short one shows nothing.
            (Self::Wait(since_s), Step::Waiting(wait)) if frame.time_s - *since_s > GUARD_S => {
                waiting::in_session(frame, *wait, frame.time_s - *since_s);
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;

    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn a_break_has_no_way_on_until_the_server_ends_it() {
        let rest = Step::Break { title: "Rest".into(), text: "Look away.".into(), left_s: 2 };
        let rested = Step::Instructions { title: "Rest".into(), text: "Look away.".into() };
        for (step, goes_on) in [(rest, false), (rested, true)] {
            let (mut rig, mut page) = (Rig::default(), StepPage::new(&step, 0.0));
            let went_on = (0..10).any(|_| {
                rig.tap(KeyCode::Enter);
                matches!(
                    rig.frame(0.5, |frame| page.frame(frame, &step, false)),
                    Some(Verdict::Reply(Reply::Continue))
                )
            });
            assert_eq!(went_on, goes_on, "{step:?}");
        }
    }
}
