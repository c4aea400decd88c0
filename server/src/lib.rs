//! Snapback's authoritative server. A [`Host`] and its [`Session`]s are state machines that do no I/O; a [`RunningHost`]
//! drives them in real time.

// A browser runs the tutorial's host, and nothing else of this.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

#[cfg(not(target_family = "wasm"))]
mod console;
#[cfg(not(target_family = "wasm"))]
mod driver;
mod host;
#[cfg(not(target_family = "wasm"))]
mod http;
#[cfg(not(target_family = "wasm"))]
mod keyring;
mod measure;
mod options;
mod peer;
#[cfg(not(target_family = "wasm"))]
mod port;
mod round;
mod screening;
mod session;
#[cfg(feature = "web")]
mod web;

pub use host::{Earlier, Host, LobbyStatus, Pairing, Played, Tally, join_code};
pub use options::Options;
pub use session::{Order, Session, status};
#[cfg(feature = "web")]
pub use web::{Invitation, Web};
#[cfg(not(target_family = "wasm"))]
pub use {
    console::{Console, Series},
    driver::{Ending, RunningHost, RunningSession},
    port::Port,
};
