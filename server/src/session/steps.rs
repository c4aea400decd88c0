//! Each participant's way through a session. A seat's step is worked out afresh from the session's progress, and
//! is only shown once all that led to it is stored.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::{
    Activity, Parting, Reply, RoundLabel, Step, StepKey, ToClient, Wait,
};
use snapback_shared::protocol::question::Question;
use snapback_shared::random::Digest;
use snapback_shared::sim::{Outcome, Seat};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::record::{Action, Answer, Entry, Participant, Survey};

use super::Session;

/// How long a participant's goodbye waits for their draw log, or for them to come back for the last page.
pub const LOG_PATIENCE: Micros = 15 * SECOND;

/// What a participant has to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Consent,
    /// The question at this position of a survey.
    Answer(Survey, usize),
    Tutorial,
    /// The round at this position.
    Play(u32),
    Debrief,
    /// Nothing is left.
    Leave,
}

impl Session {
    pub(super) fn questions(&self, survey: Survey) -> &[Question] {
        match survey {
            Survey::Background => &self.plan.flow.background,
            Survey::Round(_) => &self.plan.flow.after_round,
            Survey::Closing => &self.plan.flow.closing,
        }
    }

    /// The next task of a seat's holder, or of the newcomer in it.
    pub(super) fn task(&self, seat: Seat) -> Task {
        let Some(holder) = self.progress.holder(seat) else { return Task::Consent };
        let next_round = self.progress.next_round(self.header.schedule.len());
        if holder.parted.is_some() {
            return Task::Leave;
        }
        // No rating is ever made up, so a bot is asked nothing.
        if holder.person.kind == PlayerKind::Bot {
            return next_round.map_or(Task::Leave, Task::Play);
        }
        let flow = &self.plan.flow;
        let unanswered = |survey| self.unanswered(holder, survey);
        let played = self.progress.attempts.iter().filter(|attempt| {
            let counts = attempt.outcome != Outcome::Interrupted
                && !self.header.schedule[attempt.round as usize - 1].practice;
            counts && attempt.seats.get(seat).is_some_and(|(who, _)| *who == holder.person.id)
        });
        let before_play = || {
            unanswered(Survey::Background).or((flow.tutorial && !holder.tutored).then_some(Task::Tutorial))
        };
        (next_round.and_then(|_| before_play()))
            .or_else(|| played.clone().find_map(|attempt| unanswered(Survey::Round(attempt.id))))
            .or(next_round.map(Task::Play))
            .or_else(|| played.clone().next().and_then(|_| unanswered(Survey::Closing)))
            .unwrap_or(if flow.debrief.is_some() { Task::Debrief } else { Task::Leave })
    }

    fn unanswered(&self, participant: &Participant, survey: Survey) -> Option<Task> {
        let answered = |question: &Question| {
            participant.answered.iter().any(|(which, id)| *which == survey && *id == question.id)
        };
        self.questions(survey)
            .iter()
            .position(|question| !answered(question))
            .map(|index| Task::Answer(survey, index))
    }

    pub(super) fn label(&self, position: u32) -> RoundLabel {
        let (schedule, index) = (&self.header.schedule, position as usize - 1);
        let practice = schedule[index].practice;
        let alike = |slots: &[snapback_study::plan::Slot]| {
            slots.iter().filter(|slot| slot.practice == practice).count() as u32
        };
        let activity = Activity::of(&self.plan.condition(schedule[index])[0], &self.plan.content);
        RoundLabel { practice, number: alike(&schedule[..=index]), of: alike(schedule), activity }
    }

    /// What a seat is to be shown, and its key, which is the same after a restart.
    fn step(&self, seat: Seat) -> Option<(StepKey, Step)> {
        let occupant = self.seats.0[seat].as_ref()?;
        let (task, flow) = (self.task(seat), &self.plan.flow);
        let step = match (occupant.parting, task) {
            (Some((why, _)), _) => Step::Done(why),
            _ if self.round.is_some() => Step::Playing,
            (_, Task::Consent) => Step::Consent(flow.consent.clone()?),
            (_, Task::Answer(survey, index)) => Step::Question {
                heading: match survey {
                    Survey::Background => "About you",
                    Survey::Round(_) if self.plan.conditions.iter().all(|seats| seats[0].watch != "none") => {
                        "About the clip that you just watched"
                    }
                    Survey::Round(_) => "About the round that you just played",
                    Survey::Closing => "Last questions",
                }
                .into(),
                number: index as u32 + 1,
                of: self.questions(survey).len() as u32,
                question: self.questions(survey)[index].clone(),
            },
            (_, Task::Tutorial) => Step::Tutorial,
            (_, Task::Play(_)) if self.progress.paused() => Step::Waiting(Wait::Paused),
            (_, Task::Play(position)) if !occupant.ready => Step::Lobby(self.label(position)),
            (_, Task::Play(_)) => Step::Waiting(if self.seats.0.iter().all(Option::is_some) {
                Wait::Partner
            } else {
                Wait::Absent
            }),
            (_, Task::Debrief) => Step::Debrief(flow.debrief.clone()?),
            (_, Task::Leave) => return None,
        };
        let attempts = if matches!(task, Task::Play(_)) { self.progress.attempts.len() } else { 0 };
        let key = Digest::default()
            .with_text(&self.header.id)
            .with_text(&format!("{task:?} {step:?}"))
            .with(attempts as u64);
        Some((key.value(), step))
    }

