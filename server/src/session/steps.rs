//! Each participant's way through a session. The procedure says what a seat's task is; its step is
//! only shown once all that led to it is stored.

use snapback_shared::protocol;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::layout::{Exit, Item, Layout};
use snapback_shared::protocol::message::{Parting, Reply, Step, StepKey, ToClient, Wait};
use snapback_shared::protocol::question::Response;
use snapback_shared::random::Digest;
use snapback_shared::sim::Seat;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Action, Answer, Entry, PageRead, PageVisit, Survey};
use snapback_study::plan::{Page, Place};
use snapback_study::procedure::{Asking, Part, PlannedRound, Task, exit};

use super::{PathCheck, Session};

/// How long a participant's goodbye waits for their draw log, or for them to come back for the last page.
pub const LOG_PATIENCE: Micros = 15 * SECOND;

/// Tells one showing of a step from every other. Two questions can be worded alike, and a round can be offered again, so
/// their places count too. A question's is the same after a restart, so that an answer can be sent again.
fn step_key(session: &str, task: &Task, offers: usize, step: &Step) -> StepKey {
    let digest = Digest::default().with_text(session);
    let digest = match task {
        Task::Read(visit) => {
            digest.with(visit.page.into()).with(visit.round.into()).with(visit.attempt.into())
        }
        Task::Answer(Asking { survey, .. }) => {
            let attempt = if let Survey::Round(id) = *survey { id } else { 0 };
            digest.with_text(survey.name()).with(attempt.into())
        }
        Task::Play(trial) => digest.with(trial.next_round().position.into()).with(offers as u64),
        Task::Consent | Task::Tutorial | Task::Debrief | Task::Leave => digest,
    };
    protocol::encode(step).into_iter().fold(digest, |digest, byte| digest.with(byte.into())).value()
}

/// What a seat is to be shown.
struct Shown {
    key: StepKey,
    step: Step,
    layout: Layout,
    /// The page that it is, if it is one.
    visit: Option<PageVisit>,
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

    fn trial_layout(&self) -> Layout {
        self.plan
            .threshold
            .as_ref()
            .map_or(Layout::Plain, |task| Layout::Trial { intervals: task.intervals() as u32 })
    }

    fn questions(&self, asking: &Asking) -> (Step, Layout) {
        let heading = self.catalogue.line(match asking.part {
            Part::Background => "survey.background",
            Part::AfterRound if self.procedure.rounds().all(is_clip_or_practice) => "survey.after_clip",
            Part::AfterRound | Part::Judgement => "survey.after_round",
            Part::AfterBlock => "survey.after_block",
            Part::Closing => "survey.closing",
        });
        let Asking { number, of, instructions, items, .. } = asking.clone();
        let step =
            Step::Question { heading: heading.to_string(), number, of, question: items[0].question.clone() };
        (
            step,
            if asking.part == Part::Judgement {
                self.trial_layout()
            } else {
                Layout::Items { instructions, items }
            },
        )
    }

    pub(super) fn page(&self, visit: PageVisit) -> &Page {
        &self.plan.flow.pages[visit.page as usize - 1]
    }

    /// How long a seat has had a page.
    fn time_on(&self, now: Micros, seat: Seat, visit: PageVisit) -> Micros {
        self.open_pages[seat].filter(|(open, _)| *open == visit).map_or(0, |(_, since)| now - since)
    }

    /// The seconds that are left of a seat's break.
    pub(super) fn break_left_s(&self, now: Micros, seat: Seat, visit: PageVisit) -> u32 {
        self.page(visit).wait_s.saturating_sub((self.time_on(now, seat, visit) / SECOND) as u32)
    }

    fn reading(&self, now: Micros, seat: Seat, visit: PageVisit) -> (Step, Layout) {
        let (page, wait_s) = (self.page(visit), self.break_left_s(now, seat, visit));
        let usual = || {
            self.catalogue.line(if page.wait_s > 0 { "page.break" } else { "page.instructions" }).to_string()
        };
        let step = if wait_s > 0 { Step::Waiting(Wait::Paused) } else { Step::Debrief(page.text.clone()) };
        (
            step,
            Layout::Page { title: page.title.clone().unwrap_or_else(usual), text: page.text.clone(), wait_s },
        )
    }

