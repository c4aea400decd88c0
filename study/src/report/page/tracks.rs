//! The section on a threshold task: each person's threshold, tracks and psychometric function.

use maud::html;

use super::Section;
use crate::counted::counted;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::thresholds::{self, of_session};
use crate::threshold::{LAPSES, Method, Task, Threshold};

const SESSIONS_TO_A_FIGURE: usize = 6;
/// The trials that a value needs for a marker: of one session, and of all.
const LEAST_TRIALS: (u32, u32) = (3, 10);

/// What to say if any track did not converge.
pub fn warning(group: &Group) -> Option<String> {
    let tracks = || group.sessions.iter().flat_map(|session| &session.tracks).map(|(_, estimate)| estimate);
    let doubtful = || tracks().filter(|it| it.doubt.is_some());
    let (count, kept) = (doubtful().count(), doubtful().filter(|it| it.threshold.is_some()).count());
    (count > 0).then(|| {
        format!(
            "{count} of {} did not converge. Of those, {kept} still gave a threshold, which is in the means and tests, and {} gave none.",
            counted(tracks().count(), "track"),
            count - kept
        )
    })
}

/// How the functions were fitted, in a sentence.
pub fn fitting(task: &Threshold) -> String {
    let guess = if task.task == Task::TwoInterval {
        "a guess rate of 50%"
    } else {
        "the false alarms, if any were measured, as the guess rate"
    };
    format!(
        "A Weibull function of the difference from the reference was fitted to each track by maximum likelihood, with {guess} \
         and {}% lapses; its threshold is where it reaches {}%, with a 95% profile-likelihood interval.",
        100.0 * LAPSES,
        task.criterion_pct
    )
}

pub fn section(group: &Group, output: &mut Output) -> Option<Section> {
    let (task, role) = (group.design.threshold.as_ref()?, &group.roles[0]);
    let (pooled, sessions) =
        (thresholds::pooled(group, task), group.sessions.iter().map(of_session).collect::<Vec<_>>());
    let together = thresholds::functions(role, task, &[("", &pooled)], LEAST_TRIALS.1);
    let body = html! {
        @if let Some(warning) = warning(group) { p.warning { (warning) " The table says why." } }
        p { (fitting(task)) " Trials count at the value that was asked for; the export has what each delivered." }
        (output.table("Each person's thresholds", &thresholds::table(group, task)))
        div.figures {
            (output.figure("psychometric", &together, "All sessions' trials together. People differ, so this is flatter than theirs, and its interval too narrow for a test."))
        }
        (output.table("All trials together", &thresholds::pooled_table(role, &pooled)))
        @for (index, shown) in sessions.chunks(SESSIONS_TO_A_FIGURE).enumerate() {
            @let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            details open[index == 0] {
                summary { "Sessions " (shown[0].0) " to " (shown[shown.len() - 1].0) }
                @if matches!(task.method, Method::Staircase(_)) {
                    (output.figure(&format!("tracks{suffix}"), &thresholds::tracks(role, task, shown), ""))
                }
                (output.figure(&format!("psychometric-by-session{suffix}"), &thresholds::functions(role, task, shown, LEAST_TRIALS.0), ""))
            }
        }
    };
    Some(Section { title: "Tracks", body })
}
