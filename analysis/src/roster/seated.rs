//! The rows of those who had a seat.

use chrono::DateTime;
use snapback_records::{AttemptRecord, Listing, ParticipantRecord, Reader, Reason};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_study::entries::Action;
use snapback_study::procedure::Completeness;

use super::visitors::Visitors;
use super::{Flag, Row};
use crate::sample::Sample;

fn unix_s(at: &Option<String>) -> Option<f64> {
    Some(DateTime::parse_from_rfc3339(at.as_deref()?).ok()?.timestamp() as f64)
}

fn attempts_of<'a>(
    reader: &'a Reader,
    who: &'a ParticipantRecord,
) -> impl Iterator<Item = &'a AttemptRecord> {
    let is_theirs = |attempt: &&AttemptRecord| {
        attempt.seats.get(who.person.seat).is_some_and(|it| it.participant == who.person.id)
    };
    reader.attempts.iter().filter(is_theirs)
}

/// From taking their seat to their last round or answer or, if they were released, to the end of their wait for a partner.
fn seconds_in_seat(reader: &Reader, who: &ParticipantRecord) -> Option<f64> {
    let joined = unix_s(&who.joined_at)?;
    let answers = reader.answers.iter().filter(|given| given.answer.participant == who.person.id);
    let rounds = attempts_of(reader, who).filter_map(|attempt| {
        let measures = &attempt.seats[who.person.seat].measures;
        Some(
            unix_s(&attempt.started_at)?
                + measures.wait_s.unwrap_or(0.0)
                + measures.elapsed_s().unwrap_or(0.0),
        )
    });
    let end = reader.actions.iter().find(|done| matches!(done.action, Action::End { .. }));
    let released = end.filter(|_| who.exit == Some(Exit::Released)).and_then(|done| unix_s(&done.at));
    Some(
        answers.filter_map(|given| unix_s(&given.at)).chain(rounds).chain(released).fold(joined, f64::max)
            - joined,
    )
}

/// A row for each of a session's people. A bot has one only if it was given an id, or came through the waiting room.
pub(super) fn rows(listing: &Listing, reader: &Reader, sample: &Sample, visitors: &mut Visitors) -> Vec<Row> {
    let mut rows = Vec::new();
    for who in &reader.participants {
        let session = Some(listing.label.clone());
        if who.withdrawn {
            visitors.forget_unlisted(listing);
            rows.push(Row { session, flags: [Flag::Withdrawn].into(), ..Row::default() });
            continue;
        }
        let person = &who.person;
        let visitor = visitors.take(&person.id, listing);
        if person.kind == PlayerKind::Bot && !person.named && visitor.is_none() {
            continue;
        }
        let reason = |attempt| sample.seat(attempt, person.seat).map(|left_out| left_out.reason);
        let is_idle = attempts_of(reader, who).any(|attempt| reason(attempt) == Some(Reason::Idle));
        let has_left = matches!(who.exit, Some(Exit::Dismissed | Exit::Stopped));
        let played_all = listing.completeness == Completeness::Complete
            && attempts_of(reader, who).any(|attempt| reason(attempt).is_none());
        let is_in_series = visitor.as_ref().is_some_and(|it| it.session.is_some());
        let flags = [
            (Flag::Bot, person.kind == PlayerKind::Bot),
            (Flag::Pilot, listing.header.pilot),
            (Flag::NoId, !person.named),
            (Flag::Unfinished, who.exit.is_none()),
            (Flag::PlayedAll, has_left && played_all),
            (Flag::Inattentive, reader.is_inattentive(&person.id)),
            (Flag::Idle, is_idle),
            (
                Flag::VisitsLeft,
                who.exit.is_some_and(Exit::stayed)
                    && (!is_in_series || listing.completeness == Completeness::Complete)
                    && listing.assignment.visit + 1 < reader.design.arrangement.visit_count(),
            ),
            (Flag::SecondComputer, visitor.as_ref().is_some_and(|it| it.used_second_computer)),
            (Flag::CameAgain, visitor.as_ref().is_some_and(|it| it.came_again)),
        ];
        rows.push(Row {
            participant: Some(person.id.clone()),
            session,
            ending: who.exit,
            cause: None,
            visit: listing.assignment.visit,
            seconds: seconds_in_seat(reader, who)
                .map(|seated| seated + visitor.map_or(0.0, |it| it.waited_s)),
            flags: flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect(),
            uses_up_visit: attempts_of(reader, who).next().is_some() || who.exit == Some(Exit::ScreenedOut),
            never_played: is_idle && attempts_of(reader, who).all(|attempt| reason(attempt).is_some()),
        });
    }
    rows
}
