//! A study, from plan to paper: plans and their order, records, the export, statistics and the report.

pub mod export;
#[doc(hidden)]
pub mod intent;
pub mod learn;
#[doc(hidden)]
pub mod lock;
pub mod measures;
pub mod plan;
#[doc(hidden)]
pub mod procedure;
pub mod record;
pub mod report;
#[doc(hidden)]
pub mod script;
pub mod stats;
#[doc(hidden)]
pub mod threshold;
