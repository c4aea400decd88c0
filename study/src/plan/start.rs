//! When play can start. A slow link needs longer before its client has found its timing and can be told of the
//! start. Every round of a plan waits as long as its slowest link needs, so that the wait gives no condition away.

use snapback_shared::net::trace::TRACE_STEP;
use snapback_shared::protocol::input::reports_to_settle;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ, Tick, tick_at};

use super::{Condition, Plan, Ways};

/// Word of the start is sent this long before it is needed, so that it survives some loss.
const NOTICE: Tick = 12;
/// Covers the waits for a tick on the way.
const SPARE: Tick = 3;
/// How much of a trace's beginning counts.
const TRACE_BEGINNING: Micros = 3 * SECOND;
/// The usual time from tick 0 to an interval's onset, and the least for which updates have been arriving by then.
const USUAL_LEAD: Micros = 600 * MS;
const LEAST_RUN_UP: Micros = 150 * MS;

fn jitter_allowance(settings: &Settings) -> Micros {
    Micros::from(4 * settings.jitter_ms) * MS
}

fn ticks_between_updates(settings: &Settings) -> Tick {
    TICK_HZ.div_ceil(settings.update_hz)
}

/// How long before the start a seat with this round trip must be sent word of it.
pub fn start_notice(settings: &Settings, round_trip: Micros) -> Tick {
    tick_at(round_trip + jitter_allowance(settings)) + ticks_between_updates(settings) + NOTICE
}

impl Plan {
    /// The least wait from tick 0 to play, in every round, where the real network adds nothing.
    pub fn least_wait(&self) -> Tick {
        let mut seats: Vec<&Settings> = self.practice.iter().chain(&self.conditions).flatten().collect();
        seats.dedup();
        let held = self.practice.iter().chain(&self.conditions).map(|round| self.longest_input_delay(round));
        seats.into_iter().map(|settings| self.wait_of(settings)).max().unwrap_or(0) + held.max().unwrap_or(0)
    }

    /// Under lockstep and rollback, inputs are made so long before their tick, and must know of the start by then.
    fn longest_input_delay(&self, round: &Condition) -> Tick {
        let relayed = || round.iter().filter(|seat| seat.netcode.is_relayed());
        let ways: Vec<Ways> = relayed().map(|seat| Ways::of(seat, self.trace(seat).as_ref(), 0)).collect();
        relayed()
            .enumerate()
            .map(|(seat, it)| it.input_delay(Ways::auto_delay(&ways, seat)))
            .max()
            .unwrap_or(0)
    }

    /// The time from tick 0 until an interval of a threshold trial appears. It is the same for every value.
    pub fn interval_lead(&self) -> Micros {
        let states = self.conditions.iter().flatten().flat_map(|seat| self.states(seat));
        let lead = |state: Settings| {
            let (_, lag) = state.lead_and_lag();
            lag + LEAST_RUN_UP
        };
        states.map(lead).fold(USUAL_LEAD, Micros::max)
    }

    fn wait_of(&self, settings: &Settings) -> Tick {
        let traced = self.trace(settings).and_then(|trace| {
            let times = (0..TRACE_BEGINNING).step_by(TRACE_STEP as usize);
            times.filter_map(|time| trace.transit(time, settings, 50)).max()
        });
        let delivered = 1.0 - settings.loss_pct / 100.0;
        let reports =
            f64::from(reports_to_settle(settings.update_hz) * ticks_between_updates(settings)) / delivered;
        let wait = |round_trip: Micros| {
            let settling = tick_at(round_trip + jitter_allowance(settings)) + reports.ceil() as Tick;
            settling + start_notice(settings, round_trip) + SPARE
        };
        let round_trip = Micros::from(settings.latency_ms) * MS + 2 * traced.unwrap_or(0);
        let spiked = first_spike(settings) < wait(round_trip);
        wait(round_trip + if spiked { Micros::from(settings.spike_ms) * MS } else { 0 })
    }
}

/// The tick in which the first spike begins.
pub(super) fn first_spike(settings: &Settings) -> Tick {
    tick_at(Micros::from(settings.spike_every_s) * SECOND - Micros::from(settings.spike_for_ms) * MS)
}
