//! Delay that comes with jitter or loss, whose effects could be taken for theirs.

use snapback_records::SeatRecord;
use snapback_study::manipulation::Verdict;
use snapback_study::measures::slack::SLACK_MS;

use super::group::Group;
use super::metric::Ratio;

/// That of one cell's rounds.
#[derive(Default)]
pub(super) struct SideDelay {
    /// What jitter adds to the intended round trip, where nothing else varies the delay.
    round_trip_ms: Ratio,
    /// How long inputs waited in an automatic buffer.
    input_wait_ms: Ratio,
    /// Whether that buffer had any jitter or loss to cover.
    is_buffer_needed: bool,
}

impl SideDelay {
    pub(super) fn add(&mut self, seat: &SeatRecord, verdict: &Verdict) {
        let SeatRecord { settings, measures, .. } = seat;
        let is_steady = settings.spike_ms == 0
            && [&settings.trace, &settings.script, &settings.technique].iter().all(|name| *name == "none");
        let set_ms = f64::from(settings.latency_ms) + measures.padding_ms.unwrap_or(0.0);
        let from_jitter_ms = if settings.jitter_ms > 0 { verdict.round_trip_ms - set_ms } else { 0.0 };
        self.round_trip_ms.add(Ratio::of(is_steady.then_some(from_jitter_ms)));
        if settings.input_buffer_ms.0.is_none() {
            self.input_wait_ms.add(Ratio::of(measures.input_wait_ms_p50));
            self.is_buffer_needed |= settings.jitter_ms > 0 || settings.loss_pct > 0.0;
        }
    }
}

/// The least and the most among a group's cells.
fn extremes(group: &Group, of: impl Fn(&SideDelay) -> &Ratio) -> Option<(f64, f64)> {
    let values = group.delivery.tallies.values().filter_map(|tally| of(&tally.side_delay).value());
    values.map(|ms| (ms, ms)).reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
}

/// What to say of a group, if jitter or loss has brought much delay with it.
pub(super) fn sentences(group: &Group) -> Vec<String> {
    const CONFOUND: &str = "So a difference between those conditions may be an effect of delay.";
    let mut sentences = Vec::new();
    if let Some((least, most)) = extremes(group, |it| &it.round_trip_ms).filter(|it| it.1 > SLACK_MS) {
        let cause = "Jitter holds datagrams up, and so lengthened the intended round trip";
        sentences.push(if most - least > SLACK_MS {
            format!(
                "{cause}, by {most:.0} ms in one condition and by {:.0} ms in another. {CONFOUND}",
                least.max(0.0)
            )
        } else {
            format!("{cause}, by up to {most:.0} ms beyond the latency that was set.")
        });
    }
    let is_buffer_needed = group.delivery.tallies.values().any(|tally| tally.side_delay.is_buffer_needed);
    let waits = extremes(group, |it| &it.input_wait_ms).filter(|(least, most)| most - least > SLACK_MS);
    if let Some((least, most)) = waits.filter(|_| is_buffer_needed) {
        sentences.push(format!(
            "The automatic input buffer grows with jitter and loss. Inputs waited in it for {most:.0} ms in one condition, \
             and for {least:.0} ms in another. {CONFOUND}"
        ));
    }
    sentences
}
