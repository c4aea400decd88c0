//! Whole sessions drawn from a seed: under faults, and under any settings. `SNAPBACK_SEEDS=17` repeats one seed,
//! and `SNAPBACK_SEEDS=0..10000` runs a range; point `TMPDIR` at a folder in memory for that.

mod audit;
#[path = "../hall/mod.rs"]
pub mod hall;
mod people;
mod plans;
#[path = "../seeded/mod.rs"]
mod seeded;
mod settings;
#[path = "../staircase_rule/mod.rs"]
mod staircase_rule;
mod storm;
mod trials;
mod waiting_room;

#[test]
fn a_session_outlives_any_faults_and_stores_everything_once() {
    seeded::each_seed(40, |seed| {
        let folder = tempfile::tempdir().unwrap();
        let mut storm = storm::Storm::new(seed, folder.path());
        storm.run();
        if storm.plan.threshold.is_some() { trials::audit(&storm) } else { audit::audit(&storm) }
    });
}
