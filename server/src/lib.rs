//! Snapback's authoritative server. A [`Session`] is a state machine that does no I/O; a [`Server`] drives one in
//! real time.

// A browser runs the tutorial's session, and nothing else of this.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

#[cfg(not(target_family = "wasm"))]
mod console;
#[cfg(not(target_family = "wasm"))]
mod driver;
mod gate;
#[cfg(not(target_family = "wasm"))]
mod host;
mod measure;
mod options;
mod peer;
mod round;
mod screening;
mod session;
#[cfg(feature = "web")]
mod web;

pub use options::Options;
pub use session::{Order, Session, join_code, status};
#[cfg(feature = "web")]
pub use web::{Invitation, Web};
#[cfg(not(target_family = "wasm"))]
pub use {
    console::Console,
    driver::{Ending, Server},
};
#[cfg(not(target_family = "wasm"))]
pub use {
    driver::RunningHost,
    host::{Host, Pairing, RoomStatus},
};
