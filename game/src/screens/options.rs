//! The page of options: controls, sound and full screen.

use crate::bindings::{ACTIONS, Action, Bindings};
use crate::paint::colour::{GOLD, RAISED};
use crate::paint::{Area, point};
use crate::ui::{Arrows, BODY, Frame, NOTE, Page, keys};

const ROW: f32 = 22.0;

pub struct OptionsPage {
    page: Page,
    /// The action that the next key goes to.
    listening: Option<Action>,
}

impl OptionsPage {
    pub fn new() -> Self {
        Self { page: Page::new(), listening: None }
    }

    /// Draws it. Returns whether the player is done.
    pub fn frame(&mut self, frame: &mut Frame) -> bool {
        let listening = self.listening;
        if let (Some(action), Some(key)) = (listening, frame.input.pressed.first()) {
            if !["Esc", "F11", "Tab"].contains(&key.as_str()) {
                frame.options.keys.bind(action, key);
            }
            self.listening = None;
        }
        frame.beneath(listening.is_some(), |frame| {
            let room = frame.card("Options", 560.0, 280.0);
            self.page.begin(frame, Arrows::UpDown);
            let right = Area::new(room.x + 300.0, room.y, room.w - 300.0, ROW);
            self.controls(frame, Area::new(room.x, room.y, 280.0, ROW));
            self.switches(frame, right);
            let button = |up: f32| Area::new(right.x, room.bottom() - up, right.w, 26.0);
            if self.page.button(frame, button(58.0), "Reset the controls") {
                frame.options.keys = Bindings::default();
            }
            self.page.button(frame, button(26.0), "Back") || frame.input.hit("Esc")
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
            frame.canvas.text(title, point(area.x + 6.0, area.center().y), style);
            let line = match self.listening == Some(action) {
                true => "Press the new key…".into(),
                false => frame
                    .options
                    .keys
                    .keys(action)
                    .iter()
                    .map(|key| format!("{{{key}}} "))
                    .collect::<String>(),
            };
            keys::draw(frame.canvas, &line, point(area.x + 118.0, area.center().y - 0.5), style.tinted(GOLD));
        }
        frame.canvas.text(
            "Click an action to change its key.",
            point(first.x + 6.0, first.y + ROW * 9.6),
            NOTE,
        );
    }

    fn switches(&mut self, frame: &mut Frame, first: Area) {
        let on = |flag| if flag { "On" } else { "Off" };
        let volume = format!("{}%", frame.options.volume_pct);
        let rows = [
            ["Volume", &volume],
            ["Mute", on(frame.options.muted)],
            ["Full screen", on(frame.options.full_screen)],
        ];
        let [volume, mute, full_screen] = std::array::from_fn(|index| {
            self.page
                .stepper(frame, first.offset(point(0.0, ROW * index as f32)), rows[index], BODY.sized(10.0))
                .1
        });
        frame.options.volume_pct = (i32::from(frame.options.volume_pct) + 10 * volume).clamp(0, 100) as u8;
        frame.options.muted ^= mute != 0;
        frame.options.full_screen ^= full_screen != 0;
        for (index, hint) in
            ["{F11} full screen at any time", "{M} mute while playing"].into_iter().enumerate()
        {
            keys::draw(
                frame.canvas,
                hint,
                first.point() + point(5.0, ROW * (4.0 + 0.9 * index as f32)),
                NOTE,
            );
        }
    }
}
