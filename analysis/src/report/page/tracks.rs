//! The section on a threshold task: each person's threshold, tracks and psychometric function.

use maud::html;
use snapback_study::counted::counted;
use snapback_study::threshold::{LAPSES, Method, Task, Threshold};

use super::Section;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::session::CellTrack;
use crate::report::thresholds::{self, Tracks, of_session};
use crate::stats;
use crate::threshold::{Estimate, Lies};

const SESSIONS_TO_A_FIGURE: usize = 6;
/// The trials that a value needs for a marker: of one session, and of all.
const LEAST_TRIALS: u32 = 3;
const LEAST_POOLED_TRIALS: u32 = 10;

/// Where a missed threshold lies, against the mean of those that were found in its cell or, with none, the first value tried.
fn side(tracks: &[&CellTrack], cell: usize, missed: &Estimate) -> Option<Lies> {
    let lies = missed.threshold.as_ref().err()?.lies;
    let Lies::Around(difference) = lies else { return Some(lies) };
    let found = tracks
        .iter()
        .filter(|it| it.cell == cell)
        .filter_map(|it| it.estimate.threshold.as_ref().ok().copied());
    let first =
        missed.track.trials.iter().find(|trial| !trial.stimulus.catch).map(|trial| trial.stimulus.value);
    let usual = (stats::mean(found).or(first)? - missed.track.reference).abs();
    Some(if difference >= usual { Lies::Further } else { Lies::Nearer })
}

/// What to say if any track gave no threshold: how many, and which way their absence biases the mean.
pub(super) fn warning(group: &Group) -> Option<String> {
    let tracks: Vec<&CellTrack> = group.sessions.iter().flat_map(|session| &session.tracks).collect();
    let missed: Vec<Lies> = tracks.iter().filter_map(|it| side(&tracks, it.cell, &it.estimate)).collect();
    if missed.is_empty() {
        return None;
    }
    let mut sentences = vec![format!(
        "{} of {} did not converge or were not above chance, and gave no threshold.",
        missed.len(),
        counted(tracks.len(), "track"),
    )];
    let rises = tracks.iter().all(|it| it.estimate.track.limit > it.estimate.track.reference);
    let (toward_reference, away) = if rises { ("down", "up") } else { ("up", "down") };
    let kinds = [
        (
            Lies::Further,
            format!(
                "the answers point to a threshold further from the reference, so leaving them out biases the mean {toward_reference}"
            ),
        ),
        (
            Lies::Nearer,
            format!(
                "the answers point to a threshold nearer the reference, so leaving them out biases the mean {away}"
            ),
        ),
        (Lies::Anywhere, "nothing tells which way leaving them out biases the mean".into()),
    ];
    for (lies, consequence) in kinds {
        let count = missed.iter().filter(|&&own| own == lies).count();
        if count > 0 {
            sentences.push(format!("In {count} of those, {consequence}."));
        }
    }
    Some(sentences.join(" "))
}

/// How a track gives its threshold, in sentences.
pub(super) fn method(task: &Threshold) -> String {
    let guess = match task.task {
        Task::TwoInterval => "a guess rate of 50%",
        Task::YesNo => "the false alarms, if any were measured, as the guess rate",
    };
    let function = format!(
        "a Weibull function of the difference from the reference, fitted by maximum likelihood with {guess} and {}% lapses",
        100.0 * LAPSES
    );
    let criterion = task.criterion_pct();
    let chance = crate::threshold::test_against_chance(task);
    match &task.method {
        Method::Staircase(rule) => format!(
            "A track's threshold was the mean of the values at its last {}, which estimates where {criterion}% of answers are \
             right. A track gave one only if it had all its reversals, none of those last ones at the reference or the limit, \
             and if {chance}.",
            counted(rule.counted_reversals(), "reversal"),
        ),
        Method::Constant { .. } => format!(
            "A track's threshold was where {function}, reached {criterion}%. A track gave one only if it had all its trials, if \
             that point lay among the values tried, and if {chance}."
        ),
    }
}

/// What the table's fit and interval are.
fn fitting(task: &Threshold) -> String {
    match task.method {
        Method::Staircase(_) => String::from(
            "Each such track is also fitted with a Weibull function, which gives a second estimate of that point with a 95% \
             credible interval. No test uses it.",
        ),
        Method::Constant { .. } => "Its 95% interval is from the profile likelihood, cut at the 97th percentile of chi-squared to allow for few trials.".into(),
    }
}

pub(super) fn section(group: &Group, output: &mut Output) -> Option<Section> {
    let task = group.design.threshold.as_ref()?;
    let role = &group.roles[0];
    let pooled = thresholds::pooled(group, task);
    let sessions = group.sessions.iter().map(of_session).collect::<Vec<_>>();
    let together =
        thresholds::functions(group, task, &[Tracks { title: "", tracks: &pooled }], LEAST_POOLED_TRIALS);
    let body = html! {
        @if let Some(warning) = warning(group) { p.warning { (warning) " The table says why." } }
        p { (method(task)) " " (fitting(task)) " Trials count at the value that was asked for; the export has what each delivered." }
        (output.table("Each person's thresholds", &thresholds::table(group, task)))
        div.figures {
            (output.figure("psychometric", &together, "The trials of all tracks that gave a threshold, together. People differ, so this is flatter than their own functions."))
        }
        (output.table("All trials together", &thresholds::pooled_table(role, &pooled)))
        @for (index, shown) in sessions.chunks(SESSIONS_TO_A_FIGURE).enumerate() {
            @let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            details open[index == 0] {
                summary { "Sessions " (shown[0].title) " to " (shown[shown.len() - 1].title) }
                @if matches!(task.method, Method::Staircase(_)) {
                    (output.figure(&format!("tracks{suffix}"), &thresholds::tracks(group, task, shown), ""))
                }
                (output.figure(&format!("psychometric-by-session{suffix}"), &thresholds::functions(group, task, shown, LEAST_TRIALS), ""))
            }
        }
    };
    Some(Section { title: "Tracks", body })
}
