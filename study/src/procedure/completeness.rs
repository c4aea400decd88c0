//! How much of a session was played. It decides whether the session uses up its row of the order, whether tables call it
//! complete, and which completion code its people get.

use std::collections::BTreeSet;

use serde::Serialize;
use snapback_shared::protocol::step::Exit;

use crate::entries::{Header, Progress};
use crate::threshold::Track;

/// How much of a session was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Completeness {
    /// Rounds are still to come.
    #[default]
    Underway,
    /// It was ended while rounds were still to come.
    EndedEarly,
    /// It went through its rounds, but one was skipped or a seat changed hands.
    WithGaps,
    /// The same people played every round to its end, practice aside; in a threshold task, every track.
    Complete,
}

impl Completeness {
    /// `tracks` are a threshold task's, and any other session has none.
    pub fn of(header: &Header, progress: &Progress, tracks: &[Track]) -> Self {
        let rounds = progress.rounds();
        let unfinished = if progress.finished || rounds.ended { Self::EndedEarly } else { Self::Underway };
        if !tracks.is_empty() {
            return if tracks.iter().all(|track| track.next.is_none()) { Self::Complete } else { unfinished };
        }
        let mut completeness = Self::Complete;
        let mut players = BTreeSet::new();
        for (position, _) in (1..).zip(&header.schedule).filter(|(_, slot)| !slot.practice) {
            let round = rounds.at(position);
            match round.standing {
                Some(attempt) => {
                    players.extend(attempt.seats.iter().map(|seat| &seat.participant));
                    if players.len() > attempt.seats.len() {
                        completeness = Self::WithGaps;
                    }
                }
                None if round.settled => completeness = Self::WithGaps,
                None => return unfinished,
            }
        }
        completeness
    }

    /// Whether the session is complete, or may yet be.
    pub fn is_promising(self) -> bool {
        matches!(self, Self::Underway | Self::Complete)
    }

    /// The way of ending of someone who stayed for as long as the session had anything for them.
    pub fn exit(self, is_inattentive: bool) -> Exit {
        match self {
            Self::EndedEarly => Exit::Released,
            _ if is_inattentive => Exit::Inattentive,
            _ => Exit::Finished,
        }
    }
}
