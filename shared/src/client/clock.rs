//! Fixes the client's clock against the server's, while the link is clean.

use std::collections::VecDeque;

use crate::time::Micros;

/// About four seconds of heartbeats: recent enough that drift does not matter.
const SAMPLES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    /// Each is a round trip, and the server's clock minus ours.
    samples: VecDeque<(Micros, Micros)>,
}

impl Clock {
    pub fn observe(&mut self, now: Micros, server_time: Micros, round_trip: Micros) {
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back((round_trip, server_time + round_trip / 2 - now));
    }

    /// The round trip and the offset of the quickest exchange, which queueing disturbed least.
    pub fn best(&self) -> Option<(Micros, Micros)> {
        self.samples.iter().rev().min_by_key(|sample| sample.0).copied()
    }
}
