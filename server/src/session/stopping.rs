//! How a session stops before its end: it waits for the last draw logs, and then says goodbye.

use snapback_shared::protocol::message::ToClient;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::Progress;

use super::seats::Seats;

/// How long it waits for draw logs.
const LOG_WAIT: Micros = 4 * SECOND;
/// A client that has heard the goodbye goes silent, so there is no receipt to wait for: only time for a repeat.
const GOODBYE_WAIT: Micros = 250 * MS;

/// How far it has come, and since when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stopping {
    CollectingLogs(Micros),
    SayingGoodbye(Micros),
    Stopped,
}

impl Stopping {
    pub(super) fn advance(&mut self, now: Micros, progress: &Progress, seats: &mut Seats) {
        match *self {
            Self::CollectingLogs(since) if !is_log_owed(progress, seats) || now > since + LOG_WAIT => {
                for occupant in seats.occupants_mut() {
                    occupant.peer.connection.post(&ToClient::Stopping);
                }
                *self = Self::SayingGoodbye(now);
            }
            Self::SayingGoodbye(since) if now > since + GOODBYE_WAIT => *self = Self::Stopped,
            _ => {}
        }
    }
}

fn is_log_owed(progress: &Progress, seats: &Seats) -> bool {
    seats.occupants().any(|occupant| progress.owes_log(occupant.person.seat))
}
