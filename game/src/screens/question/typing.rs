//! A question that is answered by typing a number or a text, on the real keys or on those on screen.

use snapback_shared::protocol::question::{Form, MAX_TEXT_CHARS, Response};

use super::keyboard::{self, Keyboard};
use crate::paint::Area;
#[cfg(target_family = "wasm")]
use crate::ui::BrowserField as Field;
#[cfg(not(target_family = "wasm"))]
use crate::ui::Field;
use crate::ui::{Frame, Page};

pub(super) struct Typing {
    field: Field,
    keyboard: Keyboard,
}

/// A point or a comma, as the language has it.
fn decimal_mark(frame: &Frame) -> char {
    if &*frame.word("language.decimal_mark") == "," { ',' } else { '.' }
}

/// A number as people type it, with a point or a comma. Where the `mark` is a point, `1,000` could be either of two
/// numbers, so it is neither; and so is `1.000` where it is a comma.
fn number(text: &str, mark: char) -> Option<f64> {
    let other = if mark == ',' { '.' } else { ',' };
    let ambiguous = text.split_once(other).is_some_and(|(whole, part)| whole != "0" && part.len() == 3);
    text.replace(',', ".").parse().ok().filter(|number: &f64| !ambiguous && !number.is_nan())
}

/// The line that has this key, with the least and the most that can be answered.
pub(super) fn with_range(frame: &Frame, key: &str, ends: [f64; 2]) -> String {
    let [min, max] = ends.map(|end| end.to_string().replace('.', &decimal_mark(frame).to_string()));
    frame.phrase(key, &[("min", &min), ("max", &max)])
}

impl Typing {
    pub(super) fn new(form: &Form, text: &str) -> Self {
        let field = Field::new(text, if *form == Form::Text { MAX_TEXT_CHARS } else { 18 });
        Self { field, keyboard: Keyboard::default() }
    }

    pub(super) fn text(&self) -> &str {
        self.field.text()
    }

    /// What has been entered; `None` if that should be a number and is not.
    pub(super) fn response(&self, frame: &Frame, form: &Form) -> Option<Response> {
        match self.text().trim() {
            "" => Some(Response::Skipped),
            _ if *form == Form::Text => Some(Response::Text(self.text().into())),
            typed => number(typed, decimal_mark(frame)).map(Response::Number),
        }
    }

    /// Draws the field and the keys, and returns a hint on how to answer.
    pub(super) fn frame(&mut self, frame: &mut Frame, page: &Page, form: &Form, room: Area) -> String {
        if let Form::Number { min, max } = *form {
            let keys = Area::new(room.x + 186.0, room.y + 6.0, 160.0, (room.h - 6.0).min(120.0));
            if let Some(stroke) = keyboard::keypad(frame, page, keys, decimal_mark(frame)) {
                self.field.edit(stroke, false);
            }
            self.field.frame(frame, Area::new(room.x, keys.y, 170.0, 26.0), true);
            return with_range(frame, "question.number", [min, max]);
        }
        let height = (room.h - 30.0).min(105.0);
        let keys = Area { y: room.bottom() - height, h: height, ..room };
        if let Some(stroke) = self.keyboard.frame(frame, page, keys) {
            self.field.edit(stroke, true);
        }
        self.field.frame(frame, Area { h: room.h - height - 6.0, ..room }, true);
        match MAX_TEXT_CHARS.saturating_sub(self.text().chars().count()) {
            left @ ..200 => frame.phrase("question.room_left", &[("count", &left)]),
            _ => frame.word("question.text").to_string(),
        }
    }
}
