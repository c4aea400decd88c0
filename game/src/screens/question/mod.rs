//! One page of a survey. An answer is first chosen and then confirmed, so no single click or key gives one.

mod choices;
mod grid;
mod keyboard;
mod labels;
mod rating;
#[cfg(test)]
mod tests;
mod typing;

use snapback_shared::protocol::question::{Form, Question, Response};
use snapback_shared::protocol::step::Item;
use snapback_shared::protocol::step::Reply;

use super::dialog::GUARD_S;
use crate::paint::colour::{CYAN, DANGER, TEXT};
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Frame, NOTE, Page, centred};
use choices::Choices;
use grid::Grid;
use rating::Rating;
use typing::Typing;

const NEXT: Area = Area::new(460.0, 298.0, 120.0, 26.0);

/// Where the answer is given.
enum Control {
    Choices(Choices),
    Slider(Rating),
    Typing(Typing),
    Grid(Grid),
}

pub(super) struct QuestionPage {
    page: Page,
    instructions: String,
    /// The only question, or a grid's first.
    question: Question,
    control: Control,
    /// Whether what is entered now has been confirmed, and was no answer.
    refused: bool,
    /// How long the page has been in front of the participant, and when it last was.
    shown_s: f64,
    last_s: Option<f64>,
    /// How long it had been when what is entered last changed.
    changed_s: f64,
}

fn whole_ms(seconds: f64) -> u32 {
    (seconds * 1000.0).round() as u32
}

fn seconds(ms: u32) -> f64 {
    f64::from(ms) / 1000.0
}

impl QuestionPage {
    /// Items that make no grid are asked one at a time, which the server accepts too. There is no page for no items.
    pub(super) fn new(instructions: &str, items: &[Item]) -> Option<Self> {
        let first = items.first()?;
        let question = &first.question;
        let slider = if first.slider.is_some() { Rating::new(first) } else { None };
        let control = if let Some(grid) = Grid::new(items) {
            Control::Grid(grid)
        } else if let Some(slider) = slider {
            Control::Slider(slider)
        } else if matches!(question.form, Form::Number { .. } | Form::Text) {
            Control::Typing(Typing::new(&question.form, ""))
        } else {
            Control::Choices(Choices::default())
        };
        Some(Self {
            page: Page::default().guarded(GUARD_S),
            instructions: instructions.into(),
            question: question.clone(),
            control,
            refused: false,
            shown_s: 0.0,
            last_s: None,
            changed_s: 0.0,
        })
    }

    /// What is entered for each question, with the time that led up to that.
    pub(super) fn draft(&self) -> Vec<(Response, u32)> {
        let entered = match &self.control {
            Control::Grid(grid) => return grid.draft(),
            Control::Choices(choices) => choices.response(),
            Control::Slider(slider) => slider.response(),
            Control::Typing(typing) => Response::Text(typing.text().into()),
        };
        vec![(entered, whole_ms(self.changed_s))]
    }

    /// Goes on from a draft of the same page.
    pub(super) fn restore(&mut self, draft: &[(Response, u32)]) {
        self.shown_s = draft.iter().map(|&(_, took_ms)| seconds(took_ms)).sum();
        self.changed_s = self.shown_s;
        match (&mut self.control, draft) {
            (Control::Grid(grid), _) => grid.restore(draft),
            (Control::Choices(choices), [(entered @ Response::Chosen(chosen), _)])
                if self.question.accept(entered).is_ok() =>
            {
                choices.restore(chosen);
            }
            (Control::Slider(slider), [(entered, _)]) => slider.restore(entered),
            (Control::Typing(typing), [(Response::Text(text), _)]) => {
                *typing = Typing::new(&self.question.form, text)
            }
            _ => {}
        }
    }

    /// Draws it. Returns the reply once answers that its questions accept are confirmed.
    pub(super) fn frame(&mut self, frame: &mut Frame, heading: &str, first: u32, of: u32) -> Option<Reply> {
        // Time under the Esc menu is not time spent on the question.
        let now_s = (!frame.is_covered()).then_some(frame.time_s);
        if let (Some(last_s), Some(now_s)) = (self.last_s, now_s) {
            self.shown_s += now_s - last_s;
        }
        self.last_s = now_s;
        self.page.begin(frame, Arrows::Neither);
        let room = self.head(frame, heading, first, of);
        let before = self.responses(frame);
        let hint = self.form(frame, room);
        let responses = self.responses(frame);
        if responses != before {
            self.refused = false;
            self.changed_s = self.shown_s;
        }
        let (words, style) =
            if self.refused { (self.complaint(frame), NOTE.bold().tinted(DANGER)) } else { (hint, NOTE) };
        frame.canvas.label(&words, Area::new(room.x, NEXT.y, 390.0, NEXT.h), style);
        let blank = responses.iter().all(|response| *response == Some(Response::Skipped));
        let reply = self.reply(responses);
        let label = frame.word(if blank && reply.is_some() { "question.skip" } else { "question.next" });
        let clicked = if reply.is_none() && matches!(self.control, Control::Grid(_)) {
            Page::disabled(frame, NEXT, &label);
            self.page.clicked(NEXT)
        } else {
            self.page.mouse_button(frame, NEXT, &label, !blank)
        };
        if !clicked && !self.page.hit(frame, "Enter") {
            return None;
        }
        self.refused = reply.is_none();
        reply
    }

