//! The sections for plans that compare update policies, or have clips rated.

use maud::{Markup, html};
use snapback_study::measures::Key;

use super::Section;
use crate::report::grid::Grid;
use crate::report::group::Group;
use crate::report::metric::Source;
use crate::report::output::Output;
use crate::report::policies::Policies;
use crate::report::raters;

/// The traffic, the updates sent, and the position error of others.
fn costs<'a, 'g>(grids: &'a [Grid<'g>]) -> [Option<&'a Grid<'g>>; 3] {
    [Source::TrafficPerSecond, Source::Measure(Key::entity_updates), Source::Measure(Key::others_error_px)]
        .map(|source| grids.iter().find(|grid| grid.metric.source == source))
}

/// The traffic against the position error; or that error, or a rating, against the updates sent.
pub(super) fn scatter<'g>(
    policies: &Policies,
    grid: &Grid<'g>,
    grids: &[Grid<'g>],
    output: &mut Output,
) -> Option<Markup> {
    let [_, sent, error] = costs(grids);
    let metric = grid.metric;
    if metric.source == Source::TrafficPerSecond {
        Some(output.figure(
            "traffic-error",
            &policies.traffic(error?, grid),
            "Lower and further left is better.",
        ))
    } else if metric.is_rating() || metric.source == Source::Measure(Key::others_error_px) {
        Some(output.figure(
            &format!("{}-updates", metric.key),
            &policies.against_sent(sent?, grid),
            &metric.help,
        ))
    } else {
        None
    }
}

/// Each policy's traffic beside its position error and its ratings, if the plan compares policies.
pub(super) fn policies(group: &Group, role: usize, grids: &[Grid], output: &mut Output) -> Option<Section> {
    let policies = Some(Policies::new(group, role)).filter(Policies::vary)?;
    let [traffic, sent, error] = costs(grids);
    let ratings: Vec<&Grid> = grids.iter().filter(|grid| grid.metric.is_rating()).collect();
    let columns: Vec<&Grid> = [traffic, sent, error].into_iter().flatten().chain(ratings.clone()).collect();
    let body = html! {
        p { "What each condition sent to one player, against how far others were drawn from their true places." }
        div.figures {
            @for grid in traffic.iter().chain(&error).chain(&ratings) {
                @if let Some(figure) = scatter(&policies, grid, grids, output) { (figure) }
            }
        }
        (output.table("Means by condition", &policies.table(&columns, traffic)))
    };
    Some(Section { title: "Update policies", body })
}

/// Each rater's consistency, if anyone rated clips.
pub(super) fn consistency(group: &Group, role: usize, output: &mut Output) -> Option<Section> {
    let table = Some(raters::table(group, role)).filter(|table| !table.rows.is_empty())?;
    let body = html! {
        p {
            "A consistent rater gives a repeated clip the same rating, so the gap is near 0, and rates the hidden "
            "references alike, and above the other clips. Nobody is left out for these figures, unless listed for "
            code { "--exclude" } "."
        }
        (output.table("Raters, in points of the scale", &table))
    };
    Some(Section { title: "Consistency of raters", body })
}
