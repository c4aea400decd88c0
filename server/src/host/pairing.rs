//! The terms of a series, and how it stands against them.

use snapback_shared::protocol::step::Queue;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::Assignment;
use snapback_study::procedure::Completeness;

use crate::peer::seconds_until;

/// The terms of a series. A host without them has one session, whose seats go to people as they come.
#[derive(Clone, Copy, Debug)]
pub struct Pairing {
    /// How many complete sessions it is to have.
    pub sessions: usize,
    /// How many it may begin for that.
    pub max_sessions: usize,
    /// After this long in the queue, someone gets bots for partners.
    pub bot_after: Option<Micros>,
    /// After this long there, they are sent away.
    pub unpaired_after: Micros,
    /// How long a session waits for someone who is away.
    pub patience: Micros,
}

impl Pairing {
    /// The usual terms for so many complete sessions.
    pub fn of(sessions: usize) -> Self {
        Self {
            sessions,
            max_sessions: 2 * sessions,
            bot_after: None,
            unpaired_after: 900 * SECOND,
            patience: 120 * SECOND,
        }
    }

    /// When someone who has queued since then is sent away. A bot that is promised comes first.
    pub(super) fn queue_deadline(&self, since: Micros) -> Micros {
        since + self.unpaired_after.max(self.bot_after.map_or(0, |after| after + 5 * SECOND))
    }

    /// What someone who has queued since then is told.
    pub(super) fn queue(&self, now: Micros, since: Micros, outlook: Outlook) -> Queue {
        let left_s = seconds_until(now, self.queue_deadline(since));
        match (outlook, self.bot_after) {
            (Outlook::Held, _) => Queue::Held,
            (Outlook::Open, Some(after)) => Queue::PartnerOrBot(seconds_until(now, since + after)),
            (Outlook::Open, None) => Queue::Partner(left_s),
            (Outlook::Occupied | Outlook::Full, _) => Queue::Place(left_s),
        }
    }
}

/// What a series has for those who wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Outlook {
    /// There is a seat, or a session is still to begin.
    #[default]
    Open,
    /// Neither, unless a session that is under way ends early.
    Occupied,
    /// It is paused, or cannot store.
    Held,
    /// It needs nobody more.
    Full,
}

/// A count of a series' sessions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those in which anyone has had a seat.
    pub begun: usize,
    /// Those in which the same people played every round, unless they dropped out of a later visit.
    pub complete: usize,
    /// Those that may yet be complete.
    pub under_way: usize,
    /// Those of the last two that are their people's first.
    pub first_visits: usize,
}

impl Tally {
    /// Counts one more. If a later visit ends early after it `has_attempts`, its people cannot come again, and others must make
    /// all their visits in their place.
    pub fn add(&mut self, completeness: Completeness, assignment: Assignment, has_attempts: bool) {
        if assignment.visit > 0 && has_attempts && !completeness.is_promising() {
            self.complete = self.complete.saturating_sub(assignment.visit);
            self.first_visits = self.first_visits.saturating_sub(1);
        }
        self.first_visits += usize::from(completeness.is_promising() && assignment.visit == 0);
        self.begun += 1;
        self.complete += usize::from(completeness == Completeness::Complete);
        self.under_way += usize::from(completeness == Completeness::Underway);
    }

    /// How many more may begin now.
    pub(super) fn places(&self, pairing: &Pairing) -> usize {
        let lacking = pairing.sessions.saturating_sub(self.complete + self.under_way);
        lacking.min(pairing.max_sessions.saturating_sub(self.begun))
    }
}
