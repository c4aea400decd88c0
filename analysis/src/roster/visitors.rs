//! Tells from a folder's visits who came. Visits with one id are one person's, and so are those of their game from before it had theirs.

use std::collections::BTreeMap;

use snapback_records::{Listing, VisitRecord};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Cause;
use snapback_study::entries::{Farewell, TokenDigest, VisitKind, comparable_id, same_id};

use super::{Flag, Row};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Id(String),
    Game(TokenDigest),
}

/// One person's visits up to a seat, or since their last, summed up.
#[derive(Default)]
pub(crate) struct Visitor {
    /// The place of their first among all visits.
    first: usize,
    id: Option<String>,
    /// Whether they had a seat before these.
    has_had_seat: bool,
    pub is_bot: bool,
    pub pilot: bool,
    /// The id of the session that they were seated in.
    pub session: Option<String>,
    /// How the last of their tries to have an ending ended.
    pub farewell: Option<Farewell>,
    /// Their time in the lobby, over all tries that came to something.
    pub waited_s: f64,
    pub used_second_computer: bool,
    /// Whether they tried again after they had found the study full.
    pub came_again: bool,
}

/// Only someone who comes back after they had a seat is several.
pub(crate) struct Visitors(BTreeMap<Key, Vec<Visitor>>);

impl Visitors {
    /// `records` are in the order in which they were stored.
    pub(crate) fn of(records: &[&VisitRecord]) -> Self {
        let mut ids = BTreeMap::<TokenDigest, Vec<(usize, &str)>>::new();
        for (place, record) in records.iter().enumerate() {
            if let Some(id) = &record.visit.participant {
                ids.entry(record.visit.token).or_default().push((place, id));
            }
        }
        let mut visitors = BTreeMap::<Key, Vec<Visitor>>::new();
        for (place, VisitRecord { visit, pilot, .. }) in records.iter().enumerate() {
            // The next id that their game gave or, after its last, that one.
            let known =
                ids.get(&visit.token).and_then(|ids| ids.iter().find(|(at, _)| *at >= place).or(ids.last()));
            let id = known.map(|&(_, id)| id);
            let key = id.map_or(Key::Game(visit.token), |id| Key::Id(comparable_id(id)));
            let own = visitors.entry(key).or_default();
            if own.last().is_none_or(|last| last.session.is_some() && visit.kind != VisitKind::SecondComputer)
            {
                own.push(Visitor {
                    first: place,
                    id: id.map(String::from),
                    has_had_seat: !own.is_empty(),
                    ..Visitor::default()
                });
            }
            let Some(visitor) = own.last_mut() else { continue };
            visitor.is_bot = visit.player == PlayerKind::Bot;
            visitor.pilot = *pilot;
            let found_it_full = visitor.farewell.is_some_and(|it| it.cause == Some(Cause::Full));
            let is_full_again =
                matches!(visit.kind, VisitKind::Unseated(it) if it.cause == Some(Cause::Full));
            visitor.came_again |= found_it_full
                && !is_full_again
                && !matches!(visit.kind, VisitKind::Came | VisitKind::SecondComputer);
            match &visit.kind {
                VisitKind::Came => continue,
                VisitKind::Seated(session) => visitor.session = Some(session.clone()),
                VisitKind::Unseated(farewell) => visitor.farewell = Some(*farewell),
                VisitKind::SecondComputer => visitor.used_second_computer = true,
            }
            visitor.waited_s += f64::from(visit.waited_s);
        }
        Self(visitors)
    }

    /// Takes out the visits that led to someone's seat in a session. A lab stores only those that led to none.
    pub(super) fn take(&mut self, id: &str, listing: &Listing) -> Option<Visitor> {
        let own = self.0.get_mut(&Key::Id(comparable_id(id)))?;
        let seated = own.iter().position(|it| it.session.as_ref() == Some(&listing.header.id));
        let place = seated.or(own.iter().position(|it| it.session.is_none() && !it.has_had_seat))?;
        Some(own.remove(place))
    }

    /// Drops all the visits of someone who is counted by their seat.
    pub(crate) fn forget(&mut self, id: &str) {
        self.0.remove(&Key::Id(comparable_id(id)));
    }

    /// Drops whoever was seated in a session that no longer names them. An old copy of the folder can bring back the visits of someone
    /// who has withdrawn.
    pub(crate) fn forget_unlisted(&mut self, listing: &Listing) {
        let is_listed = |id: &str| listing.people().any(|person| same_id(&person.id, id));
        for own in self.0.values_mut() {
            own.retain(|it| {
                it.session.as_ref() != Some(&listing.header.id) || it.id.as_deref().is_some_and(is_listed)
            });
        }
    }

    /// Those who are left, each once.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Visitor> {
        self.0.values().filter_map(|own| own.first())
    }

    /// A row for each who is left, as they came.
    pub(super) fn rows_without_seat(self) -> Vec<Row> {
        let mut visitors: Vec<Visitor> = self.0.into_values().flatten().collect();
        visitors.sort_by_key(|visitor| visitor.first);
        visitors.into_iter().map(Visitor::row).collect()
    }
}

impl Visitor {
    fn row(self) -> Row {
        let flags = [
            (Flag::Bot, self.is_bot),
            (Flag::Pilot, self.pilot),
            (Flag::NoId, self.id.is_none()),
            (Flag::NoSeat, self.farewell.is_none()),
            (Flag::SecondComputer, self.used_second_computer),
            (Flag::CameAgain, self.came_again),
        ];
        Row {
            participant: self.id,
            visit: usize::from(self.has_had_seat),
            ending: self.farewell.map(|it| it.exit),
            cause: self.farewell.and_then(|it| it.cause),
            seconds: self.farewell.map(|_| self.waited_s),
            flags: flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect(),
            ..Row::default()
        }
    }
}
