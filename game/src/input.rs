//! The keyboard and the mouse, gathered from the stream of events so that a tap within one frame still counts.

use macroquad::input::{KeyCode, MouseButton};
use macroquad::miniquad::{EventHandler, KeyMods};
use snapback_shared::keys::MIDDLE_CLICK;
pub(crate) use snapback_shared::keys::{LEFT_CLICK, RIGHT_CLICK};

use crate::keyboard_layout::{KeyboardLayout, positions};
use crate::paint::{Point, point};

/// The mouse buttons, by name.
pub(crate) const MOUSE: [(MouseButton, &str); 3] =
    [(MouseButton::Left, LEFT_CLICK), (MouseButton::Right, RIGHT_CLICK), (MouseButton::Middle, MIDDLE_CLICK)];

/// What is held with a key that moves a caret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Modifiers {
    /// Shift, which selects.
    pub selects: bool,
    /// Ctrl, or Option on a Mac, which goes by whole words.
    pub by_word: bool,
}

impl Modifiers {
    pub(crate) const NONE: Self = Self { selects: false, by_word: false };
}

/// What a letter does with Ctrl or Cmd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    SelectAll,
    Copy,
    Cut,
    Paste,
    Undo,
}

impl Shortcut {
    fn of(key: KeyCode) -> Option<Self> {
        match key {
            KeyCode::A => Some(Self::SelectAll),
            KeyCode::C => Some(Self::Copy),
            KeyCode::X => Some(Self::Cut),
            KeyCode::V => Some(Self::Paste),
            KeyCode::Z => Some(Self::Undo),
            _ => None,
        }
    }
}

/// One step of typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    /// A key, or its repeat.
    Key(KeyCode, Modifiers),
    /// A letter, and whether it comes of a key being held.
    Letter(char, bool),
    /// Shift and Enter.
    LineBreak,
    Shortcut(Shortcut),
}

/// How to follow a pointer that is held still, whose events have the sum of its motion in place of a position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Travel {
    /// That sum, as last told.
    pub last: Point,
    /// The window's pixels in one unit of it.
    pub scale: f32,
    /// The window's size.
    pub window: Point,
}

/// What is held, and what has happened since the last frame. Buttons go by their names, and keys by their positions'.
#[derive(Debug, Default)]
pub(crate) struct Input {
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
    /// Whether another window has the keyboard.
    pub unfocused: bool,
    pub layout: KeyboardLayout,
    /// Whether a key came up that its event does not name.
    pub nameless_key_lifted: bool,
    /// Whether one went down that types no letter either, as a dead key does.
    pub nameless_key_pressed: bool,
    pub travel: Option<Travel>,
    /// The letter of the key whose event comes next, on X11.
    typed: Option<char>,
}

/// No input at all, for a screen that lies under another.
pub(crate) static IDLE: Input = Input {
    held: Vec::new(),
    pressed: Vec::new(),
    strokes: Vec::new(),
    pointer: point(-1.0, -1.0),
    pixel: None,
    moved: false,
    released: false,
    wheel: 0,
    unfocused: false,
    layout: KeyboardLayout { keys: Vec::new(), names_events: false },
    nameless_key_lifted: false,
    nameless_key_pressed: false,
    travel: None,
    typed: None,
};

