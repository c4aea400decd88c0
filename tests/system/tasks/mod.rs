//! Thresholds, the aiming range, scripts and trajectories, from a plan's text to its tables. Each recorded number is
//! held against what the test's own player saw or did.

mod range;
mod rig;
mod scripts;
mod thresholds;
mod treatments;
