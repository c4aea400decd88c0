//! Fixes the client's clock against the server's while the link is clean, and keeps it there through a round.

use std::collections::VecDeque;

use crate::time::Micros;

/// About four seconds of heartbeats: recent enough that drift does not matter.
const SAMPLES: usize = 16;

/// What one exchange with the server measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClockSample {
    pub round_trip: Micros,
    /// The server's clock minus ours.
    pub offset: Micros,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    samples: VecDeque<ClockSample>,
}

impl Clock {
    pub(super) fn observe(&mut self, now: Micros, server_time: Micros, round_trip: Micros) {
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(ClockSample { round_trip, offset: server_time + round_trip / 2 - now });
    }

    /// The quickest exchange, which queueing disturbed least.
    pub(super) fn best(&self) -> Option<ClockSample> {
        self.samples.iter().rev().min_by_key(|sample| sample.round_trip).copied()
    }
}

/// The most that a round's clock is corrected in one tick. It follows a drift of 2,000 parts in a million, and no
/// frame's time shows it.
const SLEW: Micros = 33;
/// A smaller error than this is noise in the measurement.
const NEGLIGIBLE: Micros = 100;

/// The time of a round, as the server has it.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoundClock {
    /// When tick 0 is due, by the server's clock.
    epoch: Micros,
    /// The server's clock minus ours: as it is being used, and as it was last measured.
    offset: Micros,
    measured: Micros,
}

impl RoundClock {
    pub(super) fn new(epoch: Micros, offset: Micros) -> Self {
        Self { epoch, offset, measured: offset }
    }

    /// How long after tick 0 it is.
    pub(super) fn elapsed(&self, now: Micros) -> Micros {
        now + self.offset - self.epoch
    }

    pub(super) fn observe(&mut self, offset: Micros) {
        if (offset - self.measured).abs() > NEGLIGIBLE {
            self.measured = offset;
        }
    }

    pub(super) fn tick(&mut self) {
        self.offset += (self.measured - self.offset).clamp(-SLEW, SLEW);
    }
}
