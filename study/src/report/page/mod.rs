//! The page: what was read and left out, and then each group's part.

mod checks;
mod methods;
mod results;
mod setup;
mod updates;
mod variants;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::analysis;
use super::design::distinct;
use super::group::Group;
use super::output::{GENERATOR, Output, Scope};
use super::study::Study;
use super::table::{Table, counted, row};

const BOT_WARNING: &str = "Bots are a model of players. Their results show what the game and the network do, and are no evidence about people.";

/// Each reason for leaving something out, what it counts, and what it means.
const OMISSIONS: [(&str, &str, &str); 8] = [
    ("practice", "practice round", "Played first, to learn the game."),
    ("pilot", "pilot round", "Part of a rehearsal."),
    ("interrupted", "interrupted round", "Cut short from outside the game."),
    ("replaced", "replaced round", "Played again; the repeat counts."),
    ("excluded", "excluded round", "On the researcher's list."),
    ("withdrawn", "withdrawn player round", "The participant withdrew; the other seats count."),
    ("unplanned", "unplanned player round", "Played with settings that are in no cell of its plan."),
    ("incomplete", "incomplete session", "In the means, but out of each test for which it lacks a cell."),
];

/// A titled part of a group's report.
struct Section {
    title: &'static str,
    body: Markup,
}

/// The whole page. Its figures and tables are added to `output`.
pub fn render(study: &Study, output: &mut Output) -> Markup {
    let title = joined(distinct(study.groups.iter().flat_map(|group| &group.provenance.plans)));
    let title = if title.is_empty() { "Snapback report".into() } else { format!("Report on {title}") };
    output.file(&analysis::empty_anova());
    let (groups, omissions) = (groups(study, output), omissions(study, output));
    let parts: Vec<Markup> = (0..study.groups.len()).map(|index| part(study, index, output)).collect();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="generator" content=(GENERATOR);
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                p.note { "Made by Snapback " (env!("CARGO_PKG_VERSION")) " from " (counted(study.sessions, "session")) "." }
                @if study.groups.is_empty() {
                    p.warning { "There is nothing to analyse: every round was left out, or none was played." }
                } @else if study.groups.iter().all(Group::is_bots) {
                    p.warning { b { "Bot data. " } (BOT_WARNING) }
                }
                (variants::why_apart(study))
                (groups)
                (omissions)
                @for part in parts { (part) }
                h2 { "Files" }
                p { "Each table is a CSV file with every digit, and each figure links to its SVG file." }
                (output.index())
            }
        }
    }
}

/// Items in a sentence.
fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Where a group's files are. The first group's are at the top, so that a script finds them in any report.
fn folder(index: usize) -> String {
    if index == 0 { String::new() } else { format!("group-{}/", index + 1) }
}

fn groups(study: &Study, output: &mut Output) -> Markup {
    let rows = study.groups.iter().enumerate().map(|(index, group)| {
        let (plans, tables) = (joined(&group.provenance.plans), format!("tables/{}", folder(index)));
        row![
            index + 1,
            plans,
            group.key.kind.name(),
            group.who(),
            group.sessions.len(),
            group.members().count(),
            tables,
            joined(group.rules_versions())
        ]
    });
    let columns = vec![
        ("group", "Group"),
        ("plan", "Plan"),
        ("player_kind", ""),
        ("who", "Who"),
        ("sessions", "Sessions"),
        ("participants", "Players"),
        ("folder", "Files"),
        ("rules_version", "Rules version"),
    ];
    let table = output.table("Groups", &Table { name: "groups", columns, rows: rows.collect() });
    html! {
        @if study.groups.len() > 1 {
            p {
                "The data falls into " (study.groups.len()) " groups, which are analysed apart. Bots and people are never "
                "pooled."
                @if study.merged {
                    " Nor are plans whose factors, or their levels, differ."
                } @else {
                    " Plans whose other settings, content or questions differ, and versions of the rules, are pooled by "
                    code { "--merge" } ", if their factors are the same."
                }
                @if !study.pooled { " Pairs, solo players and players with a bot are pooled by " code { "--pool" } "." }
            }
            (table)
            p { nav { @for number in 1..=study.groups.len() { a href={ "#group-" (number) } { "Group " (number) } " " } } }
        }
    }
}

