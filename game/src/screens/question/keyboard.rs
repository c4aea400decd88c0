//! The keys on screen, for those who answer with the mouse alone.

use macroquad::input::KeyCode;

use crate::input::{Modifiers, Stroke};
use crate::paint::Area;
use crate::ui::{Frame, Page, centred};

const GAP: f32 = 2.0;
const BACKSPACE: Stroke = Stroke::Key(KeyCode::Backspace, Modifiers::NONE);

/// The part of `row` from `from` to `to`, each from 0 to 1, less the gap to the next key.
fn part(row: Area, from: f32, to: f32) -> Area {
    Area::new(row.x + row.w * from, row.y, row.w * (to - from) - GAP, row.h - GAP)
}

/// Draws a key for each letter across `row`, and returns the one that was clicked.
fn letters(frame: &mut Frame, page: &Page, row: Area, letters: &[char]) -> Option<Stroke> {
    let share = 1.0 / letters.len() as f32;
    let mut struck = None;
    for (index, &letter) in letters.iter().enumerate() {
        let area = part(row, share * index as f32, share * (index + 1) as f32);
        if page.mouse_button(frame, area, &letter.to_string(), false) {
            struck = Some(Stroke::Letter(letter, false));
        }
    }
    struck
}

/// Draws the keys for a number, and returns the one that was clicked.
pub(super) fn keypad(frame: &mut Frame, page: &Page, area: Area, decimal_mark: char) -> Option<Stroke> {
    let rows = [['7', '8', '9'], ['4', '5', '6'], ['1', '2', '3'], ['-', '0', decimal_mark]];
    let row = |index: usize| Area { y: area.y + area.h / 4.0 * index as f32, h: area.h / 4.0, ..area };
    let mut struck = page.mouse_button(frame, part(row(0), 0.75, 1.0), "⌫", false).then_some(BACKSPACE);
    for (index, keys) in rows.iter().enumerate() {
        struck = struck.or(letters(frame, page, Area { w: area.w * 0.75, ..row(index) }, keys));
    }
    struck
}

/// The keys for a text, whose rows the language gives.
#[derive(Default)]
pub(super) struct Keyboard {
    /// Whether the next letter is a capital.
    shifted: bool,
}

impl Keyboard {
    /// Draws it, and returns the key that was clicked.
    pub(super) fn frame(&mut self, frame: &mut Frame, page: &Page, area: Area) -> Option<Stroke> {
        let cased = |letter: char| match letter.to_uppercase() {
            mut capital if self.shifted && capital.len() == 1 => capital.next().unwrap_or(letter),
            _ => letter,
        };
        let line = frame.word("keyboard.rows");
        let rows: Vec<Vec<char>> =
            line.split_whitespace().map(|row| row.chars().map(cased).collect()).collect();
        let longest = rows.iter().map(Vec::len).max().unwrap_or(1);
        let (width, height) = ((area.w / longest as f32).min(32.0), area.h / (rows.len() + 1) as f32);
        let mut struck = None;
        for (index, keys) in rows.iter().enumerate() {
            let row = centred(area.y + height * index as f32, width * keys.len() as f32, height);
            struck = struck.or(letters(frame, page, row, keys));
        }
        let row = centred(area.bottom() - height, 352.0, height);
        if page.mouse_button(frame, part(row, 0.0, 0.2), "⇧", self.shifted) {
            self.shifted = !self.shifted;
        }
        let space = frame.canvas.name("key", "Space");
        let others = [
            (0.2, 0.64, &*space, Stroke::Letter(' ', false)),
            (0.64, 0.8, "↵", Stroke::LineBreak),
            (0.8, 1.0, "⌫", BACKSPACE),
        ];
        for (from, to, label, stroke) in others {
            if page.mouse_button(frame, part(row, from, to), label, false) {
                struck = struck.or(Some(stroke));
            }
        }
        if struck.is_some() {
            self.shifted = false;
        }
        struck
    }
}
