//! Several scales or sliders on one page, a row for each.

use macroquad::input::KeyCode;
use snapback_shared::protocol::question::{Question, Response};
use snapback_shared::protocol::step::{Item, MOST_ROWS};

use super::rating::{CLEAR, Rating};
use super::{seconds, whole_ms};
use crate::paint::colour::{DANGER, EDGE, INK};
use crate::paint::{Area, point};
use crate::ui::{BODY, Frame, NOTE, Page};

/// The part of a row that its question takes.
const TEXT_WIDTH: f32 = 196.0;

struct Row {
    question: Question,
    rating: Rating,
    /// The time that led up to its changes.
    took_s: f64,
}

pub(super) struct Grid {
    rows: Vec<Row>,
    /// The row that has the keyboard.
    cursor: usize,
    /// The row that changed last.
    changed_row: usize,
    /// How long the page had then been shown.
    changed_s: f64,
    /// Whether the page was refused in the last frame.
    refused: bool,
}

impl Grid {
    /// For several items that are all scales, if one page holds them.
    pub(super) fn new(items: &[Item]) -> Option<Self> {
        if !(2..=MOST_ROWS).contains(&items.len()) {
            return None;
        }
        let row = |item: &Item| {
            Some(Row { question: item.question.clone(), rating: Rating::new(item)?, took_s: 0.0 })
        };
        Some(Self {
            rows: items.iter().map(row).collect::<Option<_>>()?,
            cursor: 0,
            changed_row: 0,
            changed_s: 0.0,
            refused: false,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn responses(&self) -> impl Iterator<Item = Response> {
        self.rows.iter().map(|row| row.rating.response())
    }

    /// Each row's response, and the time that led up to its changes.
    pub(super) fn draft(&self) -> Vec<(Response, u32)> {
        self.rows.iter().map(|row| (row.rating.response(), whole_ms(row.took_s))).collect()
    }

    /// Goes on from there, with the keyboard at the first open row.
    pub(super) fn restore(&mut self, draft: &[(Response, u32)]) {
        for (row, (response, took_ms)) in self.rows.iter_mut().zip(draft) {
            row.rating.restore(response);
            row.took_s = seconds(*took_ms);
        }
        self.changed_s = self.rows.iter().map(|row| row.took_s).sum();
        self.cursor = self.rows.iter().position(|row| row.rating.is_open()).unwrap_or(0);
    }

    /// Each row's response and time, once every required row has one. The time since the last change goes to the row
    /// that it was in, so the times add up to the page's.
    pub(super) fn answers(&self, shown_s: f64) -> Option<Vec<(Response, u32)>> {
        let answer = |(index, row): (usize, &Row)| {
            let rest_s = if index == self.changed_row { shown_s - self.changed_s } else { 0.0 };
            (!row.rating.is_open()).then(|| (row.rating.response(), whole_ms(row.took_s + rest_s)))
        };
        self.rows.iter().enumerate().map(answer).collect()
    }

    /// Draws it, and returns a hint on how to answer. Being `refused` marks the first open row, and gives it the keyboard.
    pub(super) fn frame(
        &mut self,
        frame: &mut Frame,
        page: &Page,
        room: Area,
        shown_s: f64,
        refused: bool,
    ) -> String {
        let open = self.rows.iter().position(|row| row.rating.is_open()).filter(|_| refused);
        if !self.refused
            && let Some(open) = open
        {
            self.cursor = open;
        }
        self.refused = refused;
        self.move_cursor(frame);
        let alike = self.rows.iter().all(|row| row.rating.is_like(&self.rows[0].rating));
        let margin = if self.rows.iter().any(|row| row.rating.has_clear_button()) { CLEAR } else { 3.0 };
        let scales = Area::new(room.x + TEXT_WIDTH, room.y, room.w - TEXT_WIDTH - margin, 36.0);
        let mut top = room.y + 2.0;
        if alike {
            top += self.rows[0].rating.labels(scales.w, false).above(frame.canvas, scales, 9.0);
        }
        let needed = self.rows.iter().map(|row| {
            let Question { text, help, .. } = &row.question;
            frame.canvas.fit(&format!("{text}\n{help}"), point(TEXT_WIDTH - 12.0, room.h), BODY.sized(10.0)).1
        });
        let most = needed.fold(if alike { 40.0 } else { 60.0 }, f32::max);
        let height = ((room.bottom() + 4.0 - top) / self.rows.len() as f32).min(most);
        for (index, row) in self.rows.iter_mut().enumerate() {
            let band = Area::new(room.x, top + height * index as f32, room.w, height - 2.0);
            let before = row.rating.response();
            let fill = INK.with_alpha(0.45);
            let edge = if open == Some(index) {
                DANGER
            } else if self.cursor == index {
                EDGE
            } else {
                fill
            };
            frame.canvas.panel(band, fill, edge);
            if self.cursor == index {
                frame.canvas.arrow(point(band.x - 3.0, band.center().y), point(1.0, 0.0), 6.0, NOTE.colour);
                row.rating.steer(frame, &[KeyCode::Left], &[KeyCode::Right]);
            }
            if row.draw(frame, page, band, scales, !alike) {
                self.cursor = index;
            }
            if row.rating.response() != before {
                row.took_s += shown_s - self.changed_s;
                self.changed_row = index;
                self.changed_s = shown_s;
            }
        }
        frame.word(self.rows[self.cursor].rating.warning().unwrap_or("question.grid")).to_string()
    }

    fn move_cursor(&mut self, frame: &Frame) {
        let input = frame.input;
        let count = self.rows.len();
        if input.hit("Tab") {
            let back = input.holds("Shift");
            self.cursor = (self.cursor + if back { count - 1 } else { 1 }) % count;
        }
        let step = input.direction(&[KeyCode::Up], &[KeyCode::Down]);
        self.cursor = self.cursor.saturating_add_signed(step).min(count - 1);
    }
}

impl Row {
    /// Draws it in `band`, with its scale in the column of `scales`. Returns whether the mouse was used on it.
    fn draw(&mut self, frame: &mut Frame, page: &Page, band: Area, scales: Area, labelled: bool) -> bool {
        self.wording(frame, Area::new(band.x + 6.0, band.y + 1.0, TEXT_WIDTH - 12.0, band.h - 2.0));
        let height = (band.h - 6.0).min(if labelled { 20.0 } else { 24.0 });
        let spare = band.h - height;
        let top = band.y + if labelled { ((spare - 20.0) / 2.0).max(3.0) } else { spare / 2.0 };
        let area = Area { y: top, h: height, ..scales };
        let used = self.rating.draw(frame, page, area);
        if labelled {
            let below = Area { y: area.bottom() + 1.0, h: band.bottom() - area.bottom() - 2.0, ..area };
            self.rating.labels(area.w, true).below(frame.canvas, below, 9.0);
        }
        used
    }

    /// The question, and under it its help and whether it may be left out.
    fn wording(&self, frame: &mut Frame, area: Area) {
        let Question { text, help, required, .. } = &self.question;
        let aside = if *required {
            help.clone()
        } else if help.is_empty() {
            frame.word("question.optional_row").to_string()
        } else {
            frame.phrase("question.optional", &[("hint", help)])
        };
        let (small, below) = if aside.is_empty() {
            (NOTE, 0.0)
        } else {
            frame.canvas.fit(&aside, point(area.w, area.h * 0.4), NOTE.sized(7.5))
        };
        let (style, above) = frame.canvas.fit(text, point(area.w, area.h - below), BODY.sized(10.0));
        let top = area.y + ((area.h - above - below) / 2.0).max(0.0);
        frame.canvas.paragraph(text, Area { y: top, ..area }, style);
        frame.canvas.paragraph(&aside, Area { y: top + above, ..area }, small);
    }
}
