//! A slider, or a scale in a row of a grid. Neither has a position until one is chosen.

use macroquad::input::KeyCode;
use snapback_shared::protocol::question::{Form, Response};
use snapback_shared::protocol::step::{Item, Slider};

use super::labels::Labels;
use crate::paint::colour::{DIM, EDGE, GOLD, INK, RAISED, TEXT};
use crate::paint::{Area, Style};
use crate::sound::Effect;
use crate::ui::{BODY, Frame, Page, TypedNumber};

/// The most points that are drawn side by side as boxes.
pub(super) const WIDEST_SCALE: usize = 21;
/// The width of a slider's handle.
const HANDLE: f32 = 28.0;
/// The room beside an optional slider for the button that clears it.
pub(super) const CLEAR: f32 = 18.0;

pub(super) struct Rating {
    min: i32,
    /// At least two.
    labels: Vec<String>,
    slider: bool,
    /// Only every so-manyth point can be chosen.
    step: usize,
    shows_number: bool,
    required: bool,
    chosen: Option<usize>,
    typed: TypedNumber,
}

/// The largest style up to `size` in which every number of a scale is within `width`.
pub(super) fn number_style(frame: &Frame, min: i32, points: usize, width: f32, size: f32) -> Style {
    let ends = [i64::from(min), i64::from(min) + points as i64 - 1].map(|end| end.to_string());
    let fits = |style| ends.iter().all(|end| frame.canvas.measure(end, style) <= width);
    BODY.sized(size).bold().centred().shrunk_until(fits)
}

/// The point that can be chosen which is nearest to a place among all points.
fn nearest_step(place: f32, step: usize) -> usize {
    (place / step as f32).round() as usize * step
}

impl Rating {
    /// For an item that is a scale.
    pub(super) fn new(item: &Item) -> Option<Self> {
        let Form::Scale { min, labels } = &item.question.form else { return None };
        (labels.len() >= 2).then(|| Self {
            min: *min,
            labels: labels.clone(),
            slider: item.slider.is_some() || labels.len() > WIDEST_SCALE,
            step: item.step(),
            shows_number: item.slider.is_none_or(|Slider { shows_number, .. }| shows_number),
            required: item.question.required,
            chosen: None,
            typed: TypedNumber::default(),
        })
    }

    pub(super) fn response(&self) -> Response {
        self.chosen.map_or(Response::Skipped, |index| Response::Chosen(vec![index]))
    }

    /// Takes up an earlier response of its own.
    pub(super) fn restore(&mut self, response: &Response) {
        if let Response::Chosen(chosen) = response {
            self.chosen = chosen.first().copied().filter(|&index| index < self.labels.len());
        }
    }

    /// Whether it must have an answer, and has none.
    pub(super) fn is_open(&self) -> bool {
        self.required && self.chosen.is_none()
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.min == other.min && self.labels == other.labels && self.slider == other.slider
    }

    /// Whether it needs [`CLEAR`] to its right. A point of a scale is cleared by a second click.
    pub(super) fn has_clear_button(&self) -> bool {
        self.slider && !self.required
    }

