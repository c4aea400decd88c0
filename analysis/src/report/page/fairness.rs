//! The section on fairness in a duel.

use maud::html;

use super::Section;
use crate::report::fairness::MEASURES;
use crate::report::group::Group;
use crate::report::output::Output;

/// There is none unless the difference in latency varied.
pub(super) fn section(group: &Group, output: &mut Output) -> Option<Section> {
    let fairness = &group.fairness;
    fairness.differences().get(1)?;
    let slopes = fairness.table();
    let body = html! {
        p {
            "How a player fared against their rival, by how much more latency they had. The pair is the unit: each gets a "
            "least-squares slope through its rounds, which takes a difference in skill out, and those slopes are tested against 0, "
            "uncorrected. A slope of 0 is fair."
            @if group.design.varying().iter().any(|setting| setting.key == "network") {
                " The networks' jitter and loss come with their latency, so a slope is of all three."
            }
        }
        div.figures {
            @for key in MEASURES {
                @if let Some(chart) = fairness.chart(key) { (output.figure(&format!("fairness-{}", key.measure().key), &chart, "")) }
            }
        }
        @if slopes.rows.is_empty() {
            p { "There are no slopes: too few pairs played two differences in latency with all else the same." }
        } @else {
            (output.paper_table("Slopes", &slopes))
        }
    };
    Some(Section { title: "Fairness", body })
}
