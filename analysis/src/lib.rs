//! From records to results: which rows count, the statistics, the export and the report.

pub mod export;
mod games;
pub mod learn;
pub mod report;
pub mod roster;
pub mod sample;
pub mod stats;
pub mod threshold;
