//! Delay that comes with jitter or loss, whose effects could be taken for theirs.

use std::collections::BTreeSet;

use snapback_records::SeatRecord;
use snapback_shared::settings::Netcode;
use snapback_study::manipulation::Verdict;
use snapback_study::measures::slack::SLACK_MS;

use super::group::Group;
use super::metric::Ratio;

/// Conditions whose delays differ by less than this have the same.
const ALIKE_MS: f64 = 2.0;

/// That of one cell's rounds.
#[derive(Default)]
pub(super) struct SideDelay {
    /// What jitter adds to the intended round trip, where nothing else varies the delay.
    round_trip_ms: Ratio,
    /// How long inputs waited in an automatic buffer.
    input_wait_ms: Ratio,
    /// How long an automatic input delay held inputs.
    input_held_ms: Ratio,
    latency_ms: u32,
    /// Its settings of jitter and loss, as text.
    links: BTreeSet<String>,
}

impl SideDelay {
    pub(super) fn add(&mut self, seat: &SeatRecord, verdict: &Verdict) {
        let SeatRecord { settings, measures, .. } = seat;
        let is_steady = settings.spike_ms == 0
            && [&settings.trace, &settings.script, &settings.technique].iter().all(|name| *name == "none");
        let set_ms = f64::from(settings.latency_ms) + measures.padding_ms.unwrap_or(0.0);
        let from_jitter_ms = if settings.jitter_ms > 0 { verdict.round_trip_ms - set_ms } else { 0.0 };
        self.round_trip_ms.add(Ratio::of(is_steady.then_some(from_jitter_ms)));
        self.input_wait_ms
            .add(Ratio::of(measures.input_wait_ms_p50.filter(|_| settings.input_buffer_ms.0.is_none())));
        let is_automatic = settings.netcode == Netcode::Lockstep && settings.input_delay_ms.0.is_none();
        self.input_held_ms.add(Ratio::of(measures.input_held_ms.filter(|_| is_automatic)));
        self.latency_ms = settings.latency_ms;
        let jitter = (settings.jitter_ms, settings.jitter_shape, settings.reorder);
        self.links.insert(format!("{jitter:?} {} {}", settings.loss_pct, settings.loss_burst));
    }
}

/// The least and the most of a delay among these cells.
fn extremes(cells: &[&SideDelay], delay: impl Fn(&SideDelay) -> &Ratio) -> Option<(f64, f64)> {
    let values = || cells.iter().filter_map(|cell| delay(cell).value());
    Some((values().reduce(f64::min)?.max(0.0), values().reduce(f64::max)?))
}

/// A sentence that begins with `start`, if these cells differ in jitter or loss, and in this delay.
fn confound(start: &str, cells: &[&SideDelay], delay: impl Fn(&SideDelay) -> &Ratio) -> Option<String> {
    let links: BTreeSet<&String> = cells.iter().flat_map(|cell| &cell.links).collect();
    let (least, most) = extremes(cells, delay)?;
    (links.len() > 1 && most - least >= ALIKE_MS).then(|| {
        format!(
            "{start} {least:.0} to {most:.0} ms, depending on the condition. So what goes with jitter or loss may be partly an \
             effect of that delay."
        )
    })
}

/// What to say of a group, if jitter or loss has brought delay with it.
pub(super) fn sentences(group: &Group) -> Vec<String> {
    const JITTER: &str = "Jitter holds datagrams up, which lengthened the intended round trip by";
    const BUFFER: &str = "The automatic input buffer grows with jitter and loss, and inputs waited in it for";
    const HELD: &str =
        "The automatic input delay grows with jitter and loss, and at one latency it held inputs for";
    let mut cells: Vec<&SideDelay> = group.delivery.tallies.values().map(|tally| &tally.side_delay).collect();
    cells.sort_by_key(|cell| cell.latency_ms);
    let jitter = confound(JITTER, &cells, |cell| &cell.round_trip_ms).or_else(|| {
        let (_, most) = extremes(&cells, |cell| &cell.round_trip_ms)?;
        (most > SLACK_MS).then(|| format!("{JITTER} up to {most:.0} ms beyond the latency that was set."))
    });
    let buffer = confound(BUFFER, &cells, |cell| &cell.input_wait_ms);
    // That delay is meant to grow with the latency.
    let mut by_latency = cells.chunk_by(|one, other| one.latency_ms == other.latency_ms);
    let held = by_latency.find_map(|cells| confound(HELD, cells, |cell| &cell.input_held_ms));
    [jitter, buffer, held].into_iter().flatten().collect()
}
