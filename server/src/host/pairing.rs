//! How a series fills its sessions from the queue.

use snapback_shared::time::Micros;

use super::lobby::Lobby;

/// The terms of a series. A host without them has one session, whose seats go to people as they come.
#[derive(Clone, Copy, Debug)]
pub struct Pairing {
    /// How many sessions are still to begin.
    pub sessions: usize,
    /// After this long in the queue, someone gets bots for partners.
    pub bot_after: Option<Micros>,
    /// How long a session waits for someone who is away.
    pub patience: Micros,
}

impl Pairing {
    /// How many of the queue would begin a session now, if any would. It has `wanted` seats for people.
    pub(super) fn party(&self, now: Micros, lobby: &Lobby, wanted: usize) -> Option<usize> {
        let longest_wait = now - lobby.queue(now).map(|guest| guest.since).min()?;
        let count = lobby.queue(now).count().min(wanted);
        let gets_bots = self.bot_after.is_some_and(|after| longest_wait >= after);
        (self.sessions > 0 && (count == wanted || gets_bots)).then_some(count)
    }
}
