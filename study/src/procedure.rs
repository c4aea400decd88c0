//! What comes next in a session. It is a pure function of the plan, the session's schedule and its [`Progress`], so
//! a session that is resumed needs no code of its own. Nothing else decides what is shown or played.

use std::sync::Arc;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::RoundLabel;
use snapback_shared::protocol::question::Question;
use snapback_shared::sim::mode::Mode;
use snapback_shared::sim::{Outcome, Seat};

use crate::plan::{Condition, Plan, Slot};
use crate::record::{Attempt, Header, Participant, Progress, Survey};

/// A round to play. It carries its own settings, so they need not be any that the plan lists.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedRound {
    /// Its place in the session, from 1.
    pub position: u32,
    /// The plan's condition that it belongs to.
    pub slot: Slot,
    /// Each seat's settings.
    pub seats: Arc<Condition>,
    /// What its players are told of it.
    pub label: RoundLabel,
}

/// Rounds that are played one after another, and then asked about together.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Those that are still to be played; at least one.
    rounds: Vec<PlannedRound>,
}

impl Trial {
    /// The round to play now.
    pub fn next_round(&self) -> &PlannedRound {
        &self.rounds[0]
    }
}

/// What a participant has to do next.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Agree to take part, if the plan asks.
    Consent,
    /// Answer the question at this position of a survey.
    Answer(Survey, usize),
    /// Play the tutorial.
    Tutorial,
    /// Play a trial.
    Play(Trial),
    /// Read the last page.
    Debrief,
    /// Nothing is left.
    Leave,
}

/// One session's course.
#[derive(Clone, Debug)]
pub struct Procedure {
    plan: Arc<Plan>,
    trials: Vec<Trial>,
}

impl Procedure {
    /// Of a session whose schedule is of this plan. Each round of a schedule is a trial of its own.
    pub fn new(plan: Arc<Plan>, header: &Header) -> Self {
        Self::in_trials_of(1, plan, &header.schedule)
    }

    fn in_trials_of(length: usize, plan: Arc<Plan>, schedule: &[Slot]) -> Self {
        let practices = schedule.iter().filter(|slot| slot.practice).count();
        let mut numbers = [0; 2];
        let mut rounds = Vec::new();
        for (position, &slot) in (1..).zip(schedule) {
            let (seats, number) = (plan.condition(slot), &mut numbers[usize::from(slot.practice)]);
            *number += 1;
            let of = if slot.practice { practices } else { schedule.len() - practices } as u32;
            let activity = Mode::of(&seats[0], &plan.content);
            let label = RoundLabel { practice: slot.practice, number: *number, of, activity };
            rounds.push(PlannedRound { position, slot, seats: Arc::new(seats.clone()), label });
        }
        Self { plan, trials: rounds.chunks(length).map(|rounds| Trial { rounds: rounds.into() }).collect() }
    }

    /// Every round, in the order to be played.
    pub fn rounds(&self) -> impl Iterator<Item = &PlannedRound> {
        self.trials.iter().flat_map(|trial| &trial.rounds)
    }

    /// A survey's questions.
    pub fn questions(&self, survey: Survey) -> &[Question] {
        match survey {
            Survey::Background => &self.plan.flow.background,
            Survey::Round(_) => &self.plan.flow.after_round,
            Survey::Closing => &self.plan.flow.closing,
        }
    }

    /// The trial that all seats play next, unless none is left or the session was ended early.
    pub fn next_trial(&self, progress: &Progress) -> Option<Trial> {
        let played = progress.rounds();
        if played.ended {
            return None;
        }
        self.trials.iter().find_map(|trial| {
            let open = trial.rounds.iter().position(|round| !played.at(round.position).settled)?;
            Some(Trial { rounds: trial.rounds[open..].into() })
        })
    }

    /// The next task of a seat's holder, or of the newcomer in it.
    pub fn next(&self, progress: &Progress, seat: Seat) -> Task {
        let Some(holder) = progress.holder(seat) else { return Task::Consent };
        if holder.parted.is_some() {
            return Task::Leave;
        }
        let (trial, flow) = (self.next_trial(progress), &self.plan.flow);
        // No rating is ever made up, so a bot is asked nothing.
        if holder.person.kind == PlayerKind::Bot {
            return trial.map_or(Task::Leave, Task::Play);
        }
        let unanswered = |survey| self.unanswered(progress, holder, survey);
        if trial.is_some() {
            if let Some(question) = unanswered(Survey::Background) {
                return question;
            } else if flow.tutorial && !holder.tutored {
                return Task::Tutorial;
            }
        }
        let rated: Vec<&Attempt> =
            progress.attempts.iter().filter(|attempt| self.is_rated(attempt, holder)).collect();
        if let Some(question) = rated.iter().find_map(|attempt| unanswered(Survey::Round(attempt.id))) {
            question
        } else if let Some(trial) = trial {
            Task::Play(trial)
        } else if let Some(question) = unanswered(Survey::Closing).filter(|_| !rated.is_empty()) {
            question
        } else if flow.debrief.is_some() {
            Task::Debrief
        } else {
            Task::Leave
        }
    }

