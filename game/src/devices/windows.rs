//! Windows, which tells a window nothing of a button that comes up outside it.

#![allow(unsafe_code, reason = "Windows is asked through its C interface")]

use macroquad::miniquad::window::{set_cursor_grab, set_ime_enabled};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW, VK_LBUTTON, VK_MBUTTON, VK_RBUTTON,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{GetSystemMetrics, SM_SWAPBUTTON};

use crate::input::Input;
use crate::keyboard_layout::{KeyboardLayout, positions};

pub(crate) struct System {
    confined: bool,
}

impl System {
    pub(crate) fn open() -> Self {
        Self { confined: false }
    }

    pub(crate) fn layout(&self) -> KeyboardLayout {
        // SAFETY: it takes and gives only numbers.
        let letter =
            |code| unsafe { MapVirtualKeyW(MapVirtualKeyW(code, MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR) };
        // The top bit marks a dead key.
        let letters = |code: u8| char::from_u32(letter(code.into()) & 0xffff).into_iter().collect();
        KeyboardLayout {
            keys: positions().map(|(key, code, _)| (key, letters(code))).collect(),
            names_events: false,
        }
    }

    pub(crate) fn buttons(&self) -> Option<[bool; 3]> {
        // SAFETY: both take and give only numbers.
        let (swapped, [left, right, middle]) = unsafe {
            let buttons = [VK_LBUTTON, VK_RBUTTON, VK_MBUTTON];
            (GetSystemMetrics(SM_SWAPBUTTON) != 0, buttons.map(|button| GetAsyncKeyState(button.into()) < 0))
        };
        // These are the physical buttons, and events have them as a left-handed user set them.
        Some(if swapped { [right, left, middle] } else { [left, right, middle] })
    }

    pub(crate) fn confine(&mut self, wanted: bool, _: &mut Input) {
        // miniquad forces the input method open, which would take the letter keys of someone who writes Japanese.
        if std::mem::replace(&mut self.confined, wanted) != wanted {
            set_ime_enabled(!wanted);
        }
        // macroquad's own grab would swap the pointer's position for raw motion. Without that, it lets go in each frame.
        if wanted {
            set_cursor_grab(true);
        }
    }
}
