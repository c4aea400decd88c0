//! The waiting room: people consent, are screened, and queue until a session takes them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use serde::Serialize;
use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::{Answer, Hello, PlayerKind, Refusal};
use snapback_shared::protocol::layout::Exit;
use snapback_shared::protocol::message::pack_content;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::comparable_id;
use snapback_study::plan::{Plan, Screening};

use super::guest::{Guest, Stage};
use crate::gate::Gate;
use crate::peer::Peer;
use crate::session::same_id;

/// The most people in the room. Anyone further is told that the server is full.
pub const MOST_WAITING: usize = 200;

/// That an id has had a seat in some session.
#[derive(Clone, Copy)]
pub struct EarlierPart {
    /// How that ended, if it has.
    pub exit: Option<Exit>,
}

/// How a host fills its sessions.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// The one join code.
    pub code: String,
    /// How many sessions are still to begin.
    pub sessions: usize,
    /// The seats of each that are for the server's own bots in any case.
    pub bots: usize,
    /// After this long in the queue, someone gets bots for partners.
    pub bot_after: Option<Micros>,
    /// How long a session waits for someone who is away.
    pub patience: Micros,
    /// The ids of those who have taken part before, each with how that ended if it was in this series.
    pub earlier_ids: Vec<(String, Option<Exit>)>,
}

/// How the room stands.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RoomStatus {
    /// The plan's name.
    pub plan: String,
    /// The join code.
    pub code: String,
    /// Sessions that are still to begin.
    pub sessions_left: usize,
    /// People who are reading the consent text, or being screened.
    pub arriving: usize,
    /// How long each person in the queue has waited.
    pub waited_s: Vec<u32>,
    /// How many have left the room without a seat since this server started, by their way of ending.
    pub left: BTreeMap<&'static str, usize>,
}

pub struct Room {
    pub pairing: Pairing,
    pub gate: Gate,
    pub notices: Vec<String>,
    plan: Arc<Plan>,
    /// What someone must manage to get any of the seats that are for people.
    limits: Option<Screening>,
    content: Vec<u8>,
    earlier_ids: BTreeMap<String, Option<Exit>>,
    guests: Vec<Guest>,
    left: BTreeMap<&'static str, usize>,
}

impl Room {
    pub fn new(plan: Arc<Plan>, pairing: Pairing) -> Self {
        Self {
            earlier_ids: pairing.earlier_ids.iter().map(|(id, exit)| (comparable_id(id), *exit)).collect(),
            limits: plan.screening(0..plan.players - pairing.bots),
            content: pack_content(&plan.content),
            pairing,
            plan,
            gate: Gate::default(),
            notices: Vec::new(),
            guests: Vec::new(),
            left: BTreeMap::new(),
        }
    }

    /// Answers someone whom no session has a seat for. `earlier` is the part that their id has had in a session.
    pub fn admit(
        &mut self,
        now: Micros,
        from: SocketAddr,
        hello: &Hello,
        earlier: Option<EarlierPart>,
        is_full: bool,
    ) -> Result<Answer, Refusal> {
        let Hello { identity, connection, enrolled } = hello;
        let peer = || Peer::new(from, *connection, now);
        if let Some(guest) = self.guests.iter_mut().find(|guest| guest.identity.token == identity.token) {
            // Unless the welcome was lost, or this hello was overtaken by a later one.
            if guest.peer.address != from
                || guest.peer.number < *connection
                || guest.is_away(now) && guest.peer.confirmed
            {
                guest.reconnect(peer());
            }
            let number = guest.peer.number;
            self.guests.retain(|other| other.peer.address != from || other.identity.token == identity.token);
            return Ok(Answer::Welcome(number));
        } else if !self.gate.lets_in(now, from, hello, &self.pairing.code)? {
            return Ok(Answer::Wait);
        }
        let id = identity.participant.as_deref();
        let stored = || Some(EarlierPart { exit: *self.earlier_ids.get(&comparable_id(id?))? });
        let earlier = earlier.or_else(stored);
        // Only for a code is it worth the risk of thanking a namesake who has not played.
        let earned =
            earlier.and_then(|part| part.exit).filter(|exit| self.plan.completion.contains_key(exit));
        if let Some(exit) = earned {
            return self.admit_to_leave(now, from, hello, exit);
        } else if *enrolled {
            return Err(Refusal::Over);
        }
        let is_namesake =
            |guest: &Guest| id.zip(guest.identity.participant.as_deref()).is_some_and(|(a, b)| same_id(a, b));
        if earlier.is_some() {
            return Err(Refusal::Taken);
        } else if let Some(other) = self.guests.iter().find(|guest| is_namesake(guest) && !guest.is_away(now))
        {
            return self
                .gate
                .doubts(now, identity.token, &other.peer)
                .then_some(Answer::Wait)
                .ok_or(Refusal::Taken);
        } else if is_full && identity.kind == PlayerKind::Bot {
            return Err(Refusal::Full);
        }
        self.guests.retain(|guest| !is_namesake(guest) && guest.peer.address != from);
        if self.guests.len() >= MOST_WAITING {
            return Err(Refusal::Full);
        }
        let mut guest = Guest::new(now, identity.clone(), peer(), &self.plan, self.limits);
        if is_full {
            guest.stage = Stage::Leaving(Exit::Unpaired);
        }
        self.guests.push(guest);
        Ok(Answer::Welcome(*connection))
    }

