//! The report's check of the manipulation, made as soon as each round is measured, while it can still be repeated.

use std::collections::BTreeMap;
use std::sync::Arc;

use snapback_shared::sim::Seat;
use snapback_study::intent::{Finding, Intent};
use snapback_study::plan::Plan;

use crate::session::Measured;

/// Judges a session's rounds.
pub struct Verdicts {
    plan: Arc<Plan>,
    /// By whether it is practice, and the condition.
    intents: BTreeMap<(bool, u32), Intent>,
}

/// What one seat's round missed.
pub struct Spoilt {
    pub position: u32,
    pub attempt: usize,
    pub seat: Seat,
    pub words: String,
}

/// A measure that was not recorded is no reason to play a round again: the player may never have moved.
fn words(finding: &Finding) -> Option<String> {
    let (value, (what, unit), range) =
        (finding.delivered.filter(|_| finding.missed())?, finding.check.words, finding.range);
    let places = usize::from(range.high < 20.0);
    let allowed = if value < range.low {
        format!("at least {:.places$} was meant", range.low)
    } else {
        format!("at most {:.places$} is allowed", range.high)
    };
    Some(format!("{what} was {value:.places$} {unit}, where {allowed}"))
}

impl Verdicts {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { plan, intents: BTreeMap::new() }
    }

    pub fn judge(&mut self, measured: &Measured) -> Option<Spoilt> {
        let Measured { position, attempt, slot, seat, .. } = *measured;
        let intent = || Intent::new(self.plan.condition(slot), |settings| self.plan.trace(settings));
        let verdict = self
            .intents
            .entry((slot.practice, slot.condition))
            .or_insert_with(intent)
            .judge(seat, &measured.measures);
        let missed: Vec<String> = verdict.findings.iter().filter_map(words).collect();
        (!missed.is_empty()).then(|| Spoilt { position, attempt, seat, words: missed.join("; ") })
    }
}
