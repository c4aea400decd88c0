//! What is kept of a seat's attempt besides its measures, shots and events.

use serde::{Deserialize, Serialize};
use snapback_shared::time::{TICK_HZ, as_ms};

use crate::adaptation::Adaptation;
use crate::measures::range::TargetRow;
use crate::script::Firing;

/// One seat's. It is empty for an attempt that never ended, or that an earlier release recorded. Records hold its fields, and
/// theirs, by position: add new ones at the end, and never move one.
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
    /// What its technique changed, in order.
    pub adaptations: Vec<Adaptation>,
}

impl Detail {
    /// The round trip at a time of play.
    pub fn round_trip_ms(&self, time_s: f64) -> Option<f64> {
        let tick = (time_s * f64::from(TICK_HZ)).round() as usize;
        let latest = self.round_trips.get(tick).or(self.round_trips.last())?;
        latest.map(|micros| as_ms(micros.into()))
    }
}
