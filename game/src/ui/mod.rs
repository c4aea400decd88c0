//! What screens are made of. Each frame a screen draws its controls, and learns at once which were used.

#[cfg(target_family = "wasm")]
mod browser_field;
mod edited_text;
mod field;
pub(crate) mod keys;
mod page;
mod typed_number;

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

#[cfg(target_family = "wasm")]
pub(crate) use browser_field::BrowserField;
pub(crate) use field::Field;
pub(crate) use page::{Arrows, Page};
pub(crate) use typed_number::TypedNumber;

use crate::Launcher;
use crate::input::{IDLE, Input};
use crate::options::Options;
use crate::paint::colour::{DIM, EDGE, INK, PANEL};
use crate::paint::{Area, Art, Canvas, Style, WIDTH, point};
use crate::scene::Heard;
use crate::sound::{Effect, Music};

/// A page's title.
pub(crate) const TITLE: Style = Style::new(19.0).bold().centred();
/// Running text.
pub(crate) const BODY: Style = Style::new(11.0);
/// A hint or an aside.
pub(crate) const NOTE: Style = Style::new(9.0).tinted(DIM);
/// The middle of the view, across.
pub(crate) const MIDDLE: f32 = WIDTH / 2.0;

/// What a frame asks of the window.
#[derive(Clone)]
pub(crate) struct Requests {
    /// Whether the system's pointer shows.
    pub cursor: bool,
    /// Whether the pointer is kept inside the window.
    pub confine: bool,
    /// The time until the next picture, or 0 to follow the display.
    pub period: Duration,
    /// How long this frame's sounds are held back.
    pub audio_delay: Duration,
    /// How long this picture stays, if it is to be held.
    pub freeze: Duration,
    pub music: Option<Music>,
    /// Text for the clipboard.
    pub copy: Option<String>,
    pub quit: bool,
}

impl Default for Requests {
    fn default() -> Self {
        Self {
            cursor: true,
            confine: false,
            period: Duration::ZERO,
            audio_delay: Duration::ZERO,
            freeze: Duration::ZERO,
            music: None,
            copy: None,
            quit: false,
        }
    }
}

/// All that a screen works with for one frame.
pub(crate) struct Frame<'a> {
    pub canvas: &'a mut Canvas,
    pub input: &'a Input,
    pub time_s: f64,
    /// The built-in sprites.
    pub art: &'a Art,
    pub launcher: &'a dyn Launcher,
    pub options: &'a mut Options,
    pub sounds: Vec<Heard>,
    pub requests: Requests,
}

impl Frame<'_> {
    /// The line that has this key, in the language in force.
    pub(crate) fn word(&self, key: &str) -> Arc<str> {
        self.canvas.word(key)
    }

    /// The same, with each value in the place of its name.
    pub(crate) fn phrase(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        self.canvas.phrase(key, values)
    }

    /// Plays a sound that comes from no place.
    pub(crate) fn play(&mut self, effect: Effect) {
        self.sounds.push(Heard { effect, gain: 0.8, pan: 0.0 });
    }

    /// Whether what is being drawn lies under another screen.
    pub(crate) fn is_covered(&self) -> bool {
        std::ptr::eq(self.input, &IDLE)
    }

    /// Draws something that gets no input if it is `covered`.
    pub(crate) fn beneath<T>(&mut self, covered: bool, draw: impl FnOnce(&mut Self) -> T) -> T {
        let input = self.input;
        self.input = if covered { &IDLE } else { input };
        let result = draw(self);
        self.input = input;
        result
    }

    /// Darkens all that has been drawn.
    pub(crate) fn veil(&mut self) {
        self.canvas.fill(Canvas::ALL, INK.with_alpha(0.55));
    }

    /// Draws a card in the middle of the view, with its title. Returns the room below that.
    pub(crate) fn card(&mut self, title: &str, width: f32, height: f32) -> Area {
        let card = centred(180.0 - height / 2.0, width, height);
        self.canvas.fill(card.offset(point(3.0, 3.0)), INK.with_alpha(0.5));
        self.canvas.panel(card, PANEL, EDGE);
        self.canvas.label(title, centred(card.y + 9.0, width - 24.0, 30.0), TITLE);
        let head = if title.is_empty() { 12.0 } else { 46.0 };
        centred(card.y + head, width - 40.0, height - head - 14.0)
    }
}

/// A box in the middle of the view, across.
pub(crate) fn centred(top: f32, width: f32, height: f32) -> Area {
    Area::new(MIDDLE - width / 2.0, top, width, height)
}

/// The place of one of `count` buttons along the bottom of `room`.
pub(crate) fn foot(room: Area, index: usize, count: usize) -> Area {
    let width = ((room.w + 8.0) / count as f32).min(168.0);
    let left = MIDDLE + width * (index as f32 - count as f32 / 2.0) + 4.0;
    Area::new(left, room.bottom() - 26.0, width - 8.0, 26.0)
}

/// A screen's surroundings with no window, for tests.
#[cfg(test)]
pub(crate) mod rig {
    use macroquad::input::{KeyCode, MouseButton};
    use macroquad::miniquad::{EventHandler, KeyMods};
    use snapback_shared::content::Content;

    use super::*;
    use crate::paint::Point;
    use crate::{LocalGame, LocalServer};

    struct Bare;

    impl Launcher for Bare {
        fn content(&self) -> Arc<Content> {
            Arc::new(Content {
                tracks: Vec::new(),
                techniques: Vec::new(),
                vfc: [None, None],
                sources: vec![],
                sprites: vec![],
                weapons: vec![],
                enemies: vec![],
                levels: vec![],
            })
        }

        fn launch(&self, _: &LocalGame) -> Result<LocalServer, String> {
            Err("there is no server".into())
        }
    }

    #[derive(Default)]
    pub(crate) struct Rig {
        pub input: Input,
        pub time_s: f64,
        pub canvas: Canvas,
        pub options: Options,
    }

    impl Rig {
        pub(crate) fn tap(&mut self, key: KeyCode) {
            self.input.key_down_event(key, KeyMods::default(), false);
            self.input.key_up_event(key, KeyMods::default());
        }

        pub(crate) fn write(&mut self, text: &str) {
            for letter in text.chars() {
                self.input.char_event(letter, KeyMods::default(), false);
            }
        }

        pub(crate) fn mouse(&mut self, at: Point, down: bool) {
            self.input.pointer = at;
            if down {
                self.input.mouse_button_down_event(MouseButton::Left, at.x, at.y);
            } else {
                self.input.mouse_button_up_event(MouseButton::Left, at.x, at.y);
            }
        }

        /// Draws a frame `after_s` later than the last.
        pub(crate) fn frame<T>(&mut self, after_s: f64, draw: impl FnOnce(&mut Frame) -> T) -> T {
            self.time_s += after_s;
            self.canvas.begin(point(640.0, 360.0));
            let result = draw(&mut Frame {
                canvas: &mut self.canvas,
                input: &self.input,
                time_s: self.time_s,
                art: &Art::new(Bare.content()),
                launcher: &Bare,
                options: &mut self.options,
                sounds: Vec::new(),
                requests: Requests::default(),
            });
            self.input.next_frame();
            result
        }
    }
}
