//! A session's dealings with the clients in its seats: what they say, what they are sent between snapshots, and
//! when they count as gone.

use std::net::SocketAddr;

use snapback_shared::net::{Outbox, blockage};
use snapback_shared::protocol::message::ToServer;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;

use super::Session;
use crate::peer::{Heard, PARTING, SILENCE};

/// A client that lets this many bytes pile up unacknowledged, beyond the content, is dropped.
const MAX_BACKLOG: usize = 1 << 20;

impl Session {
    /// The seat whose client has this address.
    pub(crate) fn seat_at(&self, address: SocketAddr) -> Option<Seat> {
        self.seats.at(address)
    }

    /// Takes a seat's datagram off the wire.
    pub(crate) fn arrive(&mut self, now: Micros, seat: Seat, datagram: &[u8]) {
        if let Some(occupant) = self.seats.occupant_mut(seat) {
            occupant.peer.arrive(now, datagram);
        }
    }

    /// The longest of its links' queues in datagrams, and of its connections' backlogs in bytes.
    pub fn longest_queues(&self) -> (usize, usize) {
        let peers = || self.seats.occupants().map(|occupant| &occupant.peer);
        let datagrams = peers().map(|peer| peer.up.queued().max(peer.down.queued())).max();
        let bytes = peers().map(|peer| peer.connection.backlog()).max();
        (datagrams.unwrap_or(0), bytes.unwrap_or(0))
    }

    /// Takes in all that a seat's link lets through.
    pub(super) fn receive_from(&mut self, now: Micros, seat: Seat, out: &mut Outbox) {
        while let Some(occupant) = self.seats.occupant_mut(seat) {
            let tick = self.round.as_ref().map(|round| round.tick);
            match occupant.peer.next(now, tick, &self.setup.welcome) {
                None => return,
                Some(Heard::Inputs(arrived, body)) => {
                    if let Some(round) = &mut self.round {
                        round.receive(arrived, seat, body, &mut occupant.peer);
                    }
                }
                Some(Heard::Connected) => {
                    self.journal.notice_of(seat, "is back");
                    self.review = now;
                }
                Some(Heard::Message(message)) => {
                    self.handle_message(now, seat, message, out);
                    self.review = now;
                }
            }
        }
    }

    fn handle_message(&mut self, now: Micros, seat: Seat, message: ToServer, out: &mut Outbox) {
        match message {
            ToServer::Reply(key, reply) => self.take_reply(now, seat, key, &reply),
            ToServer::Log(attempt, log) => self.take_log(seat, attempt, &log),
            ToServer::Tune(key, value) => self.tune(now, seat, &key, &value),
            ToServer::Stop if !self.is_being_left(seat) => self.cut_short(now, seat, Exit::Stopped),
            ToServer::TechniqueFailed(attempt, cause) => {
                self.hear_of_technique_fault(now, seat, attempt, &cause)
            }
            ToServer::Active => self.seats[seat].active = now,
            ToServer::Hidden(true) => self.hide(now, seat),
            ToServer::Leave => {
                if let Some(occupant) = self.seats.occupant_mut(seat) {
                    occupant.peer.see_off(now, out);
                }
                self.vacate(now, seat, "closed the game");
            }
            ToServer::Stop | ToServer::Hidden(false) | ToServer::FrameRate(_) | ToServer::Computer(_) => {}
        }
    }

    /// Drops a seat's client, if it has one. The seat stays its holder's.
    pub(crate) fn vacate(&mut self, now: Micros, seat: Seat, why: &str) {
        let Some(occupant) = self.seats.occupant(seat) else { return };
        if occupant.leaving.is_none() && occupant.peer.confirmed && self.stopping.is_none() {
            self.quiet_since = now;
            self.journal.notice_of(seat, why);
        }
        self.interrupt(now, &format!("seat {} {why}", seat + 1));
        self.seats[seat].occupant = None;
        self.seats[seat].vacated = now;
        self.seats[seat].active = now;
        self.review = now;
    }

    /// Tells of any seat whose long messages do not get through. Its game says so too, and gives up.
    pub(super) fn report_blockages(&mut self, now: Micros) {
        for occupant in self.seats.occupants_mut() {
            if occupant.peer.is_newly_blocked(now, self.round.is_some()) {
                self.journal.alert(format!("Seat {}: {}", occupant.person.seat + 1, blockage::ADVICE));
            }
        }
    }

    pub(super) fn drop_silent_clients(&mut self, now: Micros) {
        for seat in 0..self.players() {
            let Some(occupant) = self.seats.occupant(seat) else { continue };
            let is_silent = now - occupant.peer.heard > SILENCE;
            let overstays =
                self.journal.is_stored() && occupant.leaving.is_some_and(|(_, since)| now - since > PARTING);
            let is_swamped =
                occupant.peer.connection.backlog() > MAX_BACKLOG + self.setup.welcome.content.len();
            if is_silent || overstays || is_swamped {
                self.vacate(now, seat, "lost the connection");
            }
        }
    }

    /// Sends what is due besides snapshots, and returns when that next is.
    pub(super) fn send_due(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let mut next = Micros::MAX;
        for occupant in self.seats.occupants_mut().filter(|occupant| occupant.peer.confirmed) {
            next = next.min(occupant.peer.send_due(now, self.round.is_some(), out));
        }
        next
    }
}
