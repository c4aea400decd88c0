//! What a session of a series does about someone who is away or idle, since nobody is watching; and what the others are told.

use snapback_shared::protocol::step::{Banner, Exit, Wait};
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::Action;
use snapback_study::procedure::Completeness;

use super::Session;
use crate::peer::{PARTING, idle_warning, seconds_until};

/// Someone who is connected may touch nothing for this many times the patience, and never needs to hurry.
const IDLE_FACTOR: Micros = 5;
const LEAST_IDLE: Micros = 600 * SECOND;
/// How long a seat that was given up before any round stays open to the queue. It outlasts its last occupant's goodbye.
const REFILLING: Micros = PARTING + 2 * SECOND;
/// How long a seat whose game has gone is kept for that game alone: time for a reload, or to find a server that was started again.
const OWN_GAME_FIRST: Micros = 10 * SECOND;

fn idle_limit(patience: Micros) -> Micros {
    LEAST_IDLE.max(IDLE_FACTOR * patience)
}

impl Session {
    /// Ends the rounds if someone has been away or idle for too long, so that the others get to their last questions.
    pub(super) fn release_if_left_waiting(&mut self, now: Micros) {
        let Some(patience) = self.setup.patience() else { return };
        if self.progress().finished {
            return;
        }
        let is_troubled = self.journal.trouble.is_some() || self.stopping.is_some();
        if self.round.is_some() || self.progress().paused() || is_troubled {
            return self.seats.excuse_until(now);
        }
        let is_overdue = |&seat: &Seat| self.deadline(seat).is_some_and(|deadline| now > deadline);
        let overdue: Vec<Seat> = (0..self.players()).filter(is_overdue).collect();
        for seat in overdue {
            if self.progress().holder(seat).is_some() {
                let how = if self.peer(seat).is_some() { "has done nothing" } else { "has been away" };
                self.journal.notice_of(seat, &format!("{how} for too long"));
                self.cut_short(now, seat, Exit::Dismissed);
                self.seats[seat].active = now - patience + REFILLING;
            } else if self.rounds_are_left() {
                self.end_for_want_of(seat, &format!("nobody has come for seat {}", seat + 1));
            }
        }
    }

    /// Has whoever is away from a session that has ended for want of another come back, before they count as released.
    pub(super) fn miss_those_away(&mut self) {
        for seat in 0..self.players() {
            self.seats[seat].is_missed = self.setup.pairing.is_some() && self.seats.occupant(seat).is_none();
        }
    }

    /// When a series gives up on a seat, if it is waiting on that one.
    fn deadline(&self, seat: Seat) -> Option<Micros> {
        let patience = self.setup.patience()?;
        let active = self.seats[seat].active;
        match self.seats.occupant(seat).filter(|occupant| occupant.peer.confirmed) {
            Some(occupant) => occupant.must_act.then_some(active + idle_limit(patience)),
            None => self
                .progress()
                .holder(seat)
                .is_none_or(|holder| holder.exit.is_none())
                .then_some(active + patience),
        }
    }

    /// Whether someone who has only the id of a seat's holder must still wait for it. In a lab, the experimenter sees who sits down.
    pub(crate) fn is_kept_for_own_game(&self, now: Micros, seat: Seat) -> bool {
        let kept = self.setup.patience().map_or(0, |patience| OWN_GAME_FIRST.min(patience / 2));
        now - self.seats[seat].vacated < kept
    }

    /// What someone who is ready waits for while every seat has a client.
    pub(super) fn wait_for_partner(&self) -> Wait {
        match self.setup.patience() {
            Some(patience) => Wait::PartnerOrEnd { idle_s: seconds_until(0, idle_limit(patience)) },
            None => Wait::Partner,
        }
    }

    /// What someone who is ready waits for while a seat has no client.
    pub(super) fn wait_for_empty_seats(&self, now: Micros) -> Wait {
        let empty = (0..self.own_bot_seats().start).filter(|&seat| self.seats.occupant(seat).is_none());
        match empty.filter_map(|seat| Some((self.deadline(seat)?, seat))).min() {
            Some((deadline, seat)) if self.progress().holder(seat).is_some() => {
                Wait::Away { left_s: seconds_until(now, deadline) }
            }
            Some((deadline, _)) => Wait::Replacement { left_s: seconds_until(now, deadline) },
            None => Wait::Absent,
        }
    }

    /// Tells each client what stands above its step, if that has changed.
    pub(super) fn publish_banners(&mut self, now: Micros) {
        let early_end = match self.progress().end() {
            _ if self.stored_completeness != Completeness::EndedEarly => None,
            Some(Action::End { left: Some(_) }) => Some(Banner::PartnerLeft),
            _ => Some(Banner::Ended),
        };
        for seat in 0..self.players() {
            let deadline = self.deadline(seat);
            if let Some(occupant) = self.seats.occupant_mut(seat).filter(|it| it.peer.confirmed) {
                let banner = deadline.and_then(|deadline| idle_warning(now, deadline)).or(early_end);
                occupant.peer.show_banner(banner.filter(|_| occupant.leaving.is_none()));
            }
        }
    }
}