/// A key's name, as it is shown and stored.
pub(crate) fn key_name(key: KeyCode) -> String {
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
    pub(crate) fn hit(&self, name: &str) -> bool {
        self.pressed.iter().any(|pressed| pressed == name)
    }

    /// Whether a key or a button is down.
    pub(crate) fn holds(&self, name: &str) -> bool {
        self.held.iter().any(|held| held == name)
    }

    /// Whether a key went down or repeated.
    pub(crate) fn struck(&self, key: KeyCode) -> bool {
        self.times_struck(key) > 0
    }

    /// How often it did.
    pub(crate) fn times_struck(&self, key: KeyCode) -> usize {
        self.strokes.iter().filter(|stroke| matches!(stroke, Stroke::Key(own, _) if *own == key)).count()
    }

    /// Whether anyone has touched a key or the mouse. A key that is stuck does not count.
    pub(crate) fn is_active(&self) -> bool {
        !self.pressed.is_empty() || self.moved || self.wheel != 0
    }

    /// 1 if a key of `on` was struck, -1 if one of `back` was, and 0 for both or neither.
    pub(crate) fn direction(&self, back: &[KeyCode], on: &[KeyCode]) -> isize {
        let any = |keys: &[KeyCode]| keys.iter().any(|key| self.struck(*key));
        isize::from(any(on)) - isize::from(any(back))
    }

    /// The last digit that was typed. Its key tells it on layouts where digits need Shift.
    pub(crate) fn digit(&self) -> Option<u32> {
        let typed = self.strokes.iter().rev().find_map(|stroke| match stroke {
            Stroke::Letter(letter, false) => letter.to_digit(10),
            _ => None,
        });
        typed.or_else(|| self.pressed.iter().rev().find_map(|name| name.parse().ok()))
    }

    /// The digits, minus signs and decimal marks that were typed, in order.
    pub(crate) fn numerals(&self) -> Vec<char> {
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
    pub(crate) fn next_frame(&mut self) {
        self.pressed.clear();
        self.strokes.clear();
        self.moved = false;
        self.released = false;
        self.wheel = 0;
        self.nameless_key_pressed = false;
        self.nameless_key_lifted = false;
    }

    /// Goes by which of [`MOUSE`] are really down. One that went down outside the window does not count.
    pub(crate) fn correct_buttons(&mut self, held_before: [bool; 3], down: [bool; 3]) {
        for (index, (button, name)) in MOUSE.into_iter().enumerate() {
            if !down[index] {
                self.lift(name);
            } else if held_before[index] && !self.unfocused && !self.holds(name) {
                self.held.push(name.into());
                if button == MouseButton::Left {
                    self.released = false;
                }
            }
        }
    }

    /// A key and the letter on it, if this frame's typing has shown that.
    pub(crate) fn legend_typed(&self) -> Option<(String, char)> {
        let mut letters = self.strokes.iter().filter(|stroke| matches!(stroke, Stroke::Letter(..)));
        let is_plain = !["Shift", "Ctrl", "LeftAlt", "RightAlt"].iter().any(|modifier| self.holds(modifier));
        match (&self.pressed[..], letters.next(), letters.next()) {
            ([name], Some(&Stroke::Letter(letter, false)), None) if is_plain => {
                positions().any(|(key, ..)| key_name(key) == *name).then(|| (name.clone(), letter))
            }
            _ => None,
        }
    }

    fn point_at(&mut self, x: f32, y: f32) {
        if self.travel.is_none() {
            self.pixel = Some(point(x, y));
        }
    }

    /// Notes that a key or a button is up.
    pub(crate) fn lift(&mut self, name: &str) {
        self.held.retain(|held| held != name);
    }

    /// The system's own mark for a repeat goes stale when focus is lost, so what is held decides.
    pub(crate) fn press(&mut self, name: String) {
        self.unfocused = false;
        if !self.holds(&name) {
            self.held.push(name.clone());
            self.pressed.push(name);
        }
    }
}

fn button_name(button: MouseButton) -> Option<&'static str> {
    MOUSE.into_iter().find(|(known, _)| *known == button).map(|(_, name)| name)
}

/// Whether a key is part of a shortcut. Windows reports AltGr, which types letters, as Ctrl and Alt.
fn is_shortcut(mods: KeyMods) -> bool {
    (mods.ctrl && !mods.alt) || mods.logo
}

impl EventHandler for Input {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, told: KeyCode, mods: KeyMods, _: bool) {
        let key = self.layout.position(told, self.typed.take());
        match key {
            KeyCode::Unknown => self.nameless_key_pressed = true,
            KeyCode::Enter | KeyCode::KpEnter if mods.shift => self.strokes.push(Stroke::LineBreak),
            _ => {
                // By the letter that the system tells or, on a layout without such letters, by the key's position.
                let named = if told == KeyCode::Unknown { key } else { told };
                let by_word = if cfg!(target_os = "macos") { mods.alt } else { mods.ctrl };
                self.strokes.push(match Shortcut::of(named).filter(|_| is_shortcut(mods)) {
                    Some(shortcut) => Stroke::Shortcut(shortcut),
                    None => Stroke::Key(key, Modifiers { selects: mods.shift, by_word }),
                });
                self.press(key_name(key));
            }
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.nameless_key_lifted |= key == KeyCode::Unknown;
        self.lift(&key_name(self.layout.position(key, None)));
    }

