//! Fairness in a duel: how one player fares against the other, by the difference in their latencies. Each round counts once, from
//! one side, and each pair gets a line of its own, so that a difference in skill drops out.

use std::collections::BTreeMap;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::settings::{Setting, Settings};
use snapback_study::measures::{Key, Measures};
use snapback_study::plan::Design;

use super::chart::{Axis, Chart, Panel, Series};
use super::design::distinct;
use super::figures::mark;
use super::member::PlayerRound;
use super::table::{Table, Value, row};
use super::words::Words;
use crate::stats::{self, Estimate, Line};

/// The measures in which one's gain is the other's loss.
pub(super) const MEASURES: [Key; 2] = [Key::kill_difference, Key::saw_first_ms];
/// Slopes are given for so many ms.
const PER_MS: f64 = 100.0;

/// One round, from the side of the first of its players who is in the group.
struct Duel {
    unit: String,
    /// Their latency less their rival's.
    difference_ms: f64,
    /// Its other settings that vary, in words.
    at: String,
    measures: Measures,
    /// How many of its players of that kind have not been found to count. A round against someone idle is no duel.
    players_lacking: usize,
}

/// A group's duels, by their session and attempt.
#[derive(Default)]
pub(super) struct Fairness(BTreeMap<(String, AttemptId), Duel>);

/// Whether a setting varies only because `network` does.
fn comes_with_network(design: &Design, setting: &Setting) -> bool {
    let seats = || design.conditions.iter().flatten();
    let pairs = distinct(seats().map(|seat| (seat.network, (setting.get)(seat))));
    setting.traits.in_preset && pairs.len() == distinct(seats().map(|seat| seat.network)).len()
}

/// All that varies in a design besides the latencies and the networks that they come from.
fn other_settings(design: &Design, own: &Settings, rival: &Settings) -> String {
    let words = Words::of(&design.conditions);
    let describe = |setting: &Setting| {
        let [own, rival] = [own, rival].map(setting.get);
        let against = if own == rival {
            String::new()
        } else {
            format!(" against {}", super::words::value(setting.key, &rival))
        };
        words.setting(setting.key, &own) + &against
    };
    let is_other = |setting: &&Setting| {
        !["latency_ms", "network"].contains(&setting.key) && !comes_with_network(design, setting)
    };
    let others = design.varying().into_iter().filter(is_other);
    others.map(describe).collect::<Vec<_>>().join(", ")
}

impl Fairness {
    /// Takes in a player's round, if it is a duel.
    pub(super) fn add(&mut self, player_round: &PlayerRound, design: &Design) {
        let PlayerRound { label, unit, reader, attempt, seat, person, .. } = *player_round;
        if attempt.seats.len() != 2 || attempt.seats[seat].measures.kill_difference.is_none() {
            return;
        }
        let (own, rival) = (&attempt.seats[seat], &attempt.seats[1 - seat]);
        let is_alike = reader.participant(&rival.participant).is_none_or(|it| it.person.kind == person.kind);
        let duel = self.0.entry((label.into(), attempt.id)).or_insert_with(|| Duel {
            unit: unit.into(),
            difference_ms: f64::from(own.settings.latency_ms) - f64::from(rival.settings.latency_ms),
            at: other_settings(design, &own.settings, &rival.settings),
            measures: own.measures.clone(),
            players_lacking: 1 + usize::from(is_alike),
        });
        duel.players_lacking = duel.players_lacking.saturating_sub(1);
    }

    fn duels(&self) -> impl Iterator<Item = &Duel> {
        self.0.values().filter(|duel| duel.players_lacking == 0)
    }

    /// Each difference in latency that was played, from the least.
    pub(super) fn differences(&self) -> Vec<f64> {
        let mut differences = distinct(self.duels().map(|duel| duel.difference_ms));
        differences.sort_by(f64::total_cmp);
        differences
    }

    fn series(&self) -> Vec<&str> {
        let mut names = distinct(self.duels().map(|duel| &*duel.at));
        names.sort_unstable();
        names
    }

    /// Each pair's points at these other settings.
    fn pairs(&self, key: Key, at: &str) -> Vec<Vec<(f64, f64)>> {
        let mut pairs = BTreeMap::<&str, Vec<(f64, f64)>>::new();
        for duel in self.duels().filter(|duel| duel.at == at) {
            if let Some(value) = (key.measure().get)(&duel.measures) {
                pairs.entry(&duel.unit).or_default().push((duel.difference_ms / PER_MS, value));
            }
        }
        pairs.into_values().collect()
    }

    /// The mean of the pairs' slopes.
    pub(super) fn table(&self) -> Table<'static> {
        let mut rows = Vec::new();
        for key in MEASURES {
            for at in self.series() {
                let Some(slope) = stats::trend(&self.pairs(key, at)).map(|trend| trend.slope) else {
                    continue;
                };
                let test = slope.test().ok();
                rows.push(row![
                    key.measure().key,
                    key.analysis().title,
                    at,
                    slope.n,
                    slope.mean,
                    test.map(|test| test.interval.low),
                    test.map(|test| test.interval.high),
                    test.map(|test| test.t),
                    test.map(|test| test.df),
                    test.map(|test| Value::Probability(test.p)),
                ]);
            }
        }
        let mut columns = vec![("measure", ""), ("", "Measure"), ("at", "With"), ("n", "Pairs")];
        columns.extend([("slope_per_100_ms", "For 100 ms more"), ("ci_low", "95% from"), ("ci_high", "to")]);
        columns.extend([("t", "t"), ("df", "df"), ("p", "p")]);
        Table { name: "fairness", columns, rows }
    }

    /// A measure against the difference, if any pair has it at every difference.
    pub(super) fn chart(&self, key: Key) -> Option<Chart> {
        let line = |at: &str| {
            let played = distinct(self.duels().filter(|duel| duel.at == at).map(|duel| duel.difference_ms));
            let differences: Vec<f64> =
                self.differences().into_iter().filter(|it| played.contains(it)).collect();
            let mean_at = |points: &[(f64, f64)], ms: f64| {
                stats::mean(points.iter().filter(|(x, _)| *x == ms / PER_MS).map(|&(_, y)| y))
            };
            let means = |points: &Vec<(f64, f64)>| {
                differences.iter().map(|&ms| mean_at(points, ms)).collect::<Option<Vec<f64>>>()
            };
            let pairs: Vec<Vec<f64>> = self.pairs(key, at).iter().filter_map(means).collect();
            let estimate =
                |index: usize| Estimate::of(&pairs.iter().map(|means| means[index]).collect::<Vec<_>>());
            let marks = differences.iter().enumerate().map(|(index, &ms)| Some(mark(ms, estimate(index)?)));
            Series { marks: marks.collect(), joined: true, ..Series::default() }
        };
        let names = self.series();
        let series: Vec<Series> = names.iter().map(|at| line(at)).collect();
        series.iter().flat_map(|series| &series.marks).flatten().next()?;
        let (title, unit) = (key.analysis().title, key.measure().unit);
        Some(Chart {
            title: format!("{title}, by the difference in latency"),
            footnote: "Means of the pairs that have every point, with 95% intervals. Each is from the side of its first seat.".into(),
            x: Axis::levels("Own latency less the rival's (ms)", self.differences()),
            y: Axis::measured(&if unit.is_empty() { title.into() } else { format!("{title} ({unit})") }, None),
            legend: (names.len() > 1).then(|| ("With".into(), names.iter().map(ToString::to_string).collect())),
            panels: vec![Panel { title: String::new(), series }],
            guide: Some(Line { intercept: 0.0, slope: 0.0 }),
        })
    }
}
