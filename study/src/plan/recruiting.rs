//! What a plan says of people who come from afar: who may take part, and the code that each way of ending gives.

use std::collections::BTreeMap;
use std::ops::Range;

use snapback_shared::document::{self, Node, Problem};
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;

use super::Plan;
use crate::measures::slack::slack_ms;

const MAX_COMPLETION_CHARS: usize = 300;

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
    table.only(&["max_rtt_ms", "max_loss_pct", "min_fps"])?;
    let limit = |key, range| table.optional(key, |node| node.read(|text| document::number(text, range)));
    let screening = Screening {
        max_rtt_ms: limit("max_rtt_ms", 1.0..=2000.0)?,
        max_loss_pct: limit("max_loss_pct", 0.0..=50.0)?,
        min_fps: limit("min_fps", 1.0..=500.0)?,
    };
    if screening == Screening::default() {
        return Err(table.complaint("needs `max_rtt_ms`, `max_loss_pct` or `min_fps`"));
    }
    Ok(screening)
}

fn code_or_address(text: &str) -> Result<String, String> {
    let text = text.trim();
    let is_plain = !text.contains(|letter: char| letter.is_whitespace() || letter.is_control());
    let is_safe =
        !text.contains(':') || ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme));
    if is_plain && is_safe && (1..=MAX_COMPLETION_CHARS).contains(&text.chars().count()) {
        return Ok(text.into());
    }
    Err(format!(
        "must be a code or an https:// address, of up to {MAX_COMPLETION_CHARS} characters and no spaces"
    ))
}

pub(super) fn completion(table: &Node) -> Result<BTreeMap<Exit, String>, Problem> {
    table.only(&Exit::ALL.map(Exit::name))?;
    let given = Exit::ALL.into_iter().filter_map(|exit| Some((exit, table.get(exit.name())?)));
    given.map(|(exit, node)| Ok((exit, node.read(code_or_address)?))).collect()
}
