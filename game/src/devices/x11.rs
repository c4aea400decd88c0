//! X11, asked over a connection of its own. Without one, the window's events are all that is known.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, KeyButMask};
use x11rb::rust_connection::RustConnection;
use xkeysym::Keysym;

use crate::input::{Input, key_name};
use crate::keyboard_layout::{KeyboardLayout, positions};

/// An X key code is a PC scan code and this much.
const CODE_OFFSET: u8 = 8;
/// The scan codes of two keys that are the same in every layout.
const LANDMARKS: [(u8, Keysym); 2] = [(28, Keysym::Return), (57, Keysym::space)];

/// What a key types, or the accent on a dead key.
fn letter(symbol: Keysym) -> char {
    match symbol {
        Keysym::dead_acute => '´',
        Keysym::dead_grave => '`',
        Keysym::dead_circumflex => '^',
        Keysym::dead_tilde => '~',
        Keysym::dead_diaeresis => '¨',
        _ => symbol.key_char().unwrap_or('\0'),
    }
}

pub(super) struct System(Option<(RustConnection, usize)>);

impl System {
    pub(super) fn open() -> Self {
        Self(RustConnection::connect(None).ok())
    }

    pub(super) fn layout(&self) -> KeyboardLayout {
        self.read_layout().unwrap_or_default()
    }

    fn read_layout(&self) -> Option<KeyboardLayout> {
        let (server, _) = self.0.as_ref()?;
        // Each change of layout sends one, and they would pile up.
        while let Ok(Some(_)) = server.poll_for_event() {}
        let table = server.get_keyboard_mapping(CODE_OFFSET, 96).ok()?.reply().ok()?;
        let rows: Vec<_> = table.keysyms.chunks(usize::from(table.keysyms_per_keycode).max(1)).collect();
        let symbols = |code: u8| rows.get(usize::from(code)).into_iter().flat_map(|row| row.iter().copied());
        // A server on another kind of computer numbers its keys in its own way.
        if !LANDMARKS.iter().all(|&(code, symbol)| symbols(code).next() == Some(symbol.raw())) {
            return None;
        }
        let letters = |code| symbols(code).map(|symbol| letter(Keysym::new(symbol))).collect();
        Some(KeyboardLayout {
            keys: positions().map(|(key, code, _)| (key, letters(code))).collect(),
            names_events: true,
        })
    }

    pub(super) fn buttons(&self) -> Option<[bool; 3]> {
        let (server, screen) = self.0.as_ref()?;
        let root = server.setup().roots.get(*screen)?.root;
        let mask = server.query_pointer(root).ok()?.reply().ok()?.mask;
        Some(
            [KeyButMask::BUTTON1, KeyButMask::BUTTON3, KeyButMask::BUTTON2]
                .map(|button| mask.contains(button)),
        )
    }

    /// The names of the layout's keys, and whether each is down.
    pub(super) fn keys(&self) -> Vec<(String, bool)> {
        let down = self.0.as_ref().and_then(|(server, _)| server.query_keymap().ok()?.reply().ok());
        let Some(down) = down else { return Vec::new() };
        let is_down = |code: u8| down.keys[usize::from(code / 8)] >> (code % 8) & 1 == 1;
        positions().map(|(key, code, _)| (key_name(key), is_down(code + CODE_OFFSET))).collect()
    }

    pub(super) fn confine(&mut self, wanted: bool, _: &mut Input) {
        // macroquad's own grab would swap the pointer's position for raw motion. Without that, it lets go in each frame.
        if wanted {
            macroquad::miniquad::window::set_cursor_grab(true);
        }
    }
}
