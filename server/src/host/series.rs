//! How far a series has come, and the orders that hold for all of it.

use snapback_shared::time::Micros;
use snapback_study::procedure::Completeness;

use super::pairing::{Outlook, Tally};
use super::{Host, LobbyStatus};
use crate::{Order, Session};

impl Host {
    /// Learns of the series' sessions that finished before it started.
    pub fn count_finished(&mut self, tally: Tally) {
        self.finished = tally;
    }

    /// All of the series' sessions.
    pub fn tally(&self) -> Tally {
        let mut tally = self.finished;
        for (_, session) in self.sessions.unfinished() {
            tally.add(
                session.stored_completeness(),
                session.assignment(),
                !session.progress().attempts.is_empty(),
            );
        }
        tally
    }

    /// How many sessions may begin now.
    pub(super) fn places(&self) -> usize {
        let places =
            self.setup.pairing.filter(|_| !self.is_closed).map_or(0, |pairing| self.tally().places(&pairing));
        if places > 0 && self.first_places() == 0 && !self.awaits_returns() { 0 } else { places }
    }

    /// How many first visits are still wanted. The other places are kept for those who come back.
    pub(super) fn first_places(&self) -> usize {
        let wanted = self
            .setup
            .pairing
            .map_or(0, |pairing| pairing.sessions.div_ceil(self.setup.plan.arrangement.visit_count()));
        wanted.saturating_sub(self.tally().first_visits)
    }

    /// Whether no newcomer will get a seat, even if a session that is under way ends early.
    pub(super) fn wants_only_returns(&self) -> bool {
        let may_end_early = |(_, session): (usize, &Session)| {
            session.assignment().visit == 0 && session.stored_completeness() == Completeness::Underway
        };
        self.first_places() == 0 && !self.sessions.unfinished().any(may_end_early)
    }

    pub(super) fn outlook(&self) -> Outlook {
        let is_under_way =
            |&number: &usize| self.session(number).stored_completeness() == Completeness::Underway;
        let may_replace = !self.is_closed
            && self.setup.pairing.is_some_and(|pairing| self.tally().begun < pairing.max_sessions)
            && self.sessions.running().iter().any(is_under_way);
        let is_open = self.places() > 0 || self.open_seats().next().is_some();
        if !is_open && !may_replace {
            Outlook::Full
        } else if self.is_paused || self.trouble.is_some() {
            Outlook::Held
        } else if is_open {
            Outlook::Open
        } else {
            Outlook::Occupied
        }
    }

    /// Learns why its owner can store no visit or new session, if it cannot; and of files that it has had to pass over.
    pub fn note_folder(&mut self, trouble: Option<String>, passed_over: Vec<String>) {
        self.trouble = trouble;
        self.passed_over = passed_over;
    }

    /// How the lobby stands.
    pub fn lobby_status(&self, now: Micros) -> LobbyStatus {
        let (arriving, waited_s) = self.lobby.count(now);
        LobbyStatus {
            plan: self.setup.plan.name.clone(),
            code: self.code.clone(),
            sessions_wanted: self.setup.pairing.map_or(1, |pairing| pairing.sessions),
            sessions_complete: self.tally().complete,
            sessions_left: self.places(),
            paused: self.is_paused,
            ended: self.is_closed,
            closed: self.outlook() == Outlook::Full,
            warnings: self.trouble.iter().chain(&self.passed_over).cloned().collect(),
            arriving,
            waited_s,
            left: self.log.left.clone(),
        }
    }

    /// Pauses, unpauses or ends every session and the waiting room, or says why not.
    pub fn order_all(&mut self, now: Micros, order: &Order) -> Result<(), String> {
        let before = (self.is_paused, self.is_closed);
        let words = match order {
            Order::Pause | Order::Unpause if self.is_closed => {
                return Err("all sessions have been ended".into());
            }
            Order::Pause => "paused all sessions and the waiting room",
            Order::Unpause => "let all sessions go on",
            Order::End => "ended all sessions, and closed the waiting room",
            _ => return Err("only `pause`, `unpause` and `end` hold for all sessions".into()),
        };
        self.is_paused = *order == Order::Pause;
        self.is_closed |= *order == Order::End;
        let mut is_new = before != (self.is_paused, self.is_closed);
        for number in self.sessions.running().to_vec() {
            let session = self.session(number);
            // One that has played all its rounds has nothing left to end.
            if *order != Order::End || session.takes_newcomers() {
                is_new |= self.order(now, number, order.clone()).is_ok();
            }
        }
        if !is_new {
            return Err("that is so already".into());
        }
        self.log.add(format!("the experimenter {words}"));
        self.next_match = now;
        Ok(())
    }
}
