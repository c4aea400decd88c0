//! A box to type in. It keeps what is typed exactly, even letters that the font cannot draw.

use std::ops::Range;

use macroquad::input::KeyCode;

use super::edited_text::EditedText;
use super::{BODY, Frame};
use crate::input::{LEFT_CLICK, Modifiers, Shortcut, Stroke};
use crate::paint::colour::{EDGE, GOLD, INK};
use crate::paint::{Area, Canvas, point};

/// The room between the box's edge and its text.
const MARGIN_PX: f32 = 7.0;
const DOUBLE_CLICK_S: f64 = 0.4;

/// Text being typed.
#[derive(Clone)]
pub(crate) struct Field {
    edited: EditedText,
    /// The first line that is in view.
    scroll: usize,
    /// Whether a key has gone down since the field appeared. Until then, repeats are of a key held from before.
    touched: bool,
    /// When the last click was, and at what place in the text.
    click: Option<(f64, usize)>,
    /// Whether the mouse is selecting.
    dragging: bool,
}

/// What a field takes of a text from elsewhere. Words that a tab parted stay apart.
pub(super) fn typable(text: &str, many_lines: bool) -> impl Iterator<Item = char> {
    text.chars().filter_map(move |letter| match letter {
        '\n' if many_lines => Some(letter),
        '\t' => Some(' '),
        _ => (!letter.is_control()).then_some(letter),
    })
}

/// How many lines a box of this size shows.
pub(super) fn rows_in(area: Area) -> usize {
    (((area.h - 8.0) / BODY.leading()) as usize).max(1)
}

impl Field {
    pub(crate) fn new(text: &str, most_chars: usize) -> Self {
        Self {
            edited: EditedText::new(text, most_chars),
            scroll: 0,
            touched: false,
            click: None,
            dragging: false,
        }
    }

    pub(crate) fn text(&self) -> &str {
        self.edited.text()
    }

