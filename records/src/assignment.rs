//! Which group and which row of the order a new session takes.

use std::collections::BTreeSet;

use snapback_study::entries::comparable_id;
use snapback_study::plan::{Assignment, Order, Plan};
use snapback_study::procedure::Completeness;
use snapback_study::session_kind::{Players, SessionKind};

use crate::Listing;

/// What a new session is, as far as its row depends on that.
#[derive(Clone, Copy, Debug)]
pub struct Dealing {
    /// Which of how many labs this is.
    pub station: (u32, u32),
    /// Whether it is a rehearsal.
    pub pilot: bool,
    /// Who plays in it. A lab's session is dealt its row before they come.
    pub kind: SessionKind,
    /// Whether it is of a series, which replaces every session that is not complete.
    pub in_series: bool,
}

impl Default for Dealing {
    fn default() -> Self {
        Self { station: (1, 1), pilot: false, kind: SessionKind::default(), in_series: false }
    }
}

impl Dealing {
    /// Whether a session uses up its row of the square. A server that was stopped before anybody came does not.
    fn counts(self, session: &Listing) -> bool {
        if self.pilot {
            return session.header.pilot;
        }
        let is_real = !session.header.pilot && !session.header.simulated;
        let is_kept = session.completeness.is_promising()
            || session.completeness == Completeness::WithGaps && !self.in_series;
        is_real && is_kept && (!session.joined.is_empty() || session.is_running())
    }

    /// The sessions of a plan among which a new one's row is balanced. A series replaces people who drop out of a later visit too.
    fn peers<'a>(self, sessions: &[&'a Listing], plan: &Plan) -> Vec<&'a Listing> {
        let fingerprint = plan.fingerprint();
        let mut peers: Vec<&Listing> =
            sessions.iter().copied().filter(|it| it.fingerprint == fingerprint && self.counts(it)).collect();
        if self.in_series {
            let has_dropped_out = |it: &&&Listing| {
                it.fingerprint == fingerprint
                    && it.assignment.visit > 0
                    && it.has_attempts
                    && !it.completeness.is_promising()
            };
            let later = sessions.iter().filter(has_dropped_out).filter(|it| it.header.pilot == self.pilot);
            let lost: BTreeSet<String> = later
                .flat_map(|it| it.people())
                .filter(|it| it.named)
                .map(|it| comparable_id(&it.id))
                .collect();
            peers.retain(|it| {
                !it.people().any(|person| person.has_played && lost.contains(&comparable_id(&person.id)))
            });
        }
        // A lab that has only ever had bots in its seats is trying its order out, and more of them will come.
        let is_trial = !self.in_series
            && peers.iter().all(|it| it.joined.is_empty() || it.kind.players == Players::Bots);
        let is_unknown = |it: &Listing| it.joined.is_empty() && it.kind.clients.is_none();
        peers.retain(|it| is_trial || is_unknown(it) || it.kind.may_be(self.kind));
        peers
    }
}

/// A station's rows in its order, each with the number of the share that it is in, from 0 for the station's own.
fn shares_of_station(plan: &Plan, place: u32, stations: u32) -> Vec<(usize, Option<u32>)> {
    let rows = plan.rows_of_station(place, stations);
    let with_share = |(index, &row): (usize, &u32)| (index * stations as usize / rows.len(), Some(row));
    rows.iter().enumerate().map(with_share).collect()
}

/// For a new session, the least-used group, and its least-used row, among sessions of its kind. A station is dealt rows, and never groups, which must not go with a
/// place. Ties go to each group in turn, starting elsewhere at each station. Pilots take no row, and go through the groups
/// by themselves. A later visit follows from the first, and takes no row either. `sessions` has each session once.
pub fn next_assignment(sessions: &[&Listing], plan: &Plan, dealing: Dealing) -> Assignment {
    let groups = plan.arrangement.group_count();
    let (station, stations) = dealing.station;
    let place = station.saturating_sub(1);
    let dealt = if plan.order == Order::Latin && !dealing.pilot {
        shares_of_station(plan, place, stations.max(1))
    } else {
        vec![(0, None)]
    };
    let mut taken = Vec::new();
    for Listing { header, .. } in dealing.peers(sessions, plan) {
        let assignment = plan.assignment_of(header);
        if assignment.visit == 0 && dealt.iter().any(|(_, row)| *row == header.row) {
            taken.push(assignment);
        }
    }
    let first = place as usize + taken.len() / groups;
    let offers = (first..first + groups).flat_map(|turn| {
        dealt.iter().map(move |&(share, row)| (share, Assignment { group: turn % groups, visit: 0, row }))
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
