//! Whether two files of one session tell the same story.

use super::reader::Reader;
use super::rows::{AttemptRecord, ParticipantRecord};

fn begins<T>(whole: &[T], start: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    whole.len() >= start.len() && whole.iter().zip(start).all(|(later, earlier)| same(later, earlier))
}

fn same_participant(later: &ParticipantRecord, earlier: &ParticipantRecord) -> bool {
    (&later.person.id, &later.joined_at) == (&earlier.person.id, &earlier.joined_at)
        && (earlier.parted.is_none() || later.parted == earlier.parted)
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

/// What `earlier` holds that `later` does not go on from, if anything.
pub(super) fn divergence(later: &Reader, earlier: &Reader) -> Option<&'static str> {
    let parts = [
        ("participants", begins(&later.participants, &earlier.participants, same_participant)),
        ("rounds", begins(&later.attempts, &earlier.attempts, same_attempt)),
        ("answers", later.answers.starts_with(&earlier.answers)),
        ("pages", later.pages.starts_with(&earlier.pages)),
        ("orders or notes", later.actions.starts_with(&earlier.actions)),
    ];
    parts.into_iter().find(|(_, continued)| !continued).map(|(what, _)| what)
}
