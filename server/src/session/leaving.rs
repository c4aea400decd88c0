//! How each person's part ends, and with the last of them the session.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Action, Entry};
use snapback_study::plan::Place;
use snapback_study::procedure::Task;

use super::Session;

/// How long a participant's goodbye waits for their draw log, or for them to come back for the last page.
const LOG_PATIENCE: Micros = 15 * SECOND;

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
        self.progress().end().is_some()
    }

    /// Ends the part of someone who has nothing left to do.
    pub(super) fn let_go(&mut self, now: Micros, seat: Seat) {
        let (progress, flow) = (self.progress(), &self.setup.plan.flow);
        let Some(holder) = progress.holder(seat) else { return };
        if flow.screens_out(progress, holder) {
            return self.end_part(now, seat, Exit::ScreenedOut);
        }
        let (_, failed) = flow.attention_checks(progress.answers.of(&holder.person.id));
        self.end_part(now, seat, self.procedure.completeness(progress).exit(flow.excludes(failed)));
    }

    /// Whether all that is left for a seat's holder is to read the last pages.
    pub(super) fn is_at_last_pages(&self, seat: Seat) -> bool {
        match self.task(seat) {
            _ if self.seats[seat].is_missed && self.seats.occupant(seat).is_none() => false,
            Task::Leave | Task::Debrief => true,
            Task::Read(visit) => self.wording.page(visit).place == Place::BeforeDebrief,
            _ => false,
        }
    }

    /// Ends the part of someone who has stopped, or been given up on. One who had done all that is asked of them has finished.
    pub(super) fn cut_short(&mut self, now: Micros, seat: Seat, exit: Exit) {
        if self.is_at_last_pages(seat) {
            self.let_go(now, seat);
        } else {
            self.end_part(now, seat, exit);
        }
    }

    /// Ends the part of a seat's participant, whether they are connected or not.
    pub(super) fn end_part(&mut self, now: Micros, seat: Seat, exit: Exit) {
        let words = match exit {
            Exit::Stopped => "chose to stop",
            Exit::Dismissed => "gave up the seat",
            Exit::ScreenedOut => "is screened out by their answers",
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
        self.journal.record(Entry::Parted(id.clone(), exit));
        // In a lab, a seat that the experimenter frees goes to a newcomer.
        let nobody_follows = exit == Exit::Stopped || self.setup.pairing.is_some();
        if has_played && nobody_follows && self.rounds_are_left() {
            self.end_for_want_of(seat, &format!("{id} has left"));
        } else if self.assignment().visit > 0
            && self.setup.pairing.is_none()
            && self.players() > 1
            && self.rounds_are_left()
        {
            self.alert(format!(
                "Seat {}: {id} has left, and no newcomer can join a later visit. End the session, or serve another with --bots",
                seat + 1
            ));
        }
    }

    /// Ends the part of those whose answers show that the study is not for them.
    pub(super) fn screen_out_by_answers(&mut self, now: Micros) {
        for seat in 0..self.players() {
            if self
                .progress()
                .holder(seat)
                .is_some_and(|holder| self.setup.plan.flow.screens_out(self.progress(), holder))
                && self.task(seat) == Task::BeScreenedOut
            {
                self.end_part(now, seat, Exit::ScreenedOut);
            }
        }
    }

    /// Plays no more rounds, because of a seat.
    pub(super) fn end_for_want_of(&mut self, seat: Seat, why: &str) {
        self.journal.notice(&format!("the session ends early, since {why}"));
        self.journal.record(Entry::Acted(Action::End { left: Some(seat + 1) }));
        self.miss_those_away();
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
        let is_hurried = self.was_ended() && !just_restarted && self.setup.pairing.is_none();
        // Someone who is away gets a while to come back for the last pages, and as long as it takes for a survey.
        is_hurried || self.is_at_last_pages(seat) && !is_patient
    }
}
