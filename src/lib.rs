//! The little of Snapback that needs every part: the built-in content, local play, and serving in real time.

// The browser client is the program alone.
#![cfg(not(target_family = "wasm"))]

pub mod builtin;
pub mod local_games;
pub mod serving;
