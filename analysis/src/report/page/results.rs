//! The sections of results for one role: a summary, each topic's figures and tests, crossings and practice.

use maud::{Markup, html};
use snapback_study::measures::{Rank, Topic};
use snapback_study::plan::Span;

use super::{Section, measure, tracks, updates};
use crate::report::advantage::{self, Advantage, Axes, FEWEST_FOR_INTERVAL};
use crate::report::design::{Occasion, Role, distinct};
use crate::report::figures::{self, TRADE_OFFS};
use crate::report::grid::Grid;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::table::{Table, p_value, rounded, sideways_hint};
use crate::report::{analysis, contrasts, leading, model_tables, practice, primary, range};
use crate::stats::RESAMPLES;

/// Each topic's title and its opening words.
const TOPICS: [(Topic, &str, &str); 11] = [
    (Topic::Thresholds, "Thresholds", "The value at which people told an interval from the reference."),
    (Topic::Ratings, "Ratings", "What participants answered."),
    (Topic::Aiming, "Aiming", range::OPENING),
    (
        Topic::Play,
        "Play",
        "Laggy rounds can last longer, so counts are given per round and per minute alive.",
    ),
    (Topic::Accuracy, "Hit rates", "A weapon with a scope is shown scoped, unscoped and pooled."),
    (
        Topic::Phases,
        "Hit rates by phase",
        "Shots before the boss and in the boss fight, which not every round reaches.",
    ),
    (
        Topic::Interactions,
        "Interactions",
        "The share of the actions that looked possible which the server accepted.",
    ),
    (Topic::Consistency, "Consistency", "How far what the player saw departed from the server's world."),
    (Topic::Traffic, "Traffic", "What the server sent to each player."),
    (Topic::Delivery, "Delay", "What the player really got."),
    (
        Topic::Further,
        "Further measures",
        "Every other measure, and each item of a subscale, has its means and tests in the CSV files, and on screen here.",
    ),
];

/// All of a role's sections. It has `unflagged` grids if any round was flagged. `earlier` are the roles whose results precede it.
pub(super) fn sections(
    group: &Group,
    role: usize,
    grids: &[Grid],
    unflagged: Option<&[Grid]>,
    earlier: &[&Role],
    output: &mut Output,
) -> Vec<Section> {
    let main: Vec<&Grid> = grids.iter().filter(|grid| grid.metric.rank == Rank::Main).collect();
    let mut sections =
        vec![Section { title: "Summary", body: summary(&group.tested_roles[role], &main, earlier, output) }];
    output.file(&model_tables::Data::of(group, grids).table("model_data"));
    if let Some(grids) = unflagged {
        sections.push(without_flagged(group, &group.tested_roles[role], grids, earlier, output));
    }
    let main: Vec<&Grid> =
        main.into_iter().filter(|grid| grid.metric.occasion == Occasion::every_round()).collect();
    sections.extend(updates::policies(group, role, grids, output));
    sections.extend(updates::consistency(group, role, output));
    let mut further = None;
    for (topic, title, opening) in TOPICS {
        let own: Vec<&Grid> = grids.iter().filter(|grid| grid.metric.topic == topic).collect();
        let section =
            topic_results(group, topic, opening, &own, earlier, output).map(|body| Section { title, body });
        if topic == Topic::Further {
            further = section;
        } else {
            sections.extend(section);
        }
        match topic {
            Topic::Thresholds => sections.extend(tracks::section(group, output)),
            Topic::Aiming if !own.is_empty() => {
                sections.extend(range::fitts_law(&group.design, grids, output))
            }
            _ => {}
        }
    }
    sections.extend(trade_offs(grids, output));
    if let Some(axes) = Axes::of(&group.tested_roles[role]) {
        sections.push(crossings(&main, axes, output));
    }
    if group.design.threshold.is_none() {
        sections.push(practice_effects(group, role, &main, output));
    }
    sections.extend(further);
    sections
}

