//! The screens around the intervals of a threshold trial. They are the same whatever its value.

use snapback_shared::keys::names;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::Reply;

use super::backdrop;
use crate::bindings::{Bindings, is_used_in_play};
use crate::input::MOUSE;
use crate::paint::colour::{DANGER, GOLD, GOOD};
use crate::paint::point;
use crate::ui::{BODY, Frame, MIDDLE, foot, keys};

/// The keys of the two answers, side by side and within reach of the hand that runs.
const USUAL_KEYS: [&str; 2] = ["V", "B"];
/// An answer that comes sooner than this was given before the question was seen.
const GUARD_S: f64 = 0.2;

/// The keys of the two answers. The question appears while the player is still playing, so neither is used in play.
fn answer_keys(bindings: &Bindings) -> [&'static str; 2] {
    let others =
        names().filter(|key| !USUAL_KEYS.contains(key) && !MOUSE.iter().any(|(_, name)| name == key));
    let mut free = USUAL_KEYS.into_iter().chain(others).filter(|key| !is_used_in_play(bindings, key));
    // A plan gives an action four keys at most, which leaves some free.
    USUAL_KEYS.map(|usual| free.next().unwrap_or(usual))
}

/// What is shown while the interval with this number is on its way. After the last, that is the question.
pub(super) fn lead_in(frame: &mut Frame, coming: u32, of: u32) {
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

/// Whether the answer was right.
pub(super) fn feedback(frame: &mut Frame, right: bool) {
    let (sign, words, colour) =
        if right { ("✓", "trial.right", GOOD) } else { ("✕", "trial.wrong", DANGER) };
    frame.requests.cursor = false;
    let line = format!("{sign} {}", frame.word(words));
    frame.canvas.text(
        &line,
        point(MIDDLE, 160.0),
        BODY.sized(30.0).bold().centred().outlined().tinted(colour),
    );
}

/// The title and the words that explain the task.
pub(super) fn introduction(frame: &Frame, intervals: u32, is_practice: bool) -> (String, String) {
    let title = if is_practice { "trial.practice" } else { "trial.title" };
    let key = if intervals > 1 { "trial.two_intervals" } else { "trial.one_interval" };
    let [first, second] = answer_keys(&frame.options.keys).map(|key| frame.canvas.legend(key));
    (frame.word(title).to_string(), frame.phrase(key, &[("first", &first), ("second", &second)]))
}

/// The question after a trial, which one key answers. It has no buttons, since a shot would land on them.
pub(super) struct Judgement {
    shown_s: Option<f64>,
    intervals: u32,
}

impl Judgement {
    pub(super) fn new(intervals: u32) -> Self {
        Self { shown_s: None, intervals }
    }

    pub(super) fn frame(&mut self, frame: &mut Frame, question: &str) -> Option<Reply> {
        let room = frame.card(question, 460.0, 130.0);
        let age_s = frame.time_s - *self.shown_s.get_or_insert(frame.time_s);
        let labels =
            if self.intervals > 1 { ["trial.first", "trial.second"] } else { ["trial.yes", "trial.no"] };
        let answer_keys = answer_keys(&frame.options.keys);
        for (index, (key, label)) in answer_keys.into_iter().zip(labels).enumerate() {
            let area = foot(room, index, 2);
            keys::centre(
                frame.canvas,
                &format!("{{{key}}}"),
                area.center() - point(0.0, 30.0),
                BODY.sized(18.0),
            );
            frame.canvas.label(&frame.word(label), area, BODY.sized(13.0).bold().centred());
        }
        if age_s < GUARD_S {
            return None;
        }
        let chosen = answer_keys.iter().position(|key| frame.input.hit(key))?;
        Some(Reply::answer(Response::Chosen(vec![chosen]), (1000.0 * age_s).round() as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bindings::Action;
    use crate::ui::rig::Rig;

    /// What a question that has been showing for a second makes of a key.
    fn answer_to(key: &str, bindings: &Bindings) -> Option<Reply> {
        let (mut rig, mut page) = (Rig::default(), Judgement::new(2));
        rig.options.keys = bindings.clone();
        rig.frame(0.0, |frame| page.frame(frame, "Which?"));
        rig.input.press(key.into());
        rig.frame(1.0, |frame| page.frame(frame, "Which?"))
    }

    #[test]
    fn only_two_keys_answer_and_a_key_that_an_action_takes_stops_doing_so() {
        let answering = |bindings: &Bindings| -> Vec<&str> {
            names().filter(|key| answer_to(key, bindings).is_some()).collect()
        };
        let mut bindings = Bindings::default();
        assert_eq!(answering(&bindings), ["B", "V"]);
        assert_eq!(answer_to("B", &bindings), Some(Reply::answer(Response::Chosen(vec![1]), 1000)));
        bindings.bind(Action::Fire, "V");
        bindings.bind(Action::Reload, "C");
        assert_eq!(answering(&bindings), ["B", "F"]);
    }

    #[test]
    fn no_click_answers_wherever_it_lands() {
        let (mut rig, mut page) = (Rig::default(), Judgement::new(2));
        for cell in 0..32 * 18 {
            let at = point((cell % 32) as f32, (cell / 32) as f32) * 20.0;
            rig.mouse(at, true);
            rig.mouse(at, false);
            assert_eq!(rig.frame(0.5, |frame| page.frame(frame, "Which?")), None, "{at}");
        }
    }

    #[test]
    fn a_key_that_went_down_too_soon_does_not_answer_by_being_held() {
        let (mut rig, mut page) = (Rig::default(), Judgement::new(2));
        for _ in 0..10 {
            rig.input.press("V".into());
            assert_eq!(rig.frame(0.1, |frame| page.frame(frame, "Which?")), None);
        }
    }
}
