//! macOS. It tells a window of a button that comes up outside it, so events are enough for those.

#![allow(unsafe_code, reason = "only Carbon's C interface tells what a key types")]

use std::ffi::c_void;

use macroquad::input::set_cursor_grab;
use macroquad::miniquad::window::{dpi_scale, screen_size};

use crate::input::{Input, Travel};
use crate::keyboard_layout::{KeyboardLayout, positions};
use crate::paint::Point;

/// What each of its key codes types on a US keyboard, from 0. A space is none of a layout's keys.
const US_KEYS: &str = "asdfhgzxcv<bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `";
const KEY_ACTION_DISPLAY: u16 = 3;
const NO_DEAD_KEYS: u32 = 1;

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: *const c_void;
    fn TISCopyCurrentASCIICapableKeyboardLayoutInputSource() -> *const c_void;
    fn TISGetInputSourceProperty(source: *const c_void, property: *const c_void) -> *const c_void;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const u8,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard_type: u32,
        options: u32,
        dead_key_state: *mut u32,
        capacity: usize,
        length: *mut usize,
        text: *mut u16,
    ) -> i32;
}

#[link(name = "CoreFoundation", kind = "framework")]
unsafe extern "C" {
    fn CFDataGetBytePtr(data: *const c_void) -> *const u8;
    fn CFRelease(object: *const c_void);
}

/// What the key with this code types.
fn letter(code: u16) -> Option<char> {
    let (mut text, mut length, mut dead_keys) = ([0; 4], 0, 0);
    // SAFETY: the source and its data are checked for null, and the source owns the data until it is released, last.
    // `UCKeyTranslate` writes to three locals, and no more of `text` than its length. Only the main thread calls this.
    unsafe {
        let source = TISCopyCurrentASCIICapableKeyboardLayoutInputSource();
        if source.is_null() {
            return None;
        }
        let data = TISGetInputSourceProperty(source, kTISPropertyUnicodeKeyLayoutData);
        if !data.is_null() {
            UCKeyTranslate(
                CFDataGetBytePtr(data),
                code,
                KEY_ACTION_DISPLAY,
                0,
                LMGetKbdType().into(),
                NO_DEAD_KEYS,
                &raw mut dead_keys,
                text.len(),
                &raw mut length,
                text.as_mut_ptr(),
            );
        }
        CFRelease(source);
    }
    char::from_u32(text[0].into()).filter(|_| length == 1)
}

pub(crate) struct System;

impl System {
    pub(crate) fn open() -> Self {
        Self
    }

    pub(crate) fn layout(&self) -> KeyboardLayout {
        // Elsewhere, as in a test, Carbon would end the process.
        if std::thread::current().name() != Some("main") {
            return KeyboardLayout::default();
        }
        let letters = |usual| US_KEYS.find(usual).and_then(|code| letter(code as u16)).into_iter().collect();
        KeyboardLayout {
            keys: positions().map(|(key, _, usual)| (key, letters(usual))).collect(),
            names_events: false,
        }
    }

    pub(crate) fn buttons(&self) -> Option<[bool; 3]> {
        None
    }

    /// Its grab holds the pointer still and reports motion, so the position is kept here.
    pub(crate) fn confine(&mut self, wanted: bool, input: &mut Input) {
        if input.travel.is_some() != wanted {
            set_cursor_grab(wanted);
        }
        let last = input.travel.map(|travel| travel.last).or(input.pixel).unwrap_or_default();
        input.travel =
            wanted.then(|| Travel { last, scale: dpi_scale(), window: Point::from(screen_size()) });
    }
}
