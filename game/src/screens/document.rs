//! A long text that scrolls: the consent form, instructions, a break, or the debrief.

use macroquad::input::KeyCode;
use snapback_shared::protocol::step::Reply;

use super::dialog::{Decision, GUARD_S, Verdict, confirm};
use crate::input::LEFT_CLICK;
use crate::paint::colour::{DIM, GOLD, RAISED};
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Frame, Page, foot};

/// A line of a plan's text that is this long was broken only to fit the file.
const BROKEN_AT_CHARS: usize = 60;

pub(super) struct Document {
    text: String,
    first_line: usize,
    /// Whether the last line has been in view.
    read: bool,
    page: Page,
    declining: Option<Page>,
}

/// Joins the lines of each paragraph. Short lines and items of a list keep their breaks.
fn reflow(text: &str) -> String {
    let mut joined = String::new();
    let mut open = false;
    for line in text.trim().lines().map(str::trim) {
        let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
        let item = line.is_empty() || numbered || line.starts_with(['-', '*', '•']);
        if !joined.is_empty() {
            joined.push(if open && !item { ' ' } else { '\n' });
        }
        joined.push_str(line);
        open = line.chars().count() >= BROKEN_AT_CHARS;
    }
    joined
}

impl Document {
    pub(super) fn new(text: &str) -> Self {
        Self {
            text: reflow(text),
            first_line: 0,
            read: false,
            page: Page::default().guarded(GUARD_S),
            declining: None,
        }
    }

    /// Neither answer has the keyboard at first, and agreeing takes having seen the end.
    pub(super) fn consent(&mut self, frame: &mut Frame) -> Option<Verdict> {
        if let Some(page) = &mut self.declining {
            let words = &frame.word("consent.confirm_text");
            match confirm(
                frame,
                page,
                &frame.word("consent.confirm"),
                words,
                [&frame.word("consent.go_back"), &frame.word("consent.decline")],
            )? {
                Decision::Leave => return Some(Verdict::Stop),
                Decision::Resume => self.declining = None,
            }
            return None;
        }
        let room = self.show(frame, &frame.word("consent.title"));
        if self.page.button(frame, foot(room, 0, 3), &frame.word("consent.decline")) {
            self.declining = Some(Page::new().guarded(GUARD_S));
        }
        self.finish(frame, room, &frame.word("consent.agree")).then_some(Verdict::Reply(Reply::Continue))
    }

    /// Returns whether it has been read.
    pub(super) fn debrief(&mut self, frame: &mut Frame) -> bool {
        let room = self.show(frame, &frame.word("reading.debrief"));
        self.page.focus = Some(0);
        self.finish(frame, room, &frame.word("reading.finish"))
    }

    /// A page of instructions, or a break that is over. Returns whether it has been read.
    pub(super) fn instructions(&mut self, frame: &mut Frame, title: &str) -> bool {
        let room = self.show(frame, title);
        self.page.focus = Some(0);
        self.finish(frame, room, &frame.word("button.continue"))
    }

    /// A break, with the time that is left where its button will be. Only the server ends it.
    pub(super) fn rest(&mut self, frame: &mut Frame, title: &str, left_s: u32) {
        let room = self.show(frame, title);
        let line = frame.phrase("reading.time_left", &[("time", &crate::paint::clock(left_s))]);
        frame.canvas.label(&line, foot(room, 2, 3), BODY.sized(16.0).bold().centred().tinted(GOLD));
    }

    fn finish(&mut self, frame: &mut Frame, room: Area, label: &str) -> bool {
        if !self.read {
            Page::disabled(frame, foot(room, 2, 3), label);
        }
        self.read && self.page.button(frame, foot(room, 2, 3), label)
    }

    fn show(&mut self, frame: &mut Frame, title: &str) -> Area {
        let room = frame.card(title, 560.0, 316.0);
        self.page.begin(frame, Arrows::Sideways);
        let lines = frame.canvas.wrap(&self.text, room.w - 16.0, BODY);
        let rows = ((room.h - 32.0) / BODY.leading()) as usize;
        let track = Area::new(room.right() - 5.0, room.y, 5.0, rows as f32 * BODY.leading());
        self.scroll(frame, room, track, lines.len(), rows);
        if lines.len() > rows {
            let per_line = track.h / lines.len() as f32;
            frame.canvas.fill(track, RAISED);
            frame.canvas.fill(
                Area {
                    y: track.y + per_line * self.first_line as f32,
                    h: (per_line * rows as f32).max(2.0),
                    ..track
                },
                DIM,
            );
        }
        for (row, line) in lines.into_iter().skip(self.first_line).take(rows).enumerate() {
            frame.canvas.text(
                &self.text[line],
                room.point() + point(0.0, (row as f32 + 0.5) * BODY.leading()),
                BODY,
            );
        }
        room
    }

    /// Takes the keys, the wheel, the button and the scroll bar's `track`, for a text of which `rows` lines are in view.
    fn scroll(&mut self, frame: &mut Frame, room: Area, track: Area, lines: usize, rows: usize) {
        let input = frame.input;
        let last_first = lines.saturating_sub(rows);
        let more = self.first_line < last_first
            && self.page.mouse_button(
                frame,
                foot(room, 1, 3),
                &format!("{}  ↓", frame.word("reading.read_on")),
                !self.read,
            );
        let onward = more
            || input.struck(KeyCode::PageDown)
            || (!self.read && self.page.focus.is_none() && self.page.hit(frame, "Enter"));
        let mut step = input.direction(&[KeyCode::Up], &[KeyCode::Down]) - 2 * input.wheel as isize;
        if onward {
            step += rows as isize - 1;
        }
        if input.struck(KeyCode::PageUp) {
            step -= rows as isize - 1;
        }
        let reach = Area { w: 25.0, ..track.offset(point(-8.0, 0.0)) };
        let first = if input.struck(KeyCode::End) {
            last_first
        } else if input.holds(LEFT_CLICK) && reach.contains(input.pointer) {
            let middle = (input.pointer.y - track.y) / track.h * lines as f32;
            (middle as usize).saturating_sub(rows / 2)
        } else {
            self.first_line.saturating_add_signed(step)
        };
        self.first_line = first.min(last_first);
        self.read |= self.first_line == last_first;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::rig::Rig;

    #[test]
    fn paragraphs_are_joined_but_lists_and_addresses_are_not() {
        let long = "word ".repeat(14) + "end";
        assert_eq!(
            reflow(&format!("{long}\nmore\n\n{long}\n- item\nLab\nRoom 4\n")),
            format!("{long} more\n\n{long}\n- item\nLab\nRoom 4")
        );
    }

    #[test]
    fn pressing_enter_again_and_again_never_gives_consent() {
        let (mut rig, mut document) = (Rig::default(), Document::new(&"A line.\n".repeat(50)));
        for _ in 0..20 {
            rig.tap(KeyCode::Enter);
            assert!(rig.frame(0.5, |frame| document.consent(frame)).is_none());
        }
        rig.tap(KeyCode::Left);
        rig.tap(KeyCode::Enter);
        assert!(matches!(
            rig.frame(0.5, |frame| document.consent(frame)),
            Some(Verdict::Reply(Reply::Continue))
        ));
    }
}
