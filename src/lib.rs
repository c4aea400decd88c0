//! The little of Snapback that needs every part: the command line, the built-in content, local play, and serving in real time.

pub mod builtin;
#[cfg(not(target_family = "wasm"))]
pub mod commands;
#[cfg(not(target_family = "wasm"))]
pub mod local_games;
#[cfg(not(target_family = "wasm"))]
pub mod serving;
