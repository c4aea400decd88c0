//! The range's measures that must allow for targets that were not hit, and for shots that had no target.

use super::rounded;
use crate::measures::{ShotResult, ShotRow};

/// The time for which one target was there.
#[derive(Clone, Copy, Debug)]
pub struct Showing {
    /// When it appeared, since the start of play.
    pub from_s: f64,
    /// Until it was hit, its time ran out or the round ended.
    pub for_ms: f64,
    /// Whether it was hit.
    pub hit: bool,
}

/// The time spent for each hit. A mean over the targets that were hit leaves out the slowest, and so levels off just
/// where aiming gets hard.
pub fn time_per_hit_ms(showings: &[Showing]) -> f64 {
    let hits = showings.iter().filter(|showing| showing.hit).count();
    rounded(showings.iter().map(|showing| showing.for_ms).sum::<f64>() / hits.max(1) as f64)
}

/// Marks the misses that were fired at no target. A player sees a target for `delay_ms` after the server has taken it
/// away, and cannot have answered the next one until `delay_ms` after it came.
pub fn mark_shots_at_no_target(shots: &mut [ShotRow], showings: &[Showing], delay_ms: f64) {
    // Times are rounded to a millisecond.
    let slack_ms = 1.0;
    for shot in shots.iter_mut().filter(|shot| !shot.result.is_hit()) {
        let is_at = |showing: &Showing| {
            let age_ms = 1000.0 * (shot.time_s - showing.from_s);
            (delay_ms - slack_ms..=showing.for_ms + slack_ms).contains(&age_ms)
        };
        if !showings.iter().any(is_at) {
            shot.result = ShotResult::NoTarget;
        }
    }
}
