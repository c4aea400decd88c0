//! What was left out: as a chapter with the whole list, and in words for one group.

use std::collections::BTreeSet;

use maud::{Markup, html};
use snapback_records::Reason;
use snapback_study::counted::counted;

use crate::report::design::distinct;
use crate::report::group::Group;
use crate::report::omission::{Omission, Why};
use crate::report::output::Output;
use crate::report::study::Study;
use crate::report::table::{Table, row};
use crate::report::words::joined;
use crate::sample::Extent;

/// The chapter's id on the page.
pub(super) const ANCHOR: &str = "left-out";
const EXCLUDED: Why = Why::Left(Reason::Excluded);
const PILOT: Why = Why::Left(Reason::Pilot);
const PRACTICE: Why = Why::Left(Reason::Practice);

/// Counts of what was left out for one reason, as in "1 excluded session and 2 excluded rounds".
fn counts<'a>(omissions: impl Iterator<Item = &'a Omission> + Clone, why: Why) -> Vec<String> {
    // A session that went as a whole is counted once, and not again for its practice or its interrupted rounds.
    let whole_sessions = [EXCLUDED, PILOT, Why::Incomplete].contains(&why);
    let own = omissions.filter(|it| it.why == why && (whole_sessions || it.extent != Extent::Session));
    let with = |extent: Extent| own.clone().filter(move |omission| omission.extent == extent);
    let sessions: BTreeSet<_> = with(Extent::Session).map(|omission| &omission.session).collect();
    let people = |are_visits: bool| {
        let own = with(Extent::Participant).filter(|omission| omission.is_lone_visit == are_visits);
        own.filter_map(|omission| omission.identity.as_ref()).collect::<BTreeSet<_>>().len()
    };
    let counts = [
        (sessions.len(), "session"),
        (people(false), "participant"),
        (people(true), "visit"),
        (with(Extent::Round).count(), "round"),
        (with(Extent::Seat).count(), "player round"),
    ];
    let some = counts.into_iter().filter(|&(count, _)| count > 0);
    some.map(|(count, noun)| counted(count, &format!("{} {noun}", why.name()))).collect()
}

/// Sentences on what was left out of a group. They name no participant.
pub(super) fn sentences(study: &Study, group: &Group, with_practice: bool) -> Vec<String> {
    let own = study.omissions.iter().filter(|omission| omission.groups.contains(&group.key));
    let told_apart =
        |why: Why| [PILOT, Why::Incomplete].contains(&why) || (why == PRACTICE && !with_practice);
    let left_out =
        joined(Why::all().filter(|&why| !told_apart(why)).flat_map(|why| counts(own.clone(), why)));
    let listed = distinct(own.clone().filter(|it| it.why == EXCLUDED).map(|it| &*it.detail)).join("; ");
    let pilots = joined(counts(own.clone(), PILOT));
    let incomplete = joined(counts(own, Why::Incomplete));
    let mut sentences = Vec::new();
    if !left_out.is_empty() {
        sentences.push(format!("We left out {left_out}."));
    }
    if !listed.is_empty() {
        sentences.push(format!("The reasons for exclusion were: {}.", listed.trim_end_matches('.')));
    }
    if !pilots.is_empty() {
        sentences.push(format!("No count includes the {pilots}."));
    }
    if !incomplete.is_empty() {
        sentences.push(format!("The data has {incomplete}."));
    }
    sentences
}

fn table(study: &Study) -> Table<'static> {
    // The rare reasons come first, since a long list is cut short on the page.
    let omissions = Why::all().rev().flat_map(|why| study.omissions.iter().filter(move |it| it.why == why));
    let rows = omissions.map(|omission| {
        let (round, attempt) =
            omission.place.map(|(round, attempt)| (f64::from(round), f64::from(attempt))).unzip();
        let who = omission.who.as_ref().map(|id| format!("{id}: ")).unwrap_or_default();
        row![&*omission.session, round, attempt, omission.why.name(), who + &omission.detail]
    });
    let columns = vec![
        ("session", "Session"),
        ("round", "Round"),
        ("attempt", "Attempt"),
        ("why", "Why"),
        ("detail", "Detail"),
    ];
    Table { name: "left_out", columns, rows: rows.collect() }
}

pub(super) fn chapter(study: &Study, output: &mut Output) -> Markup {
    let table = output.table("Left out", &table(study));
    html! {
        h2 id=(ANCHOR) { "What was left out" }
        @if study.omissions.is_empty() {
            p { "No round: everyone played all of theirs, and each counts." }
        } @else {
            dl {
                @for why in Why::all() {
                    @let counts = joined(counts(study.omissions.iter(), why));
                    @if !counts.is_empty() { dt { (counts) } dd { (why.meaning()) } }
                }
            }
            details open[study.omissions.iter().any(|it| it.why == EXCLUDED)] { summary { "The list" } (table) }
        }
        p.note {
            "A player who lacks a value, as after skipping a question, is left out of each test that needs it. That measure's "
            "table of missing cells names them."
        }
    }
}
