//! The kinds of figure, each made from grids. To add a figure of one metric against another, add a line to
//! [`TRADE_OFFS`].

use snapback_study::counted::counted;
use snapback_study::measures::{Key, Topic};

use super::advantage::{Advantage, Axes};
use super::chart::{Axis, Chart, Mark, Panel, Series, Spot};
use super::design::{Choice, Occasion, Role};
use super::grid::Grid;
use super::metric::{ACTIONS, Metric, Source};
use super::shown::Shown;
use super::{analysis, words};
use crate::stats::{Estimate, Line};

/// One metric against another.
pub(super) struct TradeOff {
    pub name: &'static str,
    title: &'static str,
    /// Each axis has the first metric that fits.
    x: fn(&Metric) -> bool,
    y: fn(&Metric) -> bool,
    /// The label of the horizontal axis, if that turns its rating scale round.
    reversed: Option<&'static str>,
}

pub(super) const TRADE_OFFS: &[TradeOff] = &[
    TradeOff {
        name: "responsiveness-consistency",
        title: "Responsiveness against visual consistency",
        x: |metric| asks_about(metric, "glitch"),
        y: |metric| asks_about(metric, "respons"),
        reversed: Some("Visual consistency (glitch rating, reversed)"),
    },
    TradeOff {
        name: "response-phantom-hits",
        title: "Response time against phantom hits",
        x: |metric| metric.source == Source::PerMinute(Key::phantom_hits),
        y: |metric| metric.source == Source::Measure(Key::response_ms_p50),
        reversed: None,
    },
];

/// Whether it is from a question with this in its id, which is how a plan asks for a figure of ratings.
fn asks_about(metric: &Metric, word: &str) -> bool {
    metric.topic == Topic::Ratings && metric.occasion == Occasion::every_round() && metric.key.contains(word)
}

/// A chart's panels and series, with each series made from its levels of the factors behind them.
pub(super) fn panels(role: &Role, series: impl Fn(&Choice) -> Series) -> Vec<Panel> {
    let panel = |panel: Vec<(usize, usize)>| {
        let lines = role.split(role.view.get(1).copied()).into_iter();
        Panel {
            title: role.title(&panel),
            series: lines.map(|line| series(&[&*panel, &line].concat())).collect(),
        }
    };
    role.split(role.view.get(2).copied()).into_iter().map(panel).collect()
}

fn legend(role: &Role) -> Option<(String, Vec<String>)> {
    role.view.get(1).map(|&factor| (role.factors[factor].label(), role.factors[factor].captions()))
}

/// The choices along the first axis, within a series.
fn along(role: &Role, within: &Choice) -> Vec<Vec<(usize, usize)>> {
    role.split(role.view.first().copied()).iter().map(|level| [within, level].concat()).collect()
}

/// Says that the marks are means with their ordinary intervals, and on how many sessions they rest.
pub(super) fn footnote(counts: impl Iterator<Item = usize> + Clone) -> String {
    marks_in_words("Means with 95% intervals", counts)
}

fn marks_in_words(marks: &str, counts: impl Iterator<Item = usize> + Clone) -> String {
    match (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0)) {
        (_, 0 | 1) => "One session to a point, so no error bars.".into(),
        (least, most) if least == most => format!("{marks}, over {}.", counted(most, "session")),
        (least, most) => format!("{marks}, over {least} to {most} sessions."),
    }
}

/// The same for marks that are these grids' [`Shown`] means.
fn shown_in_words(grids: &[&Grid], counts: impl Iterator<Item = usize> + Clone) -> String {
    let modelled = grids.iter().filter(|grid| grid.leading_model().is_some()).count();
    let means = match modelled {
        0 => "Means",
        all if all == grids.len() => "The mixed model's means",
        _ => "Means, some from a mixed model,",
    };
    let is_within = |grid: &&Grid| {
        let has_within = grid.role.view.iter().take(3).any(|&factor| !grid.role.factors[factor].between);
        has_within && (grid.leading_model().is_some() || grid.has_enough_complete())
    };
    let intervals = match grids.iter().filter(|grid| is_within(grid)).count() {
        0 => "95% intervals",
        all if all < grids.len() => "95% intervals, some within subjects",
        _ if grids.iter().any(|grid| grid.role.has_groups()) => {
            "95% within-subjects intervals, which do not serve to compare groups"
        }
        _ => "95% within-subjects intervals",
    };
    marks_in_words(&format!("{means} with {intervals}"), counts)
}

pub(super) fn averaged(role: &Role, shown: &[usize]) -> String {
    let others = role.factors.iter().enumerate().filter(|(index, _)| !shown.contains(index));
    let names = words::joined(others.map(|(_, factor)| &factor.words));
    if names.is_empty() { names } else { format!(" Averaged over {names}.") }
}

