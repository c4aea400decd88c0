//! Whole sessions drawn from a seed: under faults, and under any settings. `SNAPBACK_SEEDS=17` repeats one seed,
//! and `SNAPBACK_SEEDS=0..10000` runs a range; point `TMPDIR` at a folder in memory for that.

mod audit;
mod people;
mod plans;
mod settings;
mod storm;
#[path = "../support/mod.rs"]
pub mod support;
mod trials;
mod unattended;
mod waiting_room;

use crate::storm::Storm;
use crate::support::seeded::each_seed;

#[test]
fn a_session_outlives_any_faults_and_stores_everything_once() {
    each_seed(40, |seed| {
        let folder = tempfile::tempdir().unwrap();
        let mut storm = Storm::new(seed, folder.path());
        storm.run();
        if storm.plan.threshold.is_some() { trials::audit(&storm) } else { audit::audit(&storm) }
    });
}