/// The results of a topic's `own` grids, unless it has none and should have none.
fn topic_results(
    group: &Group,
    topic: Topic,
    opening: &str,
    own: &[&Grid],
    earlier: &[&Role],
    output: &mut Output,
) -> Option<Markup> {
    let lacking = group.metrics.iter().filter(|metric| {
        let asked = !group.is_bots() || group.key.mock;
        let expected = metric.topic == topic && (asked || metric.questions.is_empty()) && group.shows(metric);
        expected && own.iter().all(|grid| !std::ptr::eq(grid.metric, *metric))
    });
    let lacking: Vec<&str> = lacking.map(|metric| &*metric.title).collect();
    let zero = own.iter().filter(|grid| grid.is_nil());
    let zero: Vec<&str> = zero.map(|grid| &*grid.metric.title).collect();
    let together = if topic == Topic::Interactions { figures::acceptance(own) } else { None };
    let body = html! {
        @if !own.is_empty() { p { (opening) } }
        @if let Some(chart) = together { (output.figure("acceptance", &chart, &own[0].metric.help)) }
        @for grid in own { (measure::result(grid, earlier, output)) }
        @if !zero.is_empty() { p.note { b { "Zero throughout: " } (zero.join("; ")) "." } }
        @if !lacking.is_empty() { p.note { b { "No data: " } (lacking.join("; ")) "." } }
    };
    (!own.is_empty() || !lacking.is_empty()).then_some(body)
}

/// The main measures' ANOVAs, in one table for each occasion on which some are taken.
fn summary(role: &Role, main: &[&Grid], earlier: &[&Role], output: &Output) -> Markup {
    let covariates = main.first().map_or(&[][..], |grid| grid.covariates);
    let mut occasions = distinct(main.iter().map(|grid| &grid.metric.occasion));
    occasions.sort_by_key(|occasion| (occasion.span, occasion.selection.when.len()));
    let heading = |occasion: &Occasion| match occasion.span {
        Span::Block => "After blocks",
        Span::Session => "At the end",
        _ if occasion.selection.when.is_empty() => "Measure",
        _ => "After some rounds",
    };
    html! {
        @if role.factors.is_empty() && covariates.is_empty() {
            p { "There is one condition, so there are means and nothing to test." }
        } @else if main.iter().all(|grid| grid.tested_count() < 2) {
            p { "There is too little data for any ANOVA, which takes two sessions with a player who has every condition." }
        } @else {
            p {
                (analysis::kind_of_anova(role)) " of the main measures, with the session as the unit"
                @if !covariates.is_empty() { ", adjusted for " code { (covariates.join(", ")) } }
                ": partial η², and p with the "
                "Greenhouse-Geisser correction, in bold below .05. Nothing is corrected for the number of measures." (output.mark())
                @if main.iter().any(|grid| grid.leading_model().is_some()) {
                    " These leave out whoever lacks a condition. The findings use the mixed models below, which keep them."
                }
            }
            @for occasion in occasions {
                (anovas(heading(occasion), &main.iter().copied().filter(|grid| grid.metric.occasion == *occasion).collect::<Vec<_>>(), earlier))
            }
        }
    }
}

/// The main and the leading measures' tests again, on the rounds that passed the manipulation check.
fn without_flagged(
    group: &Group,
    role: &Role,
    grids: &[Grid],
    earlier: &[&Role],
    output: &mut Output,
) -> Section {
    let main: Vec<&Grid> = grids.iter().filter(|grid| grid.metric.is_main_or_headline()).collect();
    let mut links = Vec::new();
    for grid in &main {
        let tables = [
            Table { name: "anova_unflagged", ..analysis::anova(grid, earlier) },
            Table { name: "contrasts_unflagged", ..contrasts::table(grid) },
            Table { name: "means_unflagged", ..analysis::means(grid) },
            Table { name: "marginal_means_unflagged", ..analysis::marginal_means(grid) },
            Table { name: "model_unflagged", ..model_tables::tests(grid, earlier) },
        ];
        links = tables.iter().map(|table| output.file(table)).collect();
    }
    links.push(output.file(&model_tables::Data::of(group, grids).table("model_data_unflagged")));
    let primary = leading::table("primary_unflagged", &primary::among(grids), earlier);
    links.extend((!primary.rows.is_empty()).then(|| output.file(&primary)));
    let body = html! {
        @if main.is_empty() {
            p { "No value is left without them." }
        } @else {
            (summary(role, &main, earlier, output))
            p { "In full: " @for link in links { (link) " " } }
        }
    };
    Section { title: "Without flagged rounds", body }
}