    /// Draws the card, and all that stands above the answer. Returns the room for that.
    fn head(&self, frame: &mut Frame, heading: &str, first: u32, of: u32) -> Area {
        let room = frame.card("", 560.0, 316.0);
        let grid = if let Control::Grid(grid) = &self.control { Some(grid) } else { None };
        let last = first.saturating_add(grid.map_or(0, |grid| grid.rows() as u32 - 1));
        let count = match grid {
            Some(_) => {
                frame.phrase("question.count_several", &[("first", &first), ("last", &last), ("of", &of)])
            }
            None => frame.phrase("question.count", &[("number", &first), ("of", &of)]),
        };
        frame.canvas.label(heading, Area { w: 410.0, h: 14.0, ..room }, NOTE.bold().tinted(CYAN));
        frame.canvas.text_within(&count, point(room.right(), room.y + 7.0), 104.0, NOTE.right());
        frame.canvas.gauge(centred(room.y + 18.0, room.w, 2.0), last as f32 / of.max(1) as f32, CYAN);
        let Question { text, help, .. } = &self.question;
        let parts = match grid {
            Some(_) => vec![(&self.instructions, 42.0, BODY.sized(12.0).bold())],
            None => vec![
                (&self.instructions, 36.0, NOTE.sized(10.0).tinted(TEXT)),
                (text, 62.0, BODY.sized(14.0).bold()),
                (help, if self.instructions.is_empty() { 42.0 } else { 28.0 }, NOTE.sized(10.0)),
            ],
        };
        let mut top = room.y + if grid.is_some() { 27.0 } else { 32.0 };
        for (text, most, style) in parts.into_iter().filter(|(text, ..)| !text.is_empty()) {
            top += frame.canvas.paragraph(text, centred(top, room.w, most), style).min(most) + 3.0;
        }
        if grid.is_none() {
            top += 10.0;
        }
        centred(top, room.w, NEXT.y - top - 8.0)
    }

    /// Draws the place for the answer, and returns a hint on how to give it.
    fn form(&mut self, frame: &mut Frame, room: Area) -> String {
        let hint = match &mut self.control {
            Control::Grid(grid) => {
                return grid.frame(frame, &self.page, room, self.shown_s, self.refused);
            }
            Control::Choices(choices) => choices.frame(frame, &self.page, &self.question, room),
            Control::Typing(typing) => typing.frame(frame, &self.page, &self.question.form, room),
            Control::Slider(slider) => slider.alone(frame, &self.page, room),
        };
        if self.question.required { hint } else { frame.phrase("question.optional", &[("hint", &hint)]) }
    }

    /// What has been entered for each question; `None` if that should be a number and is not.
    fn responses(&self, frame: &Frame) -> Vec<Option<Response>> {
        match &self.control {
            Control::Grid(grid) => grid.responses().map(Some).collect(),
            Control::Choices(choices) => vec![Some(choices.response())],
            Control::Slider(slider) => vec![Some(slider.response())],
            Control::Typing(typing) => vec![typing.response(frame, &self.question.form)],
        }
    }

    /// The reply that confirming would give, if there is one.
    fn reply(&self, mut responses: Vec<Option<Response>>) -> Option<Reply> {
        if let Control::Grid(grid) = &self.control {
            return grid.answers(self.shown_s).map(Reply::Answers);
        }
        let response = responses.pop()?.filter(|response| self.question.accept(response).is_ok())?;
        Some(Reply::answer(response, whole_ms(self.shown_s)))
    }

    fn complaint(&self, frame: &Frame) -> String {
        match (&self.control, &self.question.form) {
            (Control::Grid(_), _) => frame.word("question.unanswered_row").to_string(),
            (_, &Form::Number { min, max }) => typing::with_range(frame, "question.out_of_range", [min, max]),
            _ => frame.word("question.unanswered").to_string(),
        }
    }
}
