//! The keyboard and the mouse as the system has them. Events alone can lose a button's release, or make one up, so
//! each frame they are checked against what is really down. Each system is a file with a `System`.

#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
mod system;

use std::time::Duration;

use macroquad::input::is_mouse_button_down;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use system::System;

use crate::input::{Input, MOUSE};
use crate::keyboard_layout::KeyboardLayout;
use crate::paint::{Canvas, HEIGHT, WIDTH, point};

/// How soon a change of layout is noticed, but for in a round: asking for it takes time from a frame.
const LAYOUT_EVERY: Duration = Duration::from_secs(1);

/// The keyboard's layout, as far as the system tells it.
pub(crate) fn layout() -> KeyboardLayout {
    System::open().layout()
}

pub(crate) struct Devices {
    pub input: Input,
    system: System,
    events: usize,
    layout_read: Option<Duration>,
    is_in_round: bool,
}

impl Devices {
    /// Call it once the window is open.
    pub(crate) fn open() -> Self {
        let input = Input::default();
        let system = System::open();
        Self { input, system, events: register_input_subscriber(), layout_read: None, is_in_round: false }
    }

    /// Brings `input` up to date, for a frame on `canvas`.
    pub(crate) fn read(&mut self, now: Duration, canvas: &mut Canvas) {
        let input = &mut self.input;
        if self.layout_read.is_none_or(|read| now - read > LAYOUT_EVERY && !self.is_in_round) {
            let layout = self.system.layout();
            if self.layout_read.replace(now).is_none() || layout != input.layout {
                for (name, letter) in layout.legends() {
                    canvas.set_legend(name, letter);
                }
                input.layout = layout;
            }
        }
        input.next_frame();
        let held_before = MOUSE.map(|(_, name)| input.holds(name));
        repeat_all_miniquad_input(input, self.events);
        // Asking can take a round trip to the display, and changes nothing while no button is held.
        if held_before.contains(&true) || MOUSE.iter().any(|(_, name)| input.holds(name)) {
            let by_events = || MOUSE.map(|(button, _)| is_mouse_button_down(button));
            input.correct_buttons(held_before, self.system.buttons().unwrap_or_else(by_events));
        }
        #[cfg(target_os = "linux")]
        if input.nameless_key_pressed || input.nameless_key_lifted {
            for (name, is_down) in self.system.keys() {
                if !is_down {
                    input.lift(&name);
                } else if input.nameless_key_pressed {
                    input.press(name);
                }
            }
        }
        if let Some((name, letter)) = input.legend_typed() {
            canvas.set_legend(name, letter);
        }
        input.pointer = input.pixel.map_or(point(WIDTH * 0.7, HEIGHT * 0.7), |pixel| canvas.to_view(pixel));
    }

    /// Keeps the pointer inside the window during a round, while the window has the keyboard. Call it for each picture.
    pub(crate) fn confine(&mut self, is_in_round: bool) {
        self.is_in_round = is_in_round;
        self.system.confine(is_in_round && !self.input.unfocused, &mut self.input);
    }
}
