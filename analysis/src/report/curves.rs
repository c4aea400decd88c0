//! Ratings and performance as curves against latency, and the latency at which a rating has changed by half a point.

use snapback_study::measures::Topic;

use super::chart::{Chart, Series};
use super::design::Choice;
use super::factor::Factor;
use super::figures;
use super::finding::ALPHA;
use super::grid::Grid;
use super::table::{BAND, Table, row};
use crate::stats::{self, Estimate, Interval, Spline, TTest};

/// A curve is drawn in so many steps, and searched in so many.
const STEPS_DRAWN: usize = 40;
const STEPS_SEARCHED: usize = 200;
/// On a longer scale, half a point would be nothing. It counts as half a point of five would: an eighth of the scale.
const LONGEST_SCALE_IN_POINTS: f64 = 10.0;

/// The factor along a grid's figure, if that is a latency within sessions, and the metric is a rating or about performance.
fn latency<'a>(grid: &Grid<'a>) -> Option<(usize, &'a Factor, &'a [f64])> {
    let index = *grid.role.view.first()?;
    let factor = &grid.role.factors[index];
    let is_latency = !factor.between && (factor.is("latency_ms") || factor.is("local_delay_ms"));
    let is_outcome = [Topic::Ratings, Topic::Aiming, Topic::Play, Topic::Accuracy, Topic::Interactions]
        .contains(&grid.metric.topic);
    let is_wanted = is_outcome && grid.metric.is_main_or_headline() && grid.constant().is_none();
    (is_latency && is_wanted).then_some((index, factor, factor.numbers.as_deref()?))
}

/// One line of a grid's figure.
struct Curve<'a, 'data> {
    grid: &'a Grid<'data>,
    levels: &'a [f64],
    spline: Spline,
    /// The levels of all factors at each latency.
    choices: Vec<Vec<(usize, usize)>>,
    /// Each session's mean at each, from its players who have them all.
    sessions: Vec<Vec<f64>>,
}

/// Where a rating has changed by so much.
struct HalfPoint {
    change: f64,
    at: f64,
    low: f64,
    /// `None` if it lies beyond the latencies played.
    high: Option<f64>,
}

impl<'a, 'data> Curve<'a, 'data> {
    fn of(grid: &'a Grid<'data>, line: &Choice) -> Option<Self> {
        let (factor, _, levels) = latency(grid)?;
        let choices: Vec<_> = (0..levels.len()).map(|level| [line, &[(factor, level)]].concat()).collect();
        let curve =
            Self { grid, levels, spline: Spline::over(levels)?, sessions: grid.samples(&choices), choices };
        (grid.leading_model().is_some() || curve.sessions.len() > 1).then_some(curve)
    }

    fn session_count(&self) -> usize {
        let cells: Vec<usize> =
            self.choices.iter().flat_map(|choice| self.grid.role.cells_with(choice)).collect();
        self.grid.leading_model().map_or(self.sessions.len(), |fitted| fitted.sessions_with(&cells))
    }

    /// The sum of the means at the latencies, each times its weight, with its test unless all sessions agree.
    fn combine(&self, weights: &[f64]) -> (f64, Option<TTest>) {
        if let Some(fitted) = self.grid.leading_model() {
            let of_level = |(choice, weight): (&Vec<_>, &f64)| {
                let cells = self.grid.role.cells_with(choice);
                let share = weight / cells.len() as f64;
                cells.into_iter().map(move |cell| (cell, share))
            };
            let sum = fitted.model.combine(self.choices.iter().zip(weights).flat_map(of_level));
            return (sum.value, sum.test().ok());
        }
        let sum = |means: &Vec<f64>| means.iter().zip(weights).map(|(mean, weight)| mean * weight).sum();
        let estimate = Estimate::of(&self.sessions.iter().map(sum).collect::<Vec<f64>>());
        (estimate.map_or(0.0, |it| it.mean), estimate.and_then(|it| it.test().ok()))
    }

    /// The same with its interval.
    fn estimate(&self, weights: &[f64]) -> (f64, Interval) {
        let (value, test) = self.combine(weights);
        (value, test.map_or(Interval { low: value, high: value }, |test| test.interval))
    }

    fn latencies(&self, steps: usize) -> impl Iterator<Item = f64> {
        let (first, last) = (self.levels[0], self.levels[self.levels.len() - 1]);
        (0..=steps).map(move |step| first + (last - first) * step as f64 / steps as f64)
    }

    /// Points along it, with their intervals, kept to what the metric can be.
    fn points(&self) -> Vec<(f64, f64, Interval)> {
        let floor = if self.grid.values().all(|value| value >= 0.0) { 0.0 } else { f64::NEG_INFINITY };
        let (least, most) = self.grid.metric.scale.unwrap_or((floor, f64::INFINITY));
        let point = |ms: f64| {
            let (value, Interval { low, high }) = self.estimate(&self.spline.weights(ms));
            (
                ms,
                value.clamp(least, most),
                Interval { low: low.clamp(least, most), high: high.clamp(least, most) },
            )
        };
        self.latencies(STEPS_DRAWN).map(point).collect()
    }