/// A table of grids that have the same effects.
fn anovas(heading: &str, grids: &[&Grid], earlier: &[&Role]) -> Markup {
    let Some(first) = grids.first().filter(|grid| !grid.effects().is_empty()) else { return html! {} };
    html! {
        (sideways_hint(2 + first.effects().len()))
        div.scroll { table {
            thead { tr {
                th { (heading) } th.number { "n" }
                @for effect in first.effects() { th.number { (analysis::effect_name(first, earlier, &effect.factors)) } }
            } }
            tbody { @for grid in grids { tr {
                td { (grid.metric.title) } td.number { (grid.tested_count()) }
                @for effect in grid.effects() { td.number {
                    @match effect.test {
                        Ok(test) => {
                            @let text = format!("{:.2} ({})", test.eta2_partial, p_value(test.p_gg));
                            @if test.p_gg < 0.05 { b { (text) } } @else { (text) }
                        }
                        Err(why) => span.note {
                            @if let Some(value) = grid.constant() { "always " (rounded(value)) } @else { (why.brief()) }
                        },
                    }
                } }
            } } }
        } }
    }
}

fn trade_offs(grids: &[Grid], output: &mut Output) -> Option<Section> {
    let charts =
        TRADE_OFFS.iter().filter_map(|trade| Some(output.figure(trade.name, &trade.chart(grids)?, "")));
    let charts: Vec<Markup> = charts.collect();
    let body = html! {
        p { "How quick the game was, against how steady it looked. Each point is one condition." }
        div.figures { @for chart in &charts { (chart) } }
    };
    (!charts.is_empty()).then_some(Section { title: "Trade-offs", body })
}

fn crossings(main: &[&Grid], axes: Axes, output: &mut Output) -> Section {
    let all: Vec<_> = main.iter().map(|&grid| (grid, Advantage::all(grid, axes))).collect();
    let drawn =
        all.iter().filter(|(_, modes)| modes.iter().any(|mode| mode.crossing.is_ok_and(|c| c.at.is_some())));
    let body = html! {
        p {
            "The latency at which the mean difference between prediction and none changes sign, by linear interpolation "
            "between the latencies played. From " (FEWEST_FOR_INTERVAL) " sessions on it has an interval, from " (RESAMPLES)
            " resamples of whole sessions. That uses those that cross in the same direction: trust it less as the share "
            "with none grows."
        }
        (output.table("Crossings", &advantage::table(&all)))
        div.figures {
            @for (grid, modes) in drawn {
                (output.figure(&format!("{}-crossing", grid.metric.key), &figures::advantage(grid, axes, modes), ""))
            }
        }
    };
    Section { title: "Where prediction's advantage changes sign", body }
}

fn practice_effects(group: &Group, role: usize, main: &[&Grid], output: &mut Output) -> Section {
    let by_position: Vec<_> =
        main.iter().map(|grid| (grid.metric, group.by_position(role, grid.metric))).collect();
    let warning = practice::confounding(group);
    let positions = output.file(&practice::positions(&by_position));
    let curves = main.iter().zip(&by_position).map(|(grid, (_, values))| (grid, practice::means(values)));
    let curves: Vec<_> = curves.filter(|(grid, means)| means.len() > 1 && !grid.is_nil()).collect();
    let body = html! {
        @if curves.is_empty() {
            p { "No measure that varies has a player with a value in each of two or more positions, so there is no practice effect to see." }
        } @else {
            @if let Some(warning) = &warning {
                p.warning { (warning) " No trend is fitted, and the conditions' effects are not free of practice." }
            }
            p { "Each main measure against the round's position in " @if group.design.arrangement.visit_count() > 1 { "the first visit" } @else { "the session" } ", whatever its condition, among the players who have every position. The means are in " (positions) "." }
            (output.table("Trends", &practice::slopes(&by_position, warning.is_some())))
            details.screen-only {
                summary { "Figures by position" }
                div.figures {
                    @for (grid, means) in &curves {
                        (output.figure(&format!("{}-by-position", grid.metric.key), &figures::by_position(grid, means), ""))
                    }
                }
            }
        }
    };
    Section { title: "Practice effects", body }
}
