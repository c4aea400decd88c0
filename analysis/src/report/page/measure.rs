//! One metric's part of the page: its figure, and under that its tests.

use maud::{Markup, html};
use snapback_study::counted::counted;
use snapback_study::measures::{Rank, Topic};

use crate::report::design::Role;
use crate::report::grid::Grid;
use crate::report::output::Output;
use crate::report::table::{Table, row};
use crate::report::{analysis, contrasts, curves, figures, finding, model_tables};

/// The part, which is empty for a count of what never happened. Its tables go to their files in any case.
pub(super) fn result(grid: &Grid, earlier: &[&Role], output: &mut Output) -> Markup {
    let metric = grid.metric;
    let tested = grid.tested_count();
    let gaps: usize = grid.missing().iter().map(|(_, _, cells)| cells.len()).sum();
    let (players, _) = grid.player_counts();
    let columns = ["measure", "sessions", "n_anova", "missing_cells", "players", "players_anova"];
    let rows = vec![row![&*metric.key, grid.sessions.len(), tested, gaps, players, grid.tested_players()]];
    output.file(&Table { name: "samples", columns: columns.map(|name| (name, "")).into(), rows });
    let heading = format!("ANOVA of {tested} of {}", counted(grid.sessions.len(), "session"));
    let anova = output.table(&heading, &analysis::anova(grid, earlier));
    let model = model(grid, earlier, output);
    let leads = grid.leading_model().is_some();
    let reading = html! {
        p { b { (metric.title) } " " code { (metric.key) } br; (finding::sentence(grid)) }
        @if leads { (model) } @else if grid.constant().is_none() { (anova) }
    };
    let kind = if grid.role.has_groups() { "Contrasts" } else { "Paired contrasts" };
    let tables = html! {
        (output.table(&format!("{kind}, with Holm's correction within each family"), &contrasts::table(grid)))
        @if leads { (anova) } @else { (model) }
        (output.table("Slopes", &analysis::slopes(grid)))
        (output.table("Means, from all the data", &analysis::means(grid)))
        (output.table("Means that are tested", &analysis::marginal_means(grid)))
        (output.table("Missing cells", &analysis::missing(grid)))
    };
    html! {
        @if grid.is_nil() {
        } @else if metric.topic == Topic::Further && metric.primary.is_none() {
            details.screen-only id=(output.anchor(&metric.key)) { summary { (metric.title) } p.note { (metric.help) } (reading) (tables) }
        } @else {
            div.result id=(output.anchor(&metric.key)) { (charts(grid, output)) div.reading { (reading) } }
            details.screen-only[metric.rank != Rank::Main] {
                summary { "Contrasts and means: " (metric.title) }
                (tables)
            }
        }
    }
}

fn model(grid: &Grid, earlier: &[&Role], output: &mut Output) -> Markup {
    let fitted = grid.model().and_then(|model| model.as_ref().ok());
    let heading =
        fitted.map_or("Mixed model".into(), |it| format!("Mixed model of {}", counted(it.people, "player")));
    html! {
        (output.table(&heading, &model_tables::tests(grid, earlier)))
        @if let Some(fitted) = fitted { p.note.screen-only { code { (model_tables::formula(grid, fitted)) } } }
    }
}

fn charts(grid: &Grid, output: &mut Output) -> Markup {
    let metric = grid.metric;
    let fitted = if metric.topic == Topic::Accuracy { figures::fitted(grid) } else { None };
    html! {
        (output.figure(&metric.key, &figures::means(grid), figures::caption(metric)))
        @if let Some(chart) = curves::chart(grid) {
            div { (output.figure(&format!("{}-curve", metric.key), &chart, "")) p.note.screen-only { (output.file(&curves::table(grid))) } }
        }
        @if let Some(chart) = fitted {
            (output.figure(&format!("{}-regression", metric.key), &chart, "Each session has its own least-squares line."))
        }
    }
}
