//! The list of what does not count in full, from each session's sample.

use snapback_records::{AttemptRecord, Reason};
use snapback_study::procedure::Completeness;

use super::design::distinct;
use super::group_key::Key;
use super::member::identity;
use super::study::OpenSession;
use crate::sample::{Extent, LeftOut};

/// Why something is on the list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Why {
    /// It is not in the sample.
    Left(Reason),
    Unplanned,
    Incomplete,
}

impl Why {
    pub(super) fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Reason::ALL.map(Self::Left).into_iter().chain([Self::Unplanned, Self::Incomplete])
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Left(reason) => reason.name(),
            Self::Unplanned => "unplanned",
            Self::Incomplete => "incomplete",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Left(reason) => reason.meaning(),
            Self::Unplanned => "Played with settings that are in no cell of its plan.",
            Self::Incomplete => {
                "Each player is in the tests for which they have every cell, and in no other."
            }
        }
    }
}

/// A session, a participant, a round or a seat's round that does not count in full.
pub(super) struct Omission {
    pub session: String,
    /// The round and the attempt at it.
    pub place: Option<(u32, u32)>,
    /// The groups in which it would have counted.
    pub groups: Vec<Key>,
    pub why: Why,
    /// The id of the participant, if it is about one who has not withdrawn.
    pub who: Option<String>,
    /// What tells that participant from others, withdrawn or not.
    pub identity: Option<String>,
    /// Whether that tells only one visit of theirs, since they have withdrawn and no id joins their visits.
    pub is_lone_visit: bool,
    pub detail: String,
    pub extent: Extent,
}

impl Omission {
    /// Of a seat's part in an attempt.
    pub(super) fn of_seat(
        source: &OpenSession,
        attempt: &AttemptRecord,
        seat: usize,
        why: Why,
        detail: String,
    ) -> Self {
        let record = &attempt.seats[seat];
        Self {
            session: source.label.into(),
            place: Some((attempt.round, attempt.attempt)),
            groups: vec![source.keys(attempt)[seat].clone()],
            why,
            who: (!record.withdrawn).then(|| record.participant.clone()),
            identity: source
                .reader
                .participant(&record.participant)
                .map(|it| identity(source.label, source.reader, &it.person)),
            is_lone_visit: record.withdrawn && source.reader.design.arrangement.visit_count() > 1,
            detail,
            extent: Extent::Seat,
        }
    }

    fn of_session(source: &OpenSession, why: Why, detail: String) -> Self {
        let groups = distinct(source.reader.attempts.iter().flat_map(|attempt| source.keys(attempt)));
        Self {
            session: source.label.into(),
            place: None,
            groups,
            why,
            who: None,
            identity: None,
            is_lone_visit: false,
            detail,
            extent: Extent::Session,
        }
    }

    /// All of a session's.
    pub(super) fn all(source: &OpenSession) -> Vec<Self> {
        let mut omissions = Vec::new();
        for attempt in &source.reader.attempts {
            let of = |seat: usize, left_out: &LeftOut| Self {
                extent: left_out.extent,
                ..Self::of_seat(source, attempt, seat, Why::Left(left_out.reason), left_out.detail.clone())
            };
            if let Some(left_out) = source.sample.round(attempt) {
                omissions.push(Self {
                    groups: distinct(source.keys(attempt)),
                    who: None,
                    identity: None,
                    ..of(0, left_out)
                });
                continue;
            }
            for seat in 0..attempt.seats.len() {
                if let Some(left_out) = source.sample.seat(attempt, seat) {
                    omissions.push(of(seat, left_out));
                }
            }
        }
        if source.reader.completeness() != Completeness::Complete && !source.reader.header.pilot {
            omissions.extend(Self::of_incomplete(source));
        }
        omissions
    }

    /// The session, if rounds are missing. Otherwise a seat changed hands, and it is those who sat there.
    fn of_incomplete(source: &OpenSession) -> Vec<Self> {
        let reader = source.reader;
        let played: Vec<&AttemptRecord> = reader.standing_attempts().collect();
        let planned = reader.header.counted_slots().count();
        let (why, detail) = if let Some(listed) = &source.sample.session {
            // Each round that was played is on the list already.
            if !played.is_empty() {
                return Vec::new();
            }
            (Why::Left(listed.reason), listed.detail.clone())
        } else if reader.design.threshold.is_some() {
            (Why::Incomplete, "not every track was played to its end".into())
        } else if played.len() < planned {
            (Why::Incomplete, format!("{} of {planned} rounds were played to their end", played.len()))
        } else {
            return Self::of_shared_seats(source, &played);
        };
        vec![Self::of_session(source, why, detail)]
    }

    fn of_shared_seats(source: &OpenSession, played: &[&AttemptRecord]) -> Vec<Self> {
        let mut omissions = Vec::new();
        for person in source.reader.participants.iter().map(|participant| &participant.person) {
            let is_theirs = |attempt: &&&AttemptRecord| {
                attempt.seats.get(person.seat).is_some_and(|it| it.participant == person.id)
            };
            let own: Vec<_> = played.iter().filter(is_theirs).collect();
            if let Some(first) = own.first().filter(|_| own.len() < played.len()) {
                let detail = format!("played {} of {} rounds", own.len(), played.len());
                let of_seat = Self::of_seat(source, first, person.seat, Why::Incomplete, detail);
                omissions.push(Self { place: None, extent: Extent::Participant, ..of_seat });
            }
        }
        omissions
    }
}
