//! Which keys and buttons do what. A key is named by its position, as a US keyboard has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::document::{Node, Problem, unknown};

/// The name of the left mouse button.
pub const LEFT_CLICK: &str = "Left click";
/// The name of the right mouse button.
pub const RIGHT_CLICK: &str = "Right click";
/// The name of the middle mouse button.
pub const MIDDLE_CLICK: &str = "Middle click";
/// The keys that the game itself needs.
pub const RESERVED: [&str; 3] = ["Esc", "F11", "Tab"];

const KEYS: &str = "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z 0 1 2 3 4 5 6 7 8 9 Left Right Up Down Space Enter \
                    Shift Ctrl Backspace Insert Delete Home End PageUp PageDown Comma Period Slash Semicolon Apostrophe \
                    LeftBracket RightBracket Backslash Minus Equal Kp0 Kp1 Kp2 Kp3 Kp4 Kp5 Kp6 Kp7 Kp8 Kp9";

/// The keys and buttons that a plan can name.
pub fn names() -> impl Iterator<Item = &'static str> {
    KEYS.split(' ').chain([LEFT_CLICK, RIGHT_CLICK, MIDDLE_CLICK])
}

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

/// Each action, its name in a plan, and its usual keys.
const USUAL: [(Action, &str, &[&str]); 9] = [
    (Action::Left, "left", &["A", "Left"]),
    (Action::Right, "right", &["D", "Right"]),
    (Action::Jump, "jump", &["Space", "W", "Up"]),
    (Action::Crouch, "crouch", &["S", "Down"]),
    (Action::Fire, "fire", &[LEFT_CLICK]),
    (Action::Scope, "scope", &[RIGHT_CLICK, "Shift"]),
    (Action::Reload, "reload", &["R"]),
    (Action::NextWeapon, "next_weapon", &["E"]),
    (Action::PreviousWeapon, "previous_weapon", &["Q"]),
];

/// The keys of the actions that have been changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bindings(pub BTreeMap<Action, Vec<String>>);

fn key_named(text: &str) -> Result<String, String> {
    let is_it = |name: &&str| name.eq_ignore_ascii_case(text.trim());
    if let Some(name) = RESERVED.into_iter().find(is_it) {
        return Err(format!("cannot be {name}, which the game needs for itself"));
    }
    let cause =
        || format!("has an {}. Keys go by their position on a US keyboard", unknown("key", text, names()));
    names().find(is_it).map(String::from).ok_or_else(cause)
}

impl Bindings {
    /// Reads a plan's `[keys]`. An action that it leaves out keeps those of its usual keys that are still free.
    pub fn read(table: &Node) -> Result<Self, Problem> {
        table.only(&USUAL.map(|(_, name, _)| name))?;
        let mut bindings = Self::default();
        let mut taken = BTreeMap::new();
        for (action, name, _) in USUAL {
            let Some(given) = table.get(name) else { continue };
            for item in given.items() {
                let key = item.read(key_named)?;
                if let Some(other) = taken.insert(key.clone(), name) {
                    if other == name {
                        return Err(given.complaint(format!("has {key} twice")));
                    }
                    return Err(given.complaint(format!("has {key}, which `{other}` has already")));
                }
                bindings.0.entry(action).or_default().push(key);
            }
            if !(1..=4).contains(&given.items().len()) {
                return Err(given.complaint("must name one to four keys"));
            }
        }
        for (action, name, usual) in USUAL.into_iter().filter(|(_, name, _)| table.get(name).is_none()) {
            let free: Vec<String> =
                usual.iter().map(|key| key.to_string()).filter(|key| !taken.contains_key(key)).collect();
            if free.is_empty() {
                let cause = format!("takes {} and leaves `{name}` with no key; give that one too", usual[0]);
                return Err(table.need(taken[usual[0]])?.complaint(cause));
            } else if free != usual {
                bindings.0.insert(action, free);
            }
        }
        Ok(bindings)
    }

    /// Every action's keys, for a sentence.
    pub fn describe(&self) -> String {
        let describe =
            |action, name: &str| format!("{}: {}", name.replace('_', " "), self.keys(action).join(" or "));
        USUAL.map(|(action, name, _)| describe(action, name)).join("; ")
    }

    /// An action's keys, the main one first. There is always one.
    pub fn keys(&self, action: Action) -> Vec<&str> {
        match self.0.get(&action).filter(|keys| !keys.is_empty()) {
            Some(keys) => keys.iter().map(String::as_str).collect(),
            None => {
                let (_, _, usual) = USUAL[action as usize];
                usual.to_vec()
            }
        }
    }

    /// An action's main key, marked up as a key cap.
    pub fn cap(&self, action: Action) -> String {
        format!("{{{}}}", self.keys(action)[0])
    }

    /// Whether any action has this key.
    pub fn uses(&self, key: &str) -> bool {
        USUAL.iter().any(|&(action, ..)| self.keys(action).contains(&key))
    }

    /// Makes `key` an action's main key. An action that loses its only key by that gets the old one instead.
    pub fn bind(&mut self, action: Action, key: &str) {
        let old = self.keys(action)[0].to_string();
        for (other, ..) in USUAL {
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

    /// Gives each key that has been chosen another name.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        for key in self.0.values_mut().flatten() {
            *key = new_name(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lines: &str) -> Result<Bindings, String> {
        let root = Node::parse("plan.toml", &format!("[keys]\n{lines}")).unwrap();
        Bindings::read(root.need("keys").unwrap()).map_err(|problem| problem.to_string())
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

    #[test]
    fn a_plan_takes_keys_from_the_actions_that_it_leaves_out() {
        let bindings = read("fire = ['space', 'LEFT CLICK']\nreload = 5").unwrap();
        let keys =
            [Action::Fire, Action::Jump, Action::Reload, Action::Left].map(|it| bindings.keys(it).join(" "));
        assert_eq!(keys, ["Space Left click", "W Up", "5", "A Left"]);
    }

    #[test]
    fn a_plan_is_refused_with_the_line_and_the_cause() {
        for (lines, expected) in [
            ("left = 'J'\nright = 'j'", ":3: `right` has J, which `left` has already"),
            ("\njump = 'R'", ":3: `jump` takes R and leaves `reload` with no key"),
            ("left = ['J', 'j']", ":2: `left` has J twice"),
            ("jump = 'esc'", ":2: `jump` cannot be Esc"),
            ("jump = []", "one to four keys"),
            ("jump = 'Spaec'", "Space"),
            ("jumb = 'K'", "jump"),
        ] {
            let cause = read(lines).unwrap_err();
            assert!(cause.contains(expected), "{cause}");
        }
    }
}
