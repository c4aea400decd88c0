//! Whether two files of one session tell the same story.

use snapback_study::entries::Action;

use crate::insert::parted;
use crate::mentions::ERASED_ID;
use crate::reader::Reader;
use crate::rows::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord};
use crate::withdrawn::ERASED_NOTE;

fn begins<T>(whole: &[T], start: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    whole.len() >= start.len() && whole.iter().zip(start).all(|(later, earlier)| same(later, earlier))
}

fn same_participant(later: &ParticipantRecord, earlier: &ParticipantRecord) -> bool {
    (&later.person.id, &later.joined_at) == (&earlier.person.id, &earlier.joined_at)
        && (earlier.exit.is_none() || later.exit.map(parted) == earlier.exit.map(parted))
}

fn same_attempt(later: &AttemptRecord, earlier: &AttemptRecord) -> bool {
    let began_alike = (later.round, &later.started_at) == (earlier.round, &earlier.started_at);
    let ended_alike =
        earlier.checksum.is_none() || (later.checksum, later.outcome) == (earlier.checksum, earlier.outcome);
    began_alike
        && ended_alike
        && begins(&later.seats, &earlier.seats, |later, earlier| {
            later.participant == earlier.participant
                && (!earlier.logged || later.measures == earlier.measures)
        })
}

fn is_erased_text(given: &AnswerRecord) -> bool {
    given.answer.value.as_ref().is_some_and(|text| text.contains(ERASED_ID))
}

fn is_erased_note(done: &ActionRecord) -> bool {
    matches!(&done.action, Action::Note { text } if text == ERASED_NOTE)
}

/// A withdrawal may have taken an id out of a text in one copy only.
fn same_answer(later: &AnswerRecord, earlier: &AnswerRecord) -> bool {
    later == earlier || later.at == earlier.at && (is_erased_text(later) || is_erased_text(earlier))
}

/// Likewise, it may have erased a note.
fn same_action(later: &ActionRecord, earlier: &ActionRecord) -> bool {
    later == earlier || later.at == earlier.at && (is_erased_note(later) || is_erased_note(earlier))
}

/// How many people, texts and notes withdrawals have erased from a copy.
pub(super) fn count_erasures(copy: &Reader) -> usize {
    copy.participants.iter().filter(|participant| participant.withdrawn).count()
        + copy.answers.iter().filter(|given| is_erased_text(given)).count()
        + copy.actions.iter().filter(|done| is_erased_note(done)).count()
}

/// What `earlier` holds that `later` does not go on from, if anything.
pub(super) fn divergence(later: &Reader, earlier: &Reader) -> Option<&'static str> {
    let parts = [
        ("participants", begins(&later.participants, &earlier.participants, same_participant)),
        ("rounds", begins(&later.attempts, &earlier.attempts, same_attempt)),
        ("answers", begins(&later.answers, &earlier.answers, same_answer)),
        ("pages", later.pages.starts_with(&earlier.pages)),
        ("orders or notes", begins(&later.actions, &earlier.actions, same_action)),
    ];
    parts.into_iter().find(|(_, continued)| !continued).map(|(what, _)| what)
}
