//! A threshold task's metrics, tables and figures.

use snapback_shared::settings;
use snapback_study::counted::counted;
use snapback_study::measures::{Rank, Topic};
use snapback_study::plan::Design;
use snapback_study::threshold::{Method, Task, Threshold, Track};

use super::chart::{Axis, Chart, Panel, Series};
use super::design::{Role, distinct};
use super::figures::mark;
use super::group::Group;
use super::metric::{Metric, Ratio};
use super::session::{CellTrack, Session};
use super::table::{Table, Value, row};
use super::words::{self, Words};
use crate::stats;
use crate::stats::psychometric::{self, Fit, Level};
use crate::threshold::Estimate;

/// The points that draw a fitted function.
const CURVE_POINTS: u32 = 60;

fn unit(task: &Threshold) -> &'static str {
    settings::find(&task.setting).map_or("", |setting| setting.unit)
}

fn with_unit(task: &Threshold, words: &str) -> String {
    if unit(task).is_empty() { words.into() } else { format!("{words} ({})", unit(task)) }
}

fn setting_axis(group: &Group, task: &Threshold) -> Axis {
    Axis::measured(&with_unit(task, &words::capitalised(&group.words().name(&task.setting))), None)
}

/// The threshold and, unless every reference is zero, its distance from that.
pub(super) fn metrics(design: &Design, task: &Threshold) -> Vec<Metric> {
    let name = Words::of(&design.conditions).name(&task.setting);
    let metric = |key, title: &str, help: &str, get: fn(&Estimate) -> Option<f64>| {
        let metric =
            Metric::new(key, &format!("{title} of {name}"), &with_unit(task, title), move |played| {
                Ratio::of(played.track.and_then(get))
            });
        Metric { unit: unit(task), headline: true, ..metric.shown(Topic::Thresholds, Rank::Main, help) }
    };
    let help = match task.method {
        Method::Staircase(_) => "The mean of the values at a track's last reversals.".into(),
        Method::Constant { .. } => format!("Where the fitted function reaches {}%.", task.criterion_pct()),
    };
    let mut metrics = vec![metric("threshold", "Threshold", &help, |it| it.threshold.as_ref().ok().copied())];
    let references = distinct(design.conditions.iter().map(|seats| task.value_in(&seats[0])));
    // A threshold rises with its reference, whatever people notice.
    metrics[0].headline = references.len() == 1;
    if references != [Some(0.0)] {
        metrics.push(metric(
            "threshold_difference",
            "Difference threshold",
            "How far the threshold is from the reference.",
            |it| Some((it.threshold.as_ref().ok()? - it.track.reference).abs()),
        ));
    }
    metrics
}

/// The fitted threshold, the ends of its interval in rising order, and the shape.
fn fit_cells(track: &Track, fit: Option<Fit>) -> Vec<Value> {
    let mut ends = fit.map_or([None; 2], |fit| fit.interval.map(|end| track.possible_value_at(end?)));
    if track.limit < track.reference {
        ends.reverse();
    }
    row![
        fit.and_then(|it| track.possible_value_at(it.function.threshold)),
        ends[0],
        ends[1],
        fit.map(|it| it.function.shape)
    ]
}

const FIT_COLUMNS: [(&str, &str); 4] =
    [("fitted", "Fitted"), ("ci_low", "95% from"), ("ci_high", "to"), ("shape", "Shape")];

/// Each person's threshold in each condition.
pub(super) fn table(group: &Group, task: &Threshold) -> Table<'static> {
    let rows = group.sessions.iter().flat_map(|session| {
        let mut tracks: Vec<_> = session.tracks.iter().collect();
        tracks.sort_by_key(|it| it.estimate.track.condition);
        tracks.into_iter().map(move |CellTrack { cell, estimate }| {
            let Estimate { track, threshold, false_alarms, fit, .. } = estimate;
            let who = session.members.first().map(|member| &*member.person.id);
            let reversals = matches!(task.method, Method::Staircase(_)).then(|| track.reversals().len());
            let head = row![
                &*session.label,
                who,
                track.condition as usize,
                threshold.as_ref().ok().copied(),
                group.roles[0].cell_name(*cell)
            ];
            let middle = row![&*task.setting, track.reference, track.trials.len(), reversals];
            let why_none = threshold.as_ref().err().map(|none| &*none.why);
            let tail = row![false_alarms.map(|it| 100.0 * it), threshold.is_ok().to_string(), why_none];
            [head, middle, fit_cells(track, *fit), tail].concat()
        })
    });
    let mut columns = vec![
        ("session", "Session"),
        ("participant", "Participant"),
        ("condition", ""),
        ("threshold", "Threshold"),
    ];
    columns.extend([
        ("cell", "Condition"),
        ("setting", ""),
        ("reference", ""),
        ("trials", "Trials"),
        ("reversals", "Reversals"),
    ]);
    columns.extend(FIT_COLUMNS);
    columns.extend([
        ("false_alarm_pct", "False alarms (%)"),
        ("converged", ""),
        ("note", "No threshold, because"),
    ]);
    Table { name: "thresholds", columns, rows: rows.collect() }
}