    pub(super) fn exit(&self, why: Parting) -> Exit {
        exit(why, (self.plan.threshold.as_ref(), &self.plan.conditions), &self.header, &self.progress)
    }

    fn farewell(&self, exit: Exit) -> Layout {
        Layout::Farewell { exit, completion: self.plan.completion.get(&exit).cloned() }
    }

    fn step(&self, now: Micros, seat: Seat) -> Option<Shown> {
        let occupant = self.seats.0[seat].as_ref()?;
        let (task, flow) = (self.task(seat), &self.plan.flow);
        let plain = |step| (step, Layout::Plain);
        let (step, layout) = match (occupant.parting, &task) {
            (Some((why, _)), _) if occupant.path == PathCheck::Failed => {
                (Step::Done(why), self.farewell(Exit::ScreenedOut))
            }
            (Some((why, _)), _) => (Step::Done(why), self.farewell(self.exit(why))),
            _ if occupant.path != PathCheck::Passed => (Step::Waiting(Wait::Absent), Layout::Screening),
            _ if self.round.is_some() => plain(Step::Playing),
            (_, Task::Consent) => plain(Step::Consent(flow.consent.clone()?)),
            (_, Task::Answer(asking)) => self.questions(asking),
            (_, &Task::Read(visit)) => self.reading(now, seat, visit),
            (_, Task::Tutorial) => plain(Step::Tutorial),
            // The next interval is about to begin.
            (_, Task::Play(trial))
                if trial.next_round().interval.is_some() && self.may_play(occupant, trial.next_round()) =>
            {
                return None;
            }
            (_, Task::Play(_)) if self.progress.paused() => plain(Step::Waiting(Wait::Paused)),
            (_, Task::Play(trial)) if !occupant.ready => {
                let round = trial.next_round();
                (Step::Lobby(round.label), round.interval.map_or(Layout::Plain, |_| self.trial_layout()))
            }
            (_, Task::Play(_)) if self.seats.0.iter().all(Option::is_some) => {
                plain(Step::Waiting(Wait::Partner))
            }
            (_, Task::Play(_)) => plain(Step::Waiting(Wait::Absent)),
            (_, Task::Debrief | Task::Leave) if self.is_held() => plain(Step::Waiting(Wait::Paused)),
            (_, Task::Debrief) => plain(Step::Debrief(flow.debrief.clone()?)),
            (_, Task::Leave) => return None,
        };
        let visit = if let Task::Read(visit) = task { Some(visit) } else { None };
        let offers = self.progress.attempts.len() + occupant.times_ready;
        Some(Shown { key: step_key(&self.header.id, &task, offers, &step), step, layout, visit })
    }

    /// Stores answers to the first items of a page, all together, unless one is not accepted.
    fn take_answers(
        &mut self,
        seat: Seat,
        participant: &str,
        asking: &Asking,
        responses: &[(Response, u32)],
    ) {
        let answers =
            asking.items.iter().zip(responses).map(|(Item { question, .. }, (response, took_ms))| {
                let (value, question) = (question.accept(response).ok()?, question.id.clone());
                Some(Answer {
                    participant: participant.into(),
                    survey: asking.survey,
                    question,
                    value,
                    took_ms: *took_ms,
                })
            });
        let answers: Vec<Answer> = answers.collect::<Option<_>>().unwrap_or_default();
        if asking.part != Part::Judgement && asking.number + answers.len() as u32 > asking.of {
            self.notice_of(seat, "finished a survey");
        }
        answers.into_iter().for_each(|answer| self.record(Entry::Answered(answer)));
    }

