//! A session's seats, and the clients in them. Whose a seat is stands in the record; this is only who is connected.

use std::net::SocketAddr;
use std::ops::{Index, IndexMut};

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::{Exit, StepKey};
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;
use snapback_study::entries::{PageVisit, Person};

use crate::peer::Peer;
use crate::round::Peers;

/// A client in a seat.
pub(super) struct Occupant {
    pub person: Person,
    pub peer: Peer,
    pub ready: bool,
    /// How often they have said that they are. It can be taken back before they are shown anything else.
    pub times_ready: usize,
    /// The step last sent.
    pub shown: Option<StepKey>,
    /// Whether that waits for their reply.
    pub must_act: bool,
    /// How their part ended and when, while they are being told.
    pub leaving: Option<(Exit, Micros)>,
    /// Draw logs for which a receipt is owed, once they are stored.
    pub logs_taken: Vec<AttemptId>,
}

impl Occupant {
    pub(super) fn new(person: Person, peer: Peer) -> Self {
        Self {
            person,
            peer,
            ready: false,
            times_ready: 0,
            shown: None,
            must_act: false,
            leaving: None,
            logs_taken: Vec::new(),
        }
    }
}

/// One seat.
#[derive(Default)]
pub(super) struct SeatState {
    pub occupant: Option<Occupant>,
    /// The page that it was last sent, and when. A break goes on while its client reconnects.
    pub open_page: Option<(PageVisit, Micros)>,
    /// When it last had a client, was asked to do something new, or had input.
    pub active: Micros,
    /// When it last lost its client.
    pub vacated: Micros,
    /// Whether it has had no client since before the session ended for want of another. Its holder may have dropped out too.
    pub is_missed: bool,
}

impl SeatState {
    /// How long it has had a page.
    pub(super) fn time_on(&self, now: Micros, visit: PageVisit) -> Micros {
        match self.open_page {
            Some((open, since)) if open == visit => now - since,
            _ => 0,
        }
    }
}

pub(super) struct Seats(Vec<SeatState>);

impl Seats {
    pub(super) fn new(now: Micros, count: usize) -> Self {
        Self((0..count).map(|_| SeatState { active: now, vacated: now, ..SeatState::default() }).collect())
    }

    pub(super) fn occupant(&self, seat: Seat) -> Option<&Occupant> {
        self.0[seat].occupant.as_ref()
    }

    pub(super) fn occupant_mut(&mut self, seat: Seat) -> Option<&mut Occupant> {
        self.0[seat].occupant.as_mut()
    }

    pub(super) fn occupants(&self) -> impl Iterator<Item = &Occupant> {
        self.0.iter().filter_map(|state| state.occupant.as_ref())
    }

    pub(super) fn occupants_mut(&mut self) -> impl Iterator<Item = &mut Occupant> {
        self.0.iter_mut().filter_map(|state| state.occupant.as_mut())
    }

    pub(super) fn are_all_occupied(&self) -> bool {
        self.0.iter().all(|state| state.occupant.is_some())
    }

    /// The seat whose client has this address.
    pub(super) fn at(&self, address: SocketAddr) -> Option<Seat> {
        self.occupants()
            .find(|occupant| occupant.peer.address == address)
            .map(|occupant| occupant.person.seat)
    }

    /// Has everyone asked for Ready again.
    pub(super) fn take_back_ready(&mut self) {
        for occupant in self.occupants_mut() {
            occupant.ready = false;
        }
    }

    /// Has nobody count as away or idle before now.
    pub(super) fn excuse_until(&mut self, now: Micros) {
        for state in &mut self.0 {
            state.active = now;
        }
    }
}

impl Index<Seat> for Seats {
    type Output = SeatState;

    fn index(&self, seat: Seat) -> &SeatState {
        &self.0[seat]
    }
}

impl IndexMut<Seat> for Seats {
    fn index_mut(&mut self, seat: Seat) -> &mut SeatState {
        &mut self.0[seat]
    }
}

impl Peers for Seats {
    fn peer(&mut self, seat: Seat) -> Option<&mut Peer> {
        self.occupant_mut(seat).map(|occupant| &mut occupant.peer)
    }
}
