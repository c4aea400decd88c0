//! Prediction's advantage: its difference from no prediction at each latency, and where that changes sign.

use super::analysis;
use super::design::Role;
use super::grid::Grid;
use super::table::{Table, rounded, row};
use crate::stats::{self, Crossing, Estimate, Undefined};

/// Resampling fewer sessions than this gives an interval that is far too narrow to be called 95%.
pub(super) const FEWEST_FOR_INTERVAL: usize = 8;

/// The factors of a role that crosses prediction, on and off, with latency, both within sessions.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    pub latency: usize,
    pub prediction: usize,
}

impl Axes {
    /// The player's own factors come before the partner's.
    pub(super) fn of(role: &Role) -> Option<Self> {
        let factors = || role.factors[..role.within()].iter();
        Some(Self {
            latency: factors().position(|factor| factor.is("latency_ms") && factor.numbers.is_some())?,
            prediction: factors().position(|factor| factor.is("prediction") && factor.levels[0] == "off")?,
        })
    }
}

/// One prediction mode against none.
pub(super) struct Advantage {
    pub mode: String,
    /// Each latency that has data, and the mode's mean minus the mean without prediction.
    pub curve: Vec<(f64, Estimate)>,
    pub crossing: Result<Crossing, Undefined>,
}

impl Advantage {
    /// One for each mode but `off`.
    pub(super) fn all(grid: &Grid, axes: Axes) -> Vec<Self> {
        let modes = 1..grid.role.factors[axes.prediction].levels.len();
        modes.map(|mode| Self::of(grid, axes, mode)).collect()
    }

    fn of(grid: &Grid, axes: Axes, mode: usize) -> Self {
        let Axes { latency, prediction } = axes;
        let factors = &grid.role.factors;
        let with = |level: usize| [mode, 0].map(|mode| vec![(latency, level), (prediction, mode)]);
        let latencies = factors[latency].numbers.iter().flatten().enumerate();
        let held: Vec<_> = latencies.filter(|&(level, _)| !grid.samples(&with(level)).is_empty()).collect();
        // Each session has the mode's mean and then that of `off`, for each latency in turn.
        let means = grid.samples(&held.iter().flat_map(|&(level, _)| with(level)).collect::<Vec<_>>());
        let mut curve = Vec::new();
        for (place, (_, &ms)) in held.into_iter().enumerate() {
            let pairs: Vec<_> = means.iter().map(|means| (means[2 * place], means[2 * place + 1])).collect();
            if let Some(estimate) = Estimate::of_differences(&pairs) {
                curve.push((ms, estimate));
            }
        }
        let difference = |pair: &[f64]| {
            let difference = pair[0] - pair[1];
            if difference.abs() > 2.0 * grid.metric.rounding() { difference } else { 0.0 }
        };
        let sessions: Vec<Vec<f64>> =
            means.iter().map(|means| means.chunks(2).map(difference).collect()).collect();
        let axis: Vec<f64> = curve.iter().map(|&(ms, _)| ms).collect();
        let crossing = stats::crossing(&axis, &sessions).map(|crossing| Crossing {
            interval: crossing.interval.filter(|_| sessions.len() >= FEWEST_FOR_INTERVAL),
            ..crossing
        });
        Self { mode: factors[prediction].levels[mode].clone(), crossing, curve }
    }

    /// Whether each side of the crossing has a difference that is not mere noise, by Holm's rule over the curve.
    /// Without this check, any two equal curves would be said to cross.
    pub(super) fn is_clear(&self) -> bool {
        let Ok(Crossing { at: Some(at), starts_positive, .. }) = self.crossing else { return false };
        let chance = |&(_, estimate): &(f64, Estimate)| match analysis::test(Some(estimate)) {
            Ok(test) => test.p,
            // A few sessions often tie on a scale; many agree exactly only on what the network dictates.
            Err(_) if estimate.mean == 0.0 || estimate.n < FEWEST_FOR_INTERVAL => 1.0,
            Err(_) => 0.0,
        };
        let adjusted = stats::holm(&self.curve.iter().map(chance).collect::<Vec<_>>());
        [true, false].into_iter().all(|before| {
            self.curve.iter().zip(&adjusted).any(|((ms, estimate), &p)| {
                p < 0.05 && (*ms < at) == before && (estimate.mean > 0.0) == (starts_positive == before)
            })
        })
    }

    fn reading(&self) -> String {
        let word = |higher: bool| if higher { "higher" } else { "lower" };
        match self.crossing {
            Err(Undefined::NoVariance) => "Prediction makes no difference at any latency.".into(),
            Err(why) => format!("Not estimated: {why}."),
            Ok(Crossing { at: None, starts_positive, .. }) => {
                format!(
                    "The data shows no crossing: the mean is never {} with prediction.",
                    word(!starts_positive)
                )
            }
            Ok(Crossing { at: Some(at), starts_positive, .. }) if self.is_clear() => {
                let (before, after) = (word(starts_positive), word(!starts_positive));
                format!("With prediction it is {before} just below {} ms and {after} above.", rounded(at))
            }
            Ok(_) => "May be noise: the difference is not reliable on both sides.".into(),
        }
    }
}

/// The crossings of several metrics.
pub(super) fn table(all: &[(&Grid, Vec<Advantage>)]) -> Table<'static> {
    let each = all.iter().flat_map(|(grid, modes)| modes.iter().map(move |mode| (grid.metric, mode)));
    let rows = each.map(|(metric, advantage)| {
        let crossing = advantage.crossing.ok();
        let interval = crossing.and_then(|crossing| crossing.interval);
        let sessions = advantage.curve.first().map_or(0, |(_, estimate)| estimate.n);
        row![
            &*metric.key,
            &*metric.title,
            &*advantage.mode,
            sessions,
            crossing.and_then(|crossing| crossing.at),
            interval.map(|interval| interval.low),
            interval.map(|interval| interval.high),
            crossing
                .filter(|_| sessions >= FEWEST_FOR_INTERVAL)
                .map(|crossing| 100.0 * crossing.share_without),
            advantage.reading(),
        ]
    });
    let columns = vec![
        ("measure", ""),
        ("", "Measure"),
        ("prediction", "Mode"),
        ("n", "n"),
        ("crossing_ms", "Crossing (ms)"),
        ("ci_low", "95% from"),
        ("ci_high", "to"),
        ("no_crossing_pct", "Resamples with none (%)"),
        ("reading", "Reading"),
    ];
    Table { name: "crossings", columns, rows: rows.collect() }
}
