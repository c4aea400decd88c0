//! What was left out: as a chapter with the whole list, and in words for one group.

use maud::{Markup, html};

use crate::counted::counted;
use crate::report::design::distinct;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::study::{Extent, Omission, Study};
use crate::report::table::{Table, row};
use crate::report::words::joined;

/// The chapter's id on the page.
pub const ANCHOR: &str = "left-out";
const EXCLUDED: &str = "excluded";
const INCOMPLETE: &str = "incomplete";
const PRACTICE: &str = "practice";

/// Each reason for leaving something out, and what it means.
const REASONS: [(&str, &str); 9] = [
    (PRACTICE, "Played first, to learn the game."),
    ("pilot", "A rehearsal."),
    ("interrupted", "Cut short from outside the game."),
    ("replaced", "Played again; the repeat counts."),
    (EXCLUDED, "On the researcher's list."),
    ("inattentive", "Failed more attention checks than the plan allows. The other seats count."),
    ("withdrawn", "The other seats count."),
    ("unplanned", "Played with settings that are in no cell of its plan."),
    (INCOMPLETE, "In the means, but out of each test for which it lacks a cell."),
];

/// Counts of what was left out for one reason, as in "1 excluded session and 2 excluded rounds".
fn counts<'a>(omissions: impl Iterator<Item = &'a Omission> + Clone, why: &str) -> Vec<String> {
    // A session that went as a whole is counted once, and not again for its practice or its interrupted rounds.
    let whole_sessions = [EXCLUDED, "pilot", INCOMPLETE].contains(&why);
    let own = omissions
        .filter(|omission| omission.why == why && (whole_sessions || omission.extent != Extent::Session));
    let with = |extent: Extent| own.clone().filter(move |omission| omission.extent == extent);
    let people = own
        .clone()
        .map(|omission| &omission.extent)
        .filter(|extent| matches!(extent, Extent::Participant(_)));
    let counts = [
        (distinct(with(Extent::Session).map(|omission| &omission.session)).len(), "session"),
        (distinct(people).len(), "participant"),
        (with(Extent::Round).count(), "round"),
        (with(Extent::Seat).count(), "player round"),
    ];
    let some = counts.into_iter().filter(|&(count, _)| count > 0);
    some.map(|(count, noun)| counted(count, &format!("{why} {noun}"))).collect()
}

/// Sentences on what was left out of a group. They name no participant.
pub fn sentences(study: &Study, group: &Group, with_practice: bool) -> Vec<String> {
    let own = study.omissions.iter().filter(|omission| omission.groups.contains(&group.key));
    let reasons = REASONS.iter().filter(|(why, _)| *why != INCOMPLETE && (with_practice || *why != PRACTICE));
    let left_out = joined(reasons.flat_map(|(why, _)| counts(own.clone(), why)));
    let excluded = own.clone().filter(|omission| omission.why == EXCLUDED);
    let listed = distinct(excluded.map(|omission| &*omission.detail));
    let in_part =
        own.clone().filter(|it| [EXCLUDED, "inattentive"].contains(&it.why) && it.extent != Extent::Session);
    let in_part = in_part.map(|omission| &omission.session);
    let emptied =
        distinct(in_part.filter(|&name| group.sessions.iter().all(|session| session.label != *name)));
    let emptied = if emptied.is_empty() { String::new() } else { counted(emptied.len(), "session") };
    let (listed, incomplete) = (listed.join("; "), joined(counts(own, INCOMPLETE)));
    let sentences = [
        (&left_out, format!("We left out {left_out}.")),
        (&listed, format!("The reasons for exclusion were: {}.", listed.trim_end_matches('.'))),
        (&emptied, format!("Nothing was then left of {emptied}.")),
        (&incomplete, format!("The data has {incomplete}.")),
    ];
    sentences.into_iter().filter(|(what, _)| !what.is_empty()).map(|(_, sentence)| sentence).collect()
}

pub fn chapter(study: &Study, output: &mut Output) -> Markup {
    // The rare reasons come first, since a long list is cut short on the page.
    let of = |why: &'static str| study.omissions.iter().filter(move |omission| omission.why == why);
    let rows = REASONS.iter().rev().flat_map(|reason| of(reason.0)).map(|omission| {
        let (round, attempt) =
            omission.place.map(|(round, attempt)| (f64::from(round), f64::from(attempt))).unzip();
        let who = omission.who.as_ref().map(|id| format!("{id}: ")).unwrap_or_default();
        row![&*omission.session, round, attempt, omission.why, who + &omission.detail]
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
        h2 id=(ANCHOR) { "What was left out" }
        @if study.omissions.is_empty() {
            p { "Nothing: every session is complete, and every round counts." }
        } @else {
            dl {
                @for (why, meaning) in REASONS {
                    @let counts = joined(counts(study.omissions.iter(), why));
                    @if !counts.is_empty() { dt { (counts) } dd { (meaning) } }
                }
            }
            details open[of(EXCLUDED).count() > 0] { summary { "The list" } (table) }
        }
    }
}
