//! Which keys and buttons do what.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use snapback_shared::client::view::{Controls, Select};
use snapback_shared::sim::command::Buttons;
use snapback_shared::sim::geometry::{UNITS, Vec2};

use crate::input::{Input, LEFT_CLICK, RIGHT_CLICK};
use crate::paint::{HEIGHT, Point, WIDTH, point};

/// Something that a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Left,
    Right,
    Jump,
    Crouch,
    Fire,
    Scope,
    Reload,
    NextWeapon,
    PreviousWeapon,
}

/// Each action, the key of its title, its button and its default keys.
pub const ACTIONS: [(Action, &str, Buttons, &[&str]); 9] = [
    (Action::Left, "action.left", Buttons::LEFT, &["A", "Left"]),
    (Action::Right, "action.right", Buttons::RIGHT, &["D", "Right"]),
    (Action::Jump, "action.jump", Buttons::JUMP, &["Space", "W", "Up"]),
    (Action::Crouch, "action.crouch", Buttons::CROUCH, &["S", "Down"]),
    (Action::Fire, "action.fire", Buttons::FIRE, &[LEFT_CLICK]),
    (Action::Scope, "action.scope", Buttons::SCOPE, &[RIGHT_CLICK, "Shift"]),
    (Action::Reload, "action.reload", Buttons::RELOAD, &["R"]),
    (Action::NextWeapon, "action.next_weapon", Buttons::NONE, &["E"]),
    (Action::PreviousWeapon, "action.previous_weapon", Buttons::NONE, &["Q"]),
];

/// The keys of the actions that the player has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bindings(BTreeMap<Action, Vec<String>>);

impl Bindings {
    /// An action's keys, the main one first. There is always one.
    pub fn keys(&self, action: Action) -> Vec<&str> {
        match self.0.get(&action).filter(|keys| !keys.is_empty()) {
            Some(keys) => keys.iter().map(String::as_str).collect(),
            None => ACTIONS[action as usize].3.to_vec(),
        }
    }

    /// An action's main key, marked up as a key cap.
    pub fn cap(&self, action: Action) -> String {
        format!("{{{}}}", self.keys(action)[0])
    }

    /// Whether any action has this key.
    pub fn uses(&self, key: &str) -> bool {
        ACTIONS.iter().any(|entry| self.keys(entry.0).contains(&key))
    }

    /// Makes `key` an action's main key. An action that loses its only key by that gets the old one instead.
    pub fn bind(&mut self, action: Action, key: &str) {
        let old = self.keys(action)[0].to_string();
        for (other, ..) in ACTIONS {
            let mut keys: Vec<String> = self.keys(other).into_iter().map(String::from).collect();
            if other == action {
                keys.retain(|known| known != key && *known != old);
                keys.insert(0, key.into());
            } else if keys == [key] {
                keys = vec![old.clone()];
            } else {
                keys.retain(|known| known != key);
            }
            self.0.insert(other, keys);
        }
    }

    /// What the input means in play, the wheel aside.
    pub fn controls(&self, input: &Input) -> Controls {
        let mut controls = Controls { pointer: aim_at(input.pointer), ..Controls::default() };
        for (action, _, button, _) in ACTIONS {
            let keys = self.keys(action);
            let among = |names: &[String]| names.iter().any(|name| keys.contains(&name.as_str()));
            controls.held |= button.when(among(&input.held));
            controls.pressed |= button.when(among(&input.pressed));
            match action {
                Action::NextWeapon if among(&input.pressed) => controls.select = Some(Select::Next),
                Action::PreviousWeapon if among(&input.pressed) => controls.select = Some(Select::Previous),
                _ => {}
            }
        }
        if let Some(digit @ 1..) = input.digit().filter(|digit| !self.uses(&digit.to_string())) {
            controls.select = Some(Select::Weapon(digit as u8 - 1));
        }
        controls
    }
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

    #[test]
    fn a_tap_within_one_frame_counts_once() {
        let mut input = Input::default();
        input.key_down_event(KeyCode::Up, KeyMods::default(), false);
        input.key_up_event(KeyCode::Up, KeyMods::default());
        let controls = Bindings::default().controls(&input);
        assert_eq!((controls.pressed, controls.held), (Buttons::JUMP, Buttons::NONE));
        input.next_frame();
        assert_eq!(Bindings::default().controls(&input).pressed, Buttons::NONE);
    }

    #[test]
    fn a_repeat_is_no_press_but_the_first_press_after_losing_focus_is() {
        let mut input = Input::default();
        input.key_down_event(KeyCode::D, KeyMods::default(), false);
        input.next_frame();
        input.key_down_event(KeyCode::D, KeyMods::default(), true);
        assert_eq!(Bindings::default().controls(&input).pressed, Buttons::NONE);
        input.window_minimized_event();
        assert_eq!(Bindings::default().controls(&input).held, Buttons::NONE);
        input.key_down_event(KeyCode::D, KeyMods::default(), true);
        assert_eq!(Bindings::default().controls(&input).pressed, Buttons::RIGHT);
    }

    #[test]
    fn rebinding_leaves_no_action_without_a_key_and_no_key_with_two_actions() {
        let mut bindings = Bindings::default();
        bindings.bind(Action::Left, "Q");
        assert_eq!(bindings.keys(Action::Left), ["Q", "Left"]);
        assert_eq!(bindings.keys(Action::PreviousWeapon), ["A"]);
        bindings.bind(Action::Reload, "W");
        assert_eq!(bindings.keys(Action::Jump), ["Space", "Up"]);
    }
}
