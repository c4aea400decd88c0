//! The page of options: controls, sound, full screen and language.

use snapback_shared::keys::RESERVED;
use snapback_shared::language::BUILT_IN;

use crate::bindings::{ACTIONS, Action, MUTE};
use crate::paint::colour::{GOLD, RAISED};
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Frame, NOTE, Page, keys};

const ROW: f32 = 22.0;

pub(super) struct OptionsPage {
    page: Page,
    /// The action that the next key goes to.
    listening: Option<Action>,
    /// In a study the language is the plan's, and has no row.
    offers_language: bool,
}

impl OptionsPage {
    pub(super) fn new(offers_language: bool) -> Self {
        Self { page: Page::new(), listening: None, offers_language }
    }

    /// Draws it. Returns whether the player is done.
    pub(super) fn frame(&mut self, frame: &mut Frame) -> bool {
        let listening = self.listening;
        if let (Some(action), Some(key)) = (listening, frame.input.pressed.first()) {
            if !RESERVED.contains(&key.as_str()) {
                frame.options.keys.bind(action, key);
            }
            self.listening = None;
        }
        frame.beneath(listening.is_some(), |frame| {
            let room = frame.card(&frame.word("options.title"), 560.0, 280.0);
            self.page.begin(frame, Arrows::UpDown);
            let right = Area::new(room.x + 300.0, room.y, room.w - 300.0, ROW);
            self.controls(frame, Area::new(room.x, room.y, 280.0, ROW));
            self.switches(frame, right);
            let button = |up: f32| Area::new(right.x, room.bottom() - up, right.w, 26.0);
            if self.page.button(frame, button(58.0), &frame.word("options.reset")) {
                frame.options.keys = frame.options.first_keys.clone();
            }
            self.page.button(frame, button(26.0), &frame.word("button.back")) || frame.input.hit("Esc")
        })
    }

    fn controls(&mut self, frame: &mut Frame, first: Area) {
        let style = BODY.sized(10.0);
        for (index, (action, title, ..)) in ACTIONS.into_iter().enumerate() {
            let area = first.offset(point(0.0, ROW * index as f32));
            let (focused, pressed) = self.page.pressable(frame, area);
            if pressed {
                self.listening = Some(action);
            }
            if focused {
                frame.canvas.panel(area, RAISED, GOLD);
            }
            frame.canvas.text_within(&frame.word(title), point(area.x + 6.0, area.center().y), 108.0, style);
            let line = if self.listening == Some(action) {
                frame.word("options.listening").to_string()
            } else {
                frame.options.keys.keys(action).iter().map(|key| format!("{{{key}}} ")).collect()
            };
            keys::draw_within(
                frame.canvas,
                &line,
                point(area.x + 118.0, area.center().y - 0.5),
                area.w - 120.0,
                style.tinted(GOLD),
            );
        }
        let at = point(first.x + 6.0, first.y + ROW * 9.6);
        frame.canvas.text_within(&frame.word("options.rebind"), at, first.w, NOTE);
    }

    fn switches(&mut self, frame: &mut Frame, first: Area) {
        let on = |flag| frame.word(if flag { "options.on" } else { "options.off" });
        let rows = [
            (
                "options.volume",
                frame.phrase("options.percent", &[("number", &frame.options.volume_pct)]).into(),
            ),
            ("options.mute", on(frame.options.muted)),
            ("options.full_screen", on(frame.options.full_screen)),
            ("options.language", frame.word("language.name")),
        ];
        let shown = if self.offers_language { rows.len() } else { rows.len() - 1 };
        let mut steps = [0; 4];
        for (index, (label, value)) in rows.iter().enumerate().take(shown) {
            let area = first.offset(point(0.0, ROW * index as f32));
            let (_, step) = self.page.stepper(frame, area, &frame.word(label), value, BODY.sized(10.0));
            steps[index] = step;
        }
        let [volume, mute, full_screen, language] = steps;
        frame.options.volume_pct = (i32::from(frame.options.volume_pct) + 10 * volume).clamp(0, 100) as u8;
        if mute != 0 {
            frame.options.muted = !frame.options.muted;
        }
        if full_screen != 0 {
            frame.options.full_screen = !frame.options.full_screen;
        }
        if language != 0 {
            let now = BUILT_IN.iter().position(|(code, _)| *code == frame.options.language).unwrap_or(0);
            let next = (now as i32 + language).rem_euclid(BUILT_IN.len() as i32);
            frame.options.language = BUILT_IN[next as usize].0.into();
        }
        let hints = [("options.full_screen_hint", "{F11}"), ("options.mute_hint", "{M}")];
        let shown = if frame.options.keys.uses(MUTE) { 1 } else { hints.len() };
        for (index, (hint, key)) in hints.into_iter().take(shown).enumerate() {
            let line = frame.phrase(hint, &[("key", &key)]);
            let at = first.point() + point(5.0, ROW * (5.0 + 0.9 * index as f32));
            keys::draw_within(frame.canvas, &line, at, first.w - 5.0, NOTE);
        }
    }
}
