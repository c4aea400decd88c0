//! A box to type in. It keeps what is typed exactly, even letters that the font cannot draw.

use macroquad::input::KeyCode;

use super::{BODY, Frame};
use crate::input::Stroke;
use crate::paint::colour::{EDGE, GOLD, INK};
use crate::paint::{Area, point};

/// Text being typed.
#[derive(Clone)]
pub(crate) struct Field {
    pub text: String,
    most_chars: usize,
    /// The caret's place in `text`, in bytes.
    caret: usize,
    /// Whether a key has gone down since the field appeared. Until then, repeats are of a key held from before.
    touched: bool,
}

impl Field {
    pub(crate) fn new(text: &str, most_chars: usize) -> Self {
        Self { text: text.into(), most_chars, caret: text.len(), touched: false }
    }

    fn insert(&mut self, letter: char) {
        if self.text.chars().count() < self.most_chars {
            self.text.insert(self.caret, letter);
            self.caret += letter.len_utf8();
        }
    }

    /// Takes one step of typing.
    pub(crate) fn edit(&mut self, stroke: Stroke, many_lines: bool) {
        let before = self.text[..self.caret].chars().next_back().map_or(0, char::len_utf8);
        let after = self.text[self.caret..].chars().next().map_or(0, char::len_utf8);
        match stroke {
            Stroke::Letter(letter, repeat) if self.touched || !repeat => {
                self.touched = true;
                self.insert(letter);
            }
            Stroke::LineBreak if many_lines => self.insert('\n'),
            Stroke::Paste => {
                let pasted = macroquad::miniquad::window::clipboard_get().unwrap_or_default();
                let fit =
                    pasted.chars().filter(|&letter| !letter.is_control() || (many_lines && letter == '\n'));
                for letter in fit.take(self.most_chars) {
                    self.insert(letter);
                }
            }
            Stroke::Key(KeyCode::Backspace) => {
                self.text.replace_range(self.caret - before..self.caret, "");
                self.caret -= before;
            }
            Stroke::Key(KeyCode::Delete) => self.text.replace_range(self.caret..self.caret + after, ""),
            Stroke::Key(KeyCode::Left) => self.caret -= before,
            Stroke::Key(KeyCode::Right) => self.caret += after,
            Stroke::Key(KeyCode::Home) => self.caret = 0,
            Stroke::Key(KeyCode::End) => self.caret = self.text.len(),
            _ => {}
        }
    }

    /// Draws it, scrolled to the caret, and takes the typing if it is `focused`.
    pub(crate) fn frame(&mut self, frame: &mut Frame, area: Area, focused: bool) {
        let rows = (((area.h - 8.0) / BODY.leading()) as usize).max(1);
        if focused {
            for stroke in &frame.input.strokes {
                self.edit(*stroke, rows > 1);
            }
        }
        frame.canvas.panel(area, INK, if focused { GOLD } else { EDGE });
        let lines = frame.canvas.wrap(&self.text, area.w - 16.0, BODY);
        let at_caret = lines.iter().rposition(|line| line.start <= self.caret).unwrap_or(0);
        let first = (at_caret + 1).saturating_sub(rows);
        let top = if rows == 1 { area.h / 2.0 } else { 12.0 };
        for (index, line) in lines.into_iter().enumerate().skip(first).take(rows) {
            let at = area.point() + point(7.0, top + (index - first) as f32 * BODY.leading());
            if focused && index == at_caret && frame.time_s.fract() < 0.65 {
                let across =
                    frame.canvas.measure(&self.text[line.start..self.caret], BODY).min(area.w - 12.0);
                frame.canvas.fill(Area::new(at.x + across, at.y - 6.5, 1.0, 13.0), GOLD);
            }
            frame.canvas.text(&self.text[line], at, BODY);
        }
    }
}
