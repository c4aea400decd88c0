//! A question that is answered by choosing: a scale in one row, or a list.

use macroquad::input::KeyCode;
use snapback_shared::protocol::question::{Form, Question, Response};

use super::labels::Labels;
use super::rating::{self, WIDEST_SCALE};
use crate::paint::colour::{DIM, EDGE, GOLD, INK, RAISED, TEXT};
use crate::paint::{Area, point};
use crate::sound::Effect;
use crate::ui::{BODY, Frame, Page, TypedNumber, centred};

/// The most labels that have room for words side by side.
const WIDEST_WITH_WORDS: usize = 11;

#[derive(Default)]
pub(super) struct Choices {
    /// The chosen points or choices, in rising order.
    chosen: Vec<usize>,
    /// The choice that the arrow keys have reached.
    cursor: Option<usize>,
    typed: TypedNumber,
}

/// Whether a scale can be read in one row. A long one with words at every point cannot.
fn fits_a_row(frame: &Frame, labels: &[String], width: f32) -> bool {
    let is_short =
        |word: &str| frame.canvas.measure(word, BODY.sized(7.0)) <= width / labels.len() as f32 - 4.0;
    let named = labels.iter().filter(|label| !label.is_empty());
    labels.len() <= WIDEST_SCALE
        && (named.clone().count() <= WIDEST_WITH_WORDS
            || named.flat_map(|label| label.split_whitespace()).all(is_short))
}

impl Choices {
    pub(super) fn response(&self) -> Response {
        if self.chosen.is_empty() { Response::Skipped } else { Response::Chosen(self.chosen.clone()) }
    }

    pub(super) fn restore(&mut self, chosen: &[usize]) {
        self.chosen = chosen.into();
        self.cursor = chosen.first().copied();
    }

    /// Draws them, and returns a hint on how to answer.
    pub(super) fn frame(
        &mut self,
        frame: &mut Frame,
        page: &Page,
        question: &Question,
        room: Area,
    ) -> String {
        match &question.form {
            Form::Scale { min, labels } => {
                self.steer(frame, question, labels.len(), (*min).into());
                if fits_a_row(frame, labels, room.w) {
                    self.scale(frame, page, question, *min, labels, room);
                } else {
                    let points: Vec<_> = (i64::from(*min)..)
                        .zip(labels)
                        .map(|(value, label)| format!("{value} {label}"))
                        .collect();
                    self.list(frame, page, question, &points, room);
                }
            }
            Form::Single(choices) | Form::Multiple(choices) => {
                self.steer(frame, question, choices.len(), 1);
                self.list(frame, page, question, choices, room);
            }
            Form::Number { .. } | Form::Text => {}
        }
        let hint = match question.form {
            Form::Multiple(_) => "question.choose_any",
            Form::Scale { .. } if self.typed.is_only_a_sign() && self.chosen.is_empty() => {
                "question.only_a_sign"
            }
            _ => "question.choose_one",
        };
        frame.word(hint).to_string()
    }

    /// Chooses by keyboard. The number `first` stands for the first choice.
    fn steer(&mut self, frame: &mut Frame, question: &Question, count: usize, first: i64) {
        let input = frame.input;
        let many = matches!(question.form, Form::Multiple(_));
        let step = input.direction(&[KeyCode::Left, KeyCode::Up], &[KeyCode::Right, KeyCode::Down]);
        if !many && input.struck(KeyCode::Backspace) {
            self.typed = TypedNumber::default();
            self.chosen.clear();
        }
        for numeral in input.numerals() {
            if many {
                // Here 1 and then 2 are two choices.
                self.typed = TypedNumber::default();
            }
            match self.typed.push(numeral, frame.time_s, first..first + count as i64) {
                Some(number) => self.choose(frame, question, (number - first) as usize),
                // What was chosen before must not pass for what was just typed.
                None if !many => self.chosen.clear(),
                None => {}
            }
        }
        if step != 0 && count > 0 && (self.cursor.is_some() || !input.pressed.is_empty()) {
            let start = if step > 0 { 0 } else { count - 1 };
            let index = self.cursor.map_or(start, |cursor| cursor.saturating_add_signed(step).min(count - 1));
            self.cursor = Some(index);
            if !many {
                self.chosen = vec![index];
            }
        } else if let Some(cursor) = self.cursor.filter(|_| input.hit("Space")) {
            self.choose(frame, question, cursor);
        }
    }