/// For a figure of these grids' means, which have one role. It counts the sessions and the players of the last.
pub(super) fn means_footnote(grids: &[&Grid]) -> String {
    let Some(grid) = grids.last() else { return String::new() };
    let shown = &grid.role.view[..grid.role.view.len().min(3)];
    let choices = (0..grid.role.cell_count()).map(|cell| {
        grid.role.choice(cell).into_iter().filter(|(factor, _)| shown.contains(factor)).collect::<Vec<_>>()
    });
    let counts: Vec<usize> = choices.filter_map(|choice| Some(grid.mean(&choice)?.n)).collect();
    let players = match grid.player_counts() {
        (all, complete) if complete == all || grid.leading_model().is_some() => String::new(),
        (all, complete) if grid.has_enough_complete() => {
            format!(" Of the {complete} of {all} players who have every value.")
        }
        _ => " The points are of different players.".into(),
    };
    shown_in_words(grids, counts.into_iter()) + &players + &averaged(grid.role, shown)
}

pub(super) fn mark(x: impl Into<Spot>, y: impl Into<Spot>) -> Mark {
    Mark { x: x.into(), y: y.into(), label: String::new() }
}

/// The words under a metric's figure. A rating's question is in the figure itself.
pub(super) fn caption(metric: &Metric) -> &str {
    if metric.topic == Topic::Ratings { "" } else { &metric.help }
}

/// A metric's means: lines along a numeric factor, or rows of dots for named levels.
pub(super) fn means(grid: &Grid) -> Chart {
    let role = grid.role;
    let metric = grid.metric;
    let first = role.view.first().map(|&factor| &role.factors[factor]);
    let numbers = first.and_then(|factor| factor.numbers.as_ref());
    let label = first.map(|factor| factor.label()).unwrap_or_default();
    let measured = Axis::measured(&metric.axis, metric.scale);
    // A rating means nothing without its question, so that travels with the figure.
    let wording = if metric.topic == Topic::Ratings { format!("{} ", metric.help) } else { String::new() };
    let (x, y) = match numbers {
        Some(numbers) => (Axis::levels(&label, numbers.clone()), measured),
        None => (measured, Axis::named(&label, first.map_or(vec!["all".into()], |factor| factor.captions()))),
    };
    let panels = panels(role, |within| {
        let marks = along(role, within).into_iter().enumerate().map(|(level, choice)| {
            let mean = grid.mean(&choice)?;
            Some(numbers.map_or(mark(mean, level as f64), |numbers| mark(numbers[level], mean)))
        });
        Series { marks: marks.collect(), joined: numbers.is_some(), ..Series::default() }
    });
    Chart {
        title: metric.title.clone(),
        footnote: wording + &means_footnote(&[grid]),
        x,
        y,
        legend: legend(role),
        panels,
        guide: None,
    }
}

/// The acceptance of every action in one figure, if the plan has one factor.
pub(super) fn acceptance(grids: &[&Grid]) -> Option<Chart> {
    let first = grids.first().filter(|grid| grid.role.factors.len() == 1)?;
    let series = ACTIONS.map(|action| {
        let grid = grids.iter().find(|grid| grid.metric.source == Source::Acceptance(action.act));
        grid.and_then(|grid| means(grid).panels.pop()?.series.pop()).unwrap_or_default()
    });
    let counts =
        grids.iter().flat_map(|grid| along(grid.role, &[]).into_iter().filter_map(|at| grid.mean(&at)));
    Some(Chart {
        title: "Acceptance of each action".into(),
        footnote: shown_in_words(grids, counts.map(|mean| mean.n).collect::<Vec<_>>().into_iter()),
        legend: Some(("Action".into(), ACTIONS.map(|action| action.title.into()).into())),
        panels: vec![Panel { title: String::new(), series: series.into() }],
        ..means(first)
    })
}

/// A metric's means with regression lines, if it has any such line.
pub(super) fn fitted(grid: &Grid) -> Option<Chart> {
    let mut chart = means(grid);
    let axis = *grid.role.view.first()?;
    let fits = panels(grid.role, |within| {
        let trend = analysis::trend(grid, axis, within, 1.0);
        Series {
            fit: trend.map(|trend| Line { intercept: trend.intercept, slope: trend.slope.mean }),
            ..Series::default()
        }
    });
    let fits: Vec<_> = fits.iter().flat_map(|panel| &panel.series).map(|series| series.fit).collect();
    for (series, &fit) in chart.panels.iter_mut().flat_map(|panel| &mut panel.series).zip(&fits) {
        series.fit = fit;
        series.joined = false;
    }
    chart.title += ", with regression";
    chart.footnote += " Lines: the mean of the sessions' fits.";
    fits.iter().any(Option::is_some).then_some(chart)
}

