//! A host's sessions, and whose turn it is. A bug in one session's code stops that session alone.

use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use snapback_shared::net::Outbox;
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;

use crate::Session;

/// A seat in one of a host's sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SeatId {
    pub session: usize,
    pub seat: Seat,
}

struct Scheduled {
    session: Session,
    due: Micros,
    /// Whether it needed attention after its last turn.
    flagged: bool,
    broken: bool,
}

/// By their number from 0, in the order in which they were added.
#[derive(Default)]
pub(super) struct Sessions {
    all: Vec<Scheduled>,
    /// Those that still get turns.
    running: Vec<usize>,
    /// Those that a bug has stopped. They can be resumed, so their people keep their seats.
    broken: Vec<usize>,
    /// Those that have come to need attention since the list was last cleared.
    pub roused: Vec<usize>,
}

impl Sessions {
    pub(super) fn add(&mut self, now: Micros, session: Session) -> usize {
        self.running.push(self.all.len());
        self.all.push(Scheduled { session, due: now, flagged: false, broken: false });
        self.all.len() - 1
    }

    pub(super) fn get(&self, number: usize) -> &Session {
        &self.all[number].session
    }

    /// A session, which then gets a turn.
    pub(super) fn visit(&mut self, number: usize) -> &mut Session {
        let scheduled = &mut self.all[number];
        scheduled.due = 0;
        scheduled.flagged = false;
        &mut scheduled.session
    }

    pub(super) fn is_broken(&self, number: usize) -> bool {
        self.all[number].broken
    }

    pub(super) fn mark_broken(&mut self, number: usize) {
        self.all[number].broken = true;
        self.all[number].due = 0;
    }

    /// The numbers of those that still get turns, the oldest first.
    pub(super) fn running(&self) -> &[usize] {
        &self.running
    }

    /// Those that are running or broken, each with its number, the newest first.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = (usize, &Session)> {
        self.running.iter().rev().chain(&self.broken).map(|&number| (number, self.get(number)))
    }

    /// The seat whose client has this address.
    pub(super) fn seat_at(&self, address: SocketAddr) -> Option<SeatId> {
        self.running
            .iter()
            .find_map(|&session| Some(SeatId { session, seat: self.get(session).seat_at(address)? }))
    }

    /// Works on a session, which then gets a turn. There is no result if it broke.
    pub(super) fn guarded<T>(&mut self, number: usize, work: impl FnOnce(&mut Session) -> T) -> Option<T> {
        let scheduled = &mut self.all[number];
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut scheduled.session)));
        scheduled.broken |= result.is_err();
        scheduled.due = 0;
        result.ok()
    }

    /// The one that has been due longest, or will be due first, and when.
    pub(super) fn next_due(&self) -> Option<(Micros, usize)> {
        self.running.iter().map(|&number| (self.all[number].due, number)).min()
    }

    /// Gives a session its turn. Returns whether it has finished with that.
    pub(super) fn take_turn(&mut self, now: Micros, number: usize, out: &mut Outbox) -> bool {
        if !self.is_broken(number)
            && let Some(due) = self.guarded(number, |session| session.poll(now, out))
        {
            self.all[number].due = due.max(now + 1);
        }
        let Scheduled { session, flagged, broken, .. } = &mut self.all[number];
        let was_flagged = std::mem::replace(flagged, session.needs_attention());
        let has_ended = session.over() || *broken;
        if *flagged && !was_flagged || has_ended {
            self.roused.push(number);
        }
        if has_ended {
            session.shed();
            self.running.retain(|&other| other != number);
            if *broken {
                self.broken.push(number);
            }
        }
        has_ended && !*broken && session.finished()
    }
}