    /// Lets someone whose part in a session is over come in for their last page, which they may have missed.
    pub fn admit_to_leave(
        &mut self,
        now: Micros,
        from: SocketAddr,
        hello: &Hello,
        exit: Exit,
    ) -> Result<Answer, Refusal> {
        let is_known = self.guests.iter().any(|guest| guest.identity.token == hello.identity.token);
        if !is_known && self.guests.len() < MOST_WAITING {
            let mut guest = Guest::new(
                now,
                hello.identity.clone(),
                Peer::new(from, hello.connection, now),
                &self.plan,
                None,
            );
            (guest.stage, guest.was_seated) = (Stage::Leaving(exit), true);
            self.guests.push(guest);
        } else if !is_known {
            return Ok(Answer::Wait);
        }
        self.admit(now, from, hello, None, false)
    }

    pub fn has_address(&self, address: SocketAddr) -> bool {
        self.guests.iter().any(|guest| guest.peer.address == address)
    }

    pub fn lose_address(&mut self, address: SocketAddr) {
        self.guests.retain(|guest| guest.peer.address != address);
    }

    pub fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if let Some(guest) = self.guests.iter_mut().find(|guest| guest.peer.address == from) {
            guest.peer.arrive(now, datagram);
            guest.due = now;
        }
    }

    /// Does all that is due, and returns when that next is.
    pub fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        self.gate.send(out);
        for guest in self.guests.iter_mut().filter(|guest| guest.due <= now) {
            self.notices.extend(guest.poll(now, &self.plan, &self.content, out));
        }
        let gone = self.guests.extract_if(.., |guest| guest.is_gone(now));
        for gone in gone.filter(|guest| guest.peer.confirmed && !guest.was_seated) {
            let how =
                if let Stage::Leaving(exit) = gone.stage { Exit::NAMED[exit as usize].0 } else { "gone" };
            *self.left.entry(how).or_default() += 1;
            self.notices.push(format!("someone left the waiting room: {}", how.replace('_', " ")));
        }
        self.guests.iter().map(|guest| guest.due).min().unwrap_or(Micros::MAX)
    }

    /// How many of the queue would make a session now, if any would.
    pub fn party(&self, now: Micros) -> Option<usize> {
        let (queue, wanted) =
            (self.guests.iter().filter(|guest| guest.is_ready(now)), self.plan.players - self.pairing.bots);
        let longest = now - queue.clone().map(|guest| guest.since).min()?;
        let count = queue.count().min(wanted);
        (count == wanted || self.pairing.bot_after.is_some_and(|after| longest >= after)).then_some(count)
    }

    /// Takes out whoever has waited longest.
    pub fn next(&mut self, now: Micros) -> Option<Guest> {
        let ready = self.guests.iter().enumerate().filter(|(_, guest)| guest.is_ready(now));
        let (index, _) = ready.min_by_key(|(_, guest)| guest.since)?;
        Some(self.guests.remove(index))
    }

    /// Tells everyone that there is no session for them.
    pub fn turn_away(&mut self, now: Micros) {
        let waiting = self.guests.iter_mut().filter(|guest| !matches!(guest.stage, Stage::Leaving(_)));
        waiting.for_each(|guest| guest.enter(now, Stage::Leaving(Exit::Unpaired)));
    }

    pub fn is_empty(&self) -> bool {
        self.guests.is_empty()
    }

    pub fn status(&self, now: Micros) -> RoomStatus {
        let here = || self.guests.iter().filter(|guest| guest.peer.confirmed && !guest.is_away(now));
        let queue = here().filter(|guest| matches!(guest.stage, Stage::Queueing));
        RoomStatus {
            plan: self.plan.name.clone(),
            code: self.pairing.code.clone(),
            sessions_left: self.pairing.sessions,
            arriving: here()
                .filter(|guest| matches!(guest.stage, Stage::Consenting | Stage::Screening(_)))
                .count(),
            waited_s: queue.map(|guest| ((now - guest.since) / SECOND) as u32).collect(),
            left: self.left.clone(),
        }
    }
}
