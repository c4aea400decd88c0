//! What is measured on the aiming range. It must allow for targets that were not hit, and for shots that had no target.

use serde::{Deserialize, Serialize};
use snapback_shared::settings::Settings;

use super::Needs::Targets;
use super::Rank::{Main, Plain};
use super::Topic::Aiming;
use super::analysis::titled;
use super::{Declaration, Key, Measures, ShotResult, ShotRow, rounded};

pub(super) const TARGETS_ENDED: Declaration = Declaration {
    unit: "",
    help: "On the range, targets that were hit or timed out.",
    analysis: titled("Targets hit or timed out", Targets),
};
pub(super) const TARGETS_HIT_PCT: Declaration = Declaration {
    unit: "%",
    help: "On the range, the share of the targets that were hit within their time limit.",
    analysis: titled("Targets hit", Targets).shown(Aiming, Main).after(Key::time_per_hit_ms).headline(),
};
pub(super) const MEAN_TIME_TO_HIT_MS: Declaration = Declaration {
    unit: "ms",
    help: "On the range, the mean time from a target's appearing to its being hit, by the server's clock, over those that were. Time-outs bias it: see time_per_hit_ms.",
    analysis: titled("Time to hit, where none timed out", Targets)
        .shown(Aiming, Plain)
        .after(Key::time_per_hit_ms),
};
pub(super) const SHOTS_PER_TARGET: Declaration = Declaration {
    unit: "shots",
    help: "On the range, the mean number of shots while a target was there.",
    analysis: titled("Shots at a target", Targets).shown(Aiming, Plain).after(Key::time_per_hit_ms),
};
pub(super) const DIFFICULTY_BITS: Declaration = Declaration {
    unit: "bits",
    help: "On the range, the mean of log2(distance / width + 1) over the targets that were hit.",
    analysis: titled("Index of difficulty", Targets),
};
pub(super) const TIME_PER_HIT_MS: Declaration = Declaration {
    unit: "ms",
    help: "On the range, the time for which targets were there, those that timed out too, over the number that were hit. With no hit it is all of that time, which is only a lower bound.",
    analysis: titled("Time per hit", Targets).shown(Aiming, Main).headline(),
};

/// One target. Records hold its fields by position: add new ones at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetRow {
    /// When it appeared, since the start of play.
    pub shown_s: f64,
    /// Its width.
    pub size_px: f64,
    /// Its speed.
    pub speed_px_s: f64,
    /// From the pointer to its centre, as it appeared.
    pub distance_px: f64,
    /// From its appearing until it was hit, if it was.
    pub time_to_hit_ms: Option<f64>,
    /// Whether its own time ran out. One that is neither this nor hit was still there when the round ended.
    pub timed_out: bool,
    /// The shots fired while it was there.
    pub shots: u32,
    /// If the first of those missed, how far its aim was from the centre.
    pub first_miss_px: Option<f64>,
}

impl TargetRow {
    /// In bits, by Shannon's form of Fitts's law.
    pub fn difficulty(&self) -> f64 {
        (self.distance_px / self.size_px + 1.0).log2()
    }
}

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

/// Marks the misses that were fired at no target. A player sees a target for their round trip and local delay after the server
/// has taken it away, and cannot have answered the next one until as long after it came.
pub fn mark_shots_at_no_target(
    shots: &mut [ShotRow],
    showings: &[Showing],
    settings: &Settings,
    measures: &Measures,
) {
    let delay_ms = measures.rtt_ms_p50.unwrap_or(0.0) + f64::from(settings.local_delay_ms);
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