    /// Whether a participant is asked about an attempt: one of theirs that brought a trial to its end, practice aside.
    fn is_rated(&self, attempt: &Attempt, participant: &Participant) -> bool {
        let last_of = |trial: &Trial| trial.rounds[trial.rounds.len() - 1].position;
        let trial = self.trials.binary_search_by_key(&attempt.round, last_of);
        let theirs =
            attempt.seats.get(participant.person.seat).is_some_and(|(who, _)| *who == participant.person.id);
        let counts = trial.is_ok_and(|index| !self.trials[index].next_round().slot.practice);
        theirs && counts && attempt.outcome != Outcome::Interrupted
    }

    fn unanswered(&self, progress: &Progress, participant: &Participant, survey: Survey) -> Option<Task> {
        let questions = self.questions(survey);
        let index = match progress.answers.to(&participant.person.id, survey) {
            Some(given) if given.len() >= questions.len() => return None,
            given => questions
                .iter()
                .position(|question| given.is_none_or(|given| !given.contains_key(&question.id)))?,
        };
        Some(Task::Answer(survey, index))
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::content::{Content, Source};
    use snapback_shared::protocol::question::Form;
    use snapback_shared::settings::Settings;

    use super::*;
    use crate::record::{Action, Answer, Ended, Entry, Person, Started};

    /// Four rounds for one person, with one question.
    fn procedure(trial_length: usize) -> Procedure {
        let text = "[weapon.gun]\ndamage = 1\nspeed_px_s = 600\ninterval_ms = 100\nclip = 1\nreserve = 1\n\
                    reload_ms = 100\ngun_sprite = 'dot'\nshot_sprite = 'dot'";
        let files = [("art", "[palette]\n[sprite.dot]\nframes = ['.']"), ("gun", text)];
        let content =
            Content::read(files.map(|(file, text)| Source { file: file.into(), text: text.into() }).into());
        let mut plan =
            Plan::of_rounds("four", vec![vec![Settings::default()]; 4], Arc::new(content.unwrap()));
        let (id, text, help) = ("which".into(), "Which?".into(), String::new());
        plan.flow.after_round.push(Question { id, text, help, form: Form::Text, required: true });
        let schedule = plan.schedule(None, 0);
        Procedure::in_trials_of(trial_length, Arc::new(plan), &schedule)
    }

    /// Does each task as it comes, with one order after the second answer, and lists them.
    fn course(procedure: &Procedure, order: Action) -> (String, Progress) {
        let (mut progress, mut done) = (Progress::default(), Vec::new());
        let person = Person { id: "p".into(), named: true, seat: 0, kind: PlayerKind::Human, token: 0 };
        loop {
            let id = progress.attempts.len() as u32 + 1;
            match procedure.next(&progress, 0) {
                Task::Consent => progress.apply(&Entry::Joined(person.clone(), None)),
                Task::Play(trial) => {
                    let PlannedRound { position: round, slot, .. } = *trial.next_round();
                    let seats = vec![("p".into(), Settings::default())];
                    progress.apply(&Entry::Started(Started { id, round, attempt: 1, slot, seats }));
                    let (measures, shots, events) = Default::default();
                    let ended = Ended {
                        id,
                        outcome: Outcome::TimeUp,
                        checksum: 0,
                        measures,
                        shots,
                        events,
                        replay: None,
                    };
                    progress.apply(&Entry::Ended(Box::new(ended)));
                    done.push(round.to_string());
                }
                Task::Answer(survey, _) => {
                    let (participant, question, value) =
                        ("p".into(), "which".into(), Some(format!("after {}", id - 1)));
                    progress.apply(&Entry::Answered(Answer {
                        participant,
                        survey,
                        question,
                        value,
                        took_ms: 0,
                    }));
                    done.push("?".into());
                    if progress.participants[0].answered.len() == 2 {
                        progress.apply(&Entry::Acted(order.clone()));
                    }
                }
                Task::Tutorial | Task::Debrief | Task::Leave => return (done.concat(), progress),
            }
        }
    }

    #[test]
    fn questions_follow_each_trial_and_orders_change_what_is_left() {
        let single = procedure(1);
        assert_eq!(course(&single, Action::Unpause).0, "1?2?3?4?");
        assert_eq!(course(&single, Action::Skip { round: 3 }).0, "1?2?4?");
        assert_eq!(course(&single, Action::Repeat { round: 1, after: 2 }).0, "1?2?1?3?4?");
        assert_eq!(course(&single, Action::End).0, "1?2?");
        assert_eq!(course(&procedure(2), Action::Unpause).0, "12?34?");
    }

    #[test]
    fn progress_keeps_what_was_answered() {
        let (_, progress) = course(&procedure(1), Action::Unpause);
        let given = progress.answers.to("p", Survey::Round(3)).unwrap();
        assert_eq!(given["which"].as_deref(), Some("after 3"));
    }
}
