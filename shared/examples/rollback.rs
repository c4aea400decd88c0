//! The rollback benchmark as a WebAssembly module, which `cargo bench --bench rollback` times in a browser.

#![allow(unsafe_code, reason = "a page can only call functions whose names are not mangled")]

#[path = "../../benches/rollback/fight.rs"]
mod fight;

use std::cell::RefCell;
use std::sync::Arc;

use fight::Fight;
use snapback_shared::content::Content;
use snapback_shared::protocol::message::unpack_content;

thread_local! {
    static CONTENT: RefCell<Vec<u8>> = RefCell::default();
    static FIGHT: RefCell<Option<Fight>> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn add_to_content(byte: u8) {
    CONTENT.with_borrow_mut(|content| content.push(byte));
}

#[unsafe(no_mangle)]
extern "C" fn begin(seats: usize) {
    let sources = CONTENT.with_borrow(|packed| unpack_content(packed)).expect("the content is whole");
    let content = Content::read(sources).expect("the content is right");
    FIGHT.set(Some(Fight::new(Arc::new(content), seats)));
}

#[unsafe(no_mangle)]
extern "C" fn roll_back() {
    FIGHT.with_borrow_mut(|fight| fight.as_mut().expect("it has begun").roll_back());
}
