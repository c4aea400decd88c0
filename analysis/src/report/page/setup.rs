//! The sections on how a group's data came about: its design and its participants.

use maud::html;
use snapback_shared::language::ENGLISH;
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::settings::LABEL;
use snapback_study::counted::counted;
use snapback_study::entries::Survey;
use snapback_study::plan::Disclosure;

use super::Section;
use crate::report::balance;
use crate::report::design::distinct;
use crate::report::factor::{CONDITION, Factor};
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::study::Study;
use crate::report::table::{Table, Value, row};
use crate::report::words::joined;
use crate::stats::Estimate;

/// This many differences from another group's plan are enough to show why they are apart.
const DIFFERENCES_SHOWN: usize = 4;

/// A role's seats in words, if the group has several roles.
pub(crate) fn seats(group: &Group, role: usize) -> Option<String> {
    (group.roles.len() > 1).then(|| match group.roles[role].seats[..] {
        [only] => format!("seat {}", only + 1),
        [first, _, .., last] if last - first + 1 == group.roles[role].seats.len() => {
            format!("seats {} to {}", first + 1, last + 1)
        }
        ref seats => format!("seats {}", joined(seats.iter().map(|seat| seat + 1))),
    })
}

/// The labels, and the settings other than the defaults, that hold for a role throughout.
pub(super) fn constants(group: &Group, role: usize) -> Vec<(String, String)> {
    let seats = &group.roles[role].seats;
    let all =
        || group.design.conditions.iter().flat_map(|condition| seats.iter().map(|&seat| &condition[seat]));
    let mut changed = all().next().map(|first| first.changed()).unwrap_or_default();
    changed.extend(
        all()
            .next()
            .into_iter()
            .flat_map(|first| first.labels.pairs())
            .filter(|(key, _)| key.starts_with(LABEL)),
    );
    changed.retain(|(key, value)| all().all(|settings| settings.get(key).as_ref() == Some(value)));
    changed
}

/// The plan's different conditions, and its rounds too if it lists some condition more than once.
pub(super) fn conditions(group: &Group) -> String {
    let all = &group.design.conditions;
    let groups = group.design.arrangement.group_count();
    let listed = &all[..all.len() / group.design.arrangement.kind_count()];
    let own = match distinct(listed).len() {
        count if count == listed.len() => counted(count, "condition"),
        count => format!("{} in {} rounds", counted(count, "condition"), listed.len()),
    };
    if groups > 1 { format!("{own} for each of {groups} groups of sessions") } else { own }
}

/// The practice rounds of a session, practice trials aside.
pub(super) fn practice_rounds(group: &Group) -> usize {
    let design = &group.design;
    let intervals =
        design.threshold.as_ref().map_or(0, |task| task.practice_trials as usize * task.intervals());
    (design.practice.len() / design.arrangement.kind_count()).saturating_sub(intervals)
}

/// Each group of `[between]`, with its number of sessions.
pub(super) fn assigned(group: &Group) -> Vec<(&str, usize)> {
    let met = group.sessions.iter().filter_map(|session| session.assigned.as_ref());
    let names = distinct(group.design.arrangement.groups.iter().chain(met.clone()));
    names.into_iter().map(|name| (&**name, met.clone().filter(|own| *own == name).count())).collect()
}

fn levels(factor: &Factor) -> maud::Markup {
    html! {
        @if !factor.definitions.is_empty() {
            ol { @for (level, definition) in factor.levels.iter().zip(&factor.definitions) { li { b { (level) } ": " (definition) } } }
        } @else if factor.name == CONDITION {
            "These settings vary together or are not fully crossed, so they are one factor."
            ol { @for level in &factor.levels { li { (level) } } }
        } @else {
            (factor.levels.join(", ")) " " (factor.unit)
        }
        @if factor.between { " (between sessions)" }
    }
}

