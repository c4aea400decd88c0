//! One question of a survey. An answer is first chosen and then confirmed, so no single click or key gives one.

use macroquad::input::KeyCode;
use snapback_shared::protocol::message::Reply;
use snapback_shared::protocol::question::{Form, MAX_TEXT_CHARS, Question, Response};

use super::dialog::GUARD_S;

use crate::paint::colour::{CYAN, DANGER, DIM, EDGE, GOLD, INK, RAISED, TEXT};
use crate::paint::{Area, point};
use crate::sound::Effect;
use crate::ui::{Arrows, BODY, Field, Frame, MIDDLE, NOTE, Page, TypedNumber, centred};

/// A scale with more points than this is laid out like a list.
const WIDEST_SCALE: usize = 11;
const NEXT: Area = Area::new(460.0, 298.0, 120.0, 26.0);

pub struct QuestionPage {
    page: Page,
    /// The chosen points or choices, in rising order.
    chosen: Vec<usize>,
    /// The choice that the arrow keys have reached.
    cursor: Option<usize>,
    field: Field,
    typed: TypedNumber,
    complaint: String,
    /// How long the question has been in front of the participant, and when it last was.
    shown_s: f64,
    last_s: Option<f64>,
}

/// A number as people type it, with a point or a comma. `1,000` could be either of two, so it is neither.
fn number(text: &str) -> Option<f64> {
    let ambiguous = text.split_once(',').is_some_and(|(whole, part)| whole != "0" && part.len() == 3);
    text.replace(',', ".").parse().ok().filter(|_| !ambiguous)
}

impl QuestionPage {
    pub fn new(question: &Question) -> Self {
        let field = Field::new("", if question.form == Form::Text { MAX_TEXT_CHARS } else { 18 });
        let page = Page::default().guarded(GUARD_S);
        Self {
            page,
            chosen: Vec::new(),
            cursor: None,
            field,
            typed: TypedNumber::default(),
            complaint: String::new(),
            shown_s: 0.0,
            last_s: None,
        }
    }

    /// Draws it. Returns the reply once an answer that the question accepts is confirmed.
    pub fn frame(
        &mut self,
        frame: &mut Frame,
        question: &Question,
        heading: &str,
        (number, of): (u32, u32),
    ) -> Option<Reply> {
        // Time under the Esc menu is not time spent on the question.
        let now_s = (!frame.is_covered()).then_some(frame.time_s);
        self.shown_s +=
            std::mem::replace(&mut self.last_s, now_s).zip(now_s).map_or(0.0, |(then, now)| now - then);
        self.page.begin(frame, Arrows::Neither);
        let room = frame.card("", 560.0, 316.0);
        frame.canvas.label(heading, Area { w: 420.0, h: 14.0, ..room }, NOTE.bold().tinted(CYAN));
        frame.canvas.text(&format!("{number} of {of}"), point(room.right(), room.y + 7.0), NOTE.right());
        frame.canvas.gauge(centred(room.y + 18.0, room.w, 2.0), number as f32 / of.max(1) as f32, CYAN);
        let mut top = room.y + 32.0;
        top +=
            frame.canvas.paragraph(&question.text, centred(top, room.w, 62.0), BODY.sized(14.0).bold()) + 3.0;
        if !question.help.is_empty() {
            top += frame.canvas.paragraph(&question.help, centred(top, room.w, 42.0), NOTE.sized(10.0));
        }
        let before = self.response(question);
        let hint = self.form(frame, question, centred(top + 10.0, room.w, NEXT.y - top - 18.0));
        let response = self.response(question);
        if response != before {
            self.complaint.clear();
        }
        let blank = response == Some(Response::Skipped);
        let (words, style) = if self.complaint.is_empty() {
            (&hint, NOTE)
        } else {
            (&self.complaint, NOTE.bold().tinted(DANGER))
        };
        frame.canvas.label(words, Area::new(room.x, NEXT.y, 390.0, NEXT.h), style);
        let label = if blank && !question.required { "Skip" } else { "Next" };
        if !self.page.mouse_button(frame, NEXT, label, !blank) && !self.page.hit(frame, "Enter") {
            return None;
        }
        // What is not a number gets the question's own words for one out of range.
        let response = response.unwrap_or(Response::Number(f64::NAN));
        self.complaint = question.accept(&response).err().unwrap_or_default();
        self.complaint.is_empty().then(|| Reply::Answer(response, (self.shown_s * 1000.0).round() as u32))
    }

