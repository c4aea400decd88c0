//! A group's check of the manipulation: the verdicts on its rounds, summed up by cell.

use std::collections::BTreeMap;

use snapback_study::manipulation::{CHECKS, Finding, Verdict};
use snapback_study::measures::Key;

use super::design::Place;
use super::member::PlayerRound;
use super::metric::Ratio;
use super::side_delay::SideDelay;
use super::words::joined;
use crate::stats::Estimate;

/// How many of [`CHECKS`] are medians, which are also summed up.
pub(super) const MEDIANS: usize = 3;

/// What the checks are of, each with a measure that it has if it was checked at all.
const SUBJECTS: [(Key, &str); 7] = [
    (Key::rtt_ms_p50, "delay"),
    (Key::response_ms_p50, "response time"),
    (Key::frame_ms_p50, "frame rate"),
    (Key::frame_ms_sd, "frame time variation"),
    (Key::stall_s, "stalls"),
    (Key::loss_up_pct, "loss"),
    (Key::outage_s, "outages"),
];

/// One measure of one seat's round that missed its range, or was not recorded.
pub(super) struct Miss {
    pub session: String,
    pub round: u32,
    pub seat: usize,
    pub finding: Finding,
}

/// One cell's rounds.
#[derive(Default)]
pub(super) struct Tally {
    pub rounds: usize,
    pub flagged: usize,
    pub intended_rtt: Ratio,
    pub side_delay: SideDelay,
    /// For each median, the means of its ranges' ends.
    pub lows: [Ratio; MEDIANS],
    pub highs: [Ratio; MEDIANS],
    /// For each median, each session's mean.
    delivered: BTreeMap<String, [Ratio; MEDIANS]>,
}

/// A group's checks.
#[derive(Default)]
pub(super) struct Delivery {
    pub tallies: BTreeMap<Place, Tally>,
    pub misses: Vec<Miss>,
    /// How far round trips were from the intended ones.
    pub deviation_ms: Ratio,
    /// For each of the [`SUBJECTS`], the rounds in which it was measured and checked.
    measured: [usize; SUBJECTS.len()],
}

impl Tally {
    /// The mean over sessions of one of the medians.
    pub(super) fn delivered(&self, median: usize) -> Option<Estimate> {
        Estimate::of(&self.delivered.values().filter_map(|sums| sums[median].value()).collect::<Vec<_>>())
    }
}

impl Delivery {
    /// Takes in the verdict on a player's round.
    pub(super) fn add(&mut self, player_round: &PlayerRound, place: Place, verdict: &Verdict) {
        let PlayerRound { label: session, attempt, seat, .. } = *player_round;
        let tally = self.tallies.entry(place).or_default();
        let sums = tally.delivered.entry(session.into()).or_default();
        let finding = |median: usize| verdict.findings.iter().find(|it| it.check.key == CHECKS[median].key);
        for (median, sum) in sums.iter_mut().enumerate() {
            let Some(Finding { range, delivered, .. }) = finding(median) else { continue };
            sum.add(Ratio::of(*delivered));
            tally.lows[median].add(Ratio::of(Some(range.low)));
            tally.highs[median].add(Ratio::of(Some(range.high)));
        }
        let missed = verdict.findings.iter().filter(|finding| finding.missed());
        self.misses.extend(missed.map(|&finding| Miss {
            session: session.into(),
            round: attempt.round,
            seat,
            finding,
        }));
        tally.rounds += 1;
        tally.flagged += usize::from(verdict.is_flagged());
        tally.intended_rtt.add(Ratio::of(Some(verdict.round_trip_ms)));
        tally.side_delay.add(&attempt.seats[seat], verdict);
        for (count, (key, _)) in self.measured.iter_mut().zip(SUBJECTS) {
            *count +=
                usize::from(verdict.findings.iter().any(|it| it.check.key == key && it.delivered.is_some()));
        }
        let round_trip = finding(0).and_then(|finding| finding.delivered);
        self.deviation_ms.add(Ratio::of(round_trip.map(|ms| (ms - verdict.round_trip_ms).abs())));
    }

    /// What was measured and checked, as a list in words.
    pub(super) fn subjects(&self) -> String {
        let (rounds, _) = self.counts();
        let measured = SUBJECTS.iter().zip(self.measured).filter(|&(_, count)| count > 0);
        joined(measured.map(|((_, subject), count)| {
            if count < rounds { format!("{subject} (measured in {count})") } else { subject.to_string() }
        }))
    }

    /// How many seats' rounds were checked, and how many of them were flagged.
    pub(super) fn counts(&self) -> (usize, usize) {
        let rounds = self.tallies.values().map(|tally| tally.rounds).sum();
        let flagged = self.tallies.values().map(|tally| tally.flagged).sum();
        (rounds, flagged)
    }
}
