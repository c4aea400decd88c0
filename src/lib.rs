//! The little of Snapback that needs every part: the built-in content, local play, and sessions in virtual time.

pub mod builtin;
pub mod hosting;
pub mod live;
pub mod local;
mod mock_answers;
mod mock_observer;
pub mod simulation;
pub mod virtual_time;
