//! Traces as the link emulator plays them. Each starts with a round's countdown, and loops.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::time::{MS, Micros, SECOND};

/// One-way delays, one for each [`TRACE_STEP`].
pub type Trace = Arc<[Micros]>;
/// The time that one line of a trace covers, unless `trace_step_ms` says otherwise.
pub const TRACE_STEP: Micros = 10 * MS;
/// The longest delay in a trace.
pub const MAX_TRACE_DELAY: Micros = 10 * SECOND;
/// What may pass at each of a trace's delivery times.
pub const DELIVERY_BYTES: usize = 1500;

/// When each of a series of probes holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeBase {
    /// For `trace_step_ms` each or, if that is unset, for this long.
    Steps(Option<Micros>),
    /// Until each of these times.
    Ends(Vec<Micros>),
}

/// What was measured on a real link. Records store it, so its form is part of their format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measurement {
    /// The delays of probes.
    Probes {
        /// Whether they are round trips, or else one-way delays.
        round_trips: bool,
        /// `None` for one that was lost.
        delays: Vec<Option<Micros>>,
        /// When each holds.
        time_base: TimeBase,
    },
    /// The times, in order, at each of which [`DELIVERY_BYTES`] may pass. The last is the trace's length.
    Deliveries(Vec<Micros>),
}

/// Any trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTrace {
    /// One-way delays with no times and no losses.
    Plain(Trace),
    /// Anything else.
    Measured(Arc<Measurement>),
}

/// `trace_step_ms`, if it is set.
pub fn step_of(settings: &Settings) -> Option<Micros> {
    settings.trace_step_ms.0.map(|ms| (ms * MS as f64).round() as Micros)
}

impl Measurement {
    /// Whether it can be played. One from a file that was edited may not be.
    pub fn is_sound(&self) -> bool {
        let rising = |times: &[Micros]| {
            times.is_sorted() && times[0] >= 0 && (1..1 << 50).contains(&times[times.len() - 1])
        };
        match self {
            Self::Probes { delays, time_base, .. } => {
                let timed = match time_base {
                    TimeBase::Steps(step) => step.is_none_or(|step| (1..1 << 40).contains(&step)),
                    TimeBase::Ends(ends) => !ends.is_empty() && ends.len() == delays.len() && rising(ends),
                };
                let possible = |delay: &Micros| (0..=MAX_TRACE_DELAY).contains(delay);
                timed && !delays.is_empty() && delays.iter().flatten().all(possible)
            }
            Self::Deliveries(times) => !times.is_empty() && rising(times),
        }
    }
}

impl LinkTrace {
    /// What it adds, `elapsed` into the round, to the direction that has `share_pct` of a round trip. `None` while
    /// it loses everything.
    pub fn delay(&self, elapsed: Micros, settings: &Settings, share_pct: Micros) -> Option<Micros> {
        let elapsed = elapsed.max(0);
        let line = |step: Option<Micros>, lines: usize| {
            (elapsed / step_of(settings).or(step).unwrap_or(TRACE_STEP).max(1)) as usize % lines
        };
        let measurement = match self {
            Self::Plain(delays) => return Some(delays[line(None, delays.len())]),
            Self::Measured(measurement) => measurement,
        };
        let Measurement::Probes { round_trips, delays, time_base } = &**measurement else { return Some(0) };
        let index = match time_base {
            TimeBase::Steps(step) => line(*step, delays.len()),
            TimeBase::Ends(ends) => {
                let within = elapsed % ends[ends.len() - 1];
                ends.partition_point(|&end| end <= within)
            }
        };
        delays[index].map(|delay| if *round_trips { delay * share_pct / 100 } else { delay })
    }

    /// How long it lasts before it begins again.
    pub fn length(&self, settings: &Settings) -> Micros {
        let stepped = |step: Option<Micros>, lines: usize| {
            step_of(settings).or(step).unwrap_or(TRACE_STEP) * lines as Micros
        };
        match self {
            Self::Plain(delays) => stepped(None, delays.len()),
            Self::Measured(measurement) => match &**measurement {
                Measurement::Probes { delays, time_base: TimeBase::Steps(step), .. } => {
                    stepped(*step, delays.len())
                }
                Measurement::Probes { time_base: TimeBase::Ends(times), .. }
                | Measurement::Deliveries(times) => times[times.len() - 1],
            },
        }
    }

    /// The delay of a lone datagram, as [`LinkTrace::delay`] but with its wait for a delivery time.
    pub fn transit(&self, elapsed: Micros, settings: &Settings, share_pct: Micros) -> Option<Micros> {
        let wait =
            self.deliveries().map_or(0, |times| delivery(times, next_delivery(times, elapsed)) - elapsed);
        self.delay(elapsed, settings, share_pct).map(|delay| wait + delay)
    }

    /// Its delivery times, if that is what it holds.
    pub fn deliveries(&self) -> Option<&[Micros]> {
        match self.measurement()? {
            Measurement::Deliveries(times) => Some(times),
            Measurement::Probes { .. } => None,
        }
    }

    /// Whether it holds round trips.
    pub fn has_round_trips(&self) -> bool {
        matches!(self.measurement(), Some(Measurement::Probes { round_trips: true, .. }))
    }

    /// Whether it has times of its own, so that `trace_step_ms` does not apply.
    pub fn has_times(&self) -> bool {
        matches!(
            self.measurement(),
            Some(Measurement::Deliveries(_) | Measurement::Probes { time_base: TimeBase::Ends(_), .. })
        )
    }

    /// Whether it cannot be played without `trace_step_ms`.
    pub fn needs_step(&self) -> bool {
        matches!(self.measurement(), Some(Measurement::Probes { time_base: TimeBase::Steps(None), .. }))
    }

    /// What was measured, unless it is plain.
    pub fn measurement(&self) -> Option<&Measurement> {
        match self {
            Self::Plain(_) => None,
            Self::Measured(measurement) => Some(measurement),
        }
    }
}

/// The time of a delivery. They are numbered on through every loop of the trace.
fn delivery(times: &[Micros], number: i64) -> Micros {
    let count = times.len() as i64;
    number.div_euclid(count) * times[times.len() - 1] + times[number.rem_euclid(count) as usize]
}

/// The number of the first delivery at or after `elapsed`.
fn next_delivery(times: &[Micros], elapsed: Micros) -> i64 {
    let period = times[times.len() - 1];
    let loops = (elapsed - 1).div_euclid(period);
    loops * times.len() as i64 + times.partition_point(|&time| time < elapsed - loops * period) as i64
}

/// The queue of a link that has delivery times, as in Mahimahi: datagrams share a delivery or span several, and
/// what nobody is waiting to use is lost.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DeliveryQueue {
    /// The delivery that the last datagram left with, and the bytes of it that are left.
    last: Option<(i64, usize)>,
}

impl DeliveryQueue {
    /// When a datagram that comes at `elapsed` leaves, unless it would wait for too long.
    pub(super) fn pass(&mut self, times: &[Micros], elapsed: Micros, bytes: usize) -> Option<Micros> {
        let ahead = self.last.filter(|&(number, _)| delivery(times, number) >= elapsed);
        let (mut number, mut room) = ahead.unwrap_or_else(|| (next_delivery(times, elapsed), DELIVERY_BYTES));
        while room < bytes {
            number += 1;
            room += DELIVERY_BYTES;
        }
        let leaves = delivery(times, number);
        if leaves - elapsed > MAX_TRACE_DELAY {
            return None;
        }
        self.last = Some((number, room - bytes));
        Some(leaves)
    }
}
