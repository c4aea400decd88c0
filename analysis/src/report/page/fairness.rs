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
    let body = html! {
        p {
            "How a player fared against their rival, by how much more latency they had. The pair is the unit: each gets a "
            "least-squares slope through its rounds, which takes a difference in skill out, and those slopes are tested against 0, "
            "uncorrected. A slope of 0 is fair."
        }
        div.figures {
            @for key in MEASURES {
                @if let Some(chart) = fairness.chart(key) { (output.figure(&format!("fairness-{}", key.measure().key), &chart, "")) }
            }
        }
        (output.paper_table("Slopes", &fairness.table()))
    };
    Some(Section { title: "Fairness", body })
}
