//! The whole system in virtual time, on the real content and on small levels made for each test.

mod allocation;
mod answers;
mod bots;
mod design;
mod duel;
mod episodes;
mod flow;
mod frame_times;
mod input_timing;
mod link;
mod measures;
mod methods;
mod netcodes;
mod network;
mod outages;
mod own_techniques;
mod phantoms;
mod prediction;
mod rig;
mod rollback;
mod rules;
#[path = "../support/mod.rs"]
pub mod support;
mod tasks;
mod techniques;
mod tutorial;
mod wire_log;
