//! Explains a plan's `[keys]`, which `snapback_shared::keys` reads.

use snapback_shared::keys;

use super::declaration::{Key, Takes};

const BUTTONS: Takes = Takes::List(&Takes::Words(|| keys::names().collect()));

pub(super) const ACTIONS: [Key; 9] = [
    Key::new("left", BUTTONS, "The keys that move the hero left."),
    Key::new("right", BUTTONS, "The keys that move the hero right."),
    Key::new("jump", BUTTONS, "The keys that make the hero jump."),
    Key::new("crouch", BUTTONS, "The keys that make the hero crouch."),
    Key::new("fire", BUTTONS, "The keys or buttons that fire."),
    Key::new("scope", BUTTONS, "The keys or buttons that raise a weapon's scope."),
    Key::new("reload", BUTTONS, "The keys that reload."),
    Key::new("next_weapon", BUTTONS, "The keys that change to the next weapon."),
    Key::new("previous_weapon", BUTTONS, "The keys that change to the previous weapon."),
];
