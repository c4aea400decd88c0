//! What is kept of a seat's attempt besides its measures, shots and events.

use serde::{Deserialize, Serialize};
use snapback_shared::time::{TICK_HZ, as_ms};

use crate::script::Firing;

/// One target of the range.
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

/// One seat's. It is empty for an attempt that never ended, or that an earlier release recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// For each tick of play, the latest round trip that the server had measured, in microseconds.
    pub round_trips: Vec<Option<u32>>,
    /// The point that each of its shots was aimed at, in px.
    pub aims: Vec<(f64, f64)>,
    /// When its script's steps fired on what the player did.
    pub firings: Vec<Firing>,
    /// On the range, in order.
    pub targets: Vec<TargetRow>,
}

impl Detail {
    /// The round trip at a time of play.
    pub fn round_trip_ms(&self, time_s: f64) -> Option<f64> {
        let tick = (time_s * f64::from(TICK_HZ)).round() as usize;
        Some(as_ms((*self.round_trips.get(tick).or(self.round_trips.last())?)?.into()))
    }
}
