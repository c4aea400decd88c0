//! A browser. The page captures the pointer while a button is down, so events are enough for those.

use crate::input::{Input, key_name};
use crate::keyboard_layout::{KeyboardLayout, positions};
use crate::window::browser::{given, set_playing};

pub(crate) struct System;

impl System {
    pub(crate) fn open() -> Self {
        Self
    }

    /// The page has a line for each key, such as `A q`, if the browser tells it.
    pub(crate) fn layout(&self) -> KeyboardLayout {
        let text = String::from_utf8(given("layout")).unwrap_or_default();
        let letters = |name: String| {
            let line = text.lines().find_map(|line| line.strip_prefix(&name)?.strip_prefix(' '));
            line.unwrap_or_default().chars().collect()
        };
        KeyboardLayout {
            keys: positions().map(|(key, ..)| (key, letters(key_name(key)))).collect(),
            names_events: false,
        }
    }

    pub(crate) fn buttons(&self) -> Option<[bool; 3]> {
        None
    }

    /// Only full screen keeps it in. A pointer lock would take Esc, and the system's acceleration in some browsers.
    /// The page does keep the browser's own shortcuts away from play.
    pub(crate) fn confine(&mut self, wanted: bool, _: &mut Input) {
        set_playing(wanted);
    }
}
