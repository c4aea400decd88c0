//! When an interval of a threshold trial is played. Only its ticks move with its delay; what the player sees does not.

use snapback_shared::protocol::message::Interval;
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, Tick, tick_at, tick_time};

/// An interval that is to begin.
#[derive(Clone, Copy)]
pub(crate) struct IntervalStart {
    /// Which it is, from 1, and of how many.
    pub number: u32,
    pub of: u32,
    /// The least time until it appears.
    pub lead: Micros,
    /// When the trial's interval before it appeared.
    pub follows: Option<Micros>,
}

#[derive(Clone, Copy)]
pub(crate) struct Timed {
    pub interval: Interval,
    pub epoch: Micros,
    /// The first tick of play.
    pub start: Tick,
}

impl IntervalStart {
    /// A trial's first interval waits `phase` longer.
    pub(crate) fn time(self, now: Micros, phase: Micros, settings: &Settings) -> Timed {
        // Whole seconds are whole frames on any display, so both intervals appear at one phase of its frames.
        let wait = self.follows.map_or(phase, |earlier| (earlier - now - self.lead).rem_euclid(SECOND));
        // The ticks are set back by as much as keys are read ahead of them, so that they too keep their phase.
        let (ahead, down) = settings.lead_and_lag();
        let shift = ahead - tick_time(tick_at(ahead));
        let onset = self.lead - shift;
        Timed {
            interval: Interval { number: self.number, of: self.of, onset_us: onset as u32 },
            epoch: now + wait + shift,
            // The first tick of play then reaches the player just as the interval appears.
            start: tick_at(onset - down).max(1),
        }
    }
}