    /// Takes one step of typing, of those that do not depend on where lines break.
    pub(crate) fn edit(&mut self, stroke: Stroke, many_lines: bool) {
        let edited = &mut self.edited;
        let selection = edited.selection();
        match stroke {
            Stroke::Letter(letter, repeat) if self.touched || !repeat => {
                self.touched = true;
                edited.replace([letter]);
            }
            Stroke::LineBreak if many_lines => edited.replace(['\n']),
            Stroke::Shortcut(Shortcut::Paste) => {
                let pasted = macroquad::miniquad::window::clipboard_get().unwrap_or_default();
                edited.replace(typable(&pasted, many_lines));
            }
            Stroke::Shortcut(Shortcut::Cut) => edited.replace([]),
            Stroke::Shortcut(Shortcut::Undo) => edited.undo(),
            Stroke::Shortcut(Shortcut::SelectAll) => {
                edited.move_to(0, false);
                edited.move_to(edited.text().len(), true);
            }
            Stroke::Key(key, Modifiers { selects, by_word }) => {
                let leaves_selection = !selects && !selection.is_empty();
                match key {
                    KeyCode::Backspace => edited.delete_to(edited.before(by_word)),
                    KeyCode::Delete => edited.delete_to(edited.after(by_word)),
                    KeyCode::Left if leaves_selection => edited.move_to(selection.start, false),
                    KeyCode::Right if leaves_selection => edited.move_to(selection.end, false),
                    KeyCode::Left => edited.move_to(edited.before(by_word), selects),
                    KeyCode::Right => edited.move_to(edited.after(by_word), selects),
                    KeyCode::Home if by_word || !many_lines => edited.move_to(0, selects),
                    KeyCode::End if by_word || !many_lines => edited.move_to(edited.text().len(), selects),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn lines(&self, canvas: &Canvas, area: Area) -> Vec<Range<usize>> {
        canvas.wrap(self.text(), area.w - 2.0 * MARGIN_PX - 2.0, BODY)
    }

    fn caret_line(&self, lines: &[Range<usize>]) -> usize {
        lines.iter().rposition(|line| line.start <= self.edited.caret()).unwrap_or(0)
    }

    /// How far across its line a place in the text is.
    fn across(&self, canvas: &Canvas, line: &Range<usize>, place: usize) -> f32 {
        canvas.measure(&self.text()[line.start..place.clamp(line.start, line.end)], BODY)
    }

    /// The place in a line that is nearest to so far across it.
    fn place_in(&self, canvas: &Canvas, line: &Range<usize>, across: f32) -> usize {
        let places = self.text()[line.clone()].char_indices().map(|(index, _)| line.start + index);
        let gap = |place: &usize| (self.across(canvas, line, *place) - across).abs();
        places.chain([line.end]).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(line.end)
    }

    /// Takes a key that moves the caret by lines.
    fn move_by_line(&mut self, canvas: &Canvas, area: Area, key: KeyCode, selects: bool) {
        let lines = self.lines(canvas, area);
        let index = self.caret_line(&lines);
        let across = self.across(canvas, &lines[index], self.edited.caret());
        let in_line = |index: Option<usize>| Some(self.place_in(canvas, lines.get(index?)?, across));
        let place = match key {
            KeyCode::Home => lines[index].start,
            KeyCode::End => lines[index].end,
            KeyCode::Up => in_line(index.checked_sub(1)).unwrap_or(0),
            KeyCode::Down => in_line(Some(index + 1)).unwrap_or(self.text().len()),
            _ => return,
        };
        self.edited.move_to(place, selects);
    }

    fn take_keys(&mut self, frame: &mut Frame, area: Area) {
        let many_lines = rows_in(area) > 1;
        for &stroke in &frame.input.strokes {
            match stroke {
                Stroke::Shortcut(Shortcut::Copy | Shortcut::Cut) if !self.edited.selection().is_empty() => {
                    frame.requests.copy = Some(self.text()[self.edited.selection()].into());
                }
                Stroke::Key(key, Modifiers { selects, by_word: false }) if many_lines => {
                    self.move_by_line(frame.canvas, area, key, selects);
                }
                _ => {}
            }
            self.edit(stroke, many_lines);
        }
    }

    /// `top` is the middle of the first line in view.
    fn take_mouse(&mut self, frame: &Frame, area: Area, top: f32) {
        let input = frame.input;
        let is_click = input.hit(LEFT_CLICK) && area.contains(input.pointer);
        if !is_click && !self.dragging {
            return;
        }
        let lines = self.lines(frame.canvas, area);
        let row = ((input.pointer.y - top) / BODY.leading()).round() as isize;
        let line = &lines[self.scroll.saturating_add_signed(row).min(lines.len() - 1)];
        let place = self.place_in(frame.canvas, line, input.pointer.x - area.x - MARGIN_PX);
        self.edited.move_to(place, !is_click || input.holds("Shift"));
        self.dragging = input.holds(LEFT_CLICK);
        if is_click {
            let last = self.click.replace((frame.time_s, place));
            if last.is_some_and(|(time_s, then)| then == place && frame.time_s - time_s < DOUBLE_CLICK_S) {
                self.edited.select_word();
                self.dragging = false;
            }
        }
    }

    /// Draws it, scrolled to the caret, and takes the typing if it is `focused`.
    pub(crate) fn frame(&mut self, frame: &mut Frame, area: Area, focused: bool) {
        let rows = rows_in(area);
        let top = area.y + if rows == 1 { area.h / 2.0 } else { 12.0 };
        if focused {
            self.take_mouse(frame, area, top);
            self.take_keys(frame, area);
        }
        frame.canvas.panel(area, INK, if focused { GOLD } else { EDGE });
        let lines = self.lines(frame.canvas, area);
        let at_caret = self.caret_line(&lines);
        self.scroll = self
            .scroll
            .min(lines.len().saturating_sub(rows))
            .clamp((at_caret + 1).saturating_sub(rows), at_caret);
        for (index, line) in lines.iter().enumerate().skip(self.scroll).take(rows) {
            let at = point(area.x + MARGIN_PX, top + (index - self.scroll) as f32 * BODY.leading());
            let x_of = |place| at.x + self.across(frame.canvas, line, place).min(area.w - 12.0);
            let selection = self.edited.selection();
            let (from, to, caret) = (x_of(selection.start), x_of(selection.end), x_of(self.edited.caret()));
            if focused {
                frame.canvas.fill(Area::new(from, at.y - 7.0, to - from, 14.0), EDGE);
            }
            if focused && index == at_caret && frame.time_s.fract() < 0.65 {
                frame.canvas.fill(Area::new(caret, at.y - 6.5, 1.0, 13.0), GOLD);
            }
            frame.canvas.text(&self.text()[line.clone()], at, BODY);
        }
    }
}

#[cfg(test)]
mod tests {
    use macroquad::miniquad::{EventHandler, KeyMods};

    use super::*;
    use crate::ui::rig::Rig;

    type Key = (KeyCode, KeyMods);

    const AREA: Area = Area::new(100.0, 100.0, 300.0, 60.0);
    const PLAIN: KeyMods = KeyMods { shift: false, ctrl: false, alt: false, logo: false };
    const SHIFT: KeyMods = KeyMods { shift: true, ..PLAIN };
    const CTRL: KeyMods = KeyMods { ctrl: true, ..PLAIN };
    const WORD: KeyMods = if cfg!(target_os = "macos") { KeyMods { alt: true, ..PLAIN } } else { CTRL };

    /// The text after these keys and then `typed`, and what was copied.
    fn edited(text: &str, keys: &[Key], typed: &str) -> (String, Option<String>) {
        let (mut rig, mut field) = (Rig::default(), Field::new(text, 20));
        for &(key, mods) in keys {
            rig.input.key_down_event(key, mods, false);
        }
        rig.write(typed);
        let copied = rig.frame(0.1, |frame| {
            field.frame(frame, AREA, true);
            frame.requests.copy.clone()
        });
        (field.text().into(), copied)
    }

    #[test]
    fn the_usual_keys_edit() {
        use KeyCode::*;
        let cases: [(&str, &[Key], &str); 9] = [
            ("ein café", &[(Backspace, WORD)], "ein _"),
            ("ein café", &[(Left, WORD), (Left, PLAIN)], "ein_ café"),
            ("ein café", &[(Left, SHIFT), (Left, SHIFT)], "ein ca_"),
            ("ein café", &[(Home, PLAIN), (Delete, WORD)], "_ café"),
            ("ein café", &[(A, CTRL)], "_"),
            ("ein café", &[(A, CTRL), (Delete, PLAIN), (Z, CTRL)], "ein café_"),
            ("one\ntwo", &[(Home, PLAIN), (Up, PLAIN), (End, PLAIN)], "one_\ntwo"),
            ("one\ntwo", &[(Up, PLAIN), (Up, PLAIN), (Down, SHIFT)], "_two"),
            ("twenty letters, full", &[], "twenty letters, full"),
        ];
        for (text, keys, expected) in cases {
            assert_eq!(edited(text, keys, "_").0, expected, "{keys:?}");
        }
        assert_eq!(edited("café", &[(Left, SHIFT), (X, CTRL)], ""), ("caf".into(), Some("é".into())));
    }

    #[test]
    fn a_click_places_the_caret_and_a_second_selects_the_word() {
        for (clicks, expected) in [(1, "one\ntwo th_ree"), (2, "one\ntwo _")] {
            let (mut rig, mut field) = (Rig::default(), Field::new("one\ntwo three", 20));
            let across = rig.frame(0.0, |frame| frame.canvas.measure("two th", BODY));
            for _ in 0..clicks {
                let at = point(AREA.x + MARGIN_PX + across + 1.0, AREA.y + 27.0);
                rig.mouse(at, true);
                rig.mouse(at, false);
                rig.frame(0.1, |frame| field.frame(frame, AREA, true));
            }
            rig.write("_");
            rig.frame(0.1, |frame| field.frame(frame, AREA, true));
            assert_eq!(field.text(), expected);
        }
    }
}