    /// Takes a reply, if it is to the seat's present step.
    pub(super) fn take_reply(&mut self, now: Micros, seat: Seat, key: StepKey, reply: Reply) {
        let Some(Shown { step, .. }) = self.step(now, seat).filter(|step| step.key == key) else { return };
        let Some(participant) = self.seats.0[seat].as_ref().map(|occupant| occupant.person.id.clone()) else {
            return;
        };
        match (step, self.task(seat), reply) {
            (Step::Consent(text), _, Reply::Continue) => self.enrol(seat, Some(text)),
            (Step::Question { .. }, Task::Answer(asking), Reply::Answer(response, took_ms)) => {
                self.take_answers(seat, &participant, &asking, &[(response, took_ms)])
            }
            (Step::Question { .. }, Task::Answer(asking), Reply::Answers(responses)) => {
                self.take_answers(seat, &participant, &asking, &responses)
            }
            (Step::Debrief(_), Task::Read(visit), Reply::Continue) => {
                let took_ms = (self.time_on(now, seat, visit) / MS).try_into().unwrap_or(u32::MAX);
                self.record(Entry::Read(PageRead { participant, visit, took_ms }));
            }
            (Step::Tutorial, _, Reply::Continue) => {
                self.notice_of(seat, "finished the tutorial");
                self.record(Entry::Tutored(participant));
            }
            (Step::Lobby(_), _, Reply::Continue) => {
                self.notice_of(seat, "is ready");
                if let Some(occupant) = &mut self.seats.0[seat] {
                    (occupant.ready, occupant.times_ready) = (true, occupant.times_ready + 1);
                }
            }
            (Step::Debrief(_), _, Reply::Continue) => self.part(now, seat, Parting::Finished),
            _ => {}
        }
    }

    /// Stores the seat's newcomer. Until now, nothing about them has been.
    pub(super) fn enrol(&mut self, seat: Seat, consent: Option<String>) {
        let Some(occupant) = self.seats.0[seat].as_mut() else { return };
        (occupant.enrolled, self.open_pages[seat]) = (true, None);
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
            || (0..self.plan.players).any(|seat| matches!(self.task(seat), Task::Answer(_) | Task::Read(_)));
        // A bot stays while people answer, so that the last round can still be repeated.
        if is_bot && !ended_early && someone_answers() {
            return false;
        }
        let patient = now < self.quiet_since + LOG_PATIENCE;
        // An early end waits for nobody, except for those who are finding their way back to a restarted server. With
        // nobody watching, whoever is away has the usual patience instead.
        let just_restarted = patient && self.progress.actions.last() == Some(&Action::Restart);
        let hurried = ended_early && !just_restarted && self.patience.is_none();
        let last_part = self.progress.attempts.last().and_then(|attempt| attempt.seats.get(seat));
        let owes_log = last_part.is_some_and(|(_, logged)| !logged);
        match (self.task(seat), present) {
            (Task::Consent, present) => present.is_some_and(|occupant| occupant.parting.is_none()),
            (Task::Leave, Some(_)) => !(owes_log && patient),
            (_, Some(_)) => false,
            // Someone who is away gets a while to come back for the last page, and as long as it takes for a survey.
            (Task::Leave | Task::Debrief, None) => hurried || !patient,
            (Task::Read(visit), None) if self.page(visit).place == Place::BeforeDebrief => {
                hurried || !patient
            }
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
    pub(super) fn publish(&mut self, now: Micros) {
        for seat in 0..self.plan.players {
            let mut step = self.step(now, seat);
            let Some(occupant) = self.seats.0[seat].as_mut().filter(|occupant| occupant.peer.confirmed)
            else {
                continue;
            };
            let needs_the_disk = step
                .as_ref()
                .is_none_or(|Shown { key, step, .. }| *step != Step::Playing && Some(*key) != occupant.shown);
            if self.unstored == 0 {
                for attempt in occupant.logs_taken.drain(..) {
                    occupant.peer.connection.post(&ToClient::LogStored(attempt));
                }
            } else if needs_the_disk {
                step = self.storage_trouble.is_some().then_some(Shown {
                    key: 0,
                    step: Step::Waiting(Wait::Storage),
                    layout: Layout::Plain,
                    visit: None,
                });
            }
            let Some(Shown { key, step, layout, visit }) =
                step.filter(|step| Some(step.key) != occupant.shown)
            else {
                continue;
            };
            (occupant.shown, self.active[seat]) = (Some(key), now);
            occupant.must_act = !matches!(step, Step::Waiting(_) | Step::Playing | Step::Done(_));
            let message = if layout == Layout::Plain {
                ToClient::Step(key, step)
            } else {
                ToClient::LaidOut(key, step, layout)
            };
            occupant.peer.connection.post(&message);
            let open = &mut self.open_pages[seat];
            if visit != open.map(|(visit, _)| visit) {
                *open = visit.map(|visit| (visit, now));
            }
        }
    }
}