fn omissions(study: &Study, output: &mut Output) -> Markup {
    // The rare reasons come first, since a long list is cut short on the page.
    let of = |why: &'static str| study.omissions.iter().filter(move |omission| omission.why == why);
    let rows = OMISSIONS.iter().rev().flat_map(|reason| of(reason.0)).map(|omission| {
        let (round, attempt) =
            omission.place.map(|(round, attempt)| (f64::from(round), f64::from(attempt))).unzip();
        row![&*omission.session, round, attempt, omission.why, &*omission.detail]
    });
    let columns = vec![
        ("session", "Session"),
        ("round", "Round"),
        ("attempt", "Attempt"),
        ("why", "Why"),
        ("detail", "Detail"),
    ];
    let table = output.table("Left out", &Table { name: "left_out", columns, rows: rows.collect() });
    html! {
        h3 { "What was left out" }
        @if study.omissions.is_empty() {
            p { "Nothing: every session is complete, and every round counts." }
        } @else {
            dl {
                @for (why, noun, meaning) in OMISSIONS {
                    @let count = of(why).count();
                    @if count > 0 { dt { (counted(count, noun)) } dd { (meaning) } }
                }
            }
            details open[of("excluded").count() > 0] { summary { "The list" } (table) }
        }
    }
}

/// One group's part of the page.
fn part(study: &Study, index: usize, output: &mut Output) -> Markup {
    let (group, id) = (&study.groups[index], format!("group-{}", index + 1));
    let scope = Scope {
        folder: folder(index),
        stamp: group.is_bots().then(|| "BOT DATA".into()),
        tags: vec![("player_kind", group.key.kind.name().into())],
        ..Scope::default()
    };
    output.scope = scope.clone();
    let mut sections = Vec::from_iter(variants::merged(group, output));
    sections.extend([setup::design(study, index, output), setup::participants(group, output)]);
    sections.extend([checks::manipulation(group, output), methods::draft(study, group)]);
    let mut heading = format!("{}: {}", joined(&group.provenance.plans), group.who());
    if variants::kept_apart(study) {
        heading += &format!(", rules version {}", joined(group.rules_versions()));
    }
    if study.groups.len() > 1 {
        heading = format!("Group {}. {heading}", index + 1);
    }
    let roles: Vec<usize> =
        (0..group.roles.len()).filter(|&role| group.sessions_in(role).count() > 0).collect();
    let results = roles.iter().enumerate().map(|(place, &role)| {
        let seats = setup::seats(group, role);
        output.scope = scope.clone();
        if let Some(seats) = &seats {
            output.scope.suffix = format!("-p{}", group.roles[role].seats[0] + 1);
            output.scope.stamp =
                Some(scope.stamp.iter().chain([seats]).cloned().collect::<Vec<_>>().join(", "));
            output.scope.tags.push(("seats", seats.clone()));
        }
        let earlier: Vec<_> = roles[..place].iter().map(|&role| &group.roles[role]).collect();
        let title = seats.map_or("Results".into(), |seats| format!("Results for {seats}"));
        let title = if study.groups.len() > 1 { format!("Group {}. {title}", index + 1) } else { title };
        (format!("{id}-results-{}", place + 1), title, results::sections(group, role, &earlier, output))
    });
    let chapters: Vec<_> = [(id.clone(), heading, sections)].into_iter().chain(results).collect();
    let anchor = |chapter: &str, section: &Section| {
        format!("{chapter}-{}", section.title.to_lowercase().replace(' ', "-"))
    };
    html! {
        @for (number, (id, title, sections)) in chapters.iter().enumerate() {
            h2 id=(id) { (title) }
            @if group.is_bots() && (number > 0 || !study.groups.iter().all(Group::is_bots)) {
                p.warning { b { "Bot data. " } (BOT_WARNING) }
            }
            nav {
                @for section in sections { a href={ "#" (anchor(id, section)) } { (section.title) } " " }
                @for (id, title, _) in &chapters[number + 1..] { a href={ "#" (id) } { b { (title) } } " " }
            }
            @for section in sections { h3 id=(anchor(id, section)) { (section.title) } (section.body) }
        }
    }
}
