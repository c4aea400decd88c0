//! The verdict on a round whose settings change, from the verdicts that each of its phases would get by itself.

use snapback_shared::settings::Settings;
use snapback_shared::time::{TICK_HZ, ticks_in_ms};

use super::{Finding, Range, Verdict};
use crate::measures::{Key, Measures};
use crate::script::Phase;

/// A phase must have this share of the round trips to be sure to show in their 99th percentile.
const SURE_TO_SHOW: f64 = 0.05;

/// Some of a round's time, and what it is meant to deliver.
struct Part {
    weight: f64,
    range: Range,
}

/// The least value at or under which this share of the weight lies.
fn quantile(weights_and_values: impl Iterator<Item = (f64, f64)>, share: f64) -> f64 {
    let mut values: Vec<_> = weights_and_values.filter(|&(weight, _)| weight > 0.0).collect();
    values.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let mut left = share * values.iter().map(|&(weight, _)| weight).sum::<f64>();
    for &(weight, value) in &values {
        left -= weight;
        if left <= 0.0 {
            return value;
        }
    }
    values.last().map_or(0.0, |&(_, value)| value)
}

fn between(parts: &[Part], low_share: f64, high_share: f64) -> Range {
    Range {
        low: quantile(parts.iter().map(|part| (part.weight, part.range.low)), low_share),
        high: quantile(parts.iter().map(|part| (part.weight, part.range.high)), high_share),
    }
}

/// One of the settings that a round had, however many times.
struct State<'a> {
    settings: &'a Settings,
    /// Its share of the round, and of that what lies more than a round trip after a change.
    share: f64,
    steady_share: f64,
    verdict: Verdict,
}

/// `alone` judges measures as if some settings had held throughout.
pub(super) fn judge(
    phases: &[Phase],
    freeze_ms: u32,
    measures: &Measures,
    mut alone: impl FnMut(&Settings, &Measures) -> Verdict,
) -> Verdict {
    let ticks = f64::from(phases.iter().map(|phase| phase.ticks).sum::<u32>());
    let longest_ms =
        phases.iter().map(|it| it.settings.latency_ms + 4 * it.settings.jitter_ms).max().unwrap_or(0);
    let slowest_update = phases.iter().map(|it| TICK_HZ.div_ceil(it.settings.update_hz)).max().unwrap_or(0);
    let settling = if phases.len() > 1 { ticks_in_ms(longest_ms) + slowest_update } else { 0 };
    let mut states: Vec<State> = Vec::new();
    for Phase { settings, .. } in phases {
        if states.iter().any(|state| state.settings == settings) {
            continue;
        }
        let lengths = || phases.iter().filter(|phase| phase.settings == *settings).map(|phase| phase.ticks);
        let share = f64::from(lengths().sum::<u32>()) / ticks;
        let steady_share = f64::from(lengths().map(|it| it.saturating_sub(settling)).sum::<u32>()) / ticks;
        let [packets_up, packets_down] =
            [measures.packets_up, measures.packets_down].map(|count| count.map(|count| share * count));
        let verdict = alone(settings, &Measures { packets_up, packets_down, ..measures.clone() });
        states.push(State { settings, share, steady_share, verdict });
    }
    let findings = states[0]
        .verdict
        .findings
        .iter()
        // Phases and freezes add a variation of their own.
        .filter(|finding| finding.check.key != Key::frame_ms_sd || states.len() == 1 && freeze_ms == 0)
        .map(|&finding| Finding { range: range(&states, finding.check.key, freeze_ms.into()), ..finding });
    let round_trips = states.iter().map(|state| (state.share, state.verdict.round_trip_ms));
    Verdict { round_trip_ms: quantile(round_trips, 0.5), findings: findings.collect() }
}

fn range(states: &[State], key: Key, freeze_ms: f64) -> Range {
    let parts = |key: Key, weight: &dyn Fn(&State) -> f64| -> Vec<Part> {
        let own =
            |state: &State| state.verdict.findings.iter().find(|it| it.check.key == key).map(|it| it.range);
        states.iter().filter_map(|state| Some(Part { weight: weight(state), range: own(state)? })).collect()
    };
    let any = |key: Key| between(&parts(key, &|state| state.share), 0.0, 1.0);
    let differs =
        |of: fn(&Settings) -> u32| states.iter().any(|state| of(state.settings) != of(states[0].settings));
    let longer = |ms: f64| Range { high: any(key).high + ms, ..any(key) };
    match key {
        Key::rtt_ms_p50 | Key::rtt_ms_p99 => {
            // A round trip that spans a change has one way of each link, and each update brings one round trip.
            let crossing = if differs(|it| it.up_share_pct) {
                Range { low: 0.0, high: 2.0 * any(key).high }
            } else {
                any(key)
            };
            let most_hz = states.iter().map(|state| state.settings.update_hz).max().unwrap_or(1);
            let mut parts = parts(key, &|state| state.steady_share * f64::from(state.settings.update_hz));
            let unsteady_share: f64 = states.iter().map(|it| it.share - it.steady_share).sum();
            parts.push(Part { weight: unsteady_share * f64::from(most_hz), range: crossing });
            if key == Key::rtt_ms_p50 {
                between(&parts, 0.25, 0.75)
            } else {
                between(&parts, 1.0 - SURE_TO_SHOW, 1.0)
            }
        }
        Key::loss_up_pct | Key::loss_down_pct if !differs(|it| it.update_hz) => {
            let parts = parts(key, &|state| state.share);
            let mean = |end: fn(&Range) -> f64| parts.iter().map(|part| part.weight * end(&part.range)).sum();
            Range { low: mean(|range| range.low), high: mean(|range| range.high) }
        }
        // Keys are pressed when the player likes, so any phase can have most of them.
        Key::response_ms_p50 | Key::response_ms_p99 => {
            let round_trips = any(Key::rtt_ms_p99);
            // When a link gets quicker, inputs pause until their ticks have caught up.
            let pause = if states.iter().all(|it| it.settings.same_link(states[0].settings)) {
                0.0
            } else {
                round_trips.high - round_trips.low
            };
            longer(freeze_ms + if key == Key::response_ms_p99 { pause } else { 0.0 })
        }
        Key::frame_ms_p99 => longer(freeze_ms),
        _ => any(key),
    }
}
