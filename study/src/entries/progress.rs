//! How far a session has come. It follows from the stored entries alone, and every seat's step follows from it,
//! so a session that is resumed stands exactly where its record does.

use std::collections::BTreeMap;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::{Outcome, Seat};

use super::entry::{Action, Answer, Entry, PageRead, Person, Survey, Warning};

/// One participant's progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    /// Who they are.
    pub person: Person,
    /// Whether they have finished the tutorial.
    pub tutored: bool,
    /// The questions that they have answered or skipped, by survey and id.
    pub answered: Vec<(Survey, String)>,
    /// How their part ended, if it has.
    pub exit: Option<Exit>,
}

impl Participant {
    /// How often they have answered or skipped a question.
    pub fn times_answered(&self, question: &str) -> u32 {
        self.answered.iter().filter(|(_, id)| id == question).count() as u32
    }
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
    /// Every seat, in order.
    pub seats: Vec<SeatProgress>,
}

/// One seat in one attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeatProgress {
    /// Who played.
    pub participant: String,
    /// Whether their draw log is stored.
    pub logged: bool,
}

impl Attempt {
    /// Whether this participant played in it.
    pub fn has(&self, participant: &str) -> bool {
        self.seats.iter().any(|seat| seat.participant == participant)
    }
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
    /// What was answered.
    pub answers: Answers,
    /// What the console warned of, in order.
    pub warnings: Vec<Warning>,
    /// The pages that were read, in order.
    pub pages: Vec<PageRead>,
}

/// The answers to one survey, by question. One that was skipped is `None`. Of several tries, it has the last.
type Sheet = BTreeMap<String, Option<String>>;

/// A session's answers, by participant and survey.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers(BTreeMap<String, BTreeMap<Survey, Sheet>>);

impl Answers {
    /// Takes in one more.
    pub fn add(&mut self, answer: &Answer) {
        let sheet = self.0.entry(answer.participant.clone()).or_default().entry(answer.survey).or_default();
        sheet.insert(answer.question.clone(), answer.value.clone());
    }

    /// Each question that a participant was asked, with their answer.
    pub fn of(&self, participant: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
        let sheets = self.0.get(participant).into_iter().flat_map(BTreeMap::values);
        sheets.flatten().map(|(question, answer)| (question.as_str(), answer.as_deref()))
    }

    /// What a participant has answered in a survey, if anything.
    pub fn to(&self, participant: &str, survey: Survey) -> Option<&Sheet> {
        self.0.get(participant)?.get(&survey)
    }
}

/// Where one round stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoundProgress<'a> {
    /// Attempts at it so far.
    pub attempts: usize,
    /// See [`Progress::standing_attempt`].
    pub standing: Option<&'a Attempt>,
    /// The first attempt that played it to its end.
    pub first_played: Option<AttemptId>,
    /// Whether it needs no further attempt.
    pub settled: bool,
}

/// Where all of a session's rounds stand.
#[derive(Debug, Default)]
pub struct Rounds<'a> {
    by_position: BTreeMap<u32, RoundProgress<'a>>,
    /// Whether no more are to be played.
    pub ended: bool,
}

impl<'a> Rounds<'a> {
    /// The round at a position, from 1.
    pub fn at(&self, position: u32) -> RoundProgress<'a> {
        self.by_position.get(&position).copied().unwrap_or_default()
    }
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
                    exit: None,
                });
            }
            Entry::Rejoined(id, token) => self.change(id, |participant| participant.person.token = *token),
            Entry::Tutored(id) => self.change(id, |participant| participant.tutored = true),
            Entry::Answered(answer) => {
                self.answers.add(answer);
                self.change(&answer.participant, |participant| {
                    participant.answered.push((answer.survey, answer.question.clone()))
                });
            }
            Entry::Parted(id, exit) => self.change(id, |participant| participant.exit = Some(*exit)),
            Entry::Started(started) => self.attempts.push(Attempt {
                id: started.id,
                round: started.round,
                outcome: Outcome::Interrupted,
                seats: started
                    .seats
                    .iter()
                    .map(|seat| SeatProgress { participant: seat.participant.clone(), logged: false })
                    .collect(),
            }),
            Entry::Ended(ended) => {
                if let Some(attempt) = self.attempt_mut(ended.id) {
                    attempt.outcome = ended.outcome;
                }
            }
            Entry::Logged(logged) => {
                if let Some(seat) =
                    self.attempt_mut(logged.id).and_then(|attempt| attempt.seats.get_mut(logged.seat))
                {
                    seat.logged = true;
                }
            }
            Entry::Acted(action) => self.actions.push(action.clone()),
            Entry::Warned(warning) => self.warnings.push(warning.clone()),
            Entry::Read(read) => self.pages.push(read.clone()),
            Entry::Finished => self.finished = true,
            Entry::Dealt { .. } => {}
        }
    }

    fn attempt_mut(&mut self, id: AttemptId) -> Option<&mut Attempt> {
        self.attempts.iter_mut().rev().find(|attempt| attempt.id == id)
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Participant)) {
        if let Some(participant) = self.participants.iter_mut().find(|it| it.person.id == id) {
            change(participant);
        }
    }

    /// Whose a seat is. One who stopped or was dismissed has given it up.
    pub fn holder(&self, seat: Seat) -> Option<&Participant> {
        let holds = |participant: &&Participant| {
            participant.person.seat == seat && participant.exit.is_none_or(Exit::stayed)
        };
        self.participants.iter().rev().find(holds)
    }

    /// Whether a seat's draw log of the latest attempt is still to come.
    pub fn owes_log(&self, seat: Seat) -> bool {
        self.attempts.last().and_then(|attempt| attempt.seats.get(seat)).is_some_and(|seat| !seat.logged)
    }

    /// Where each round stands, worked out in one pass.
    pub fn rounds(&self) -> Rounds<'_> {
        let mut rounds = Rounds::default();
        for attempt in &self.attempts {
            let round = rounds.by_position.entry(attempt.round).or_default();
            round.attempts += 1;
            if attempt.outcome != Outcome::Interrupted {
                round.standing = Some(attempt);
                round.settled = true;
                round.first_played.get_or_insert(attempt.id);
            }
        }
        for action in &self.actions {
            match *action {
                Action::Repeat { round, after } => {
                    let round = rounds.by_position.entry(round).or_default();
                    round.settled = round.standing.is_some_and(|attempt| attempt.id > after);
                }
                Action::Skip { round } => rounds.by_position.entry(round).or_default().settled = true,
                Action::End { .. } => rounds.ended = true,
                _ => {}
            }
        }
        rounds
    }

    /// The attempt that stands for a round: the last one that was played to its end. Earlier ones that were
    /// played to their end have been replaced by a repeat.
    pub fn standing_attempt(&self, round: u32) -> Option<&Attempt> {
        self.rounds().at(round).standing
    }

    /// Whether a round needs no further attempt.
    pub fn settled(&self, round: u32) -> bool {
        self.rounds().at(round).settled
    }

    /// The action that ended its rounds early, if one did.
    pub fn end(&self) -> Option<&Action> {
        self.actions.iter().find(|action| matches!(action, Action::End { .. }))
    }

    /// Whether the experimenter has paused the session.
    pub fn paused(&self) -> bool {
        let latest = self.actions.iter().rfind(|action| matches!(action, Action::Pause | Action::Unpause));
        latest == Some(&Action::Pause)
    }
}
