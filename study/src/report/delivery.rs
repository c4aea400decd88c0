//! The check of the manipulation: what each round delivered, against what its settings intend.

use std::collections::BTreeMap;

use snapback_shared::net::link::{Direction, Link, MAX_RATE_WAIT, Trace};
use snapback_shared::settings::{Prediction, Settings};
use snapback_shared::time::{Micros, SECOND, TICK_HZ, as_ms};

use super::group::Turn;
use super::metric::Ratio;
use crate::measures::Measures;
use crate::stats::{Estimate, quantile};

/// A delay may miss by this much, or by [`SLACK_SHARE`] of itself if that is more.
pub const SLACK_MS: f64 = 10.0;
pub const SLACK_SHARE: f64 = 0.05;
/// A capped frame time may miss by this share.
const FRAME_SLACK: f64 = 0.2;
const TICK_MS: f64 = 1000.0 / TICK_HZ as f64;
/// With no cap, a frame is expected to take no longer than this.
const DISPLAY_MS: f64 = 1000.0 / 60.0;
/// Links are modelled for whole steps of this length, so that rounds of about one length share a model.
const MODEL_STEP_S: f64 = 2.0;
const LONGEST_MODEL_S: f64 = 600.0;

type Read = fn(&Measures) -> Option<f64>;
/// What is checked, in the order of [`Tally::delivered`].
pub const CHECKS: [(&str, Read); 3] = [
    ("rtt_ms_p50", |measures| measures.rtt_ms_p50),
    ("response_ms_p50", |measures| measures.response_ms_p50),
    ("frame_ms_p50", |measures| measures.frame_ms_p50),
];

/// The values that count as delivered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

/// The round trips that a link's settings give on a perfect machine, in ms.
#[derive(Clone, Copy, Debug)]
struct Model {
    lower_quartile: f64,
    median: f64,
    upper_quartile: f64,
    longest: f64,
}

/// One measure of one seat's round that missed its range, or was not recorded.
pub struct Miss {
    pub session: String,
    pub round: u32,
    pub seat: usize,
    pub measure: &'static str,
    pub range: Range,
    pub delivered: Option<f64>,
}

/// One cell's rounds.
#[derive(Default)]
pub struct Tally {
    pub rounds: usize,
    pub flagged: usize,
    pub intended_rtt: Ratio,
    /// The means of the ranges' ends.
    pub ranges: [(Ratio, Ratio); 3],
    /// For each check, each session's mean.
    delivered: BTreeMap<String, [Ratio; 3]>,
}

/// A group's checks.
pub struct Delivery {
    traces: BTreeMap<String, Trace>,
    /// By role, cell and length.
    models: BTreeMap<((usize, usize), u32), Model>,
    /// By role and cell.
    pub tallies: BTreeMap<(usize, usize), Tally>,
    pub misses: Vec<Miss>,
    /// How far round trips were from the intended ones.
    pub deviation_ms: Ratio,
}

impl Tally {
    /// The mean over sessions of one of [`CHECKS`].
    pub fn delivered(&self, check: usize) -> Option<Estimate> {
        Estimate::of(&self.delivered.values().filter_map(|sums| sums[check].value()).collect::<Vec<_>>())
    }
}

impl Delivery {
    pub fn new(traces: BTreeMap<String, Trace>) -> Self {
        let (models, tallies, misses, deviation_ms) = Default::default();
        Self { traces, models, tallies, misses, deviation_ms }
    }

    /// Checks a turn that was played in this role and cell.
    pub fn check(&mut self, turn: &Turn, place: (usize, usize)) {
        let (settings, measures) = (&turn.attempt.seats[turn.seat].settings, turn.played.measures);
        let changes = settings.spike_ms > 0 || self.traces.contains_key(&settings.trace);
        let seconds = measures.played_s.filter(|_| changes).unwrap_or(settings.duration_s.into());
        let steps = (seconds.min(LONGEST_MODEL_S) / MODEL_STEP_S).round().max(1.0);
        let model = *self
            .models
            .entry((place, steps as u32))
            .or_insert_with(|| Model::new(settings, self.traces.get(&settings.trace), steps * MODEL_STEP_S));
        let padding = measures.padding_ms.unwrap_or(0.0);
        let ranges = model.ranges(settings, padding);
        let (tally, misses) = (self.tallies.entry(place).or_default(), self.misses.len());
        let sums = tally.delivered.entry(turn.label.into()).or_default();
        for (index, ((measure, get), range)) in CHECKS.into_iter().zip(ranges).enumerate() {
            // The viewer of a clip has no hero to respond.
            if measure == "response_ms_p50" && settings.watch != "none" {
                continue;
            }
            let delivered = get(measures);
            sums[index].add(Ratio::of(delivered));
            tally.ranges[index].0.add(Ratio::of(Some(range.low)));
            tally.ranges[index].1.add(Ratio::of(Some(range.high)));
            if delivered.is_none_or(|value| value < range.low || value > range.high) {
                let (session, round) = (turn.label.into(), turn.attempt.round);
                self.misses.push(Miss { session, round, seat: turn.seat, measure, range, delivered });
            }
        }
        tally.rounds += 1;
        tally.flagged += usize::from(self.misses.len() > misses);
        tally.intended_rtt.add(Ratio::of(Some(model.median + padding)));
        self.deviation_ms.add(Ratio::of(measures.rtt_ms_p50.map(|rtt| (rtt - model.median - padding).abs())));
    }

