//! Each participant's way through a session. The procedure says what a seat's task is; its step is
//! only shown once all that led to it is stored.

use snapback_shared::protocol;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::{Parting, Reply, Step, StepKey, ToClient, Wait};
use snapback_shared::random::Digest;
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::procedure::{PlannedRound, Task};
use snapback_study::record::{Action, Answer, Entry, Survey};

use super::Session;

/// How long a participant's goodbye waits for their draw log, or for them to come back for the last page.
pub const LOG_PATIENCE: Micros = 15 * SECOND;

/// Tells one showing of a step from every other, and is the same after a restart. Two questions can be worded alike,
/// and a round can be offered again, so their places count too.
fn step_key(session: &str, task: &Task, attempts: usize, step: &Step) -> StepKey {
    let digest = Digest::default().with_text(session);
    let digest = match task {
        Task::Answer(survey, _) => {
            let attempt = if let Survey::Round(id) = *survey { id } else { 0 };
            digest.with_text(survey.name()).with(attempt.into())
        }
        Task::Play(trial) => digest.with(trial.next_round().position.into()).with(attempts as u64),
        Task::Consent | Task::Tutorial | Task::Debrief | Task::Leave => digest,
    };
    protocol::encode(step).into_iter().fold(digest, |digest, byte| digest.with(byte.into())).value()
}

fn is_clip_or_practice(round: &PlannedRound) -> bool {
    round.slot.practice || !round.label.activity.rules().hero
}

impl Session {
    /// The next task of a seat's holder, or of the newcomer in it.
    pub(super) fn task(&self, seat: Seat) -> Task {
        self.procedure.next(&self.progress, seat)
    }

    fn rounds_are_left(&self) -> bool {
        self.procedure.next_trial(&self.progress).is_some()
    }

    /// Whether a pause keeps people from leaving, so that a round can still be repeated.
    fn is_held(&self) -> bool {
        self.progress.paused() && !self.progress.actions.contains(&Action::End)
    }

    fn question(&self, survey: Survey, index: usize) -> Step {
        let heading = match survey {
            Survey::Background => "About you",
            Survey::Round(_) if self.procedure.rounds().all(is_clip_or_practice) => {
                "About the clip that you just watched"
            }
            Survey::Round(_) => "About the round that you just played",
            Survey::Closing => "Last questions",
        };
        let questions = self.procedure.questions(survey);
        let (number, of) = (index as u32 + 1, questions.len() as u32);
        Step::Question { heading: heading.into(), number, of, question: questions[index].clone() }
    }

    /// What a seat is to be shown, and its key.
    fn step(&self, seat: Seat) -> Option<(StepKey, Step)> {
        let occupant = self.seats.0[seat].as_ref()?;
        let (task, flow) = (self.task(seat), &self.plan.flow);
        let step = match (occupant.parting, &task) {
            (Some((why, _)), _) => Step::Done(why),
            _ if self.round.is_some() => Step::Playing,
            (_, Task::Consent) => Step::Consent(flow.consent.clone()?),
            (_, &Task::Answer(survey, index)) => self.question(survey, index),
            (_, Task::Tutorial) => Step::Tutorial,
            (_, Task::Play(_)) if self.progress.paused() => Step::Waiting(Wait::Paused),
            (_, Task::Play(trial)) if !occupant.ready => Step::Lobby(trial.next_round().label),
            (_, Task::Play(_)) => Step::Waiting(if self.seats.0.iter().all(Option::is_some) {
                Wait::Partner
            } else {
                Wait::Absent
            }),
            (_, Task::Debrief | Task::Leave) if self.is_held() => Step::Waiting(Wait::Paused),
            (_, Task::Debrief) => Step::Debrief(flow.debrief.clone()?),
            (_, Task::Leave) => return None,
        };
        Some((step_key(&self.header.id, &task, self.progress.attempts.len(), &step), step))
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
        self.check_id(seat);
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
        if why == Parting::Stopped && has_played && self.rounds_are_left() {
            self.notice("the session ends early");
            self.record(Entry::Acted(Action::End));
        }
    }

    /// Whether the session is held, and has anyone left to hold.
    pub(super) fn waits_for_unpause(&self) -> bool {
        self.is_held() && self.progress.participants.iter().any(|participant| participant.parted.is_none())
    }

    /// Whether the session can let a seat's occupant go, now that no round is left.
    fn may_release(&self, now: Micros, seat: Seat) -> bool {
        let (present, holder) = (self.seats.0[seat].as_ref(), self.progress.holder(seat));
        if holder.is_some_and(|holder| holder.parted.is_some()) {
            return false;
        }
        let ended_early = self.progress.actions.contains(&Action::End);
        let is_bot = holder.is_some_and(|holder| holder.person.kind == PlayerKind::Bot);
        let someone_answers =
            || (0..self.plan.players).any(|seat| matches!(self.task(seat), Task::Answer(..)));
        // A bot stays while people answer, so that the last round can still be repeated.
        if is_bot && !ended_early && someone_answers() {
            return false;
        }
        let patient = now < self.quiet_since + LOG_PATIENCE;
        // An early end waits for nobody, except for those who are finding their way back to a restarted server.
        let just_restarted = patient && self.progress.actions.last() == Some(&Action::Restart);
        let hurried = ended_early && !just_restarted;
        let last_part = self.progress.attempts.last().and_then(|attempt| attempt.seats.get(seat));
        let owes_log = last_part.is_some_and(|(_, logged)| !logged);
        match (self.task(seat), present) {
            (Task::Consent, present) => present.is_some_and(|occupant| occupant.parting.is_none()),
            (Task::Leave, Some(_)) => !(owes_log && patient),
            (_, Some(_)) => false,
            // Someone who is away gets a while to come back for the last page, and as long as it takes for a survey.
            (Task::Leave | Task::Debrief, None) => hurried || !patient,
            (_, None) => hurried,
        }
    }

    /// Lets go those who have nothing left to do, and finishes the session when that is everyone.
    pub(super) fn finish_if_done(&mut self, now: Micros) {
        if self.progress.finished || self.rounds_are_left() || self.waits_for_unpause() {
            return;
        }
        let released: Vec<Seat> =
            (0..self.plan.players).filter(|&seat| self.may_release(now, seat)).collect();
        for seat in released {
            self.part(now, seat, Parting::Finished);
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
            let needs_the_disk = step
                .as_ref()
                .is_none_or(|(key, step)| *step != Step::Playing && Some(*key) != occupant.shown);
            if self.unstored == 0 {
                for attempt in occupant.logs_taken.drain(..) {
                    occupant.peer.connection.post(&ToClient::LogStored(attempt));
                }
            } else if needs_the_disk {
                step = self.storage_trouble.is_some().then_some((0, Step::Waiting(Wait::Storage)));
            }
            if let Some((key, step)) = step.filter(|(key, _)| Some(*key) != occupant.shown) {
                occupant.shown = Some(key);
                occupant.peer.connection.post(&ToClient::Step(key, step));
            }
        }
    }
}