impl TradeOff {
    /// The figure, if both metrics have data, the first varies, and there are conditions to compare.
    pub(super) fn chart(&self, grids: &[Grid]) -> Option<Chart> {
        let find = |fits: fn(&Metric) -> bool| grids.iter().find(|grid| fits(grid.metric));
        let (across, up) = (find(self.x)?, find(self.y)?);
        let role = up.role;
        let factor = &up.role.factors[*up.role.view.first()?];
        if across.constant().is_some() {
            return None;
        }
        let turn = if self.reversed.is_some() { Some(across.metric.scale?) } else { None };
        let captions = factor.captions();
        let named = captions.iter().all(|level| level.len() <= 10);
        let panels = panels(role, |within| {
            let marks = along(role, within).into_iter().enumerate().map(|(level, choice)| {
                let x = across.mean(&choice)?;
                let x = turn.map_or(x, |(low, high)| Shown { mean: low + high - x.mean, ..x });
                let label = if named { captions[level].clone() } else { (level + 1).to_string() };
                Some(Mark { label, ..mark(x, up.mean(&choice)?) })
            });
            Series { marks: marks.collect(), joined: factor.numbers.is_some(), ..Series::default() }
        });
        let numbered = (1..).zip(&factor.wordings).map(|(number, words)| format!("{number}:\u{a0}{words}"));
        let labels =
            if named { factor.label().to_lowercase() } else { numbered.collect::<Vec<_>>().join("; ") };
        let up_label = if up.metric.scale.is_some() { &up.metric.title } else { &up.metric.axis };
        Some(Chart {
            title: self.title.into(),
            footnote: format!("{} Labels: {}.", means_footnote(&[across, up]), labels),
            x: Axis::fitted(self.reversed.unwrap_or(&across.metric.axis)),
            y: Axis::fitted(up_label),
            legend: legend(role),
            panels,
            guide: None,
        })
    }
}

/// The difference that each prediction mode makes along latency, with its crossing.
pub(super) fn advantage(grid: &Grid, axes: Axes, modes: &[Advantage]) -> Chart {
    let series = modes.iter().map(|advantage| Series {
        marks: advantage.curve.iter().map(|&(ms, difference)| Some(mark(ms, difference))).collect(),
        joined: true,
        root: advantage.crossing.ok().and_then(|crossing| Some((crossing.at?, crossing.interval))),
        ..Series::default()
    });
    // `off` keeps its empty place, so that each mode has the style that it has in other figures.
    let series = [Series::default()].into_iter().chain(series).collect();
    let counts = modes.iter().flat_map(|advantage| &advantage.curve).map(|(_, estimate)| estimate.n);
    let (latency, prediction) = (&grid.role.factors[axes.latency], &grid.role.factors[axes.prediction]);
    let percent = grid.metric.axis.split_once("(%").map(|(name, _)| format!("{name}(percentage points)"));
    let axis = percent.as_ref().unwrap_or(&grid.metric.axis);
    let doubtful =
        modes.iter().filter(|mode| mode.crossing.is_ok_and(|found| found.at.is_some()) && !mode.is_clear());
    let doubts = doubtful.map(|advantage| format!(" That of {} may be noise.", advantage.mode));
    let names = modes.iter().map(|advantage| format!("{} minus off", advantage.mode));
    let banded = modes.iter().any(|mode| mode.crossing.is_ok_and(|found| found.interval.is_some()));
    Chart {
        title: format!("{} (effect of prediction)", grid.metric.title),
        footnote: footnote(counts)
            + if banded { " Band: the crossing's 95% interval." } else { " Stroke: the crossing." }
            + &doubts.collect::<String>()
            + &averaged(grid.role, &[axes.latency, axes.prediction]),
        x: Axis::levels(&latency.label(), latency.numbers.clone().unwrap_or_default()),
        y: Axis::measured(&format!("Δ {axis}"), None),
        legend: Some((prediction.label(), [String::new()].into_iter().chain(names).collect())),
        panels: vec![Panel { title: String::new(), series }],
        guide: Some(Line { intercept: 0.0, slope: 0.0 }),
    }
}

/// A metric's mean at each position in the session.
pub(super) fn by_position(grid: &Grid, means: &[(f64, Estimate)]) -> Chart {
    let marks = means.iter().map(|&(position, mean)| Some(mark(position, mean))).collect();
    Chart {
        title: format!("{}, by position", grid.metric.title),
        footnote: footnote(means.iter().map(|(_, estimate)| estimate.n)),
        x: Axis::levels(
            "Round (position in the session)",
            means.iter().map(|&(position, _)| position).collect(),
        ),
        y: Axis::measured(&grid.metric.axis, grid.metric.scale),
        legend: None,
        panels: vec![Panel {
            title: String::new(),
            series: vec![Series { marks, joined: true, ..Series::default() }],
        }],
        guide: None,
    }
}

/// The round trip that each condition delivered, against the one intended.
pub(super) fn delivered(points: &[(f64, Estimate)]) -> Chart {
    let marks = points.iter().map(|&(intended, delivered)| Some(mark(intended, delivered))).collect();
    let most = points.iter().map(|(intended, delivered)| intended.max(delivered.mean)).fold(10.0, f64::max);
    Chart {
        title: "Delivered against intended delay".into(),
        footnote: footnote(points.iter().map(|(_, estimate)| estimate.n)) + " On the line they are equal.",
        x: Axis::measured("Intended round trip (ms)", Some((0.0, most))),
        y: Axis::measured("Median round trip (ms)", Some((0.0, most))),
        legend: None,
        panels: vec![Panel { title: String::new(), series: vec![Series { marks, ..Series::default() }] }],
        guide: Some(Line { intercept: 0.0, slope: 1.0 }),
    }
}
