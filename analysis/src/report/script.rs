//! `analysis.R`, which works the findings out again from the export. Its code is fixed; this writes what it is to analyse.

use std::collections::BTreeSet;

use snapback_study::plan::Span;

use super::design::distinct;
use super::grid::Grid;
use super::group::Group;
use super::metric::Exported;
use super::study::Study;
use super::{analysis, leading, model, model_tables};

/// The script's name.
pub(super) const SCRIPT: &str = "analysis.R";
const CODE: &str = include_str!("analysis.R");
/// The line of that whose place the outcomes take.
const NO_OUTCOMES: &str = "outcomes <- list()";
/// A rating with more points than this gets no ordinal model.
const MOST_POINTS: f64 = 11.0;

/// A string of R's, whose escapes are JSON's.
fn text(text: impl AsRef<str>) -> String {
    serde_json::Value::from(text.as_ref()).to_string()
}

fn truth(holds: bool) -> String {
    holds.to_string().to_uppercase()
}

fn vector(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("c({})", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn call(function: &str, arguments: &[(String, String)], indent: &str) -> String {
    let lines: Vec<String> =
        arguments.iter().map(|(name, value)| format!("{indent}  {} = {value}", text(name))).collect();
    format!("{function}(\n{}\n{indent})", lines.join(",\n"))
}

/// The whole script, for these [`outcome`]s.
pub(super) fn whole(outcomes: &[String]) -> String {
    CODE.replacen(NO_OUTCOMES, &format!("outcomes <- list(\n  {}\n)", outcomes.join(",\n  ")), 1)
}

/// All that the script must know of one grid of a group's role. `index` is the group's.
pub(super) fn outcome(study: &Study, index: usize, role: usize, grid: &Grid) -> String {
    let group = &study.groups[index];
    let metric = grid.metric;
    let names = |between: bool| {
        vector(grid.role.factors.iter().filter(|it| it.between == between).map(|it| text(&it.name)))
    };
    let is_one_rating = metric.questions.len() == 1
        && group
            .design
            .flow
            .question(&metric.questions[0])
            .is_some_and(|it| metric.key == format!("q_{}", it.id));
    let mut fields = vec![
        ("group", (index + 1).to_string()),
        ("seats", text(super::page::seats(group, role).unwrap_or_default())),
        ("measure", text(&metric.key)),
        ("primary", truth(metric.primary.is_some())),
        ("ordinal", truth(is_one_rating && metric.scale.is_some_and(|(low, high)| high - low < MOST_POINTS))),
        ("follow_up", truth(metric.is_follow_up)),
        ("asked_once", truth(metric.occasion.span == Span::Session || grid.role.within() == 0)),
        ("player_kind", text(group.key.kind.name())),
        ("agent", group.key.agent.as_ref().map_or("NA".into(), |agent| text(&agent.name))),
        ("mock_answers", text(group.key.mock.to_string())),
        ("rules_versions", vector(group.rules_versions())),
        ("within", names(false)),
        ("between", names(true)),
        ("people", grid.leading_model().map_or(grid.tested_players(), |fitted| fitted.people).to_string()),
        ("cells", cells(group, role, grid)),
    ];
    if let Some(Exported { sums, over, times }) = &metric.exported {
        fields.extend([
            ("sums", vector(sums.iter().map(text))),
            ("over", vector(over.iter().map(text))),
            ("times", times.to_string()),
        ]);
    }
    if let Some(fitted) = grid.leading_model() {
        fields.extend([
            ("formula", text(model_tables::formula(grid, fitted))),
            ("shared", truth(fitted.is_shared)),
        ]);
    }
    let untested = leading::tests(grid).into_iter().filter(|effect| effect.test.is_err());
    fields.push(("untested", vector(untested.map(|it| text(analysis::effect_name(grid, &[], &it.factors))))));
    if let Some(version) = group.key.agent.as_ref().and_then(|agent| agent.version.as_ref()) {
        fields.push(("version", text(version)));
    }
    fields.extend([
        ("covariates", vector(grid.covariates.iter().map(text))),
        ("answered", vector(group.background.factors.iter().map(text))),
    ]);
    if has_sibling(study, index) {
        fields.push(("sessions", vector(group.sessions.iter().map(|session| text(&session.label)))));
    }
    call("list", &fields.into_iter().map(|(name, value)| (name.into(), value)).collect::<Vec<_>>(), "  ")
}

/// Whether only its sessions' names tell a group from another. A public export has other names.
fn has_sibling(study: &Study, index: usize) -> bool {
    let plans = |group: &Group| group.places.keys().map(|(plan, ..)| plan.clone()).collect::<BTreeSet<_>>();
    let own = &study.groups[index];
    let name = |group: &Group| group.key.agent.as_ref().map(|agent| agent.name.clone());
    let is_alike = |other: &&Group| {
        (other.key.kind, name(other), other.key.mock) == (own.key.kind, name(own), own.key.mock)
            && !plans(other).is_disjoint(&plans(own))
    };
    study.groups.iter().filter(is_alike).count() > 1
}

/// A table of each factor's level and score, for each seat of each condition.
fn cells(group: &Group, role: usize, grid: &Grid) -> String {
    let own = group.places.iter().filter(|(_, place)| place.role == role);
    let rows: Vec<_> = own
        .filter_map(|(key, place)| Some((key, group.roles[role].cell_on(&grid.metric.occasion, place.cell)?)))
        .collect();
    let plans: Vec<String> = rows.iter().map(|((plan, ..), _)| text(plan)).collect();
    let mut columns = vec![
        ("plan_id".into(), if let [only] = distinct(&plans)[..] { only.clone() } else { vector(&plans) }),
        ("condition_number".into(), vector(rows.iter().map(|((_, condition, _), _)| condition))),
        ("seat".into(), vector(rows.iter().map(|((.., seat), _)| seat))),
    ];
    let planned = group.roles[role].on(&grid.metric.occasion);
    let layout = model::layout(planned);
    for (index, factor) in planned.factors.iter().enumerate() {
        let level = |cell: usize| text(&factor.levels[planned.choice(cell)[index].1]);
        columns.push((factor.name.clone(), vector(rows.iter().map(|&(_, cell)| level(cell)))));
        columns.push((
            model_tables::standardised(&factor.name),
            vector(rows.iter().map(|&(_, cell)| layout.score(cell, index))),
        ));
    }
    call("data.frame", &columns, "    ")
}