    /// How many seats' rounds were checked, and how many of them were flagged.
    pub fn counts(&self) -> (usize, usize) {
        self.tallies
            .values()
            .fold((0, 0), |(all, flagged), tally| (all + tally.rounds, flagged + tally.flagged))
    }
}

/// The delay of each datagram that gets through one direction of a link during play, in the order of arrival.
fn delays(mut link: Link, hz: Micros, play: std::ops::Range<Micros>) -> Vec<f64> {
    let (mut delays, mut datagram) = (Vec::new(), Vec::new());
    let mut receive = |link: &mut Link, now: Micros| {
        while let Some(late) = link.pop(now, &mut datagram) {
            delays
                .extend(datagram.first_chunk().map(|&sent| as_ms(now - late - Micros::from_le_bytes(sent))));
        }
    };
    for now in play.clone().step_by((SECOND / hz) as usize) {
        receive(&mut link, now);
        link.push(now, &now.to_le_bytes());
    }
    receive(&mut link, play.end + 3600 * SECOND);
    delays
}

impl Model {
    /// Sends the game's traffic through the emulator itself, since held jitter, spikes and traces have no formula.
    fn new(settings: &Settings, trace: Option<&Trace>, seconds: f64) -> Self {
        let start = Micros::from(settings.countdown_s) * SECOND;
        let one_way = |direction: Direction, hz: Micros| {
            let mut link = Link::new(direction);
            link.condition(0, &Settings { rate_kbps: 0, ..settings.clone() }, trace.cloned(), 0);
            delays(link, hz, start..start + seconds as Micros * SECOND)
        };
        let (up, down) =
            (one_way(Direction::Up, TICK_HZ.into()), one_way(Direction::Down, settings.update_hz.into()));
        let both = |index: usize| Some(up[index] + down.get(index * down.len() / up.len())?);
        let mut trips: Vec<f64> = (0..up.len()).filter_map(both).collect();
        trips.sort_by(f64::total_cmp);
        let at = |share: f64| quantile(&trips, share).unwrap_or(settings.latency_ms.into());
        Self { lower_quartile: at(0.25), median: at(0.5), upper_quartile: at(0.75), longest: at(1.0) }
    }

    /// The ranges of [`CHECKS`].
    fn ranges(self, settings: &Settings, padding_ms: f64) -> [Range; 3] {
        let slack = SLACK_MS.max(SLACK_SHARE * (self.median + padding_ms));
        // How full a rate limit's queue gets depends on the play.
        let queued = if settings.rate_kbps > 0 { 2.0 * as_ms(MAX_RATE_WAIT) } else { 0.0 };
        let (early, late) = (padding_ms - slack, padding_ms + queued + slack);
        let rtt = Range { low: (self.lower_quartile + early).max(0.0), high: self.upper_quartile + late };

        let capped = (settings.fps > 0).then(|| 1000.0 / f64::from(settings.fps));
        let frame = Range {
            low: capped.map_or(0.0, |ms| ms * (1.0 - FRAME_SLACK)),
            high: capped.unwrap_or(DISPLAY_MS) * (1.0 + FRAME_SLACK),
        };

        // Inputs are sent early enough for the slowest datagrams, and then wait for an update that is not lost.
        let update_ms = 1000.0 / f64::from(settings.update_hz) / (1.0 - settings.loss_pct / 100.0);
        let through_server = self.longest + late + update_ms;
        let (least, most) = match settings.prediction {
            Prediction::Off => (rtt.low, through_server),
            Prediction::Adaptive => (0.0, through_server),
            Prediction::Snap | Prediction::Reconcile | Prediction::Smooth => (0.0, SLACK_MS),
        };
        let local = f64::from(settings.local_delay_ms);
        let response = Range { low: local + least, high: local + most + TICK_MS + 2.0 * frame.high };
        [rtt, response, frame]
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::time::MS;

    use super::*;

    fn median(settings: Settings, trace: Option<Trace>) -> f64 {
        Model::new(&settings, trace.as_ref(), 120.0).median
    }

    #[test]
    fn a_trace_adds_its_delay_both_ways() {
        let settings = Settings { latency_ms: 200, ..Settings::default() };
        assert_eq!(median(settings, Some([30 * MS].into())), 260.0);
    }

    #[test]
    fn jitter_raises_the_round_trip_only_when_datagrams_cannot_overtake() {
        let held = Settings { latency_ms: 400, jitter_ms: 100, ..Settings::default() };
        assert!((median(Settings { reorder: true, ..held.clone() }, None) - 400.0).abs() < 5.0);
        assert!(median(held, None) > 450.0);
    }

    #[test]
    fn a_spike_counts_when_it_fills_most_of_the_round() {
        let spikes = |spike_for_ms| Settings { spike_ms: 300, spike_for_ms, ..Settings::default() };
        assert_eq!((median(spikes(500), None), median(spikes(8000), None)), (0.0, 300.0));
    }
}
