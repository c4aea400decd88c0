//! A round can end while its player is firing. What follows waits until they have stopped, however long that takes.

use crate::bindings::is_used_in_play;
use crate::ui::Frame;

/// Someone who has pressed nothing of play for this long has stopped playing.
const QUIET_S: f64 = 0.8;

#[derive(Default)]
pub(super) struct LeftoverInput {
    /// When the round was last on, or play's keys and buttons were last pressed since. `None` once they have stopped.
    last_s: Option<f64>,
}

impl LeftoverInput {
    /// Call it in each frame. Only presses count: what is held presses no button, and a stuck key must not hold a page up.
    pub(super) fn watch(&mut self, frame: &Frame, is_playing: bool) {
        self.last_s.take_if(|last_s| frame.time_s - *last_s >= QUIET_S);
        let presses = frame.input.pressed.iter().any(|key| is_used_in_play(&frame.options.keys, key));
        if is_playing || presses && self.goes_on() {
            self.last_s = Some(frame.time_s);
        }
    }

    /// Whether what is pressed may still be meant for the round.
    pub(super) fn goes_on(&self) -> bool {
        self.last_s.is_some()
    }
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;

    use super::*;
    use crate::bindings::Action;
    use crate::ui::rig::Rig;

    #[test]
    fn it_lasts_as_long_as_the_player_goes_on_and_does_not_begin_again() {
        for key in [KeyCode::Key2, KeyCode::Left, KeyCode::Enter] {
            let (mut rig, mut leftover) = (Rig::default(), LeftoverInput::default());
            rig.options.keys.bind(Action::Fire, "Enter");
            rig.frame(0.0, |frame| leftover.watch(frame, true));
            let mut goes_on_after = |seconds| {
                rig.tap(key);
                rig.frame(seconds, |frame| leftover.watch(frame, false));
                leftover.goes_on()
            };
            assert!((0..20).all(|_| goes_on_after(0.5)), "{key:?}");
            assert!(!goes_on_after(1.0) && !goes_on_after(0.1), "{key:?}");
        }
    }
}
