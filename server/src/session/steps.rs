//! Shows each seat its step, and takes the reply. The procedure says what a seat's task is; its step is only shown once
//! all that led to it is stored.

use snapback_shared::protocol;
use snapback_shared::protocol::message::ToClient;
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::{Reply, Step, StepKey, Wait};
use snapback_shared::random::Digest;
use snapback_shared::sim::Seat;
use snapback_shared::time::{MS, Micros};
use snapback_study::entries::{Answer, Entry, PageRead, Survey};
use snapback_study::procedure::{Asking, Part, PlannedRound, Task};

use super::Session;
use super::seats::Occupant;
use super::trials::Feedback;

/// The key of the step that says that the record cannot be written.
const STORAGE_KEY: StepKey = 0;

/// What a seat is to be shown, and why.
struct Shown {
    key: StepKey,
    step: Step,
    task: Task,
}

/// Tells one showing of a step from every other. Two questions can be worded alike, and a round can be offered again, so
/// their places count too. A question's is the same after a restart, so that an answer can be sent again.
fn step_key(session: &str, participant: &str, task: &Task, offers: usize, step: &Step) -> StepKey {
    let digest = Digest::default().with_text(session).with_text(participant);
    let digest = match task {
        Task::Read(visit) => {
            digest.with(visit.page.into()).with(visit.round.into()).with(visit.attempt.into())
        }
        Task::Answer(Asking { survey, .. }) => {
            let attempt = if let Survey::Round(id) = *survey { id } else { 0 };
            digest.with_text(survey.name()).with(attempt.into())
        }
        Task::Play(trial) => digest.with(trial.next_round().position.into()).with(offers as u64),
        Task::Join | Task::Tutorial | Task::Debrief | Task::Leave | Task::BeScreenedOut => digest,
    };
    match step {
        // It is one showing, whatever is left of it.
        Step::Break { .. } => digest.value(),
        Step::Waiting(Wait::Away { .. }) => digest.with_text("away").value(),
        Step::Waiting(Wait::Replacement { .. }) => digest.with_text("replacement").value(),
        _ => protocol::encode(step).into_iter().fold(digest, |digest, byte| digest.with(byte.into())).value(),
    }
}

impl Session {
    /// `None` if the seat has no client, or its next step is about to follow from the session itself.
    fn step(&self, now: Micros, seat: Seat) -> Option<Shown> {
        let occupant = self.seats.occupant(seat)?;
        let task = self.task(seat);
        let step = if let Some((exit, _)) = occupant.leaving {
            let id = occupant.person.named.then_some(occupant.person.id.as_str());
            let next = self.procedure.next_visit(self.progress()).filter(|_| exit.stayed() && id.is_some());
            let next_visit = next.map(|next| self.setup.announce(next, false));
            Step::End { exit, cause: None, completion: self.setup.plan.completion_for(exit, id), next_visit }
        } else if self.round.is_some() {
            Step::Playing
        } else if let Some(Feedback { right, .. }) = self.feedback {
            Step::Feedback { right }
        } else {
            match &task {
                Task::Answer(asking) => self.wording.questions(asking),
                &Task::Read(visit) => self.wording.reading(visit, self.seats[seat].time_on(now, visit)),
                Task::Tutorial => Step::Tutorial(self.setup.syllabus),
                Task::Play(trial) => self.step_before(now, trial.next_round(), occupant)?,
                Task::Debrief | Task::Leave if self.is_held() => Step::Waiting(Wait::Paused),
                Task::Debrief => Step::Debrief(self.setup.plan.flow.debrief.clone()?),
                Task::Join | Task::Leave | Task::BeScreenedOut => return None,
            }
        };
        let offers = self.progress().attempts.len() + occupant.times_ready;
        Some(Shown { key: step_key(&self.header.id, &occupant.person.id, &task, offers, &step), step, task })
    }

    /// `None` if it is an interval that is about to begin.
    fn step_before(&self, now: Micros, round: &PlannedRound, occupant: &Occupant) -> Option<Step> {
        if round.interval.is_some() && self.may_play(occupant, round) {
            None
        } else if self.progress().paused() {
            Some(Step::Waiting(Wait::Paused))
        } else if !occupant.ready {
            Some(Step::Ready { round: round.label, intervals: round.interval.map(|(_, of)| of) })
        } else if self.seats.are_all_occupied() {
            Some(Step::Waiting(self.wait_for_partner()))
        } else {
            Some(Step::Waiting(self.wait_for_empty_seats(now)))
        }
    }

