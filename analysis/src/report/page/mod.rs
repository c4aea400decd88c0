//! The two pages. The main one has each group's findings and methods, and the appendix its design, all its results, and what was
//! left out.

mod checks;
mod fairness;
mod findings;
mod measure;
mod methods;
mod omissions;
mod paper;
mod results;
mod setup;
mod statistics;
mod tracks;
mod updates;
mod variants;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use snapback_study::counted::counted;

use super::chart::flowchart;
use super::design::distinct;
use super::grid::Grid;
use super::group::Group;
use super::member::Rounds;
use super::output::{APPENDIX, GENERATOR, Output, PAGE, Scope};
use super::study::Study;
use super::table::{Table, row};
use super::words::joined;
use super::{analysis, leading, primary, script};
pub(super) use setup::seats;

const BOT_WARNING: &str = "Bots are a model of players. Their results show what the game and the network do, and are no evidence about people.";

const MOCK_WARNING: &str =
    "This is a rehearsal of the analysis. Every answer was drawn by a program, and nobody gave it.";

fn warnings(bots: bool, mock: bool) -> Markup {
    html! {
        @if bots { p.warning { b { "Bot data. " } (BOT_WARNING) } }
        @if mock { p.warning { b { "Made-up answers. " } (MOCK_WARNING) } }
    }
}

/// What a figure of such data is marked with.
fn marks(bots: bool, mock: bool) -> Vec<String> {
    [bots.then_some("BOT DATA"), mock.then_some("MADE-UP ANSWERS")]
        .into_iter()
        .flatten()
        .map(String::from)
        .collect()
}

fn stamp(marks: Vec<String>) -> Option<String> {
    (!marks.is_empty()).then(|| marks.join(", "))
}

/// A titled part of a group's report.
pub(super) struct Section {
    pub title: &'static str,
    pub body: Markup,
}

fn document(title: &str, body: Markup) -> Markup {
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
            body { h1 #top { (title) } (body) }
        }
    }
}

/// Adds both pages to `output`, with their figures and tables.
pub(super) fn render(study: &Study, output: &mut Output) {
    let plans = joined(distinct(study.groups.iter().flat_map(|group| &group.provenance.plans)));
    let title = if plans.is_empty() { "Snapback report".into() } else { format!("Report on {plans}") };
    output.file(&analysis::empty_anova());
    let all_mock = study.all(|group| group.key.mock);
    output.scope =
        Scope { mock: all_mock, stamp: stamp(marks(study.flow.is_of_bots, all_mock)), ..Scope::default() };
    let flow = participant_flow(study, output);
    output.scope = Scope { mock: all_mock, ..Scope::default() };
    let warnings = warnings(study.all(Group::is_bots), all_mock);
    let groups = groups(study, output);
    let omissions = omissions::chapter(study, output);
    let (main, appended): (Vec<Markup>, Vec<Markup>) =
        (0..study.groups.len()).map(|index| parts(study, index, output)).unzip();
    let page = html! {
        p.note {
            "Made by Snapback " (env!("CARGO_PKG_VERSION")) " from " (counted(study.sessions, "session")) ". "
            a href=(output.address(APPENDIX, "top")) { "The appendix" } " has the design, the manipulation check, and every measure's tests."
        }
        @if study.groups.is_empty() {
            p.warning { "There is nothing to analyse: every round was left out, or none was played." }
        }
        (warnings)
        (variants::why_apart(study))
        @for note in &study.runs_apart { p.warning { (note) } }
        @if !study.repeated_ids.is_empty() {
            p.warning {
                "Some participant ids were given more than once: " (study.repeated_ids.join("; ")) ". Each is one person, of "
                "whom only the first session of a plan counts. If they are different people, give " code { "--reused-ids" } "."
            }
        }
        (groups)
        @for part in main { (part) }
        (flow)
        details.screen-only { summary { "All files" } (output.index()) }
    };
    let appendix = html! {
        p.note { a href=(output.address(PAGE, "top")) { "The main page" } " has the findings." }
        (warnings)
        @for part in appended { (part) }
        (omissions)
    };
    output.page(PAGE, document(&title, page));
    output.page(APPENDIX, document(&format!("{title}: appendix"), appendix));
}