    /// Its labels, for when it is drawn this wide. The chosen one is `lit` if they are its own.
    pub(super) fn labels(&self, width: f32, lit: bool) -> Labels<'_> {
        let inset = if self.slider { HANDLE } else { width / self.labels.len() as f32 } / 2.0;
        Labels { names: &self.labels, inset, chosen: self.chosen.filter(|_| lit) }
    }

    /// The key of a hint, if typing has been left half done.
    pub(super) fn warning(&self) -> Option<&'static str> {
        (self.typed.is_only_a_sign() && self.chosen.is_none()).then_some("question.only_a_sign")
    }

    /// Draws it with a page to itself, and returns a hint on how to answer.
    pub(super) fn alone(&mut self, frame: &mut Frame, page: &Page, room: Area) -> String {
        let margin = if self.has_clear_button() { CLEAR } else { 0.0 };
        let top = room.y + ((room.h - 90.0) / 2.0).max(0.0);
        let area = Area::new(room.x + margin, top, room.w - 2.0 * margin, 36.0);
        self.steer(frame, &[KeyCode::Left, KeyCode::Down], &[KeyCode::Right, KeyCode::Up]);
        self.draw(frame, page, area);
        let below = Area { y: area.bottom() + 2.0, h: room.bottom() - area.bottom() - 2.0, ..area };
        self.labels(area.w, true).below(frame.canvas, below, 10.0);
        frame.word(self.warning().unwrap_or("question.slider")).to_string()
    }

    /// Takes the keyboard. The arrows in `down` and `up` step that way.
    pub(super) fn steer(&mut self, frame: &Frame, down: &[KeyCode], up: &[KeyCode]) {
        let input = frame.input;
        let last = self.labels.len() - 1;
        let first = i64::from(self.min);
        for numeral in input.numerals().into_iter().filter(|_| self.shows_number) {
            let number = self.typed.push(numeral, frame.time_s, first..first + last as i64 + 1);
            self.chosen = number.map(|number| nearest_step((number - first) as f32, self.step));
        }
        // A key that has been held since the round, or the page before, chooses nothing.
        if self.chosen.is_none() && input.pressed.is_empty() {
            return;
        }
        let steps = last / self.step;
        let large = (steps as isize / 10).max(1);
        let stride = if input.holds("Shift") { large } else { 1 };
        let step = input.direction(down, up) * stride
            + input.direction(&[KeyCode::PageDown], &[KeyCode::PageUp]) * large;
        self.chosen = match self.chosen {
            _ if input.struck(KeyCode::Backspace) || input.struck(KeyCode::Delete) => None,
            _ if input.struck(KeyCode::Home) => Some(0),
            _ if input.struck(KeyCode::End) => Some(last),
            _ if step == 0 => return,
            Some(index) => Some(index.saturating_add_signed(step * self.step as isize).min(last)),
            // The first step lands on the middle, or on the nearer of two middle points, so it favours neither end.
            None if step > 0 => Some(steps.div_ceil(2) * self.step),
            None => Some(steps / 2 * self.step),
        };
        self.typed = TypedNumber::default();
    }

    /// Draws it without its labels, and takes the mouse. Returns whether that was used on it.
    pub(super) fn draw(&mut self, frame: &mut Frame, page: &Page, area: Area) -> bool {
        let used = if self.slider { self.track(frame, page, area) } else { self.points(frame, page, area) };
        if used {
            self.typed = TypedNumber::default();
        }
        used
    }

    fn value(&self, index: usize) -> String {
        (i64::from(self.min) + index as i64).to_string()
    }

    fn track(&mut self, frame: &mut Frame, page: &Page, area: Area) -> bool {
        let last = (self.labels.len() - 1) as f32;
        let line = Area::new(area.x + HANDLE / 2.0, area.center().y - 1.5, area.w - HANDLE, 3.0);
        let dragged = page.dragged(frame, area);
        if let Some(at) = dragged {
            self.chosen = Some(nearest_step(((at.x - line.x) / line.w).clamp(0.0, 1.0) * last, self.step));
        }
        let x_of = |index: usize| line.x + line.w * index as f32 / last;
        let colour = if area.contains(frame.input.pointer) { TEXT } else { DIM };
        frame.canvas.fill(line, colour);
        for (index, label) in self.labels.iter().enumerate() {
            if !label.is_empty() || index == 0 || index + 1 == self.labels.len() {
                frame.canvas.fill(Area::new(x_of(index) - 0.5, line.y - 4.0, 1.0, 11.0), colour);
            }
        }
        let Some(index) = self.chosen else { return false };
        let handle = Area::new(x_of(index) - HANDLE / 2.0, area.center().y - 8.0, HANDLE, 16.0);
        frame.canvas.panel(handle, GOLD, INK);
        if self.shows_number {
            let style = number_style(frame, self.min, self.labels.len(), HANDLE - 4.0, 9.0);
            frame.canvas.text(&self.value(index), handle.center(), style.tinted(INK));
        } else {
            frame.canvas.fill(Area { x: x_of(index) - 0.5, w: 1.0, ..handle }, INK);
        }
        let clear = Area { x: area.right(), w: CLEAR, ..handle };
        if self.has_clear_button() {
            let lit = if clear.contains(frame.input.pointer) { GOLD } else { DIM };
            frame.canvas.text("✕", clear.center(), BODY.centred().tinted(lit));
            if page.clicked(clear) {
                self.chosen = None;
            }
        }
        dragged.is_some() || self.chosen.is_none()
    }

    fn points(&mut self, frame: &mut Frame, page: &Page, area: Area) -> bool {
        let width = area.w / self.labels.len() as f32;
        let gap = if width < 24.0 { 0.5 } else { 1.5 };
        let style = number_style(frame, self.min, self.labels.len(), width - 2.0 * gap - 2.0, 10.0);
        let mut used = false;
        for index in 0..self.labels.len() {
            let cell = Area { x: area.x + width * index as f32 + gap, w: width - 2.0 * gap, ..area };
            if page.clicked(cell) {
                frame.play(Effect::Click);
                let clears = !self.required && self.chosen == Some(index);
                self.chosen = if clears { None } else { Some(index) };
                used = true;
            }
            let (fill, ink) = if self.chosen == Some(index) { (GOLD, INK) } else { (RAISED, TEXT) };
            frame.canvas.panel(cell, fill, if cell.contains(frame.input.pointer) { TEXT } else { EDGE });
            frame.canvas.text(&self.value(index), cell.center(), style.tinted(ink));
        }
        used
    }
}