    /// Takes a reply, if it is to the seat's present step.
    pub(super) fn take_reply(&mut self, now: Micros, seat: Seat, key: StepKey, reply: &Reply) {
        let Some(shown) = self.step(now, seat).filter(|it| it.key == key && it.step.takes(reply)) else {
            return;
        };
        let Some(occupant) = self.seats.occupant_mut(seat) else { return };
        let participant = occupant.person.id.clone();
        match (shown.task, reply) {
            (Task::Answer(asking), Reply::Answers(answers)) => {
                self.take_answers(seat, &participant, &asking, answers);
                if asking.part == Part::Judgement {
                    self.give_feedback(now);
                }
            }
            (Task::Read(visit), _) => {
                let took_ms = (self.seats[seat].time_on(now, visit) / MS).try_into().unwrap_or(u32::MAX);
                self.journal.record(Entry::Read(PageRead { participant, visit, took_ms }));
            }
            (Task::Tutorial, _) => {
                self.journal.notice_of(seat, "finished the tutorial");
                self.journal.record(Entry::Tutored(participant));
            }
            (Task::Play(_), _) => {
                occupant.ready = true;
                occupant.times_ready += 1;
                self.journal.notice_of(seat, "is ready");
            }
            (Task::Debrief, _) => self.let_go(now, seat),
            (Task::Answer(_) | Task::Join | Task::Leave | Task::BeScreenedOut, _) => {}
        }
    }

    fn take_answers(&mut self, seat: Seat, participant: &str, asking: &Asking, answers: &[(Response, u32)]) {
        if asking.part != Part::Judgement && asking.number + answers.len() as u32 > asking.of {
            self.journal.notice_of(seat, "finished a survey");
        }
        for (item, (response, took_ms)) in asking.items.iter().zip(answers) {
            let Ok(value) = item.question.accept(response) else { return };
            self.journal.record(Entry::Answered(Answer {
                participant: participant.into(),
                survey: asking.survey,
                question: item.question.id.clone(),
                value,
                took_ms: *took_ms,
            }));
        }
    }

    /// Tells each client its step, if that has changed, and which of its draw logs are stored.
    pub(super) fn publish(&mut self, now: Micros) {
        for seat in 0..self.players() {
            if let Some(occupant) = self.seats.occupant_mut(seat).filter(|_| self.journal.is_stored()) {
                for attempt in occupant.logs_taken.drain(..) {
                    occupant.peer.connection.post(&ToClient::LogStored(attempt));
                }
            }
            if let Some(shown) = self.step_to_send(now, seat) {
                self.show(now, seat, shown);
            }
        }
    }

    fn step_to_send(&self, now: Micros, seat: Seat) -> Option<Shown> {
        let occupant = self.seats.occupant(seat).filter(|occupant| occupant.peer.confirmed)?;
        let shown = self.step(now, seat);
        let needs_no_entry = |it: &Shown| it.step == Step::Playing || Some(it.key) == occupant.shown;
        let shown = if self.journal.is_stored() || shown.as_ref().is_some_and(needs_no_entry) {
            shown?
        } else if self.journal.trouble.is_some() {
            Shown { key: STORAGE_KEY, step: Step::Waiting(Wait::Storage), task: Task::Join }
        } else {
            return None;
        };
        (Some(shown.key) != occupant.shown).then_some(shown)
    }

    fn show(&mut self, now: Micros, seat: Seat, shown: Shown) {
        let Shown { key, step, task } = shown;
        let state = &mut self.seats[seat];
        let Some(occupant) = &mut state.occupant else { return };
        occupant.shown = Some(key);
        occupant.must_act = step.needs_reply();
        occupant.peer.connection.post(&ToClient::Step(key, step));
        state.active = now;
        state.is_missed = false;
        state.open_page = match task {
            Task::Read(visit) => Some((visit, now - state.time_on(now, visit))),
            _ => None,
        };
    }
}
