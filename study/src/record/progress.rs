//! How far a session has come. It follows from the stored entries alone, and every seat's step follows from it,
//! so a session that is resumed stands exactly where its record does.

use snapback_shared::protocol::message::{AttemptId, Parting};
use snapback_shared::sim::{Outcome, Seat};

use super::entry::{Action, Entry, Person, Survey};

/// One participant's progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    /// Who they are.
    pub person: Person,
    /// Whether they have finished the tutorial.
    pub tutored: bool,
    /// The questions that they have answered or skipped, by survey and id.
    pub answered: Vec<(Survey, String)>,
    /// Why their part is over, if it is.
    pub parted: Option<Parting>,
}

/// One attempt's progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Its number in the session.
    pub id: AttemptId,
    /// Its position in the schedule, from 1.
    pub round: u32,
    /// How it ended.
    pub outcome: Outcome,
    /// Each seat's participant, and whether their draw log is stored.
    pub seats: Vec<(String, bool)>,
}

/// A session's progress.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// In the order in which they joined.
    pub participants: Vec<Participant>,
    /// In the order played.
    pub attempts: Vec<Attempt>,
    /// In the order done.
    pub actions: Vec<Action>,
    /// Whether the session is over.
    pub finished: bool,
}

impl Progress {
    /// Takes in one more entry.
    pub fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Joined(person, _) => {
                self.participants.push(Participant {
                    person: person.clone(),
                    tutored: false,
                    answered: Vec::new(),
                    parted: None,
                });
            }
            Entry::Rejoined(id, token) => self.change(id, |participant| participant.person.token = *token),
            Entry::Tutored(id) => self.change(id, |participant| participant.tutored = true),
            Entry::Answered(answer) => {
                self.change(&answer.participant, |participant| {
                    participant.answered.push((answer.survey, answer.question.clone()))
                });
            }
            Entry::Parted(id, why) => self.change(id, |participant| participant.parted = Some(*why)),
            Entry::Started(started) => self.attempts.push(Attempt {
                id: started.id,
                round: started.round,
                outcome: Outcome::Interrupted,
                seats: started.seats.iter().map(|(participant, _)| (participant.clone(), false)).collect(),
            }),
            Entry::Ended(ended) => self
                .attempts
                .iter_mut()
                .filter(|attempt| attempt.id == ended.id)
                .for_each(|attempt| attempt.outcome = ended.outcome),
            Entry::Logged(logged) => {
                let attempt = self.attempts.iter_mut().find(|attempt| attempt.id == logged.id);
                attempt
                    .and_then(|attempt| attempt.seats.get_mut(logged.seat))
                    .into_iter()
                    .for_each(|seat| seat.1 = true);
            }
            Entry::Acted(action) => self.actions.push(action.clone()),
            Entry::Finished => self.finished = true,
        }
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Participant)) {
        self.participants.iter_mut().find(|participant| participant.person.id == id).map(change);
    }

    /// Whose a seat is. One who stopped or was dismissed has given it up.
    pub fn holder(&self, seat: Seat) -> Option<&Participant> {
        let holds = |participant: &&Participant| {
            participant.person.seat == seat && matches!(participant.parted, None | Some(Parting::Finished))
        };
        self.participants.iter().rev().find(holds)
    }

    /// The attempt that stands for a round: the last one that was played to its end. Earlier ones that were
    /// played to their end have been replaced by a repeat.
    pub fn standing_attempt(&self, round: u32) -> Option<&Attempt> {
        self.attempts
            .iter()
            .rev()
            .find(|attempt| attempt.round == round && attempt.outcome != Outcome::Interrupted)
    }

    /// Whether a round needs no further attempt.
    pub fn settled(&self, round: u32) -> bool {
        let played = self.standing_attempt(round).map(|attempt| attempt.id);
        let order = self.actions.iter().rev().find_map(|action| match *action {
            Action::Repeat { round: which, after } if which == round => Some(played > Some(after)),
            Action::Skip { round: which } if which == round => Some(true),
            _ => None,
        });
        order.unwrap_or(played.is_some())
    }

    /// The next round to play, out of `rounds`, unless none is left or the session was ended early.
    pub fn next_round(&self, rounds: usize) -> Option<u32> {
        (1..=rounds as u32)
            .find(|&round| !self.settled(round))
            .filter(|_| !self.actions.contains(&Action::End))
    }

    /// Whether the session was ended with some of its `rounds` still to play.
    pub fn ended_early(&self, rounds: usize) -> bool {
        (self.finished || self.actions.contains(&Action::End))
            && (1..=rounds as u32).any(|round| !self.settled(round) && self.standing_attempt(round).is_none())
    }

    /// Whether the experimenter has paused the session.
    pub fn paused(&self) -> bool {
        self.actions.iter().rev().find(|action| matches!(action, Action::Pause | Action::Unpause))
            == Some(&Action::Pause)
    }
}
