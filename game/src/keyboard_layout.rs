//! The keys whose letters differ from one keyboard layout to the next.

use macroquad::input::KeyCode::{self, *};

use crate::input::key_name;

/// Each row's first PC scan code, its keys, and what they type on a US keyboard.
const ROWS: [(u8, &[KeyCode], &str); 5] = [
    (2, &[Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0, Minus, Equal], "1234567890-="),
    (16, &[Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket], "qwertyuiop[]"),
    (30, &[A, S, D, F, G, H, J, K, L, Semicolon, Apostrophe, GraveAccent], "asdfghjkl;'`"),
    (43, &[Backslash, Z, X, C, V, B, N, M, Comma, Period, Slash], "\\zxcvbnm,./"),
    (86, &[World1], "<"),
];

/// Each of those keys: its position, its scan code, and what it types on a US keyboard.
pub(crate) fn positions() -> impl Iterator<Item = (KeyCode, u8, char)> {
    let row = |(first, keys, letters): (u8, &'static [KeyCode], &'static str)| {
        keys.iter().zip(first..).zip(letters.chars()).map(|((&key, code), letter)| (key, code, letter))
    };
    ROWS.into_iter().flat_map(row)
}

/// What a keyboard's keys type, as far as its system tells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KeyboardLayout {
    /// Each position's letters, that without Shift first.
    pub keys: Vec<(KeyCode, Vec<char>)>,
    /// Whether events name a key by that first letter, as on X11, and not by its position.
    pub names_events: bool,
}

impl KeyboardLayout {
    /// The position of the key in an event. `typed` is its letter, which is all that tells a key that has no name.
    pub(crate) fn position(&self, key: KeyCode, typed: Option<char>) -> KeyCode {
        let with = |level: usize, letter: char| {
            self.keys.iter().find(|(_, letters)| letters.get(level) == Some(&letter)).map(|(key, _)| *key)
        };
        let found = match key {
            _ if !self.names_events => None,
            Unknown => typed.and_then(|letter| (0..8).find_map(|level| with(level, letter))),
            _ => positions().find(|&(known, ..)| known == key).and_then(|(.., letter)| with(0, letter)),
        };
        found.unwrap_or(key)
    }

    /// The name of the position of the key that an event gives this name.
    pub(crate) fn position_named(&self, name: &str) -> String {
        let named = positions().find(|&(key, ..)| key_name(key) == name);
        named.map_or(name.into(), |(key, ..)| key_name(self.position(key, None)))
    }

    /// The letter on each key, by its name. Where the system tells of none, it is a US keyboard's.
    pub(crate) fn legends(&self) -> impl Iterator<Item = (String, char)> {
        positions().map(|(key, _, usual)| {
            let own =
                self.keys.iter().find(|(known, _)| *known == key).and_then(|(_, letters)| letters.first());
            (key_name(key), own.copied().filter(|letter| !letter.is_control()).unwrap_or(usual))
        })
    }
}

#[cfg(test)]
impl KeyboardLayout {
    /// As X11 has it, from what the keys type in order.
    pub(crate) fn of_rows(letters: &str) -> Self {
        let both_cases = |letter: char| std::iter::once(letter).chain(letter.to_uppercase()).collect();
        let keys = positions().zip(letters.chars()).map(|((key, ..), letter)| (key, both_cases(letter)));
        Self { keys: keys.collect(), names_events: true }
    }

    pub(crate) fn french() -> Self {
        Self::of_rows("&é\"'(-è_çà)=azertyuiop^$qsdfghjklmù²*wxcvbn,;:!<")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn french_and_russian_keys_are_found_by_position() {
        let french = KeyboardLayout::french();
        let found =
            [(Q, None), (Z, None), (D, None), (Apostrophe, None), (Unknown, Some('é')), (Space, None)];
        assert_eq!(found.map(|(key, typed)| french.position(key, typed)), [A, W, D, Key4, Key2, Space]);
        let russian = KeyboardLayout::of_rows("1234567890-=йцукенгшщзхъфывапролджэё\\ячсмитьбю./");
        assert_eq!(['ф', 'В', '€'].map(|letter| russian.position(Unknown, Some(letter))), [A, D, Unknown]);
        assert_eq!(KeyboardLayout { names_events: false, ..french }.position(Q, Some('a')), Q);
    }
}
