//! Delay that comes with jitter or loss, whose effects could be taken for theirs.

use std::collections::BTreeSet;

use snapback_records::SeatRecord;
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
        let jitter = (settings.jitter_ms, settings.jitter_shape, settings.reorder);
        self.links.insert(format!("{jitter:?} {} {}", settings.loss_pct, settings.loss_burst));
    }
}

/// The least and the most of a delay among a group's cells.
fn extremes(group: &Group, delay: impl Fn(&SideDelay) -> &Ratio) -> Option<(f64, f64)> {
    let values = || group.delivery.tallies.values().filter_map(|tally| delay(&tally.side_delay).value());
    Some((values().reduce(f64::min)?.max(0.0), values().reduce(f64::max)?))
}

/// What to say of a group, if jitter or loss has brought delay with it.
pub(super) fn sentences(group: &Group) -> Vec<String> {
    const JITTER: &str = "Jitter holds datagrams up, which lengthened the intended round trip by";
    const BUFFER: &str = "The automatic input buffer grows with jitter and loss, and inputs waited in it for";
    let links: BTreeSet<&String> =
        group.delivery.tallies.values().flat_map(|it| &it.side_delay.links).collect();
    let confound = |start: &str, (least, most): (f64, f64)| {
        (links.len() > 1 && most - least >= ALIKE_MS).then(|| {
            format!(
                "{start} {least:.0} to {most:.0} ms, depending on the condition. So what goes with jitter or loss may be partly an \
                 effect of that delay."
            )
        })
    };
    let jitter = extremes(group, |it| &it.round_trip_ms).and_then(|(least, most)| {
        let steady = (most > SLACK_MS)
            .then(|| format!("{JITTER} up to {most:.0} ms beyond the latency that was set."));
        confound(JITTER, (least, most)).or(steady)
    });
    let buffer = extremes(group, |it| &it.input_wait_ms).and_then(|extremes| confound(BUFFER, extremes));
    [jitter, buffer].into_iter().flatten().collect()
}
