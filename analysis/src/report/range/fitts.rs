//! The range's times, and Fitts's law: the time for a target, as a line over its index of difficulty. Each session gets
//! its own line for each combination of the factors other than the targets' width and distance.
//!
//! A target that timed out would have taken longer than any that was hit, so a mean without it is too short.

use snapback_study::measures::Key;

use crate::report::analysis::{cells_of_test, test};
use crate::report::chart::{Axis, Chart, Panel, Series};
use crate::report::design::{Role, distinct};
use crate::report::figures::{footnote, mark};
use crate::report::grid::{Adjusted, Grid, Matched};
use crate::report::metric::Source;
use crate::report::table::{Table, row};
use crate::stats::{self, Estimate, Line, Trend, Undefined};

/// Indexes of difficulty that differ by less are one, since a distance is exact only to a fraction of a pixel.
const LEAST_SPREAD_BITS: f64 = 0.1;
/// No line is fitted through a cell in which more of the targets timed out. The time per hit allows for so few.
pub(super) const MOST_TIMED_OUT_PCT: f64 = 2.0;
/// With no hit, the time per hit is only a lower bound. A cell in which more of the sessions had none would level off.
const MOST_WITHOUT_A_HIT: f64 = 0.1;

/// One combination of the other factors.
pub(super) struct Law {
    /// Their levels.
    at: Vec<(usize, usize)>,
    /// The sessions that have all its cells.
    sessions: usize,
    /// Each cell's mean difficulty and time, by rising difficulty.
    means: Vec<(f64, Estimate)>,
    /// The largest share of a cell's targets that timed out.
    timed_out_pct: f64,
    /// The mean over its cells.
    error_pct: Option<f64>,
    /// Likewise.
    effective_throughput: Option<f64>,
    fit: Result<Fit, Undefined>,
}

#[derive(Clone, Copy)]
struct Fit {
    trend: Trend,
    /// The mean over sessions of bits over seconds.
    throughput: Option<f64>,
}

fn position(grids: &[Grid], key: Key) -> Option<usize> {
    grids.iter().position(|grid| grid.metric.source == Source::Measure(key))
}

pub(super) fn grid_of<'a, 'g>(grids: &'a [Grid<'g>], key: Key) -> Option<&'a Grid<'g>> {
    position(grids, key).map(|index| &grids[index])
}

fn timed_out_pct(grids: &[Grid], cell: usize) -> f64 {
    grid_of(grids, Key::timed_out_pct).and_then(|grid| grid.mean_of_all(cell)).map_or(0.0, |share| share.mean)
}

/// Keeps times out of figures and tests, in the cells in which time-outs bias them.
pub(crate) fn withhold_biased_times(grids: &mut [Grid]) {
    let Some(hits) = grid_of(grids, Key::targets_hit_pct) else { return };
    let cells = || 0..hits.role.cell_count();
    let has_too_many_without_a_hit = |&cell: &usize| {
        let rates: Vec<f64> = hits.sessions.iter().filter_map(|row| row.value(cell)).collect();
        rates.iter().filter(|&&rate| rate == 0.0).count() as f64 > MOST_WITHOUT_A_HIT * rates.len() as f64
    };
    let with_time_outs =
        |most_pct: f64| cells().filter(|&cell| timed_out_pct(grids, cell) > most_pct).collect();
    let biased = [
        (Key::mean_time_to_hit_ms, with_time_outs(0.0)),
        (Key::movement_time_ms, with_time_outs(MOST_TIMED_OUT_PCT)),
        (Key::effective_throughput_bits_s, with_time_outs(MOST_TIMED_OUT_PCT)),
        (Key::time_per_hit_ms, cells().filter(has_too_many_without_a_hit).collect()),
    ];
    for (key, cells) in biased {
        if let Some(times) = position(grids, key) {
            grids[times].withhold(cells);
        }
    }
}

/// The laws of a role, if its targets differ in difficulty within a session.
pub(super) fn laws(times: &Grid, grids: &[Grid]) -> Vec<Law> {
    let Some(bits) = grid_of(grids, Key::difficulty_bits) else { return Vec::new() };
    let role = times.role;
    let others = |cell: usize| {
        let of_difficulty = |key: &String| ["target_px", "target_distance_px"].contains(&&**key);
        let mut choice = role.choice(cell);
        choice.retain(|&(factor, _)| !role.factors[factor].settings.iter().all(of_difficulty));
        choice
    };
    distinct((0..role.cell_count()).map(others))
        .into_iter()
        .filter_map(|at| Law::of(at, times, bits, grids))
        .collect()
}