    fn char_event(&mut self, letter: char, mods: KeyMods, repeat: bool) {
        self.typed = Some(letter);
        // macOS types the arrow and function keys as letters of a private range.
        if !letter.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&letter) && !is_shortcut(mods) {
            self.strokes.push(Stroke::Letter(letter, repeat));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.moved = true;
        self.point_at(x, y);
        if let Some(Travel { last, scale, window }) = &mut self.travel {
            let step = (point(x, y) - std::mem::replace(last, point(x, y))) * *scale;
            self.pixel = Some((self.pixel.unwrap_or(*window / 2.0) + step).clamp(Point::ZERO, *window));
        }
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        if y > 0.0 {
            self.wheel += 1;
        } else if y < 0.0 {
            self.wheel -= 1;
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.point_at(x, y);
        if let Some(name) = button_name(button) {
            // A button never repeats, so this is a press whatever seemed to be held.
            self.lift(name);
            self.press(name.into());
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.point_at(x, y);
        self.released |= button == MouseButton::Left;
        if let Some(name) = button_name(button) {
            self.lift(name);
        }
    }

    /// This is also how a loss of focus is reported, after which no key's release would arrive.
    fn window_minimized_event(&mut self) {
        self.held.clear();
        self.unfocused = true;
    }

    fn window_restored_event(&mut self) {
        self.unfocused = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEFT: [bool; 3] = [true, false, false];

    #[test]
    fn a_release_that_was_made_up_or_lost_is_corrected() {
        let mut input = Input::default();
        input.correct_buttons([false; 3], LEFT);
        assert!(input.held.is_empty(), "it went down in another window");
        input.mouse_button_down_event(MouseButton::Left, 0.0, 0.0);
        input.next_frame();
        input.mouse_button_up_event(MouseButton::Left, 0.0, 0.0);
        input.correct_buttons(LEFT, LEFT);
        assert!(input.holds(LEFT_CLICK) && !input.hit(LEFT_CLICK) && !input.released);
        input.correct_buttons(LEFT, [false; 3]);
        assert!(input.held.is_empty());
    }

    #[test]
    fn a_pointer_that_is_held_still_travels_within_the_window() {
        let travel = Travel { last: point(90.0, 50.0), scale: 2.0, window: point(200.0, 100.0) };
        let mut input = Input { pixel: Some(travel.last), travel: Some(travel), ..Input::default() };
        input.mouse_motion_event(900.0, 60.0);
        input.mouse_button_down_event(MouseButton::Left, 100.0, 50.0);
        input.mouse_motion_event(890.0, 60.0);
        assert_eq!(input.pixel, Some(point(180.0, 70.0)));
    }

    #[test]
    fn typing_shows_the_letter_on_a_key_unless_shift_is_down() {
        let mut input = Input { layout: KeyboardLayout::french(), ..Input::default() };
        input.char_event('q', KeyMods::default(), false);
        input.key_down_event(KeyCode::Q, KeyMods::default(), false);
        assert_eq!(input.legend_typed(), Some(("A".into(), 'q')));
        input.held.push("Shift".into());
        assert_eq!(input.legend_typed(), None);
    }

    #[test]
    fn every_key_that_a_plan_can_name_has_that_name() {
        use KeyCode::*;
        let others =
            [Left, Right, Up, Down, Space, Enter, LeftShift, RightControl, Backspace, Insert, Delete, Home];
        let more = [End, PageUp, PageDown, Kp0, Kp1, Kp2, Kp3, Kp4, Kp5, Kp6, Kp7, Kp8, Kp9];
        let keys = positions().map(|known| known.0).chain(others).chain(more).map(key_name);
        let known: Vec<String> = keys.chain(MOUSE.map(|button| button.1.into())).collect();
        let strange = snapback_shared::keys::names().filter(|name| !known.iter().any(|it| it == name));
        assert_eq!(strange.collect::<Vec<_>>(), [""; 0]);
    }
}