fn participant_flow(study: &Study, output: &mut Output) -> Markup {
    let svg = flowchart::svg("Participant flow", &study.flow.stages(), output.scope.stamp.as_deref());
    html! {
        h2 #flow { "Everyone who came" }
        div.result.finding {
            (output.drawing("flow", svg, false, ""))
            div.reading {
                p {
                    "Each is counted once, over all the groups above, and pilots are not counted. Outside a series, nothing is stored "
                    "of someone who does not consent. " a href=(output.address(APPENDIX, omissions::ANCHOR)) { "The appendix" }
                    " lists what was left out."
                }
            }
        }
        details.screen-only { summary { "As a table" } (output.paper_table("Participant flow", &study.flow.table())) }
    }
}

/// Where a group's files are. The first group's are at the top, so that a script finds them in any report.
fn folder(index: usize) -> String {
    if index == 0 { String::new() } else { format!("group-{}/", index + 1) }
}

fn groups(study: &Study, output: &mut Output) -> Markup {
    let rows = study.groups.iter().enumerate().map(|(index, group)| {
        let plans = joined(&group.provenance.plans);
        let tables = format!("tables/{}", folder(index));
        row![
            index + 1,
            plans,
            group.key.kind.name(),
            group.who(),
            group.sessions.len(),
            group.head_count(),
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
                "pooled, and an agent of your own and made-up answers always stand alone."
                @if has_versions(study) {
                    " An agent's versions differ in its code or its data. They are pooled by " code { "--merge" } "."
                }
                @if study.merged {
                    " Nor are plans whose factors, or their levels, differ."
                } @else {
                    " Plans whose other settings, content or questions differ, and versions of the rules, are pooled by "
                    code { "--merge" } ", if their factors are the same."
                }
                @if !study.pooled { " Pairs, solo players and players with a bot, and browsers with the native game, are pooled by " code { "--pool" } "." }
            }
            (table)
            p { nav { @for number in 1..=study.groups.len() { a href={ "#group-" (number) } { "Group " (number) } " " } } }
        }
    }
}

/// A titled run of sections.
struct Chapter {
    id: String,
    title: String,
    sections: Vec<Section>,
}

/// Has the output take a role's figures and tables, or with none the group's own.
fn set_scope(output: &mut Output, group: &Group, index: usize, role: Option<usize>) {
    let mut marks = marks(group.is_bots(), group.key.mock);
    let mut suffix = String::new();
    let mut tags = vec![("player_kind", group.key.kind.name().into())];
    if let Some(role) = role
        && let Some(seats) = setup::seats(group, role)
    {
        suffix = format!("-p{}", group.roles[role].seats[0] + 1);
        marks.push(seats.clone());
        tags.push(("seats", seats));
    }
    output.scope = Scope { folder: folder(index), mock: group.key.mock, suffix, stamp: stamp(marks), tags };
}

/// The grids of each of these roles. Primary outcomes are corrected across all of them.
fn corrected_grids<'a>(group: &'a Group, roles: &[usize], rounds: Rounds) -> Vec<Vec<Grid<'a>>> {
    let mut grids: Vec<Vec<Grid>> = roles.iter().map(|&role| group.grids(role, rounds)).collect();
    primary::correct(grids.iter_mut().flatten());
    grids
}

