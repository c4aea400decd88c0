//! Decides when each input is sent, so that it reaches the server just before its tick.
//!
//! The server reports how early a numbered input arrived. With the time at which that input was really sent, this
//! gives the latest schedule that would have got it there, whatever schedule was in use. So the lead is set
//! outright, where steering toward it would oscillate on a long link, and a stall teaches nothing false.

use std::collections::VecDeque;

use crate::time::{MS, Micros, SECOND, Tick, percentile, tick_at, tick_time};

const MARGIN: Micros = 2 * MS;
const MEMORY: Micros = 3 * SECOND;
/// The share of recent inputs that may be late.
const LATE_PCT: usize = 4;
const MAX_SAMPLES: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Timing {
    /// When the input for tick 0 is, or would have been, sent.
    origin: Micros,
    /// When each report came, and the origin that would have been just in time.
    samples: VecDeque<(Micros, Micros)>,
    reports: u32,
}

impl Timing {
    /// Starts from the origin that a clean link would need.
    pub fn new(just_in_time: Micros) -> Self {
        Self { origin: just_in_time - MARGIN, samples: VecDeque::with_capacity(MAX_SAMPLES), reports: 0 }
    }

    /// Learns that the input for `tick`, sent at `sent`, arrived `early` before it was needed.
    pub fn report(&mut self, now: Micros, tick: Tick, sent: Micros, early: Micros) {
        while self.samples.len() >= MAX_SAMPLES
            || self.samples.front().is_some_and(|&(at, _)| now - at > MEMORY)
        {
            self.samples.pop_front();
        }
        let just_in_time = sent + early - tick_time(tick);
        self.samples.push_back((now, just_in_time));
        self.reports += 1;
        if just_in_time < self.origin || self.samples.len() < 32 || self.reports.is_multiple_of(8) {
            let mut origins = [0; MAX_SAMPLES];
            origins.iter_mut().zip(&self.samples).for_each(|(origin, sample)| *origin = sample.1);
            self.origin =
                percentile(&mut origins[..self.samples.len()], LATE_PCT).unwrap_or(just_in_time) - MARGIN;
        }
    }

    /// Forgets the old link, when it is known to have changed.
    pub fn forget(&mut self) {
        self.samples.clear();
    }

    /// Whether a quarter of a second's reports, and at least two, have come.
    pub fn settled(&self, update_hz: u32) -> bool {
        self.reports >= (update_hz / 4).max(2)
    }

    /// When the input for a tick is to be sent.
    pub fn send_time(&self, tick: Tick) -> Micros {
        self.origin + tick_time(tick)
    }

    /// The newest tick whose input is due.
    pub fn due_tick(&self, now: Micros) -> Tick {
        tick_at(now - self.origin)
    }
}