/// The factors, the order and the other settings.
pub(super) fn design(study: &Study, index: usize, output: &mut Output) -> Section {
    let group = &study.groups[index];
    let design = &group.design;
    let from = &group.provenance;
    let rows = group.roles.iter().enumerate().flat_map(|(role, own)| {
        let levels =
            own.factors.iter().flat_map(|factor| factor.levels.iter().map(move |level| (factor, level)));
        levels.map(move |(factor, level)| row![seats(group, role), &*factor.name, &**level])
    });
    let columns = ["seats", "factor", "level"].map(|name| (name, "")).into();
    output.file(&Table { name: "design", columns, rows: rows.collect() });
    let balance = output.table("Sessions by group and order", &balance::table(group));
    let differences = study.groups[0].design.differences(design);
    let body = html! {
        dl {
            dt { "Sessions" }
            dd { (group.sessions.len()) @if from.simulated > 0 { ", of which " (from.simulated) " simulated" } }
            dt { "Rounds" }
            dd {
                (conditions(group))
                @if design.threshold.is_some() { ", with a track for each" } @else { ", with repeat = " (joined(&from.repeats)) }
                " and order = " (joined(from.orders.iter().map(|order| order.name()))) ", after " (counted(practice_rounds(group), "practice round"))
                @if !design.arrangement.block_by.is_empty() { ", in blocks by " (joined(&design.arrangement.block_by)) }
            }
            @if let Some(task) = &design.threshold { dt { "Threshold of " code { (task.setting) } } dd { (task.describe()) } }
            @for (name, script) in &design.scripts { dt { "Script " code { (name) } } dd { (script.describe()) } }
            @for (name, sessions) in assigned(group) { dt { "With " (name) } dd { (counted(sessions, "session")) } }
            @if design.flow.language.code != ENGLISH { dt { "Language" } dd { (design.flow.language.code) } }
            @for (index, role) in group.roles.iter().enumerate() {
                @let whose = seats(group, index).map(|seats| format!(" ({seats})")).unwrap_or_default();
                @for factor in &role.factors { dt { code { (factor.name) } (whose) } dd { (levels(factor)) } }
                @let constants = constants(group, index);
                dt { "Other settings" (whose) }
                dd { @for (key, value) in &constants { (key) " = " (value) ", " } @if constants.is_empty() { "the defaults" } @else { "and the defaults" } }
            }
            dt { "Seed of the waves" }
            dd { (joined(&from.seeds)) }
            dt { "Recorded by" }
            dd { "Snapback " (joined(&from.versions)) }
            @if !differences.is_empty() {
                dt { "Against group 1" }
                dd {
                    (differences[..differences.len().min(DIFFERENCES_SHOWN)].join("; ").replace('`', ""))
                    @if differences.len() > DIFFERENCES_SHOWN { "; and " (differences.len() - DIFFERENCES_SHOWN) " more" }
                }
            }
        }
        @if let Some(sentence) = balance::sentence(group) { p { (sentence) } details { summary { "The rows" } (balance) } }
        @if group.roles.len() > 1 {
            p { "The seats meet different conditions, so they are never averaged, and each kind has its own results." }
        }
    };
    Section { title: "Design", body }
}

/// The group's answers to one question, unless it is sensitive. Someone who came twice has one background.
fn given<'a>(group: &'a Group, survey: Survey, id: &str) -> Vec<&'a str> {
    if group.provenance.guarded.get(id) == Some(&Disclosure::Sensitive) {
        return Vec::new();
    }
    let asked: Vec<_> =
        if survey == Survey::Background { group.people().collect() } else { group.members().collect() };
    let answers = asked.into_iter().flat_map(|member| &member.answers);
    answers.filter(|answer| answer.survey == survey && answer.id == id).map(|answer| &*answer.value).collect()
}

/// The group's answers to a question that takes numbers.
pub(super) fn numbers(group: &Group, survey: Survey, id: &str) -> Vec<f64> {
    given(group, survey, id).iter().filter_map(|answer| answer.parse().ok()).collect()
}