    /// The interval holds the latencies at which a test does not find the change to be other than `size`. The trend
    /// is one of so many `lines`, any of which could have one by chance.
    fn half_point(&self, size: f64, lines: usize) -> Result<HalfPoint, String> {
        let centre = stats::mean(self.levels.iter().copied()).unwrap_or_default();
        let (trend, test) = self.combine(&self.levels.iter().map(|ms| ms - centre).collect::<Vec<_>>());
        if test.is_none_or(|test| test.p * lines as f64 >= ALPHA) {
            return Err("no clear trend with latency".into());
        }
        let start = self.spline.weights(self.levels[0]);
        let change_at = |ms: f64| {
            let weights = self
                .spline
                .weights(ms)
                .into_iter()
                .zip(&start)
                .map(|(own, first)| trend.signum() * (own - first));
            (ms, self.estimate(&weights.collect::<Vec<_>>()))
        };
        let changes: Vec<_> = self.latencies(STEPS_SEARCHED).map(change_at).collect();
        let first_reaching = |of: fn(&(f64, Interval)) -> f64| {
            let [(from, before), (to, after)] = changes.windows(2).find(|two| of(&two[1].1) >= size)? else {
                return None;
            };
            Some(from + (to - from) * (size - of(before)) / (of(after) - of(before)))
        };
        let too_little =
            || format!("it changes by less than {size} up to {} ms", self.levels[self.levels.len() - 1]);
        let (at, low) =
            first_reaching(|it| it.0).zip(first_reaching(|it| it.1.high)).ok_or_else(too_little)?;
        Ok(HalfPoint { change: trend.signum() * size, at, low, high: first_reaching(|it| it.1.low) })
    }
}

/// The levels of each line of a grid's figure.
fn lines(grid: &Grid) -> Vec<Vec<(usize, usize)>> {
    let split = |place: usize| grid.role.split(grid.role.view.get(place).copied());
    split(2)
        .iter()
        .flat_map(|panel| split(1).into_iter().map(move |line| [panel, &line[..]].concat()))
        .collect()
}

/// A grid's means with their curves, if it has any.
pub(super) fn chart(grid: &Grid) -> Option<Chart> {
    let (.., levels) = latency(grid)?;
    let panels = figures::panels(grid.role, |line| {
        let Some(curve) = Curve::of(grid, line) else { return Series::default() };
        let points = curve.points();
        let mark = |(level, ms): (usize, &f64)| {
            let weights: Vec<f64> = (0..levels.len()).map(|other| f64::from(other == level)).collect();
            let mean = grid
                .leading_model()
                .map_or(curve.combine(&weights).0, |it| it.mean(grid.role, &curve.choices[level]).value);
            Some(figures::mark(*ms, mean))
        };
        Series {
            marks: levels.iter().enumerate().map(mark).collect(),
            curve: points.iter().map(|&(ms, value, _)| (ms, value)).collect(),
            band: points.iter().map(|&(ms, _, interval)| (ms, interval)).collect(),
            ..Series::default()
        }
    });
    let means = if grid.leading_model().is_some() { "The mixed model's means" } else { "Means" };
    let shown = &grid.role.view[..grid.role.view.len().min(3)];
    panels.iter().flat_map(|panel| &panel.series).any(|series| !series.curve.is_empty()).then(|| Chart {
        title: format!("{}, as a curve", grid.metric.title),
        footnote: format!(
            "{means}, and a natural cubic spline with the 95% band of the mean.{}",
            figures::averaged(grid.role, shown)
        ),
        panels,
        ..figures::means(grid)
    })
}

/// Points along each of its curves.
pub(super) fn table(grid: &Grid) -> Table<'static> {
    let mut rows = Vec::new();
    for line in lines(grid) {
        for (ms, value, Interval { low, high }) in
            Curve::of(grid, &line).map(|curve| curve.points()).unwrap_or_default()
        {
            rows.push(row![&*grid.metric.key, grid.role.describe(&line), ms, value, low, high]);
        }
    }
    Table {
        name: "curves",
        columns: ["measure", "at", "latency_ms", "fit", "ci_low", "ci_high"].map(|name| (name, "")).into(),
        rows,
    }
}

/// The change that counts as half a point, if the metric is a rating.
pub(super) fn half_a_point(grid: &Grid) -> Option<f64> {
    let (low, high) =
        grid.metric.scale.filter(|_| grid.metric.topic == Topic::Ratings && latency(grid).is_some())?;
    Some(if high - low <= LONGEST_SCALE_IN_POINTS { 0.5 } else { (high - low) / 8.0 })
}

/// For each line of each of these that is a rating, the latency at which it has changed by that much from the lowest.
pub(super) fn half_points(grids: &[&Grid]) -> Table<'static> {
    let mut rows = Vec::new();
    for (grid, size) in grids.iter().filter_map(|grid| Some((grid, half_a_point(grid)?))) {
        let all = lines(grid);
        for line in &all {
            let curve = Curve::of(grid, line);
            let found = curve
                .as_ref()
                .ok_or("too little data".into())
                .and_then(|curve| curve.half_point(size, all.len()));
            let point = found.as_ref().ok();
            let note = match &found {
                Ok(point) => {
                    point.high.is_none().then(|| "its interval goes on past the latencies played".into())
                }
                Err(why) => Some(why.clone()),
            };
            rows.push(row![
                &*grid.metric.key,
                &*grid.metric.title,
                grid.role.describe(line),
                grid.role.title(line),
                point.map(|it| it.change),
                point.map(|it| it.at),
                point.map(|it| it.low),
                point.and_then(|it| it.high),
                curve.map(|curve| curve.session_count()),
                note,
            ]);
        }
    }
    let mut columns = vec![("measure", ""), ("", BAND), ("at", ""), ("", "With"), ("change", "Change")];
    columns.extend([
        ("latency_ms", "At (ms)"),
        ("ci_low", "95% from"),
        ("ci_high", "to"),
        ("n", "n"),
        ("note", "Note"),
    ]);
    Table { name: "half_points", columns, rows }
}
