//! The last page of someone's part, with the plan's completion code or address if it has one.

use snapback_shared::protocol::step::Exit;

use super::dialog::{GUARD_S, notice};
use crate::paint::colour::GOLD;
use crate::ui::{Arrows, BODY, Frame, Page, centred, foot};

/// Good news with no code goes away by itself after this long.
const CLOSES_AFTER_S: f64 = 6.0;

pub(super) struct Farewell {
    page: Page,
    exit: Exit,
    completion: Option<String>,
    copied: bool,
}

impl Farewell {
    pub(super) fn new(exit: Exit, completion: Option<String>) -> Self {
        Self { page: Page::new().guarded(GUARD_S), exit, completion, copied: false }
    }

    /// Returns whether it is to close.
    pub(super) fn frame(&mut self, frame: &mut Frame) -> bool {
        let (title, words) = match self.exit {
            Exit::Finished => ("farewell.finished", "farewell.finished_text"),
            Exit::Released => ("farewell.released", "farewell.released_text"),
            Exit::Declined => ("farewell.declined", "farewell.declined_text"),
            Exit::Stopped => ("farewell.stopped", "farewell.stopped_text"),
            Exit::Dismissed => ("farewell.dismissed", "farewell.dismissed_text"),
            Exit::ScreenedOut => ("farewell.screened_out", "farewell.screened_out_text"),
            Exit::Unpaired => ("farewell.unpaired", "farewell.unpaired_text"),
        };
        let title = frame.word(title);
        let words = frame.word(words);
        let close = frame.word("button.close");
        let is_address = self.completion.as_ref().is_some_and(|completion| completion.contains("://"));
        let asks = frame.word(if is_address { "farewell.address" } else { "farewell.code" });
        #[cfg(target_family = "wasm")]
        crate::window::browser::conclude(
            "farewell",
            &[&words, &title, &asks, self.completion.as_deref().unwrap_or_default()],
        );
        let Some(completion) = &self.completion else {
            return notice(frame, &mut self.page, &title, &words, &close)
                || self.exit == Exit::Finished && self.page.age_s(frame) > CLOSES_AFTER_S;
        };
        let room = frame.card(&title, 460.0, 220.0);
        self.page.begin(frame, Arrows::All);
        frame.canvas.label(&words, centred(room.y - 4.0, room.w, 48.0), BODY.centred());
        frame.canvas.label(&asks, centred(room.y + 48.0, room.w, 20.0), BODY.centred());
        let style = BODY.sized(18.0).bold().centred().tinted(GOLD);
        frame.canvas.label(completion, centred(room.y + 70.0, room.w, 48.0), style);
        // It comes first and so has the focus: one Enter too many must not lose the code.
        let copy = frame.word(if self.copied { "farewell.copied" } else { "farewell.copy" });
        if self.page.button(frame, foot(room, 0, 2), &copy) {
            frame.requests.copy = Some(completion.clone());
            self.copied = true;
        }
        self.page.button(frame, foot(room, 1, 2), &close)
    }
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;

    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn a_completion_code_outlasts_time_and_the_enter_key() {
        for (completion, closes) in [(None, true), (Some("C0DE".to_string()), false)] {
            let (mut rig, mut page) = (Rig::default(), Farewell::new(Exit::Finished, completion));
            let closed = (0..20).any(|_| {
                rig.tap(KeyCode::Enter);
                rig.frame(1.0, |frame| page.frame(frame))
            });
            assert_eq!((closed, page.copied), (closes, !closes));
        }
    }
}
