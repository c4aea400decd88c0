//! The window as a canvas in a browser's page. The page has the seat's token, and shows the last words as its own text,
//! so that a completion code can be selected and an address followed.

#![allow(unsafe_code, reason = "it is the only way to call the page's JavaScript, and to be called by it")]

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use snapback_shared::client::{Client, Failure};
use snapback_shared::net::page;
use snapback_shared::protocol::computer::System;
use snapback_shared::protocol::greeting::{Refusal, Token};
use snapback_shared::protocol::step::Step;
use snapback_shared::time::{MS, Micros};

use super::{conf, run_frames};
use crate::Error;
use crate::app::App;
use crate::paint::{Area, Canvas};
use crate::screens::failure;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Copies as much as fits of what the page has under a name, and returns its whole length.
    fn page_get(name: *const u8, name_length: usize, buffer: *mut u8, capacity: usize) -> usize;
    /// Shows a last page, from its parts with a NUL between them.
    fn page_show(parts: *const u8, length: usize);
    safe fn page_is_full_screen() -> bool;
    /// Stores a draft with the token, or with no bytes removes it.
    fn page_keep_draft(bytes: *const u8, length: usize);
    /// Says whether the keys are in use for play.
    safe fn page_set_playing(is_playing: bool);
    /// Puts a text into the page's field.
    fn page_field_open(text: *const u8, length: usize, most_chars: usize);
    /// Shows the field for this frame. Lengths are shares of the window's.
    safe fn page_field_show(
        left: f32,
        top: f32,
        width: f32,
        height: f32,
        letter_height: f32,
        many_lines: bool,
    );
    safe fn page_field_type(letter: u32);
}

thread_local! {
    static APP: OnceCell<Rc<RefCell<App>>> = const { OnceCell::new() };
}

/// What the page has under this name: `code`, `participant`, `token`, `draft`, `language`, `layout`, `system`, or what is
/// `typed` in its field.
pub fn given(name: &str) -> Vec<u8> {
    // SAFETY: the page reads the name and writes `capacity` bytes at most, before it returns.
    let get =
        |buffer: &mut [u8]| unsafe { page_get(name.as_ptr(), name.len(), buffer.as_mut_ptr(), buffer.len()) };
    let mut bytes = vec![0; get(&mut [])];
    get(&mut bytes);
    bytes
}

/// Has the page show, in place of the game, a kind of last page with these texts.
pub(crate) fn conclude(kind: &str, texts: &[&str]) {
    let parts =
        [&[kind], texts].concat().iter().map(|part| part.replace('\0', "")).collect::<Vec<_>>().join("\0");
    // SAFETY: the page reads `length` bytes, before it returns.
    unsafe { page_show(parts.as_ptr(), parts.len()) }
}

pub(crate) fn keep_draft(bytes: &[u8]) {
    // SAFETY: the page reads `length` bytes, before it returns.
    unsafe { page_keep_draft(bytes.as_ptr(), bytes.len()) }
}

pub(crate) fn set_playing(is_playing: bool) {
    page_set_playing(is_playing);
}

pub(crate) fn open_field(text: &str, most_chars: usize) {
    // SAFETY: the page reads `length` bytes, before it returns.
    unsafe { page_field_open(text.as_ptr(), text.len(), most_chars) }
}

pub(crate) fn show_field(area: Area, letter_height: f32, many_lines: bool) {
    page_field_show(area.x, area.y, area.w, area.h, letter_height, many_lines);
}

pub(crate) fn type_in_field(letter: char) {
    page_field_type(letter.into());
}

pub(super) fn is_full_screen() -> bool {
    page_is_full_screen()
}

pub(crate) fn now() -> Duration {
    Duration::from_micros(page::now() as u64)
}

/// The browser paces frames.
pub(crate) fn sleep(_: Duration) {}

pub(crate) fn system() -> System {
    System::named(&String::from_utf8_lossy(&given("system")))
}

pub(crate) fn token() -> Token {
    Token::from_le_bytes(given("token").try_into().expect("the page gives a whole token"))
}

/// Starts the app, which runs on after this has returned.
pub(crate) fn show(app: App) -> Result<(), Error> {
    let conf = conf(&app);
    let app = Rc::new(RefCell::new(app));
    APP.with(|cell| _ = cell.set(app.clone()));
    macroquad::Window::from_config(conf, async move {
        let mut canvas = Canvas::default();
        run_frames(&app, &mut canvas, || conclude("none", &[])).await;
        match app.borrow_mut().close() {
            Ok(()) => conclude("closed", &[]),
            Err(Error::Client(Failure::NoAnswer(_))) => conclude("unreachable", &[]),
            Err(error @ Error::Client(Failure::Refused(Refusal::NeedsId | Refusal::BadParticipant))) => {
                conclude("participant", &[&failure::explain(&canvas, &error)]);
            }
            Err(error) => conclude("failure", &[&failure::explain(&canvas, &error)]),
        }
    });
    Ok(())
}

/// The page says whether it is hidden. Returns whether that interrupts a round.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn snapback_set_hidden(hidden: bool) -> bool {
    APP.with(|app| app.get()?.borrow().with_client(|client| client.set_hidden(hidden))).unwrap_or(false)
}

/// The page has been given a key.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn snapback_note_key() {
    APP.with(|app| app.get()?.borrow().with_client(Client::note_key));
}

/// The browser says that a frame which read a key took so long to reach the screen.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn snapback_note_presented(ms: f64) {
    let span = (ms * MS as f64) as Micros;
    APP.with(|app| app.get()?.borrow().with_client(|client| client.note_presented(span)));
}

/// Whether the player has something to read or to do.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn snapback_wants_player() -> bool {
    let is_open = |step: &Step| {
        !matches!(step, Step::Waiting(_) | Step::Screening | Step::Queueing(_) | Step::Break { .. })
    };
    APP.with(|app| {
        app.get()?.borrow().with_client(|client| client.step().is_some_and(|(_, step)| is_open(step)))
    })
    .unwrap_or(false)
}
