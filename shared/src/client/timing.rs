//! Decides when each input is sent, so that at the link's usual delay it reaches the server `input_buffer_ms`
//! before its tick.
//!
//! The server reports how much earlier than that a numbered input arrived. With the time at which that input was
//! really sent, this gives the schedule that would have been just right, whatever schedule was in use. So the lead
//! is set outright, where steering toward it would oscillate on a long link, and a stall teaches nothing false.

use super::usual_delay::UsualDelay;
use crate::protocol::input::reports_to_settle;
use crate::settings::Settings;
use crate::time::{Micros, Tick, tick_at, tick_time};

#[derive(Clone, Debug)]
pub(super) struct Timing {
    /// When the input for tick 0 is, or would have been, sent.
    origin: Micros,
    delay: UsualDelay,
    reports: u32,
}

impl Timing {
    /// Starts from the origin that a clean link with this round trip would need, and from the delay that the settings add to that.
    pub(super) fn new(just_in_time: Micros, round_trip: Micros, settings: &Settings) -> Self {
        let counted = if settings.latency_is_total {
            round_trip * Micros::from(settings.up_share_pct) / 100
        } else {
            0
        };
        let (upward, _) = settings.one_way_delays();
        let added = (upward - counted).max(0);
        Self {
            origin: just_in_time - added - settings.input_buffer(0),
            delay: UsualDelay::default(),
            reports: 0,
        }
    }

    /// Learns that the input for `tick`, sent at `sent`, arrived `early` before it was wanted.
    pub(super) fn report(&mut self, tick: Tick, sent: Micros, early: Micros, update_hz: u32) {
        self.origin = -self.delay.observe(tick_time(tick) - sent - early, update_hz);
        self.reports += 1;
    }

    /// Forgets the old link, when it is known to have changed.
    pub(super) fn forget(&mut self) {
        self.delay = UsualDelay::default();
    }

    /// Whether enough reports have come for play to start.
    pub(super) fn settled(&self, update_hz: u32) -> bool {
        self.reports >= reports_to_settle(update_hz)
    }

    /// When the input for a tick is to be sent.
    pub(super) fn send_time(&self, tick: Tick) -> Micros {
        self.origin + tick_time(tick)
    }

    /// The newest tick whose input is due.
    pub(super) fn due_tick(&self, now: Micros) -> Tick {
        tick_at(now - self.origin)
    }
}
