//! How many sessions were analysed with each row of the Williams square, in each group. Later visits follow from the first,
//! and are not counted.

use snapback_study::counted::counted;

use super::design::distinct;
use super::group::Group;
use super::table::{Table, row};

/// The sessions that had one order in one group.
struct Count<'a> {
    /// Its values under `[between]`, if there are groups.
    group: Option<&'a String>,
    /// `None` for the orders that are no square's.
    row: Option<u32>,
    sessions: usize,
    complete: usize,
}

/// A count for each row in each group, also where that is 0.
fn counts(group: &Group) -> Vec<Count<'_>> {
    let design = &group.design;
    let mut rows = distinct(group.sessions.iter().map(|session| session.row));
    if rows.iter().any(Option::is_some) {
        rows.extend((1..=design.arrangement.rows(design.conditions.len())).map(Some));
    }
    rows.sort_unstable();
    rows.dedup();
    let met = group.sessions.iter().map(|session| session.assigned.as_ref());
    let mut counts = Vec::new();
    for name in distinct(design.arrangement.groups.iter().map(Some).chain(met)) {
        for &row in &rows {
            let own = || {
                group
                    .sessions
                    .iter()
                    .filter(|it| it.visit == 0 && it.assigned.as_ref() == name && it.row == row)
            };
            let complete = own().filter(|session| session.is_complete()).count();
            counts.push(Count { group: name, row, sessions: own().count(), complete });
        }
    }
    counts
}

pub(super) fn table(group: &Group) -> Table<'static> {
    let rows = counts(group).into_iter().map(|count| {
        row![count.group.map(String::as_str), count.row.map(f64::from), count.sessions, count.complete]
    });
    let columns =
        vec![("group", "Group"), ("row", "Row"), ("sessions", "Sessions"), ("complete", "Complete")];
    Table { name: "balance", columns, rows: rows.collect() }
}

/// Whether the square came out balanced, if there was one with several rows.
pub(super) fn sentence(group: &Group) -> Option<String> {
    let mut counts = counts(group);
    counts.retain(|count| count.row.is_some());
    let planned = counts.len();
    let played = distinct(counts.iter().filter(|count| count.sessions > 0).map(|count| count.group));
    counts.retain(|count| played.contains(&count.group));
    let rows = distinct(counts.iter().map(|count| count.row)).len();
    if rows < 2 {
        return None;
    }
    let is_even = |of: fn(&Count) -> usize| {
        let mut groups = counts.chunk_by(|a, b| a.group == b.group);
        groups.all(|rows| rows.iter().all(|count| of(count) == of(&rows[0])))
    };
    let range = |of: fn(&Count) -> usize, noun: &str| {
        let (least, most) = (counts.iter().map(of).min(), counts.iter().map(of).max());
        let most_in_words = counted(most.unwrap_or(0), noun);
        if least == most { most_in_words } else { format!("{} to {most_in_words}", least.unwrap_or(0)) }
    };
    let each = if counts.len() < planned {
        " in each group that has any"
    } else if counts.len() > rows {
        " in each group"
    } else {
        ""
    };
    let (used, verdict) = if !is_even(|count| count.sessions) {
        (range(|count| count.sessions, "session"), "not fully counterbalanced")
    } else if !is_even(|count| count.complete) {
        (range(|count| count.complete, "complete session"), "not fully counterbalanced")
    } else {
        (range(|count| count.sessions, "session"), "balanced")
    };
    let visit = if group.design.arrangement.visit_count() > 1 { " at the first visit" } else { "" };
    Some(format!("Each of the square's {rows} rows had {used}{each}{visit}, so the order was {verdict}."))
}
