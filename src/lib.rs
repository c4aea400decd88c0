//! The little of Snapback that needs every part: the built-in content, local play, and sessions in virtual time.

// The browser client is the program alone.
#![cfg(not(target_family = "wasm"))]

pub mod builtin;
pub mod hosting;
pub mod live;
pub mod local;
mod mock_answers;
mod mock_observer;
pub mod series;
pub mod simulation;
pub mod virtual_time;
