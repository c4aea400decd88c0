//! The screens around the intervals of a threshold trial. They are the same whatever its value.

use snapback_shared::protocol::message::Reply;
use snapback_shared::protocol::question::Response;

use super::backdrop;
use crate::paint::colour::GOLD;
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Frame, MIDDLE, Page, foot, keys};

/// The keys of the two answers. The arrows and the letters are still in use when the question appears.
const KEYS: [&str; 2] = ["1", "2"];
/// How long the question ignores keys, and clicks, which a player who was shooting goes on making.
const GUARDS_S: (f64, f64) = (0.2, 0.7);

/// What is shown while the interval with this number is on its way. After the last, that is the question.
pub fn lead_in(frame: &mut Frame, coming: u32, of: u32) {
    backdrop::still(frame);
    frame.requests.cursor = false;
    if coming <= of {
        let sign = if of > 1 { coming.to_string() } else { "+".into() };
        frame.canvas.text(
            &sign,
            point(MIDDLE, 160.0),
            BODY.sized(44.0).bold().centred().outlined().tinted(GOLD),
        );
    }
}

/// The title and the words that explain the task.
pub fn introduction(frame: &Frame, intervals: u32) -> (String, String) {
    let key = if intervals > 1 { "trial.two_intervals" } else { "trial.one_interval" };
    (frame.word("trial.title").to_string(), frame.phrase(key, &[("first", &KEYS[0]), ("second", &KEYS[1])]))
}

/// The question after a trial, which one key or one click answers.
pub struct Judgement {
    page: Page,
    intervals: u32,
}

impl Judgement {
    pub fn new(intervals: u32) -> Self {
        Self { page: Page::new().guarded(GUARDS_S.0), intervals }
    }

    pub fn frame(&mut self, frame: &mut Frame, question: &str) -> Option<Reply> {
        let room = frame.card(question, 460.0, 130.0);
        self.page.begin(frame, Arrows::Neither);
        let age_s = self.page.age_s(frame);
        let labels =
            if self.intervals > 1 { ["trial.first", "trial.second"] } else { ["trial.yes", "trial.no"] };
        let mut chosen = None;
        for (index, (key, label)) in KEYS.into_iter().zip(labels).enumerate() {
            let area: Area = foot(room, index, 2);
            keys::centre(
                frame.canvas,
                &format!("{{{key}}}"),
                area.center() - point(0.0, 32.0),
                BODY.sized(14.0),
            );
            let clicked =
                self.page.mouse_button(frame, area, &frame.word(label), false) && age_s >= GUARDS_S.1;
            let typed = age_s >= GUARDS_S.0
                && !frame.input.pressed.is_empty()
                && frame.input.digit() == key.parse().ok();
            chosen = chosen.or((clicked || typed).then_some(index));
        }
        Some(Reply::Answer(Response::Chosen(vec![chosen?]), (1000.0 * age_s).round() as u32))
    }
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;

    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn one_key_answers_but_none_that_is_left_over_from_play() {
        let (mut rig, mut page) = (Rig::default(), Judgement::new(2));
        let mut after = |seconds: f64, key| {
            rig.tap(key);
            rig.frame(seconds, |frame| page.frame(frame, "Which?"))
        };
        assert_eq!([after(0.0, KeyCode::Key1), after(0.1, KeyCode::Key1)], [None, None]);
        for key in [KeyCode::Left, KeyCode::Space, KeyCode::Enter, KeyCode::Key3] {
            assert_eq!(after(0.1, key), None);
        }
        assert_eq!(after(0.1, KeyCode::Key2), Some(Reply::Answer(Response::Chosen(vec![1]), 600)));
    }
}