    /// What has been entered; `None` if that should be a number and is not.
    fn response(&self, question: &Question) -> Option<Response> {
        let typed = self.field.text.trim();
        match question.form {
            _ if typed.is_empty() && self.chosen.is_empty() => Some(Response::Skipped),
            Form::Number { .. } => number(typed).map(Response::Number),
            Form::Text => Some(Response::Text(self.field.text.clone())),
            _ => Some(Response::Chosen(self.chosen.clone())),
        }
    }

    /// Draws the place for the answer, and returns a hint on how to give it.
    fn form(&mut self, frame: &mut Frame, question: &Question, room: Area) -> String {
        let hint = match &question.form {
            Form::Scale { min, labels } => {
                self.steer(frame, question, labels.len(), (*min).into());
                let value = |index: usize| (i64::from(*min) + index as i64).to_string();
                if labels.len() <= WIDEST_SCALE {
                    self.scale(frame, question, labels, value, room);
                } else {
                    let points: Vec<_> = labels
                        .iter()
                        .enumerate()
                        .map(|(index, label)| format!("{} {label}", value(index)))
                        .collect();
                    self.list(frame, question, &points, room);
                }
                match self.typed.is_only_a_sign() && self.chosen.is_empty() {
                    true => "You typed a minus. Type its number, or press Backspace.".into(),
                    false => "Choose one, then press Next or Enter.".into(),
                }
            }
            Form::Single(choices) | Form::Multiple(choices) => {
                self.steer(frame, question, choices.len(), 1);
                self.list(frame, question, choices, room);
                match question.form {
                    Form::Single(_) => "Choose one, then press Next or Enter.".into(),
                    _ => "Choose all that apply (click, or arrows and Space), then press Next.".into(),
                }
            }
            Form::Number { min, max } => {
                self.field.frame(frame, Area::new(room.x, room.y + 6.0, 170.0, 26.0), true);
                format!("Type a number from {min} to {max}, then press Next or Enter.")
            }
            Form::Text => {
                self.field.frame(frame, room, true);
                match MAX_TEXT_CHARS - self.field.text.chars().count() {
                    left @ ..200 => format!("There is room for {left} more characters."),
                    _ => "Type your answer. Shift+Enter starts a new line.".into(),
                }
            }
        };
        if question.required { hint } else { format!("Optional. {hint}") }
    }