    /// Takes a reply, if it is to the seat's present step.
    pub(super) fn take_reply(&mut self, now: Micros, seat: Seat, key: StepKey, reply: Reply) {
        let Some((_, step)) = self.step(seat).filter(|step| step.0 == key) else { return };
        let Some(participant) = self.seats.0[seat].as_ref().map(|occupant| occupant.person.id.clone()) else {
            return;
        };
        match (step, self.task(seat), reply) {
            (Step::Consent(text), _, Reply::Continue) => self.enrol(seat, Some(text)),
            (
                Step::Question { question, number, of, .. },
                Task::Answer(survey, _),
                Reply::Answer(response, took_ms),
            ) => {
                let Ok(value) = question.accept(&response) else { return };
                if number == of {
                    self.notice_of(seat, "finished a survey");
                }
                self.record(Entry::Answered(Answer {
                    participant,
                    survey,
                    question: question.id,
                    value,
                    took_ms,
                }));
            }
            (Step::Tutorial, _, Reply::Continue) => {
                self.notice_of(seat, "finished the tutorial");
                self.record(Entry::Tutored(participant));
            }
            (Step::Lobby(_), _, Reply::Continue) => {
                self.notice_of(seat, "is ready");
                self.seats.0[seat].iter_mut().for_each(|occupant| occupant.ready = true);
            }
            (Step::Debrief(_), _, Reply::Continue) => self.part(now, seat, Parting::Finished),
            _ => {}
        }
    }

    /// Stores the seat's newcomer. Until now, nothing about them has been.
    pub(super) fn enrol(&mut self, seat: Seat, consent: Option<String>) {
        let Some(occupant) = self.seats.0[seat].as_mut() else { return };
        occupant.enrolled = true;
        let (person, how) = (occupant.person.clone(), if consent.is_some() { "consented" } else { "joined" });
        self.record(Entry::Joined(person, consent));
        self.notice_of(seat, how);
    }

    /// Ends the part of a seat's participant, whether they are connected or not.
    pub(super) fn part(&mut self, now: Micros, seat: Seat, why: Parting) {
        let holder = self
            .progress
            .holder(seat)
            .filter(|holder| holder.parted.is_none())
            .map(|holder| holder.person.id.clone());
        let why = if holder.is_none() && why == Parting::Stopped { Parting::Declined } else { why };
        let words = match why {
            Parting::Finished => "is done",
            Parting::Declined => "declined",
            Parting::Stopped => "chose to stop",
            Parting::Dismissed => "gave up the seat",
        };
        self.notice_of(seat, words);
        self.interrupt(now, "a participant left");
        self.seats.0[seat].iter_mut().for_each(|occupant| _ = occupant.parting.get_or_insert((why, now)));
        let Some(id) = holder else { return };
        let has_played =
            self.progress.attempts.iter().any(|attempt| attempt.seats.iter().any(|(who, _)| *who == id));
        self.record(Entry::Parted(id, why));
        if why == Parting::Stopped
            && has_played
            && self.progress.next_round(self.header.schedule.len()).is_some()
        {
            self.notice("the session ends early");
            self.record(Entry::Acted(Action::End));
        }
    }

    /// Lets go those who have nothing left to do, and finishes the session when that is everyone.
    pub(super) fn wind_up(&mut self, now: Micros) {
        if self.progress.finished || self.progress.next_round(self.header.schedule.len()).is_some() {
            return;
        }
        let patient = now < self.quiet_since + LOG_PATIENCE;
        // An early end waits for nobody, except for those who are finding their way back to a restarted server.
        let ended = self.progress.actions.contains(&Action::End);
        let hurried = ended && !(patient && self.progress.actions.last() == Some(&Action::Restart));
        let answering = (0..self.plan.players).any(|seat| matches!(self.task(seat), Task::Answer(..)));
        for seat in 0..self.plan.players {
            let (present, holder) = (self.seats.0[seat].as_ref(), self.progress.holder(seat));
            let owes_log = self
                .progress
                .attempts
                .last()
                .and_then(|attempt| attempt.seats.get(seat))
                .is_some_and(|(_, logged)| !logged);
            let done = match (self.task(seat), present) {
                _ if holder.is_some_and(|holder| holder.parted.is_some()) => false,
                (Task::Consent, present) => present.is_some_and(|occupant| occupant.parting.is_none()),
                // A bot stays while people answer, so that the last round can still be repeated.
                _ if answering
                    && !ended
                    && holder.is_some_and(|holder| holder.person.kind == PlayerKind::Bot) =>
                {
                    false
                }
                (Task::Leave, Some(_)) => !(owes_log && patient),
                (_, Some(_)) => false,
                // Someone who is away gets a while to come back for the last page, and as long as it takes for a survey.
                (Task::Leave | Task::Debrief, None) => hurried || !patient,
                (_, None) => hurried,
            };
            if done {
                self.part(now, seat, Parting::Finished);
            }
        }
        if self.progress.participants.iter().all(|participant| participant.parted.is_some()) {
            self.record(Entry::Finished);
        }
    }

    /// Tells each client its step, if that has changed.
    pub(super) fn publish(&mut self) {
        for seat in 0..self.plan.players {
            let mut step = self.step(seat);
            let Some(occupant) = self.seats.0[seat].as_mut().filter(|occupant| occupant.peer.confirmed)
            else {
                continue;
            };
            if self.unstored == 0 {
                occupant
                    .logs_taken
                    .drain(..)
                    .for_each(|id| occupant.peer.connection.post(&ToClient::LogStored(id)));
            } else if step
                .as_ref()
                .is_none_or(|(key, step)| *step != Step::Playing && Some(*key) != occupant.shown)
            {
                step = self.storage_trouble.is_some().then_some((0, Step::Waiting(Wait::Storage)));
            }
            if let Some((key, step)) = step.filter(|(key, _)| Some(*key) != occupant.shown) {
                occupant.shown = Some(key);
                occupant.peer.connection.post(&ToClient::Step(key, step));
            }
        }
    }
}