    fn choose(&mut self, frame: &mut Frame, question: &Question, index: usize) {
        frame.play(Effect::Click);
        self.cursor = Some(index);
        if matches!(question.form, Form::Multiple(_)) {
            match self.chosen.binary_search(&index) {
                Ok(place) => drop(self.chosen.remove(place)),
                Err(place) => self.chosen.insert(place, index),
            }
        } else if self.chosen.contains(&index) && !question.required {
            self.chosen.clear();
        } else {
            self.chosen = vec![index];
        }
    }

    /// Draws a choice's box and takes a click on `reach`. Returns whether it is chosen.
    fn option(
        &mut self,
        frame: &mut Frame,
        page: &Page,
        question: &Question,
        index: usize,
        area: Area,
        reach: Area,
    ) -> bool {
        if page.clicked(reach) {
            self.choose(frame, question, index);
        }
        let chosen = self.chosen.contains(&index);
        let near = reach.contains(frame.input.pointer) || self.cursor == Some(index);
        frame.canvas.panel(area, if chosen { GOLD } else { RAISED }, if near { TEXT } else { EDGE });
        chosen
    }

    fn scale(
        &mut self,
        frame: &mut Frame,
        page: &Page,
        question: &Question,
        min: i32,
        names: &[String],
        room: Area,
    ) {
        let width = (room.w / names.len() as f32).min(104.0);
        let row = centred(room.y + ((room.h - 90.0) / 2.0).max(0.0), width * names.len() as f32, 36.0);
        let gap = if names.len() > WIDEST_WITH_WORDS { 1.0 } else { 2.0 };
        let style = rating::number_style(frame, min, names.len(), width - 2.0 * gap - 3.0, 15.0);
        let below = Area { y: row.y + 42.0, h: room.bottom() - row.y - 42.0, ..row };
        for index in 0..names.len() {
            let area = Area { x: row.x + width * index as f32 + gap, w: width - 2.0 * gap, ..row };
            let reach = Area { h: 70.0_f32.min(below.h + 42.0), ..area };
            let chosen = self.option(frame, page, question, index, area, reach);
            let value = i64::from(min) + index as i64;
            frame.canvas.text(
                &value.to_string(),
                area.center(),
                style.tinted(if chosen { INK } else { TEXT }),
            );
        }
        let labels = Labels { names, inset: width / 2.0, chosen: self.chosen.first().copied() };
        labels.below(frame.canvas, below, 10.0);
    }

    /// All choices are in view at once, since those that must be scrolled to are chosen less.
    fn list(&mut self, frame: &mut Frame, page: &Page, question: &Question, choices: &[String], room: Area) {
        let columns = choices.len().div_ceil(((room.h / 21.0) as usize).max(1)).clamp(1, 8);
        let rows = choices.len().div_ceil(columns);
        let (width, height) = ((room.w + 4.0) / columns as f32, (room.h / rows as f32).min(30.0));
        for (index, choice) in choices.iter().enumerate() {
            let corner = room.point() + point(width * (index / rows) as f32, height * (index % rows) as f32);
            let area = Area::new(corner.x, corner.y, width - 4.0, height - 3.0);
            let chosen = self.option(frame, page, question, index, area, area);
            let mark = point(area.x + 12.0, area.center().y);
            let ink = if chosen { INK } else { DIM };
            if matches!(question.form, Form::Multiple(_)) {
                frame.canvas.panel(
                    Area::new(mark.x - 5.0, mark.y - 5.0, 10.0, 10.0),
                    INK.with_alpha(0.0),
                    ink,
                );
                frame.canvas.text(if chosen { "✔" } else { "" }, mark, BODY.centred().tinted(INK));
            } else {
                frame.canvas.ring(mark, 4.5, 1.0, ink);
                frame.canvas.disc(mark, if chosen { 2.5 } else { 0.0 }, INK);
            }
            let text = Area { x: area.x + 24.0, w: area.w - 27.0, ..area };
            frame.canvas.label(choice, text, BODY.tinted(if chosen { INK } else { TEXT }));
        }
    }
}
