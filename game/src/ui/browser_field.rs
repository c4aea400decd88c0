//! A box to type in, in a browser. It is the browser's own field, laid over the canvas, so accents, input methods, selection and every
//! script work as they do on any page.

use macroquad::input::KeyCode;

use super::field::{rows_in, typable};
use super::{BODY, Frame};
use crate::input::Stroke;
use crate::paint::Area;
use crate::paint::colour::{EDGE, INK};
use crate::window::browser;

/// What the page takes for Backspace.
const BACKSPACE: char = '\u{8}';

/// The page has one, which holds the text of the latest to have been made.
pub(crate) struct BrowserField {
    text: String,
}

impl BrowserField {
    pub(crate) fn new(text: &str, most_chars: usize) -> Self {
        browser::open_field(text, most_chars);
        Self { text: text.into() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Takes a key of the keyboard on screen.
    pub(crate) fn edit(&mut self, stroke: Stroke, many_lines: bool) {
        match stroke {
            Stroke::Letter(letter, _) => browser::type_in_field(letter),
            Stroke::LineBreak if many_lines => browser::type_in_field('\n'),
            Stroke::Key(KeyCode::Backspace, _) => browser::type_in_field(BACKSPACE),
            _ => {}
        }
    }

    /// Has the page show it in this frame, unless another screen lies on top.
    pub(crate) fn frame(&mut self, frame: &mut Frame, area: Area, focused: bool) {
        let many_lines = rows_in(area) > 1;
        frame.canvas.panel(area, INK, EDGE);
        if focused && !frame.is_covered() {
            let letter = frame.canvas.share_of_window(Area { h: BODY.size, ..area });
            browser::show_field(frame.canvas.share_of_window(area), letter.h, many_lines);
        }
        self.text = String::from_utf8_lossy(&browser::given("typed")).into_owned();
        self.text = typable(&self.text, many_lines).collect();
    }
}
