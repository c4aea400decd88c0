//! How each person's part ends, and with the last of them the session.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Action, Entry};
use snapback_study::plan::Place;
use snapback_study::procedure::Task;

use super::Session;
use crate::peer::PARTING;

/// How long a participant's goodbye waits for their draw log, or for them to come back for the last page.
const LOG_PATIENCE: Micros = 15 * SECOND;
/// Someone who is connected may take this many times the patience over one step, and never needs to hurry.
const IDLE_FACTOR: Micros = 5;
const LEAST_IDLE: Micros = 600 * SECOND;
/// How long a seat that was given up before any round stays open to the queue. It outlasts its last occupant's goodbye.
const REFILLING: Micros = PARTING + 2 * SECOND;

impl Session {
    /// Whether a pause keeps people from leaving, so that a round can still be repeated.
    pub(super) fn is_held(&self) -> bool {
        self.progress().paused() && !self.was_ended()
    }

    /// Whether the session is held, and has anyone left to hold.
    pub(super) fn waits_for_unpause(&self) -> bool {
        self.is_held() && self.progress().participants.iter().any(|participant| participant.exit.is_none())
    }

    fn was_ended(&self) -> bool {
        self.progress().actions.contains(&Action::End)
    }

    /// Ends the part of someone who has nothing left to do.
    pub(super) fn let_go(&mut self, now: Micros, seat: Seat) {
        self.end_part(now, seat, self.procedure.completeness(self.progress()).exit());
    }

    /// Ends the part of a seat's participant, whether they are connected or not.
    pub(super) fn end_part(&mut self, now: Micros, seat: Seat, exit: Exit) {
        let words = match exit {
            Exit::Stopped => "chose to stop",
            Exit::Dismissed => "gave up the seat",
            _ => "is done",
        };
        let holder = self.progress().holder(seat).filter(|holder| holder.exit.is_none());
        let Some(id) = holder.map(|holder| holder.person.id.clone()) else { return };
        self.journal.notice_of(seat, words);
        self.interrupt(now, "a participant left");
        if let Some(occupant) = self.seats.occupant_mut(seat) {
            occupant.leaving = Some((exit, now));
        }
        let has_played = self.progress().attempts.iter().any(|attempt| attempt.has(&id));
        self.journal.record(Entry::Parted(id, exit));
        if exit == Exit::Stopped && has_played && self.rounds_are_left() {
            self.journal.notice("the session ends early");
            self.journal.record(Entry::Acted(Action::End));
        }
    }

    /// Lets go those who have nothing left to do, and finishes the session when that is everyone.
    pub(super) fn finish_if_done(&mut self, now: Micros) {
        if self.progress().finished || self.takes_newcomers() {
            return;
        }
        let done: Vec<Seat> = (0..self.players()).filter(|&seat| self.may_let_go(now, seat)).collect();
        for seat in done {
            self.let_go(now, seat);
        }
        if self.progress().participants.iter().all(|participant| participant.exit.is_some()) {
            self.journal.record(Entry::Finished);
        }
    }

    /// Whether the session is done with a seat's holder, now that no round is left.
    fn may_let_go(&self, now: Micros, seat: Seat) -> bool {
        let progress = self.progress();
        let Some(holder) = progress.holder(seat).filter(|holder| holder.exit.is_none()) else { return false };
        // A bot stays while people answer, so that the last round can still be repeated.
        let is_answering = |seat: Seat| matches!(self.task(seat), Task::Answer(_) | Task::Read(_));
        if holder.person.kind == PlayerKind::Bot && !self.was_ended() && (0..self.players()).any(is_answering)
        {
            return false;
        }
        let task = self.task(seat);
        let is_patient = now < self.quiet_since + LOG_PATIENCE;
        if self.seats.occupant(seat).is_some() {
            return task == Task::Leave && !(progress.owes_log(seat) && is_patient);
        }
        // An early end waits for nobody, except for those who are finding their way back to a restarted server. With
        // nobody watching, whoever is away has the usual patience instead.
        let just_restarted = is_patient && progress.actions.last() == Some(&Action::Restart);
        let is_hurried = self.was_ended() && !just_restarted && self.setup.patience.is_none();
        // Someone who is away gets a while to come back for the last pages, and as long as it takes for a survey.
        let is_at_last_pages = match task {
            Task::Leave | Task::Debrief => true,
            Task::Read(visit) => self.wording.page(visit).place == Place::BeforeDebrief,
            _ => false,
        };
        is_hurried || is_at_last_pages && !is_patient
    }

    /// With nobody watching, ends the rounds if someone has been away or idle for too long, so that the others get to
    /// their last questions.
    pub(super) fn release_if_left_waiting(&mut self, now: Micros) {
        let Some(patience) = self.setup.patience else { return };
        if !self.has_begun() || self.progress().finished {
            return;
        }
        let is_troubled = self.journal.trouble.is_some() || self.stopping.is_some();
        if self.round.is_some() || self.progress().paused() || is_troubled {
            return self.seats.excuse_until(now);
        }
        let overdue: Vec<Seat> =
            (0..self.players()).filter(|&seat| self.is_overdue(now, seat, patience)).collect();
        for seat in overdue {
            let rounds_are_left = self.rounds_are_left();
            let is_held = self.progress().holder(seat).is_some();
            if !rounds_are_left && matches!(self.task(seat), Task::Debrief | Task::Leave) {
                self.let_go(now, seat);
            } else {
                self.end_part(now, seat, Exit::Dismissed);
            }
            if is_held && self.progress().attempts.is_empty() {
                self.seats[seat].active = now - patience + REFILLING;
            } else if rounds_are_left {
                let line =
                    format!("seat {} has kept the session waiting for too long, so it ends early", seat + 1);
                self.journal.notice(&line);
                self.journal.record(Entry::Acted(Action::End));
            }
        }
    }

    fn is_overdue(&self, now: Micros, seat: Seat, patience: Micros) -> bool {
        let waited = now - self.seats[seat].active;
        match self.seats.occupant(seat).filter(|occupant| occupant.peer.confirmed) {
            Some(occupant) => occupant.must_act && waited > LEAST_IDLE.max(IDLE_FACTOR * patience),
            None => {
                self.progress().holder(seat).is_none_or(|holder| holder.exit.is_none()) && waited > patience
            }
        }
    }
}
