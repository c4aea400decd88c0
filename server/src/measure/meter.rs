//! Running counts and samples of what one seat's network delivers.

use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::time::{Micros, TICK_HZ, Tick, as_ms, percentile};
use snapback_study::measures::{rounded, standard_deviation};

/// More than a client that keeps to the protocol can cause in the longest round.
pub(super) const MAX_SAMPLES: usize = 1 << 21;

/// Times, kept whole so that their percentiles are exact.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samples(Vec<i32>);

impl Samples {
    /// With room for one a tick, so that a round does not allocate as it goes.
    pub(crate) fn new(seconds: u32) -> Self {
        Self(Vec::with_capacity(((seconds + 2) * TICK_HZ) as usize))
    }

    pub(crate) fn add(&mut self, time: Micros) {
        if self.0.len() < MAX_SAMPLES {
            self.0.push(time.clamp(0, i32::MAX.into()) as i32);
        }
    }

    pub(crate) fn percentile_ms(&mut self, pct: usize) -> Option<f64> {
        percentile(&mut self.0, pct).map(|time| as_ms(time.into()))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn standard_deviation_ms(&self) -> Option<f64> {
        standard_deviation(self.0.iter().map(|&time| as_ms(time.into()))).map(rounded)
    }
}

/// Datagrams in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flow {
    pub bytes: u64,
    pub packets: u64,
}

impl Flow {
    pub(crate) fn add(&mut self, datagram: &[u8]) {
        self.bytes += datagram.len() as u64;
        self.packets += 1;
    }
}

/// What entered a seat's link during play, and how late it left.
#[derive(Clone, Debug)]
pub(crate) struct Traffic {
    pub up: Flow,
    pub down: Flow,
    pub lateness: Samples,
}

impl Traffic {
    pub(crate) fn new(seconds: u32) -> Self {
        Self { up: Flow::default(), down: Flow::default(), lateness: Samples::new(2 * seconds + 2) }
    }
}

/// What the round itself sees of a seat's network during play.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meter {
    pub round_trips: Samples,
    /// The latest of those in each tick.
    pub round_trip_by_tick: Vec<Option<u32>>,
    /// The real network's, as play began.
    pub real_round_trip: Option<Micros>,
    pub waits: Samples,
    pub late_inputs: u32,
    pub entity_updates: usize,
    /// Summed over ticks.
    pub padding: Micros,
    pub input_held: Micros,
    /// The ticks since a key or a button was last down, and the most that those have been.
    idle: Tick,
    pub longest_idle: Tick,
}

impl Meter {
    pub(crate) fn new(seconds: u32) -> Self {
        let round_trip_by_tick = Vec::with_capacity((seconds * TICK_HZ) as usize);
        Self {
            round_trips: Samples::new(seconds),
            round_trip_by_tick,
            waits: Samples::new(seconds),
            ..Self::default()
        }
    }

    /// Takes in the seat's command for a tick of play.
    pub(crate) fn count_idle(&mut self, command: &Command) {
        let touched = (command.held | command.pressed) != Buttons::NONE;
        self.idle = if touched { 0 } else { self.idle + 1 };
        self.longest_idle = self.longest_idle.max(self.idle);
    }
}
