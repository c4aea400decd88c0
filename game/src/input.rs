//! The keyboard and the mouse, gathered from the stream of events so that a tap within one frame still counts.

use macroquad::input::{KeyCode, MouseButton};
use macroquad::miniquad::{EventHandler, KeyMods};

use crate::paint::{Point, point};

/// The name of the left mouse button.
pub const LEFT_CLICK: &str = "Left click";
/// The name of the right mouse button.
pub const RIGHT_CLICK: &str = "Right click";
/// The mouse buttons, by name.
pub const MOUSE: [(MouseButton, &str); 3] = [
    (MouseButton::Left, LEFT_CLICK),
    (MouseButton::Right, RIGHT_CLICK),
    (MouseButton::Middle, "Middle click"),
];

/// One step of typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// A key, or its repeat.
    Key(KeyCode),
    /// A letter, and whether it comes of a key being held.
    Letter(char, bool),
    /// Shift and Enter.
    LineBreak,
    /// Ctrl or Cmd, and V.
    Paste,
}

/// What is held, and what has happened since the last frame. Keys and buttons go by their names.
#[derive(Debug, Default)]
pub struct Input {
    /// What is down.
    pub held: Vec<String>,
    /// What went down, even if it is up again.
    pub pressed: Vec<String>,
    /// Typing, in order.
    pub strokes: Vec<Stroke>,
    /// The mouse: in the window's pixels as events come, and in the view's once the frame has begun.
    pub pointer: Point,
    /// Where the mouse is in the window, once that is known.
    pub pixel: Option<Point>,
    /// Whether the mouse moved.
    pub moved: bool,
    /// Whether the left button came up.
    pub released: bool,
    /// Turns of the wheel, upward.
    pub wheel: i32,
}

/// No input at all, for a screen that lies under another.
pub static IDLE: Input = Input {
    held: Vec::new(),
    pressed: Vec::new(),
    strokes: Vec::new(),
    pointer: point(-1.0, -1.0),
    pixel: None,
    moved: false,
    released: false,
    wheel: 0,
};

/// A key's name, as it is shown and stored.
pub fn key_name(key: KeyCode) -> String {
    match key {
        KeyCode::KpEnter => "Enter".into(),
        KeyCode::Escape => "Esc".into(),
        KeyCode::LeftShift | KeyCode::RightShift => "Shift".into(),
        KeyCode::LeftControl | KeyCode::RightControl => "Ctrl".into(),
        _ => format!("{key:?}").trim_start_matches("Key").into(),
    }
}

impl Input {
    /// Whether a key or a button went down.
    pub fn hit(&self, name: &str) -> bool {
        self.pressed.iter().any(|pressed| pressed == name)
    }

    /// Whether a key went down or repeated.
    pub fn struck(&self, key: KeyCode) -> bool {
        self.strokes.contains(&Stroke::Key(key))
    }

    /// The last digit that was typed. Letters tell it on layouts whose digit keys have no code.
    pub fn digit(&self) -> Option<u32> {
        let typed = self.strokes.iter().rev().find_map(|stroke| match stroke {
            Stroke::Letter(letter, false) => letter.to_digit(10),
            _ => None,
        });
        typed.or_else(|| self.pressed.iter().rev().find_map(|name| name.parse().ok()))
    }

    /// The digits, minus signs and decimal marks that were typed, in order.
    pub fn numerals(&self) -> Vec<char> {
        let numeral = |stroke: &Stroke| match *stroke {
            Stroke::Letter('-' | '−' | '–', false) => Some('-'),
            Stroke::Letter(numeral @ ('0'..='9' | '.' | ','), false) => Some(numeral),
            _ => None,
        };
        let typed: Vec<char> = self.strokes.iter().filter_map(numeral).collect();
        if typed.is_empty() {
            self.digit().and_then(|digit| char::from_digit(digit, 10)).into_iter().collect()
        } else {
            typed
        }
    }

    /// Forgets all but what is held.
    pub fn next_frame(&mut self) {
        self.pressed.clear();
        self.strokes.clear();
        (self.moved, self.released, self.wheel) = (false, false, 0);
    }

    /// Notes that a key or a button is up.
    pub fn lift(&mut self, name: &str) {
        self.held.retain(|held| held != name);
    }

    /// The system's own mark for a repeat goes stale when focus is lost, so what is held decides.
    fn press(&mut self, name: String) {
        if !self.held.contains(&name) {
            self.held.push(name.clone());
            self.pressed.push(name);
        }
    }
}

fn button_name(button: MouseButton) -> Option<&'static str> {
    MOUSE.iter().find(|known| known.0 == button).map(|known| known.1)
}

/// Whether a key is part of a shortcut. Windows reports AltGr, which types letters, as Ctrl and Alt.
fn shortcut(mods: KeyMods) -> bool {
    (mods.ctrl && !mods.alt) || mods.logo
}

impl EventHandler for Input {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, mods: KeyMods, _: bool) {
        match key {
            KeyCode::Unknown => {}
            KeyCode::Enter | KeyCode::KpEnter if mods.shift => self.strokes.push(Stroke::LineBreak),
            _ => {
                self.strokes.push(if key == KeyCode::V && shortcut(mods) {
                    Stroke::Paste
                } else {
                    Stroke::Key(key)
                });
                self.press(key_name(key));
            }
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.lift(&key_name(key));
    }

    fn char_event(&mut self, letter: char, mods: KeyMods, repeat: bool) {
        // macOS types the arrow and function keys as letters of a private range.
        if !letter.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&letter) && !shortcut(mods) {
            self.strokes.push(Stroke::Letter(letter, repeat));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        (self.pixel, self.moved) = (Some(point(x, y)), true);
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.wheel += i32::from(y > 0.0) - i32::from(y < 0.0);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.pixel = Some(point(x, y));
        button_name(button).into_iter().for_each(|name| self.press(name.into()));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.pixel = Some(point(x, y));
        self.released |= button == MouseButton::Left;
        button_name(button).into_iter().for_each(|name| self.lift(name));
    }

    /// This is also how a loss of focus is reported, after which no key's release would arrive.
    fn window_minimized_event(&mut self) {
        self.held.clear();
    }
}