/// In each cell, the trials of all tracks that gave a threshold, as one track with its fit. That has no interval, since
/// one person's trials are more alike than it would allow for.
pub(super) fn pooled(group: &Group, task: &Threshold) -> Vec<CellTrack> {
    let all = || group.sessions.iter().flat_map(|session| &session.tracks);
    let of_cell = |cell: usize| {
        let own =
            || all().filter(|it| it.cell == cell && it.estimate.threshold.is_ok()).map(|it| &it.estimate);
        let trials = own()
            .flat_map(|it| &it.levels)
            .flat_map(|level| (0..level.trials).map(move |trial| (level.difference, trial < level.right)));
        let levels = Level::tally(trials);
        let false_alarms = stats::mean(own().filter_map(|it| it.false_alarms));
        let fit = psychometric::fit(&levels, task.rates(false_alarms))
            .map(|fit| Fit { interval: [None; 2], ..fit });
        Some(CellTrack { cell, estimate: Estimate { levels, false_alarms, fit, ..own().next()?.clone() } })
    };
    (0..group.roles[0].cell_count()).filter_map(of_cell).collect()
}

pub(super) fn pooled_table(role: &Role, pooled: &[CellTrack]) -> Table<'static> {
    let rows = pooled.iter().map(|CellTrack { cell, estimate }| {
        let trials: u32 = estimate.levels.iter().map(|level| level.trials).sum();
        [row![role.cell_name(*cell), trials as usize], fit_cells(&estimate.track, estimate.fit)].concat()
    });
    let columns = [&[("cell", "Condition"), ("trials", "Trials")][..], &FIT_COLUMNS].concat();
    Table { name: "psychometric", columns, rows: rows.collect() }
}

/// The tracks of one panel.
pub(super) struct Tracks<'a> {
    pub title: &'a str,
    pub tracks: &'a [CellTrack],
}

pub(super) fn of_session(session: &Session) -> Tracks<'_> {
    Tracks { title: &session.label, tracks: &session.tracks }
}

/// A chart with a series for each condition, and no words yet.
fn chart(role: &Role, shown: &[Tracks], x: Axis, y: Axis, series: impl Fn(&Estimate) -> Series) -> Chart {
    let mut conditions =
        distinct(shown.iter().flat_map(|it| it.tracks).map(|it| (it.estimate.track.condition, it.cell)));
    conditions.sort_unstable();
    let panel = |&Tracks { title, tracks }: &Tracks| {
        let own = |&(condition, _): &(u32, usize)| {
            tracks.iter().find(|it| it.estimate.track.condition == condition)
        };
        let series = conditions.iter().map(|it| own(it).map(|it| series(&it.estimate)).unwrap_or_default());
        Panel { title: title.into(), series: series.collect() }
    };
    let names: Vec<_> = conditions.iter().map(|&(_, cell)| role.title(&role.choice(cell))).collect();
    let legend = (names.len() > 1).then(|| ("Condition".into(), names));
    let panels = shown.iter().map(panel).collect();
    Chart { title: String::new(), footnote: String::new(), x, y, legend, panels, guide: None }
}

/// Each staircase's values, trial by trial.
pub(super) fn tracks(group: &Group, task: &Threshold, shown: &[Tracks]) -> Chart {
    let series = |estimate: &Estimate| {
        let trials = || (1..).zip(&estimate.track.trials).filter(|(_, trial)| !trial.stimulus.catch);
        let reversals = trials().filter(|(_, trial)| trial.reversal);
        Series {
            curve: trials().map(|(number, trial)| (f64::from(number), trial.stimulus.value)).collect(),
            marks: reversals
                .map(|(number, trial)| Some(mark(f64::from(number), trial.stimulus.value)))
                .collect(),
            ..Series::default()
        }
    };
    Chart {
        title: "Staircases".into(),
        footnote: "A panel for each session. Markers are reversals.".into(),
        ..chart(&group.roles[0], shown, Axis::measured("Trial", None), setting_axis(group, task), series)
    }
}

/// The share of right answers at each value, and the fitted function.
pub(super) fn functions(group: &Group, task: &Threshold, shown: &[Tracks], least_trials: u32) -> Chart {
    let series = |Estimate { track, levels, fit, .. }: &Estimate| {
        let most = levels.last().map_or(0.0, |level| level.difference);
        let curve = fit.iter().flat_map(|fit| {
            let differences =
                (0..=CURVE_POINTS).map(|point| most * f64::from(point) / f64::from(CURVE_POINTS));
            differences.map(|it| (track.value_at(it), 100.0 * fit.function.chance(it)))
        });
        let marks = levels.iter().filter(|level| level.trials >= least_trials).map(|level| {
            Some(mark(
                track.value_at(level.difference),
                100.0 * f64::from(level.right) / f64::from(level.trials),
            ))
        });
        Series { marks: marks.collect(), curve: curve.collect(), ..Series::default() }
    };
    let share = if task.task == Task::TwoInterval { "Right answers (%)" } else { "Answers of yes (%)" };
    Chart {
        title: "Psychometric functions".into(),
        footnote: format!(
            "Weibull fits to the tracks that gave a threshold. Markers are values with at least {}. The level line is {}%.",
            counted(least_trials as usize, "trial"),
            task.criterion_pct()
        ),
        guide: Some(stats::Line { intercept: task.criterion_pct(), slope: 0.0 }),
        ..chart(
            &group.roles[0],
            shown,
            setting_axis(group, task),
            Axis::measured(share, Some((0.0, 100.0))),
            series,
        )
    }
}
