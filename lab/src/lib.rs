//! Sessions in virtual time, whole studies of bots with made-up answers, and seats for a researcher's own agents. It needs no
//! window and no socket.

pub mod agent;
pub mod episode;
mod mock_answers;
pub mod mock_effect;
mod mock_observer;
pub mod simulation;
pub mod tryout;
pub mod virtual_time;
