//! What a plan says of the link and the computer that someone needs in order to take part.

use std::ops::Range;

use snapback_shared::document::{Node, Problem};
use snapback_shared::sim::Seat;

use super::Plan;
use super::declaration::{Key, Takes, names};
use crate::measures::slack::slack_ms;

const MAX_RTT: Key = Key::new(
    "max_rtt_ms",
    Takes::Number(1.0..=2000.0),
    "The longest median round trip, in ms, that someone's own network may have.",
);
const MAX_LOSS: Key = Key::new(
    "max_loss_pct",
    Takes::Number(0.0..=50.0),
    "The greatest percentage of datagrams that someone's own network may lose.",
);
const MIN_FPS: Key = Key::new(
    "min_fps",
    Takes::Number(1.0..=500.0),
    "The fewest frames a second that someone's computer may draw.",
);
pub(super) const KEYS: [Key; 3] = [MAX_RTT, MAX_LOSS, MIN_FPS];

/// What a participant's link and computer must manage before they are paired.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Screening {
    /// The real network's median round trip.
    pub max_rtt_ms: Option<f64>,
    /// Its loss, over both ways.
    pub max_loss_pct: Option<f64>,
    /// The game's frame rate.
    pub min_fps: Option<f64>,
}

impl Screening {
    /// Its limits, for a sentence.
    pub fn describe(&self) -> String {
        let limits = [
            self.max_rtt_ms.map(|ms| format!("a round trip of at most {ms} ms")),
            self.max_loss_pct.map(|pct| format!("at most {pct}% loss")),
            self.min_fps.map(|fps| format!("at least {fps} frames a second")),
        ];
        limits.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Plan {
    /// The longest real round trip with which these seats can be given every total latency, to within what the check of
    /// the manipulation allows. Every group counts, or the groups would differ in who gets in. Practice does not.
    pub fn longest_real_round_trip_ms(&self, seats: Range<Seat>) -> Option<f64> {
        let planned = self.conditions.iter().flat_map(|condition| &condition[seats.clone()]);
        let totals = planned.flat_map(|seat| self.states(seat)).filter(|state| state.latency_is_total);
        let lowest_ms = f64::from(totals.map(|state| state.latency_ms).min()?);
        Some(lowest_ms + slack_ms(lowest_ms))
    }

    /// All that someone must manage who may get any of these seats: the plan's `[screening]`, and its total latencies.
    pub fn screening(&self, seats: Range<Seat>) -> Option<Screening> {
        let Some(longest_ms) = self.longest_real_round_trip_ms(seats) else { return self.flow.screening };
        let written = self.flow.screening.unwrap_or_default();
        let max_rtt_ms = written.max_rtt_ms.map_or(longest_ms, |ms| ms.min(longest_ms));
        Some(Screening { max_rtt_ms: Some(max_rtt_ms), ..written })
    }
}

pub(super) fn screening(table: &Node) -> Result<Screening, Problem> {
    table.only(&names(&KEYS))?;
    let screening = Screening {
        max_rtt_ms: MAX_RTT.optional(table, Key::number)?,
        max_loss_pct: MAX_LOSS.optional(table, Key::number)?,
        min_fps: MIN_FPS.optional(table, Key::number)?,
    };
    if screening == Screening::default() {
        return Err(table.complaint("needs `max_rtt_ms`, `max_loss_pct` or `min_fps`"));
    }
    Ok(screening)
}
