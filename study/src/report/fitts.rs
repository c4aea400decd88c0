//! Fitts's law: the time to hit a target, as a line over its index of difficulty. Each session gets its own line for
//! each combination of the factors other than the targets' width and distance, if it has as many times as any other.

use super::analysis::test_cells;
use super::chart::{Axis, Chart, Panel, Series};
use super::design::{Role, distinct};
use super::figures::{footnote, mark};
use super::grid::Grid;
use super::metric::Source;
use super::table::{Table, row};
use crate::measures::Key;
use crate::stats::{self, Estimate, Line, Trend};

/// One line.
pub struct Law {
    /// The levels of the other factors.
    at: Vec<(usize, usize)>,
    /// Each cell's mean difficulty and time, by rising difficulty.
    means: Vec<(f64, Estimate)>,
    trend: Trend,
    /// Each session's mean of bits over seconds.
    throughput: Option<Estimate>,
}

/// Indexes of difficulty that differ by less are one, since a distance is exact only to a fraction of a pixel.
const LEAST_SPREAD_BITS: f64 = 0.1;

/// The lines of a role, if its targets differ in difficulty.
pub fn laws(grids: &[Grid]) -> Vec<Law> {
    let find = |key| grids.iter().find(|grid| grid.metric.source == Source::Measure(key));
    let Some((times, bits)) = find(Key::mean_time_to_hit_ms).zip(find(Key::difficulty_bits)) else {
        return Vec::new();
    };
    let role = times.role;
    let others = |cell: usize| {
        let of_difficulty = |key: &String| ["target_px", "target_distance_px"].contains(&&**key);
        let mut choice = role.choice(cell);
        choice.retain(|&(factor, _)| !role.factors[factor].settings.iter().all(of_difficulty));
        choice
    };
    let law = |at: Vec<(usize, usize)>| {
        let cells = role.cells_with(&at);
        let points = times.sessions.iter().zip(&bits.sessions).map(|(times, bits)| {
            let point = |&cell: &usize| Some((cell, bits.cells[cell].zip(times.cells[cell])?));
            cells.iter().filter_map(point).collect::<Vec<_>>()
        });
        let spread = |points: &Vec<(usize, (f64, f64))>| {
            points.iter().any(|(_, it)| (it.0 - points[0].1.0).abs() > LEAST_SPREAD_BITS)
        };
        let mut by_cell: Vec<_> = points.filter(spread).collect();
        let most = by_cell.iter().map(Vec::len).max()?;
        by_cell.retain(|points| points.len() == most);
        let sessions: Vec<Vec<_>> =
            by_cell.iter().map(|points| points.iter().map(|it| it.1).collect()).collect();
        let rates = sessions
            .iter()
            .filter_map(|points| stats::mean(points.iter().map(|(bits, ms)| 1000.0 * bits / ms)));
        let mean = |&cell: &usize| {
            let own = by_cell.iter().flatten().filter(|it| it.0 == cell);
            let (bits, times): (Vec<_>, Vec<_>) = own.map(|it| it.1).unzip();
            stats::mean(bits).zip(Estimate::of(&times))
        };
        let mut means: Vec<_> = cells.iter().filter_map(mean).collect();
        means.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(Law {
            means,
            throughput: Estimate::of(&rates.collect::<Vec<_>>()),
            trend: stats::trend(&sessions)?,
            at,
        })
    };
    distinct((0..role.cell_count()).map(others)).into_iter().filter_map(law).collect()
}

impl Law {
    fn line(&self) -> Line {
        Line { intercept: self.trend.intercept, slope: self.trend.slope.mean }
    }

    /// The share of the variance of the cells' means that the line accounts for. Any line fits two.
    fn r_squared(&self) -> Option<f64> {
        let (line, centre) = (self.line(), stats::mean(self.means.iter().map(|it| it.1.mean))?);
        let squares = |from: &dyn Fn(f64) -> f64| {
            self.means.iter().map(|(x, y)| (y.mean - from(*x)).powi(2)).sum::<f64>()
        };
        let levels = 1 + self.means.windows(2).filter(|two| two[1].0 - two[0].0 > LEAST_SPREAD_BITS).count();
        (levels > 2).then(|| 1.0 - squares(&|x| line.intercept + line.slope * x) / squares(&|_| centre))
    }
}

pub fn table(role: &Role, laws: &[Law]) -> Table<'static> {
    let rows = laws.iter().map(|law| {
        let tail = row![law.trend.intercept, law.r_squared(), law.throughput.map(|it| it.mean)];
        [row![role.describe(&law.at)], test_cells(Some(law.trend.slope)), tail].concat()
    });
    let mut columns =
        vec![("at", "At"), ("n", "n"), ("slope_ms_per_bit", "b (ms/bit)"), ("ci_low", "95% from")];
    columns.extend([("ci_high", "to"), ("t", "t"), ("df", ""), ("p", "p"), ("intercept_ms", "a (ms)")]);
    columns.extend([("r_squared", "R²"), ("throughput_bits_s", "Throughput (bits/s)")]);
    Table { name: "fitts", columns, rows: rows.collect() }
}

/// A line for each level of the first of the other factors, and a panel for each combination of the rest.
pub fn chart(role: &Role, laws: &[Law]) -> Chart {
    let lines = role.view.iter().copied().find(|&factor| laws[0].at.iter().any(|level| level.0 == factor));
    let rest = |law: &Law| law.at.iter().copied().filter(|level| Some(level.0) != lines).collect::<Vec<_>>();
    let panel = |own: Vec<(usize, usize)>| {
        let series = role.split(lines).into_iter().map(|line| {
            let law =
                laws.iter().find(|law| rest(law) == own && line.iter().all(|level| law.at.contains(level)));
            law.map_or_else(Series::default, |law| Series {
                marks: law.means.iter().map(|&(bits, time)| Some(mark(bits, time))).collect(),
                fit: Some(law.line()),
                ..Series::default()
            })
        });
        Panel { title: role.describe(&own), series: series.collect() }
    };
    Chart {
        title: "Fitts's law".into(),
        footnote: footnote(laws.iter().flat_map(|law| &law.means).map(|mean| mean.1.n))
            + " Lines: the mean of the sessions' fits.",
        x: Axis::measured("Index of difficulty (bits)", None),
        y: Axis::measured("Time to hit (ms)", None),
        legend: lines.map(|factor| (role.factors[factor].label(), role.factors[factor].levels.clone())),
        panels: distinct(laws.iter().map(rest)).into_iter().map(panel).collect(),
        guide: None,
    }
}
