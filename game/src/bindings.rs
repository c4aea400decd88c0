//! What the keys and buttons that are down mean in play.

use snapback_shared::client::view::{Controls, Select};
pub(crate) use snapback_shared::keys::{Action, Bindings};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};

use crate::input::Input;
use crate::paint::{HEIGHT, Point, WIDTH, point};

/// Each action, the key of its title, and its button.
pub(crate) const ACTIONS: [(Action, &str, Buttons); 9] = [
    (Action::Left, "action.left", Buttons::LEFT),
    (Action::Right, "action.right", Buttons::RIGHT),
    (Action::Jump, "action.jump", Buttons::JUMP),
    (Action::Crouch, "action.crouch", Buttons::CROUCH),
    (Action::Fire, "action.fire", Buttons::FIRE),
    (Action::Scope, "action.scope", Buttons::SCOPE),
    (Action::Reload, "action.reload", Buttons::RELOAD),
    (Action::NextWeapon, "action.next_weapon", Buttons::NONE),
    (Action::PreviousWeapon, "action.previous_weapon", Buttons::NONE),
];

/// Switches the sound off and on during a round, unless an action has it.
pub(crate) const MUTE: &str = "M";

/// Whether a key or a button is one that a player uses in a round: an action's, a weapon's digit, or [`MUTE`].
pub(crate) fn is_used_in_play(bindings: &Bindings, key: &str) -> bool {
    bindings.uses(key) || key.trim_start_matches("Kp").parse::<u8>().is_ok() || key == MUTE
}

/// What the input means in play, the wheel aside.
pub(crate) fn controls(bindings: &Bindings, input: &Input) -> Controls {
    let mut controls = Controls { pointer: aim_at(input.pointer), ..Controls::default() };
    for (action, _, button) in ACTIONS {
        let keys = bindings.keys(action);
        let among = |names: &[String]| names.iter().any(|name| keys.contains(&name.as_str()));
        controls.held |= button.when(among(&input.held));
        controls.pressed |= button.when(among(&input.pressed));
        match action {
            Action::NextWeapon if among(&input.pressed) => controls.select = Some(Select::Next),
            Action::PreviousWeapon if among(&input.pressed) => controls.select = Some(Select::Previous),
            _ => {}
        }
    }
    // A key that does something else chooses no weapon, even if it types a digit.
    let is_free = |digit: &u32| {
        ![digit.to_string(), format!("Kp{digit}")].iter().any(|key| bindings.uses(key) && input.hit(key))
    };
    if let Some(digit @ 1..) = input.digit().filter(is_free) {
        controls.select = Some(Select::Weapon(digit as u8 - 1));
    }
    controls
}

/// The mouse in the simulation's units. In the letterbox it aims at the view's edge.
fn aim_at(pointer: Point) -> Vec2 {
    let units = pointer.clamp(Point::ZERO, point(WIDTH, HEIGHT)) * UNITS as f32;
    Vec2::new(units.x as i32, units.y as i32)
}

#[cfg(test)]
mod tests {
    use macroquad::input::KeyCode;
    use macroquad::miniquad::{EventHandler, KeyMods};

    use super::*;

    fn usual(input: &Input) -> Controls {
        controls(&Bindings::default(), input)
    }

    #[test]
    fn a_tap_within_one_frame_counts_once() {
        let mut input = Input::default();
        input.key_down_event(KeyCode::Up, KeyMods::default(), false);
        input.key_up_event(KeyCode::Up, KeyMods::default());
        let controls = usual(&input);
        assert_eq!((controls.pressed, controls.held), (Buttons::JUMP, Buttons::NONE));
        input.next_frame();
        assert_eq!(usual(&input).pressed, Buttons::NONE);
    }

    #[test]
    fn a_repeat_is_no_press_but_the_first_press_after_losing_focus_is() {
        let mut input = Input::default();
        input.key_down_event(KeyCode::D, KeyMods::default(), false);
        input.next_frame();
        input.key_down_event(KeyCode::D, KeyMods::default(), true);
        assert_eq!(usual(&input).pressed, Buttons::NONE);
        input.window_minimized_event();
        assert_eq!(usual(&input).held, Buttons::NONE);
        input.key_down_event(KeyCode::D, KeyMods::default(), true);
        assert_eq!(usual(&input).pressed, Buttons::RIGHT);
    }
}