    /// Chooses by keyboard. The number `first` stands for the first choice.
    fn steer(&mut self, frame: &mut Frame, question: &Question, count: usize, first: i64) {
        let (input, many) = (frame.input, matches!(question.form, Form::Multiple(_)));
        let any = |keys: [KeyCode; 2]| isize::from(keys.iter().any(|key| input.struck(*key)));
        let step = any([KeyCode::Right, KeyCode::Down]) - any([KeyCode::Left, KeyCode::Up]);
        if !many && input.struck(KeyCode::Backspace) {
            (self.typed, self.chosen) = Default::default();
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
        match (self.chosen.binary_search(&index), matches!(question.form, Form::Multiple(_))) {
            (Ok(place), true) => drop(self.chosen.remove(place)),
            (Err(place), true) => self.chosen.insert(place, index),
            (Ok(_), false) if !question.required => self.chosen.clear(),
            (_, false) => self.chosen = vec![index],
        }
    }

    /// Draws a choice's box and takes a click on `reach`. Returns whether it is chosen.
    fn option(
        &mut self,
        frame: &mut Frame,
        question: &Question,
        index: usize,
        [area, reach]: [Area; 2],
    ) -> bool {
        if self.page.clicked(reach) {
            self.choose(frame, question, index);
        }
        let (chosen, near) =
            (self.chosen.contains(&index), reach.contains(frame.input.pointer) || self.cursor == Some(index));
        frame.canvas.panel(area, if chosen { GOLD } else { RAISED }, if near { TEXT } else { EDGE });
        chosen
    }

    fn scale(
        &mut self,
        frame: &mut Frame,
        question: &Question,
        labels: &[String],
        value: impl Fn(usize) -> String,
        room: Area,
    ) {
        let width = (room.w / labels.len() as f32).min(104.0);
        let top = room.y + ((room.h - 90.0) / 2.0).max(0.0);
        let space = point(width - 4.0, room.bottom() - top - 42.0);
        // One size for all labels, so that none stands out.
        let size = labels
            .iter()
            .map(|label| frame.canvas.fit(label, space, BODY.sized(10.0)).0.size)
            .fold(10.0, f32::min);
        for (index, label) in labels.iter().enumerate() {
            let area = Area::new(
                MIDDLE + width * (index as f32 - labels.len() as f32 / 2.0) + 2.0,
                top,
                space.x,
                36.0,
            );
            let chosen =
                self.option(frame, question, index, [area, Area { h: 70.0_f32.min(space.y + 42.0), ..area }]);
            frame.canvas.label(
                &value(index),
                area,
                BODY.sized(15.0).bold().centred().tinted(if chosen { INK } else { TEXT }),
            );
            let style = BODY.sized(size).centred().tinted(if chosen { GOLD } else { TEXT });
            frame.canvas.paragraph(label, Area::new(area.x, top + 42.0, space.x, space.y), style);
        }
    }

    /// All choices are in view at once, since those that must be scrolled to are chosen less.
    fn list(&mut self, frame: &mut Frame, question: &Question, choices: &[String], room: Area) {
        let columns = choices.len().div_ceil(((room.h / 21.0) as usize).max(1)).clamp(1, 8);
        let rows = choices.len().div_ceil(columns);
        let (width, height) = ((room.w + 4.0) / columns as f32, (room.h / rows as f32).min(30.0));
        for (index, choice) in choices.iter().enumerate() {
            let corner = room.point() + point(width * (index / rows) as f32, height * (index % rows) as f32);
            let area = Area::new(corner.x, corner.y, width - 4.0, height - 3.0);
            let chosen = self.option(frame, question, index, [area; 2]);
            let (mark, ink) = (point(area.x + 12.0, area.center().y), if chosen { INK } else { DIM });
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::rig::Rig;

    struct Asked(Rig, QuestionPage, Question);

    impl Asked {
        fn new(form: Form, required: bool) -> Self {
            let question =
                Question { id: "q".into(), text: "How?".into(), help: String::new(), form, required };
            let mut asked = Self(Rig::default(), QuestionPage::new(&question), question);
            asked.after(0.0);
            asked
        }

        fn after(&mut self, seconds: f64) -> Option<Reply> {
            self.0.frame(seconds, |frame| self.1.frame(frame, &self.2, "Survey", (1, 1)))
        }

        fn key(&mut self, key: KeyCode) -> Option<Reply> {
            self.0.tap(key);
            self.after(0.5)
        }

        fn click(&mut self, at: crate::paint::Point, after_s: f64) -> Option<Reply> {
            self.0.mouse(at, true);
            self.0.mouse(at, false);
            self.after(after_s)
        }
    }

    fn scale() -> Form {
        Form::Scale { min: 1, labels: vec![String::new(); 5] }
    }

    #[test]
    fn clicking_over_and_over_in_any_one_place_never_answers() {
        let mut asked = Asked::new(scale(), true);
        for at in (0..32 * 18).map(|cell| point((cell % 32) as f32, (cell / 32) as f32) * 20.0) {
            asked.1 = QuestionPage::new(&asked.2);
            assert!((0..4).all(|_| asked.click(at, 0.3).is_none()), "{at}");
        }
    }

    #[test]
    fn a_button_held_from_before_or_a_double_click_skips_nothing() {
        let mut asked = Asked::new(scale(), false);
        assert_eq!(asked.click(NEXT.center(), 0.2), None);
        asked.0.mouse(NEXT.center(), true);
        asked.after(0.05);
        asked.0.mouse(NEXT.center(), false);
        assert_eq!(asked.after(2.0), None);
        assert_eq!(asked.click(NEXT.center(), 0.25), Some(Reply::Answer(Response::Skipped, 2500)));
    }

    #[test]
    fn choices_are_made_by_keyboard_and_timed() {
        let mut asked = Asked::new(scale(), true);
        assert_eq!(
            [KeyCode::Enter, KeyCode::Key4, KeyCode::Left].map(|key| asked.key(key)),
            [None, None, None]
        );
        assert_eq!(asked.key(KeyCode::Enter), Some(Reply::Answer(Response::Chosen(vec![2]), 2000)));
        let mut asked = Asked::new(Form::Multiple(vec!["a".into(), "b".into(), "c".into()]), true);
        for key in [KeyCode::Key3, KeyCode::Up, KeyCode::Space, KeyCode::Key1, KeyCode::Key2] {
            asked.key(key);
        }
        assert_eq!(asked.key(KeyCode::Enter), Some(Reply::Answer(Response::Chosen(vec![0, 2]), 3000)));
    }

    #[test]
    fn a_point_is_typed_with_its_sign_and_all_its_digits() {
        let cases = [
            (-3, 7, "-2", Some(1)),
            (-3, 7, "2", Some(5)),
            (-3, 7, "1-2", Some(1)),
            (-3, 7, "-23", Some(6)),
            (-3, 7, "2-5", None),
            (1, 5, "-2", None),
            (1, 7, "2.5", None),
            (0, 11, "10", Some(10)),
            (-10, 11, "-10", Some(0)),
            (20, 5, "23", Some(3)),
        ];
        for (min, points, typed, index) in cases {
            let mut asked = Asked::new(Form::Scale { min, labels: vec![String::new(); points] }, true);
            for letter in typed.chars() {
                asked.0.write(&letter.to_string());
                asked.after(0.5);
            }
            let chosen = asked.key(KeyCode::Enter).map(|reply| match reply {
                Reply::Answer(Response::Chosen(chosen), _) => chosen[0],
                other => panic!("{other:?}"),
            });
            assert_eq!(chosen, index, "{typed} from {min}");
        }
        let mut asked = Asked::new(Form::Scale { min: -3, labels: vec![String::new(); 7] }, true);
        asked.0.write("-");
        asked.after(0.5);
        asked.key(KeyCode::Backspace);
        asked.0.write("2");
        asked.after(0.5);
        assert!(
            matches!(asked.key(KeyCode::Enter), Some(Reply::Answer(Response::Chosen(chosen), _)) if chosen == [5])
        );
    }

    #[test]
    fn only_a_clear_number_in_range_is_taken() {
        for (typed, taken) in [
            ("2,5", Some(2.5)),
            (" 7 ", Some(7.0)),
            ("1,000", None),
            ("2001", None),
            ("nan", None),
            ("x", None),
        ] {
            let mut asked = Asked::new(Form::Number { min: 0.0, max: 2000.0 }, false);
            asked.0.write(typed);
            assert_eq!(
                asked.key(KeyCode::Enter),
                taken.map(|number| Reply::Answer(Response::Number(number), 500)),
                "{typed}"
            );
        }
    }

    #[test]
    fn text_in_any_script_is_kept_as_typed() {
        let mut asked = Asked::new(Form::Text, true);
        asked.0.write("é遅延я");
        asked.0.tap(KeyCode::Left);
        asked.0.tap(KeyCode::Backspace);
        asked.0.write("\"ß\"");
        assert_eq!(asked.key(KeyCode::Enter), Some(Reply::Answer(Response::Text("é遅\"ß\"я".into()), 500)));
    }
}
