//! Which group and which row of the order a new session takes.

use snapback_study::plan::{Assignment, Order, Plan};
use snapback_study::procedure::Completeness;

use crate::Listing;

/// Whether a session uses up its row of the square. A server that was stopped before anybody came does not.
fn takes_row(session: &Listing) -> bool {
    let is_real = !session.header.pilot && !session.header.simulated;
    is_real
        && session.completeness != Completeness::EndedEarly
        && (!session.joined.is_empty() || session.is_running())
}

/// A station's rows in its order, each with the number of the share that it is in, from 0 for the station's own.
fn shares_of_station(plan: &Plan, place: u32, stations: u32) -> Vec<(usize, Option<u32>)> {
    let rows = plan.rows_of_station(place, stations);
    let with_share = |(index, &row): (usize, &u32)| (index * stations as usize / rows.len(), Some(row));
    rows.iter().enumerate().map(with_share).collect()
}

/// For a new session, the least-used group, and its least-used row. A station is dealt rows, and never groups, which must not go with a
/// place. Ties go to each group in turn, starting elsewhere at each station. Pilots take no row, and go through the groups
/// by themselves. `sessions` has each session once.
pub fn next_assignment(sessions: &[&Listing], plan: &Plan, station: (u32, u32), pilot: bool) -> Assignment {
    let fingerprint = plan.fingerprint();
    let groups = plan.arrangement.group_count();
    let (station, stations) = station;
    let place = station.saturating_sub(1);
    let dealt = if plan.order == Order::Latin && !pilot {
        shares_of_station(plan, place, stations.max(1))
    } else {
        vec![(0, None)]
    };
    let mut taken = Vec::new();
    for session in sessions.iter().filter(|session| session.fingerprint == fingerprint) {
        let header = &session.header;
        let counts = if pilot { header.pilot } else { takes_row(session) };
        if counts && dealt.iter().any(|(_, row)| *row == header.row) {
            let group = plan.arrangement.group_of(&header.schedule, plan.conditions.len());
            taken.push(Assignment { group, row: header.row });
        }
    }
    let first = place as usize + taken.len() / groups;
    let offers = (first..first + groups).flat_map(|turn| {
        dealt.iter().map(move |&(share, row)| (share, Assignment { group: turn % groups, row }))
    });
    let uses = |(share, offer): &(usize, Assignment)| {
        let count = |same: fn(&Assignment, &Assignment) -> bool| {
            taken.iter().filter(|used| same(used, offer)).count()
        };
        (count(|a, b| a.group == b.group), count(|a, b| a == b), *share, count(|a, b| a.row == b.row))
    };
    let (_, least_used) = offers.min_by_key(uses).unwrap_or_default();
    least_used
}