fn summarise(group: &Group, survey: Survey, question: &Question) -> Vec<Vec<Value>> {
    let given = given(group, survey, &question.id);
    let id = &*question.id;
    let text = &*question.text;
    let none = || Value::Empty;
    let guard = group.provenance.guarded.get(id);
    match &question.form {
        _ if guard == Some(&Disclosure::Sensitive) => {
            vec![[row![id, text, "(sensitive: see the export)"], vec![none(); 6]].concat()]
        }
        Form::Scale { .. } | Form::Number { .. } => {
            let numbers = numbers(group, survey, id);
            // The least and the most are each one person's exact answer.
            let end =
                |pick: fn(f64, f64) -> f64| numbers.iter().copied().reduce(pick).filter(|_| guard.is_none());
            let mean = Estimate::of(&numbers);
            let (mean, sd) = (mean.map(|mean| mean.mean), mean.and_then(|mean| mean.sd));
            vec![row![id, text, none(), numbers.len(), none(), mean, sd, end(f64::min), end(f64::max)]]
        }
        Form::Single(choices) | Form::Multiple(choices) => {
            let rows = choices.iter().enumerate().map(|(index, choice)| {
                let count = given.iter().filter(|answer| question.form.has_chosen(answer, choice)).count();
                let text = if index == 0 { text } else { "" };
                let share = 100.0 * count as f64 / given.len() as f64;
                row![id, text, &**choice, count, share, none(), none(), none(), none()]
            });
            rows.collect()
        }
        Form::Text => vec![row![
            id,
            text,
            "(free text: see the export)",
            given.len(),
            none(),
            none(),
            none(),
            none(),
            none()
        ]],
    }
}

/// The reliability of the subscales, if any was answered.
pub(super) fn questionnaires(group: &Group, output: &mut Output) -> Option<Section> {
    let table = Some(group.reliability.table()).filter(|table| !table.rows.is_empty())?;
    let body = html! {
        p {
            "Cronbach's α of each subscale, over the n times that an analysed player answered all its items. It is worked out "
            "within conditions, so their effect does not raise it. A negative one suggests an item that should be reversed."
        }
        (output.table("Reliability", &table))
    };
    Some(Section { title: "Subscales", body })
}

/// Who played, and what they answered before and after.
pub(super) fn participants(study: &Study, group: &Group, output: &mut Output) -> Section {
    let flow = &group.design.flow;
    let surveys = [
        ("background", "Background", Survey::Background, &flow.background),
        ("closing", "Closing questions", Survey::Closing, &flow.closing),
    ];
    let answered = surveys.into_iter().filter(|&(_, _, survey, _)| {
        group.members().flat_map(|member| &member.answers).any(|answer| answer.survey == survey)
    });
    let tables = answered.map(|(name, heading, survey, questions)| {
        let mut columns =
            vec![("question", ""), ("", "Question"), ("answer", "Answer"), ("n", "n"), ("pct", "%")];
        columns.extend([("mean", "Mean"), ("sd", "SD"), ("min", "Least"), ("max", "Most")]);
        let outcomes = questions.iter().filter(|question| flow.details_of(question).expect.is_none());
        let subscales = group.reliability.subscales().filter(|subscale| subscale.survey == name);
        let subscales = subscales.filter(|it| !group.is_sensitive(it.items.iter().map(|(id, _)| &**id))).map(
            |subscale| {
                let id = subscale.name.clone();
                let text = subscale.describe();
                let (min, max) = subscale.ends;
                Question { id, text, help: String::new(), form: Form::Number { min, max }, required: false }
            },
        );
        let rows = outcomes
            .cloned()
            .chain(subscales)
            .flat_map(|question| summarise(group, survey, &question))
            .collect();
        output.paper_table(heading, &Table { name, columns, rows })
    });
    let tables: Vec<_> = tables.collect();
    let (people, sessions) = study.attendance(group);
    let body = html! {
        p {
            (counted(people, group.noun())) " took part in " (counted(sessions, "session")) "."
            @if people > group.head_count() { " What follows is of the " (group.head_count()) " that we analysed." }
            @if group.design.arrangement.visit_count() > 1 && !flow.closing.is_empty() { " The closing questions have an answer from each visit." }
            @if tables.is_empty() { " There are no background answers." }
        }
        @for table in tables { (table) }
    };
    Section { title: "Participants", body }
}
