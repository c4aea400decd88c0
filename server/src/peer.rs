//! The server's end of one client's connection, with the emulated link between it and the wire.

use std::collections::VecDeque;
use std::net::SocketAddr;

use snapback_shared::net::Outbox;
use snapback_shared::net::blockage::Blockage;
use snapback_shared::net::connection::{Connection, HEARTBEAT, PROBE_EVERY};
use snapback_shared::net::link::{Direction, Link};
use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::computer::Computer;
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::protocol::message::ToClient;
use snapback_shared::time::{MS, Micros, SECOND, percentile};
use snapback_study::plan::{Flow, Screening};

use crate::measure::{Traffic, WireLog};
use crate::screening::{Probe, Verdict};

/// Two seconds of heartbeats.
const CLEAN_SAMPLES: usize = 8;
/// The most datagrams sent to one client in one go.
const BURST: usize = 8;
/// A client sends four datagrams a second at the least. After this long without one, it has gone.
pub const SILENCE: Micros = 3 * SECOND;
/// How long a client is kept for telling someone that their part is over.
pub const PARTING: Micros = 5 * SECOND;

pub struct Peer {
    pub address: SocketAddr,
    /// Which of the client's connections this is.
    pub number: u32,
    pub client: ClientKind,
    pub computer: Option<Computer>,
    pub connection: Connection,
    pub up: Link,
    pub down: Link,
    /// When a datagram last came off the wire. Liveness goes by this, so that no emulated link can fake a crash.
    pub heard: Micros,
    /// Whether the client has answered the welcome. Until then its address may be forged, and it is sent nothing.
    pub confirmed: bool,
    /// The latest round trips on the clean link, and since when it has been clean.
    clean_round_trips: VecDeque<Micros>,
    clean_since: Option<Micros>,
    pub blockage: Blockage,
    /// While its link is being screened.
    pub probe: Option<Probe>,
    /// What has crossed the link, while a round is being played.
    pub traffic: Option<Traffic>,
    /// When each datagram crossed to or from the real network, while a round is on.
    pub wire: Option<WireLog>,
    leaving: Vec<u8>,
}

impl Peer {
    pub fn new(address: SocketAddr, number: u32, now: Micros) -> Self {
        Self {
            address,
            number,
            client: ClientKind::Native,
            computer: None,
            connection: Connection::new(number, now),
            up: Link::new(Direction::Up),
            down: Link::new(Direction::Down),
            heard: now,
            confirmed: false,
            clean_round_trips: VecDeque::with_capacity(CLEAN_SAMPLES),
            clean_since: None,
            blockage: Blockage::default(),
            probe: None,
            traffic: None,
            wire: None,
            leaving: Vec::new(),
        }
    }

    /// Tells a person's game the study's language and keys.
    pub fn introduce(&mut self, flow: &Flow) {
        self.connection.post(&ToClient::Language(flow.language.clone()));
        if flow.keys != Default::default() {
            self.connection.post(&ToClient::Keys(flow.keys.clone()));
        }
    }

    /// Ends the emulation of its link.
    pub fn clean_link(&mut self, now: Micros) {
        self.up.clean();
        self.down.clean();
        self.clean_since = Some(now);
    }

    /// Screens its link, beginning once the content and the step have arrived. Call it until there is a verdict.
    pub fn screen(&mut self, now: Micros, limits: &Screening, kind: PlayerKind) -> Option<Verdict> {
        if self.probe.is_none() && self.connection.backlog() == 0 {
            self.probe = Some(Probe::new(now, &self.connection));
        }
        let verdict = self.probe.as_mut()?.verdict(now, &self.connection, limits, kind == PlayerKind::Bot)?;
        self.probe = None;
        Some(verdict)
    }

    /// Takes in the datagram that has just come between rounds. Its round trip does not count if it may have set out while
    /// a round was still on.
    pub fn observe_clean(&mut self, now: Micros, round_trip: Option<Micros>) {
        if let Some(probe) = &mut self.probe {
            probe.observe(&self.connection);
        }
        let Some(round_trip) = round_trip else { return };
        if self.clean_since.is_none_or(|since| now - round_trip - HEARTBEAT > since) {
            self.clean_round_trips.drain(..self.clean_round_trips.len().saturating_sub(CLEAN_SAMPLES - 1));
            self.clean_round_trips.push_back(round_trip);
        }
    }

    /// The real network's round trip: the least of the latest, which queues disturbed least.
    pub fn clean_round_trip(&self) -> Option<Micros> {
        self.clean_round_trips.iter().copied().min()
    }

    /// What the real network usually takes: the median of those.
    pub fn usual_clean_round_trip(&self) -> Option<Micros> {
        percentile(&mut Vec::from(self.clean_round_trips.clone()), 50)
    }

    /// Sends what is due besides snapshots, and returns when that next is. During a round, messages wait for a snapshot
    /// to ride with, unless the last one had no room.
    pub fn send_due(&mut self, now: Micros, in_round: bool, out: &mut Outbox) -> Micros {
        let probes = self.probe.is_some();
        let due = |connection: &Connection| match in_round {
            true if connection.spoke == now && connection.overflowing(now) => now,
            true => connection.spoke + HEARTBEAT,
            false if probes => connection.due().min(connection.spoke + PROBE_EVERY),
            false => connection.due(),
        };
        let body = if in_round { Downward::Empty } else { Downward::Time(now) };
        for _ in 0..BURST {
            if due(&self.connection) > now {
                break;
            }
            self.send(now, |writer| body.write(writer));
        }
        self.release(now, out);
        self.link_due().min(due(&self.connection).max(now + MS))
    }

    /// Acknowledges a goodbye, at once and past the link.
    pub fn see_off(&mut self, now: Micros, out: &mut Outbox) {
        let address = self.address;
        self.connection
            .send(now, |writer| Downward::Empty.write(writer), &mut |receipt| out(address, receipt));
    }

    /// Takes a datagram off the wire.
    pub fn arrive(&mut self, now: Micros, datagram: &[u8]) {
        self.heard = now;
        self.traffic.iter_mut().for_each(|traffic| traffic.up.add(datagram));
        self.wire.iter_mut().for_each(|wire| wire.arrive(now, datagram, &self.connection));
        self.up.push(now, datagram);
    }

    /// Replaces `datagram` with the next that the link lets through, and returns when it was due.
    pub fn next_arrival(&mut self, now: Micros, datagram: &mut Vec<u8>) -> Option<Micros> {
        let late = self.up.pop(now, datagram)?;
        self.traffic.iter_mut().for_each(|traffic| traffic.lateness.add(late));
        Some(now - late)
    }

    /// Makes a datagram, and puts it on the link.
    pub fn send(&mut self, now: Micros, write: impl FnOnce(&mut Writer)) {
        self.connection.send(now, write, &mut |datagram| {
            self.traffic.iter_mut().for_each(|traffic| traffic.down.add(datagram));
            self.down.push(now, datagram);
        });
    }

    /// Puts on the wire what the link lets through.
    pub fn release(&mut self, now: Micros, out: &mut Outbox) {
        while let Some(late) = self.down.pop(now, &mut self.leaving) {
            self.traffic.iter_mut().for_each(|traffic| traffic.lateness.add(late));
            self.wire.iter_mut().for_each(|wire| wire.depart(now, &self.leaving, &self.connection));
            out(self.address, &self.leaving);
        }
    }

    /// When the link next lets something through.
    pub fn link_due(&self) -> Micros {
        self.up.due().unwrap_or(Micros::MAX).min(self.down.due().unwrap_or(Micros::MAX))
    }
}
