//! The last page of someone's part, with the plan's completion code or address if it has one.

use snapback_shared::protocol::step::{Cause, Exit, NextVisit};

use super::dialog::{GUARD_S, Verdict};
use crate::paint::colour::GOLD;
use crate::ui::{Arrows, BODY, Frame, Page, centred, foot};

/// Good news with no code goes away by itself after this long.
const CLOSES_AFTER_S: f64 = 6.0;

pub(super) struct Farewell {
    page: Page,
    exit: Exit,
    cause: Option<Cause>,
    completion: Option<String>,
    next_visit: Option<NextVisit>,
    copied: bool,
}

fn why(cause: Cause) -> &'static str {
    match cause {
        Cause::Full => "cause.full",
        Cause::Waited => "cause.waited",
        Cause::Network => "cause.network",
        Cause::FrameRate => "cause.frame_rate",
        Cause::FrameRateAgain => "cause.frame_rate_again",
    }
}

impl Farewell {
    pub(super) fn new(
        exit: Exit,
        cause: Option<Cause>,
        completion: Option<String>,
        next_visit: Option<NextVisit>,
    ) -> Self {
        Self { page: Page::new().guarded(GUARD_S), exit, cause, completion, next_visit, copied: false }
    }

    fn may_try_again(&self) -> bool {
        self.cause == Some(Cause::FrameRate)
    }

    /// Whether a game that is closed before this page is has anything to come back for.
    pub(super) fn is_worth_returning_to(&self) -> bool {
        self.completion.is_some() || self.may_try_again()
    }

    /// Its title, and its words.
    fn words(&self, frame: &Frame) -> (String, String) {
        let (title, words) = match self.exit {
            // Whoever is told of a failed check warns the next.
            Exit::Finished | Exit::Inattentive => ("farewell.finished", "farewell.finished_text"),
            Exit::Released => ("farewell.released", "farewell.released_text"),
            Exit::Declined => ("farewell.declined", "farewell.declined_text"),
            Exit::Stopped => ("farewell.stopped", "farewell.stopped_text"),
            Exit::Dismissed => ("farewell.dismissed", "farewell.dismissed_text"),
            Exit::ScreenedOut if self.cause.is_none() => ("farewell.ineligible", "farewell.ineligible_text"),
            Exit::ScreenedOut => ("farewell.screened_out", "farewell.screened_out_text"),
            Exit::Unpaired if self.next_visit.is_some() => {
                ("farewell.unpaired", "farewell.unpaired_again_text")
            }
            Exit::Unpaired => ("farewell.unpaired", "farewell.unpaired_text"),
        };
        let mut lines = Vec::from_iter(self.cause.map(|cause| frame.word(why(cause)).to_string()));
        lines.push(frame.word(words).to_string());
        if let Some(NextVisit { number, of, .. }) = self.next_visit {
            lines.push(frame.phrase("farewell.next_visit", &[("number", &number), ("of", &of)]));
        }
        (frame.word(title).to_string(), lines.join("\n"))
    }

    /// The words on the button that begins the next visit, if there is one.
    fn offer(&self, frame: &Frame) -> Option<String> {
        let next = self.next_visit.filter(|next| next.is_offered)?;
        Some(frame.phrase("farewell.begin_visit", &[("number", &next.number)]))
    }

    pub(super) fn frame(&mut self, frame: &mut Frame) -> Option<Verdict> {
        let (title, words) = self.words(frame);
        let is_address = self.completion.as_ref().is_some_and(|completion| completion.contains("://"));
        let asks = frame.word(if is_address { "farewell.address" } else { "farewell.code" });
        let again = frame.word("button.try_again");
        let offer = self.offer(frame);
        #[cfg(target_family = "wasm")]
        crate::window::browser::conclude(
            "farewell",
            &[
                &words,
                &title,
                &asks,
                self.completion.as_deref().unwrap_or_default(),
                if self.may_try_again() { &again } else { "" },
                offer.as_deref().unwrap_or_default(),
            ],
        );
        let words_px =
            48.0 + 44.0 * f32::from(u8::from(self.cause.is_some()) + u8::from(self.next_visit.is_some()));
        let code_px = if self.completion.is_some() { 80.0 } else { 0.0 };
        let room = frame.card(&title, 480.0, 92.0 + words_px + code_px);
        self.page.begin(frame, Arrows::All);
        frame.canvas.label(&words, centred(room.y - 4.0, room.w, words_px), BODY.centred());
        let count =
            1 + usize::from(self.completion.is_some()) + usize::from(self.may_try_again() || offer.is_some());
        if let Some(completion) = &self.completion {
            frame.canvas.label(&asks, centred(room.y + words_px, room.w, 20.0), BODY.centred());
            let style = BODY.sized(18.0).bold().centred().tinted(GOLD);
            frame.canvas.label(completion, centred(room.y + words_px + 22.0, room.w, 48.0), style);
            // It comes first and so has the focus: one Enter too many must not lose the code.
            let copy = frame.word(if self.copied { "farewell.copied" } else { "farewell.copy" });
            if self.page.button(frame, foot(room, 0, count), &copy) {
                frame.requests.copy = Some(completion.clone());
                self.copied = true;
            }
        }
        if self.may_try_again() && self.page.button(frame, foot(room, count - 2, count), &again) {
            return Some(Verdict::TryAgain);
        }
        if offer.is_some_and(|offer| self.page.button(frame, foot(room, count - 2, count), &offer)) {
            return Some(Verdict::NextVisit);
        }
        let has_timed_out = matches!(self.exit, Exit::Finished | Exit::Inattentive)
            && self.completion.is_none()
            && self.next_visit.is_none()
            && self.page.age_s(frame) > CLOSES_AFTER_S;
        let closes = self.page.button(frame, foot(room, count - 1, count), &frame.word("button.close"));
        (closes || has_timed_out).then_some(Verdict::Close)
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
            let (mut rig, mut page) = (Rig::default(), Farewell::new(Exit::Finished, None, completion, None));
            let closed = (0..20).any(|_| {
                rig.tap(KeyCode::Enter);
                rig.frame(1.0, |frame| page.frame(frame).is_some())
            });
            assert_eq!((closed, page.copied), (closes, !closes));
        }
    }
}
