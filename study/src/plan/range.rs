//! What would spoil a plan's rounds on the aiming range.

use std::collections::BTreeMap;

use snapback_shared::settings::{RangeSettings, Settings};
use snapback_shared::sim::mode::Mode;

use super::Plan;
use super::no_effect::listed;

/// A generous allowance for hitting one target.
const USUAL_AIM_MS: u32 = 2000;

fn flaws(seat: &Settings) -> Vec<&'static str> {
    let RangeSettings { targets, target_gap_ms, target_limit_ms, .. } = seat.range;
    let mut flaws = Vec::new();
    if seat.latency_ms + seat.local_delay_ms > target_gap_ms {
        flaws.push(
            "the delay is longer than `target_gap_ms`, so a target is placed by where the pointer was before the last one went",
        );
    }
    let longest_ms = u64::from(targets) * u64::from(target_gap_ms + target_limit_ms.min(USUAL_AIM_MS));
    if longest_ms > 1000 * u64::from(seat.duration_s) {
        flaws.push("`duration_s` may end the round before all its `targets` have come");
    }
    flaws
}

/// A line for each flaw. A threshold task's intervals are not meant to be played through.
pub(super) fn notes(plan: &Plan) -> Vec<String> {
    let mut places = BTreeMap::<&str, Vec<usize>>::new();
    for (number, round) in (1..).zip(&plan.conditions) {
        if plan.threshold.is_none() && Mode::of(&round[0], &plan.content) == Mode::Range {
            for flaw in flaws(&round[0]) {
                places.entry(flaw).or_default().push(number);
            }
        }
    }
    places
        .into_iter()
        .map(|(flaw, numbers)| format!("in {}, {flaw}", listed("condition", &numbers)))
        .collect()
}
