//! What a session does when a technique's script fails: the round does not go on without it, and the record says why.

use snapback_shared::protocol::message::{AttemptId, ToClient};
use snapback_shared::sim::Seat;
use snapback_shared::technique::NO_TECHNIQUE;
use snapback_shared::time::Micros;
use snapback_study::entries::{Action, Entry};

use super::{Order, Session};

/// A round whose technique has failed this often is given up, so that a session that nobody watches goes on.
const MOST_FAULTS: usize = 3;
const MOST_CHARS: usize = 400;

/// One attempt's.
pub(super) struct TechniqueFault {
    attempt: AttemptId,
    position: u32,
    cause: String,
}

impl Session {
    /// The file, the line and the cause of the first failure of a technique, if there has been one.
    pub fn technique_fault(&self) -> Option<&str> {
        self.technique_faults.first().map(|fault| fault.cause.as_str())
    }

    /// Takes in a client's word that its technique has failed.
    pub(super) fn hear_of_technique_fault(
        &mut self,
        now: Micros,
        seat: Seat,
        attempt: AttemptId,
        cause: &str,
    ) {
        let Some(latest) = self.progress().attempts.last().filter(|latest| latest.id == attempt) else {
            return;
        };
        let planned = self.procedure.rounds().nth(latest.round as usize - 1);
        if planned.is_some_and(|round| round.seats[seat].technique != NO_TECHNIQUE) {
            self.take_technique_fault(now, cause);
        }
    }

    /// Takes in a failure in the latest attempt. Word of one in its last moments can come after its end, and is then only noted.
    pub(super) fn take_technique_fault(&mut self, now: Micros, cause: &str) {
        let Some((attempt, position)) = self.progress().attempts.last().map(|it| (it.id, it.round)) else {
            return;
        };
        if self.progress().finished
            || self.technique_faults.last().is_some_and(|fault| fault.attempt == attempt)
        {
            return;
        }
        let cause: String = cause.chars().filter(|letter| !letter.is_control()).take(MOST_CHARS).collect();
        if !self.setup.options.recorded {
            for occupant in self.seats.occupants_mut() {
                occupant.peer.connection.post(&ToClient::TechniqueFailed(cause.clone()));
            }
        }
        let was_on = self.round.is_some();
        let text = format!("The technique failed in round {position}: {cause}");
        self.journal.alert(text.clone());
        self.journal.record(Entry::Acted(Action::Note { text }));
        self.technique_faults.push(TechniqueFault { attempt, position, cause });
        if was_on {
            self.interrupt(now, "its technique failed");
            self.give_up_if_hopeless(position);
        }
    }

    fn give_up_if_hopeless(&mut self, position: u32) {
        if self.technique_faults.iter().filter(|fault| fault.position == position).count() < MOST_FAULTS {
            return;
        }
        // A threshold trial cannot be skipped.
        let (action, done) = match self.permit(Order::Skip { round: position }, &self.progress().rounds()) {
            Ok(skip) => (skip, "it is skipped"),
            Err(_) => (Action::End { left: None }, "the session is ended"),
        };
        self.journal
            .alert(format!("The technique failed {MOST_FAULTS} times in round {position}, so {done}"));
        self.journal.record(Entry::Acted(action));
    }
}
