//! Sessions in virtual time, and whole studies of bots with made-up answers. It needs no window and no socket.

mod mock_answers;
pub mod mock_effect;
mod mock_observer;
pub mod simulation;
pub mod virtual_time;