/// A group's chapter of the main page; and of the appendix, how its data came about and then each role's results.
fn chapters(study: &Study, index: usize, output: &mut Output) -> (Chapter, Vec<Chapter>) {
    let group = &study.groups[index];
    let id = format!("group-{}", index + 1);
    let numbered =
        |title: String| if study.groups.len() > 1 { format!("Group {}. {title}", index + 1) } else { title };
    let roles = group.roles_played();
    let mut headlines = Vec::new();
    let mut chapters = Vec::new();
    let mut paper = paper::Paper::default();
    let mut omnibus = statistics::Omnibus::default();
    let has_flagged = |role: usize| {
        group.delivery.tallies.iter().any(|(place, tally)| place.role == role && tally.flagged > 0)
    };
    let all = corrected_grids(group, &roles, Rounds::All);
    let without_flagged = roles
        .iter()
        .any(|&role| has_flagged(role))
        .then(|| corrected_grids(group, &roles, Rounds::Unflagged));
    for (place, &role) in roles.iter().enumerate() {
        set_scope(output, group, index, Some(role));
        let grids = &all[place];
        let seats = setup::seats(group, role);
        let unflagged = without_flagged.as_ref().filter(|_| has_flagged(role)).map(|grids| &grids[place][..]);
        omnibus.add(grids);
        let leading =
            if group.design.primary.is_empty() { findings::chosen(grids) } else { primary::among(grids) };
        let covered = leading.into_iter().filter(|grid| leading::is_tested(grid));
        output.outcomes.extend(covered.map(|grid| script::outcome(study, index, role, grid)));
        let earlier: Vec<_> = roles[..place].iter().map(|&role| &group.tested_roles[role]).collect();
        headlines.push(findings::headlines(group, role, grids, unflagged, output));
        if !group.design.primary.is_empty() {
            output.file(&leading::table("primary", &primary::among(grids), &earlier));
        }
        paper.add(group, role, &[primary::among(grids), findings::chosen(grids)].concat(), &earlier, output);
        chapters.push(Chapter {
            id: format!("{id}-results-{}", place + 1),
            title: numbered(seats.map_or("Results".into(), |seats| format!("Results for {seats}"))),
            sections: results::sections(group, role, grids, unflagged, &earlier, output),
        });
    }
    set_scope(output, group, index, None);
    let mut sections = vec![findings::section(study, group, &headlines, output)];
    sections.extend(fairness::section(group, output));
    sections.extend(variants::merged(group, output));
    sections.extend(paper.sections());
    sections
        .extend([setup::participants(study, group, output), methods::draft(study, group, &omnibus, output)]);
    let mut origins = vec![setup::design(study, index, output)];
    origins.extend(setup::questionnaires(group, output));
    origins.push(checks::manipulation(group, output));
    let mut title = format!("{}: {}", joined(&group.provenance.plans), group.who());
    if variants::kept_apart(study) {
        title += &format!(", rules version {}", joined(group.rules_versions()));
    }
    let title = numbered(title);
    chapters.insert(0, Chapter { id: id.clone(), title: title.clone(), sections: origins });
    (Chapter { id, title, sections }, chapters)
}

/// One group's part of the main page, and of the appendix.
fn parts(study: &Study, index: usize, output: &mut Output) -> (Markup, Markup) {
    let (main, appended) = chapters(study, index, output);
    (set_out(study, &study.groups[index], &[main]), set_out(study, &study.groups[index], &appended))
}

fn set_out(study: &Study, group: &Group, chapters: &[Chapter]) -> Markup {
    let anchor = |chapter: &str, section: &Section| {
        format!("{chapter}-{}", section.title.to_lowercase().replace(' ', "-").replace('\'', ""))
    };
    html! {
        @for (number, Chapter { id, title, sections }) in chapters.iter().enumerate() {
            h2 id=(id) { (title) }
            (warnings(
                group.is_bots() && (number > 0 || !study.all(Group::is_bots)),
                group.key.mock && (number > 0 || !study.all(|group| group.key.mock)),
            ))
            nav {
                @for section in sections { a href={ "#" (anchor(id, section)) } { (section.title) } " " }
                @for later in &chapters[number + 1..] { a href={ "#" (later.id) } { b { (later.title) } } " " }
            }
            @for section in sections { h3 id=(anchor(id, section)) { (section.title) } (section.body) }
        }
    }
}

/// Whether some agent's groups are of several versions.
fn has_versions(study: &Study) -> bool {
    let agents = || study.groups.iter().flat_map(|group| &group.key.agent);
    agents().any(|one| agents().any(|other| one.name == other.name && one.version != other.version))
}
