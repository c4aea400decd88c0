//! The lobby, through which everyone comes: they consent, are screened, and wait for their seat. People know it as the
//! waiting room.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde::Serialize;
use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::{Hello, Token};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Farewell, TokenDigest, same_id};

use super::guest::{Guest, News, Purpose, Stage};
use super::pairing::Outlook;
use super::sessions::SeatId;
use crate::peer::Peer;
use crate::session::Setup;

/// The most people in it. Anyone further who has no seat is told that the server is full.
const MOST_GUESTS: usize = 200;

/// How a series' lobby stands.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LobbyStatus {
    /// The plan's name.
    pub plan: String,
    /// The join code.
    pub code: String,
    /// How many complete sessions it is to have.
    pub sessions_wanted: usize,
    /// How many it has.
    pub sessions_complete: usize,
    /// How many may begin now. It rises when one ends early.
    pub sessions_left: usize,
    /// Whether the experimenter has paused all sessions, so that none begins.
    pub paused: bool,
    /// Whether the experimenter has ended all sessions.
    pub ended: bool,
    /// Whether it needs nobody more, or the experimenter has ended it.
    pub closed: bool,
    /// What is wrong with the study's folder.
    pub warnings: Vec<String>,
    /// People who are reading the consent text, or being screened.
    pub arriving: usize,
    /// How long each person in the queue has waited.
    pub waited_s: Vec<u32>,
    /// How many have left without a seat since this server started, by their way of ending.
    pub left: BTreeMap<&'static str, usize>,
}

#[derive(Default)]
pub(super) struct Lobby {
    guests: Vec<Guest>,
}

impl Lobby {
    pub(super) fn is_empty(&self) -> bool {
        self.guests.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.guests.len() >= MOST_GUESTS
    }

    pub(super) fn add(&mut self, guest: Guest) {
        self.guests.push(guest);
    }

    pub(super) fn remove(&mut self, token: Token) {
        self.guests.retain(|guest| guest.identity.token != token);
    }

    /// Drops whoever has this address, unless they have this token.
    pub(super) fn free_address(&mut self, address: SocketAddr, token: Token) {
        self.guests.retain(|guest| guest.peer.address != address || guest.identity.token == token);
    }

    pub(super) fn with_token(&self, token: Token) -> Option<&Guest> {
        self.guests.iter().find(|guest| guest.identity.token == token)
    }

    /// Whoever has given this id, and is not on their way out.
    pub(super) fn with_id(&self, id: &str) -> Option<&Guest> {
        let has_id =
            |guest: &Guest| guest.identity.participant.as_deref().is_some_and(|own| same_id(own, id));
        self.guests.iter().find(|guest| has_id(guest) && !guest.is_leaving())
    }

    /// The guest for whom a seat is kept.
    pub(super) fn heading_for(&self, seat_id: SeatId) -> Option<&Guest> {
        self.guests.iter().find(|guest| guest.kept_seat() == Some(seat_id))
    }

    /// Gives the guest who says hello a new connection, unless they ask for none. Returns the connection's number, if they are a guest.
    pub(super) fn reconnect(&mut self, now: Micros, from: SocketAddr, hello: &Hello) -> Option<u32> {
        let guest = self.guests.iter_mut().find(|guest| guest.identity.token == hello.identity.token)?;
        // A page that was reloaded counts its connections from 0 again, and may have the same address.
        if !guest.peer.has_answered(from, hello) || guest.is_away(now) && guest.peer.confirmed {
            guest.reconnect(now, Peer::new(now, from, hello));
        }
        Some(guest.peer.number)
    }

    /// Takes a datagram off the wire.
    pub(super) fn arrive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if let Some(guest) = self.guests.iter_mut().find(|guest| guest.peer.address == from) {
            guest.peer.arrive(now, datagram);
            guest.due = now;
        }
    }

    /// Does all that is due, and returns what has happened to whom.
    pub(super) fn poll(
        &mut self,
        now: Micros,
        setup: &Setup,
        outlook: Outlook,
        out: &mut Outbox,
    ) -> Vec<(Purpose, News)> {
        let mut all = Vec::new();
        for guest in self.guests.iter_mut().filter(|guest| guest.due <= now) {
            let purpose = guest.purpose;
            guest.poll(now, setup, outlook, out, &mut |news| all.push((purpose, news)));
        }
        for guest in self.guests.extract_if(.., |guest| guest.is_gone(now)) {
            if guest.peer.confirmed && !guest.is_leaving() {
                all.push((guest.purpose, News::Gone));
            }
        }
        all
    }

    /// When it next has something to do.
    pub(super) fn due(&self) -> Micros {
        self.guests.iter().map(|guest| guest.due).min().unwrap_or(Micros::MAX)
    }

    /// Takes out someone whose seat is kept for them, and who may now have it.
    pub(super) fn take_cleared(&mut self, now: Micros) -> Option<(SeatId, Guest)> {
        let index =
            self.guests.iter().position(|guest| guest.kept_seat().is_some() && guest.is_cleared(now))?;
        let guest = self.guests.remove(index);
        Some((guest.kept_seat()?, guest))
    }

    /// Those who could be paired this moment. Their content has arrived, so they keep no partner waiting.
    /// Whoever has waited longest comes first.
    pub(super) fn queue(&self, now: Micros) -> Vec<&Guest> {
        let is_ready = |guest: &&Guest| {
            guest.purpose == Purpose::Queue && guest.is_cleared(now) && guest.peer.connection.backlog() == 0
        };
        let mut queue: Vec<&Guest> = self.guests.iter().filter(is_ready).collect();
        queue.sort_by_key(|guest| guest.since);
        queue
    }

    /// Takes out the guest with this token.
    pub(super) fn take(&mut self, token: Token) -> Option<Guest> {
        let index = self.guests.iter().position(|guest| guest.identity.token == token)?;
        Some(self.guests.remove(index))
    }

    /// Learns that the end of someone's visit is on the disk.
    pub(super) fn release_last_page(&mut self, now: Micros, token: TokenDigest) {
        for guest in self.guests.iter_mut().filter(|guest| TokenDigest::of(guest.identity.token) == token) {
            guest.awaits_storage = false;
            guest.due = now;
        }
    }

    /// Shows their last page to those who are `wanted`, unless they are leaving already.
    pub(super) fn send_away(&mut self, now: Micros, farewell: Farewell, wanted: impl Fn(&Guest) -> bool) {
        for guest in self.guests.iter_mut().filter(|guest| wanted(guest) && !guest.is_leaving()) {
            guest.enter(now, Stage::Leaving(farewell));
        }
    }

    /// How many are reading the consent text or being screened, and how many seconds each of the others has waited.
    pub(super) fn count(&self, now: Micros) -> (usize, Vec<u32>) {
        let mut arriving = 0;
        let mut waited_s = Vec::new();
        for guest in self.guests.iter().filter(|guest| guest.peer.confirmed && !guest.is_away(now)) {
            match guest.stage {
                Stage::Consenting | Stage::Screening(_) => arriving += 1,
                Stage::Cleared => waited_s.push(((now - guest.since) / SECOND) as u32),
                Stage::Leaving(_) => {}
            }
        }
        (arriving, waited_s)
    }
}
