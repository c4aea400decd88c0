//! What the test programs share.

pub mod bot_rounds;
pub mod browser;
pub mod fixtures;
pub mod hall;
pub mod http;
pub mod lab_session;
pub mod plan_reading;
pub mod process;
pub mod replays;
pub mod script;
pub mod seeded;
pub mod staircase_rule;
pub mod tables;
pub mod web_game;
pub mod window;
