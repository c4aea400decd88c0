//! The section that leads a group's report: its headline figures, each with a sentence, and what bears on them.

use maud::{Markup, html};
use snapback_study::counted::counted;
use snapback_study::measures::Topic;

use super::{Section, omissions, setup, tracks, updates};
use crate::report::background::Background;
use crate::report::factor::CONDITION;
use crate::report::grid::Grid;
use crate::report::group::Group;
use crate::report::output::{APPENDIX, Output};
use crate::report::policies::Policies;
use crate::report::study::Study;
use crate::report::words::{self, joined};
use crate::report::{figures, finding, mixture, practice, primary, side_delay, treatments};

/// The metrics to lead with, after any primary ones. They are chosen by their declarations and by where there is data, never by a test's result.
pub(super) fn chosen<'a, 'g>(grids: &'a [Grid<'g>]) -> Vec<&'a Grid<'g>> {
    let drawn = || grids.iter().filter(|grid| !grid.is_nil() && grid.metric.primary.is_none());
    let filled = |grid: &&Grid| (grid.values().count(), grid.weight() as u64);
    let hit_rate = drawn().filter(|grid| grid.metric.topic == Topic::Accuracy).rev().max_by_key(filled);
    let mut chosen: Vec<&Grid> = drawn().filter(|grid| grid.metric.headline).chain(hit_rate).collect();
    // Cost and error are headlines only where update policies are compared, and are then what the study is about.
    chosen.sort_by_key(|grid| {
        (grid.metric.topic != Topic::Ratings, !grid.metric.is_cost_or_error(), grid.metric.topic as u8)
    });
    chosen
}

/// One role's headline figures. If any of its rounds was flagged, each also gets the finding of the `unflagged` ones.
pub(super) fn headlines<'g>(
    group: &Group,
    role: usize,
    grids: &[Grid<'g>],
    unflagged: Option<&[Grid]>,
    output: &mut Output,
) -> Markup {
    // Many policies and thresholds say more as a scatter plot than as a list.
    let listed = group.roles[role].factors.iter().any(|factor| factor.name == CONDITION);
    let policies = Some(Policies::new(group, role)).filter(|policies| listed && policies.vary());
    let mut finding = |grid: &Grid<'g>| {
        let scatter = policies.as_ref().and_then(|policies| updates::scatter(policies, grid, grids, output));
        let figure = scatter.unwrap_or_else(|| {
            output.figure(&grid.metric.key, &figures::means(grid), figures::caption(grid.metric))
        });
        html! {
            div.result.finding {
                (figure)
                div.reading {
                    p { b { (grid.metric.title) ". " } (finding::sentence(grid)) }
                    @if let Some(unflagged) = unflagged {
                        p { i { "Without the flagged rounds. " } (without_flagged(grid, unflagged)) }
                    }
                    @if !grid.is_nil() {
                        p.note.screen-only { a href=(output.address(APPENDIX, &output.anchor(&grid.metric.key))) { "Its tests, and who lacks which condition" } }
                    }
                }
            }
        }
    };
    let primary: Vec<Markup> = primary::among(grids).into_iter().map(&mut finding).collect();
    let others: Vec<Markup> = chosen(grids).into_iter().map(finding).collect();
    let declared = &group.design.primary;
    let lacking = joined(declared.iter().filter(|key| grids.iter().all(|grid| grid.metric.key != **key)));
    html! {
        @if let Some(seats) = setup::seats(group, role) { h4 { "For " (seats) } }
        @if !declared.is_empty() {
            h4 { "Primary outcomes" }
            @if !lacking.is_empty() { p.warning { "The plan declares " (lacking) ", of which there is no value to show." } }
            @for finding in primary { (finding) }
            h4 { "Other outcomes" }
        }
        @for finding in others { (finding) }
    }
}

fn without_flagged(grid: &Grid, unflagged: &[Grid]) -> String {
    let own = unflagged.iter().find(|other| other.metric.key == grid.metric.key);
    own.map_or("No value is left.".into(), finding::sentence)
}

/// What the background answers that were asked for do in a group's tests.
fn background(asked: &Background, group: &Group) -> Markup {
    let own = &group.background;
    let names = |columns: &[String]| joined(columns.iter().map(|column| words::of_answer(column)));
    let unused: Vec<String> =
        asked.columns().filter(|column| own.columns().all(|used| used != *column)).cloned().collect();
    let mut lacking = Vec::new();
    for unit in group.roles_played().into_iter().flat_map(|role| group.units(role)) {
        let people =
            unit.people.iter().filter(|person| own.covariates_of(person).is_none() || !own.places(person));
        lacking.extend(people.map(|person| format!("{} in {}", person.id(), unit.label)));
    }
    html! {
        @if !unused.is_empty() { p.warning { "Nothing here allows for " (names(&unused)) ": that takes two sessions that differ in it." } }
        @if !own.covariates.is_empty() {
            p { "Each sentence's p and means are adjusted for " (names(&own.covariates)) "; a figure is so only if it shows a mixed model's means." }
        }
        @if !own.factors.is_empty() {
            p {
                "People were not assigned their " (names(&own.factors)) ", so a difference that goes with it need not be its effect. Each "
                "answer weighs the same in a mean, however few gave it."
            }
        }
        @if lacking.is_empty() {
        } @else if group.is_sensitive(own.columns().filter_map(|column| column.strip_prefix("q_"))) {
            p.warning { "For lack of one of those answers, the tests leave out " (counted(lacking.len(), "player")) "." }
        } @else {
            p.warning { "These players lack one of those answers, and are in no test that needs it: " (joined(lacking)) "." }
        }
    }
}

pub(super) fn section(study: &Study, group: &Group, headlines: &[Markup], output: &Output) -> Section {
    let (rounds, flagged) = group.delivery.counts();
    let left_out = omissions::sentences(study, group, false);
    let body = html! {
        p {
            "From " (counted(group.head_count(), group.noun())) " in " (counted(group.sessions.len(), "session")) ". "
            @if !left_out.is_empty() { (left_out.join(" ")) " " a href=(output.address(APPENDIX, omissions::ANCHOR)) { "See the list." } " " }
            "A mean is over the factors that its sentence does not name"
            @if group.design.arrangement.group_count() > 1 { ", and each group weighs the same in it" }
            @if group.design.primary.is_empty() {
                ". No p is corrected for the number of measures"
            } @else {
                ". The tests of the primary outcomes, which the plan declared, are corrected together by Holm's method. No other p is "
                "corrected for the number of measures"
            }
            ", and “may be chance” does not show that there is no effect."
        }
        @if group.design.arrangement.visit_count() > 1 {
            p { "All the visits of the same people are one unit, which figures and tests count as one session." }
        }
        (background(&study.background, group))
        @if flagged > 0 {
            p.warning { (flagged) " of " (counted(rounds, "player round")) " failed the manipulation check. They are included, and each finding is also given without them." }
        }
        @for sentence in mixture::sentences(group) { p.warning { (sentence) } }
        @for sentence in side_delay::sentences(group) { p.warning { (sentence) } }
        @for shortfall in treatments::shortfalls(group) { p.warning { (shortfall) } }
        @if let Some(warning) = practice::confounding(group) { p.warning { (warning) } }
        @if let Some(warning) = tracks::warning(group) { p.warning { (warning) } }
        @for role in headlines { (role) }
    };
    Section { title: "Findings", body }
}
