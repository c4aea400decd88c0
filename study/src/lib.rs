//! A study, from plan to paper: plans and their order, records, the export, statistics and the report.

// A browser runs the tutorial's session, and so needs plans and entries, but no files.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

pub mod counted;
#[cfg(not(target_family = "wasm"))]
pub mod export;
pub mod intent;
#[cfg(not(target_family = "wasm"))]
pub mod learn;
#[cfg(not(target_family = "wasm"))]
pub mod lock;
pub mod measures;
pub mod plan;
pub mod procedure;
pub mod record;
#[cfg(not(target_family = "wasm"))]
pub mod report;
#[cfg(not(target_family = "wasm"))]
mod sample;
pub mod script;
pub mod stats;
mod table;
pub mod threshold;