impl Law {
    fn of(at: Vec<(usize, usize)>, times: &Grid, bits: &Grid, grids: &[Grid]) -> Option<Self> {
        let mut cells = times.role.cells_with(&at);
        let has_several = cells.len() > distinct(cells.iter().map(|&cell| times.role.group_of(cell))).len();
        let timed_out_pct = cells.iter().map(|&cell| timed_out_pct(grids, cell)).fold(0.0, f64::max);
        let mean_of = |key: Key| {
            let sessions = grid_of(grids, key)?.matched(&cells, Adjusted::No);
            stats::mean(sessions.iter().filter_map(|session| session.mean(&cells)))
        };
        let error_pct = mean_of(Key::error_pct);
        let effective_throughput =
            mean_of(Key::effective_throughput_bits_s).filter(|_| timed_out_pct <= MOST_TIMED_OUT_PCT);
        cells.retain(|&cell| bits.can_use(&[cell]));
        let difficulties = bits.matched(&cells, Adjusted::No);
        // A session's difficulty and time in each of the cells, if it has that one.
        let points = |times: Matched| {
            let bits = difficulties.iter().find(|bits| bits.label == times.label)?;
            Some(cells.iter().map(|&cell| bits.cells[cell].zip(times.cells[cell])).collect::<Vec<_>>())
        };
        let by_cell: Vec<_> = times.matched(&cells, Adjusted::No).into_iter().filter_map(points).collect();
        let mean = |place: usize| {
            let (bits, times): (Vec<_>, Vec<_>) = by_cell.iter().filter_map(|points| points[place]).unzip();
            stats::mean(bits).zip(Estimate::of(&times))
        };
        let mut means: Vec<_> = (0..cells.len()).filter_map(mean).collect();
        means.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sessions: Vec<Vec<(f64, f64)>> =
            by_cell.iter().map(|it| it.iter().flatten().copied().collect()).collect();
        sessions
            .retain(|points| points.iter().any(|point| (point.0 - points[0].0).abs() > LEAST_SPREAD_BITS));
        let fit = if has_several && timed_out_pct > MOST_TIMED_OUT_PCT {
            Err(Undefined::TimeOuts)
        } else {
            let rate =
                |points: &Vec<(f64, f64)>| stats::mean(points.iter().map(|(bits, ms)| 1000.0 * bits / ms));
            Ok(Fit {
                trend: stats::trend(&sessions)?,
                throughput: stats::mean(sessions.iter().filter_map(rate)),
            })
        };
        Some(Self {
            at,
            sessions: sessions.len(),
            means,
            timed_out_pct,
            error_pct,
            effective_throughput,
            fit,
        })
    }

    fn line(&self) -> Option<Line> {
        self.fit.ok().map(|Fit { trend, .. }| Line { intercept: trend.intercept, slope: trend.slope.mean })
    }

    /// The share of the variance of the cells' means that the line accounts for. Any line fits two.
    fn r_squared(&self) -> Option<f64> {
        let line = self.line()?;
        let centre = stats::mean(self.means.iter().map(|(_, time)| time.mean))?;
        let squares = |from: &dyn Fn(f64) -> f64| {
            self.means.iter().map(|(x, y)| (y.mean - from(*x)).powi(2)).sum::<f64>()
        };
        let levels = 1 + self.means.windows(2).filter(|two| two[1].0 - two[0].0 > LEAST_SPREAD_BITS).count();
        (levels > 2).then(|| 1.0 - squares(&|x| line.intercept + line.slope * x) / squares(&|_| centre))
    }
}

pub(super) fn table(role: &Role, laws: &[Law]) -> Table<'static> {
    let rows = laws.iter().map(|law| {
        let fit = law.fit.ok();
        let tested = law.fit.and_then(|fit| test(Some(fit.trend.slope)));
        let slope = cells_of_test(law.sessions, law.line().map(|line| line.slope), tested.ok());
        let tail = row![
            law.line().map(|line| line.intercept),
            law.r_squared(),
            fit.and_then(|fit| fit.throughput),
            law.timed_out_pct,
            tested.err().map(|why| why.to_string()),
            law.error_pct,
            law.effective_throughput,
        ];
        [row![role.describe(&law.at), role.title(&law.at)], slope, tail].concat()
    });
    let mut columns =
        vec![("at", ""), ("", "At"), ("n", "n"), ("slope_ms_per_bit", "b (ms/bit)"), ("ci_low", "95% from")];
    columns.extend([("ci_high", "to"), ("t", ""), ("df", ""), ("p", ""), ("intercept_ms", "a (ms)")]);
    columns.extend([("r_squared", "R²"), ("throughput_bits_s", "Nominal (bits/s)")]);
    columns.extend([("timed_out_pct", ""), ("note", "Note")]);
    columns.extend([("error_pct", "Errors (%)"), ("effective_throughput_bits_s", "Effective (bits/s)")]);
    Table { name: "fitts", columns, rows: rows.collect() }
}

/// A line for each level of the first of the other factors, and a panel for each combination of the rest.
pub(super) fn chart(times: &Grid, laws: &[Law]) -> Chart {
    let role = times.role;
    let lines = role.view.iter().copied().find(|&factor| laws[0].at.iter().any(|&(own, _)| own == factor));
    let rest =
        |law: &Law| law.at.iter().copied().filter(|&(factor, _)| Some(factor) != lines).collect::<Vec<_>>();
    let panel = |own: Vec<(usize, usize)>| {
        let series = role.split(lines).into_iter().map(|line| {
            let law =
                laws.iter().find(|law| rest(law) == own && line.iter().all(|level| law.at.contains(level)));
            law.map_or_else(Series::default, |law| Series {
                marks: law.means.iter().map(|&(bits, time)| Some(mark(bits, time))).collect(),
                fit: law.line(),
                ..Series::default()
            })
        });
        Panel { title: role.title(&own), series: series.collect() }
    };
    Chart {
        title: "Fitts's law".into(),
        footnote: footnote(laws.iter().flat_map(|law| &law.means).map(|(_, estimate)| estimate.n))
            + " Lines: the mean of the sessions' fits, where time-outs allow one.",
        x: Axis::measured("Index of difficulty (bits)", None),
        y: Axis::measured(&times.metric.axis, None),
        legend: lines.map(|factor| (role.factors[factor].label(), role.factors[factor].captions())),
        panels: distinct(laws.iter().map(rest)).into_iter().map(panel).collect(),
        guide: None,
    }
}
