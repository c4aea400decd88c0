//! The server's end of one client's connection, with the emulated link between it and the wire.

use std::collections::VecDeque;
use std::net::SocketAddr;

use snapback_shared::net::blockage::{Blockage, SERVER_PATIENCE};
use snapback_shared::net::connection::{Connection, HEARTBEAT, PROBE_EVERY};
use snapback_shared::net::link::{Direction, Link};
use snapback_shared::net::{Lane, Outbox};
use snapback_shared::protocol;
use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::body::{Downward, Upward};
use snapback_shared::protocol::computer::Computer;
use snapback_shared::protocol::greeting::{ClientKind, Hello, PlayerKind};
use snapback_shared::protocol::message::{ToClient, ToServer, Welcome};
use snapback_shared::protocol::step::Banner;
use snapback_shared::time::{MS, Micros, SECOND, Tick, percentile};
use snapback_study::plan::Screening;

use crate::measure::{Traffic, WireLog};
use crate::screening::{LinkTest, Verdict};

/// Two seconds of heartbeats.
const CLEAN_SAMPLES: usize = 8;
/// The most datagrams sent to one client in one go.
const BURST: usize = 8;
/// A client sends four datagrams a second at the least. After this long without one, it has gone.
pub(crate) const SILENCE: Micros = 3 * SECOND;
/// How long a client is kept for telling someone that their part is over.
pub(crate) const PARTING: Micros = 5 * SECOND;

/// How long before someone is dismissed as idle they are told so.
const IDLE_WARNING: Micros = 60 * SECOND;

/// The time to a deadline, as a participant is told it.
pub(crate) fn seconds_until(now: Micros, deadline: Micros) -> u32 {
    ((deadline - now + SECOND - 1) / SECOND).try_into().unwrap_or(0)
}

/// For someone who is dismissed at `deadline` unless they do something, once that is near.
pub(crate) fn idle_warning(now: Micros, deadline: Micros) -> Option<Banner> {
    (deadline - now <= IDLE_WARNING).then(|| Banner::Idle(seconds_until(now, deadline)))
}

/// What has come from a client.
pub(crate) enum Heard {
    /// Its first datagram. It is being sent the welcome.
    Connected,
    /// A datagram during a round: when the link had it due, and its body.
    Inputs(Micros, Upward),
    Message(ToServer),
}

pub(crate) struct Peer {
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
    blockage: Blockage,
    /// While its link is being screened.
    pub link_test: Option<LinkTest>,
    /// What has crossed the link, while a round is being played.
    pub traffic: Option<Traffic>,
    /// When each datagram crossed to or from the real network, while a round is on.
    pub wire: Option<WireLog>,
    /// The one that it was last sent.
    banner: Option<Banner>,
    /// Whether the connection may have whole messages that are not yet read.
    has_mail: bool,
    /// Working space for a datagram or a message.
    buffer: Vec<u8>,
}

impl Peer {
    pub(crate) fn new(now: Micros, address: SocketAddr, hello: &Hello) -> Self {
        Self {
            address,
            number: hello.connection,
            client: hello.client,
            computer: None,
            connection: Connection::new(hello.connection, now),
            up: Link::new(Direction::Up),
            down: Link::new(Direction::Down),
            heard: now,
            confirmed: false,
            clean_round_trips: VecDeque::with_capacity(CLEAN_SAMPLES),
            clean_since: None,
            blockage: Blockage::default(),
            link_test: None,
            traffic: None,
            wire: None,
            banner: None,
            has_mail: false,
            buffer: Vec::new(),
        }
    }

    /// Whether a hello asks for no new connection: its welcome was lost, or it was overtaken by a later one.
    pub(crate) fn has_answered(&self, from: SocketAddr, hello: &Hello) -> bool {
        self.address == from && self.number >= hello.connection
    }

    /// The next thing that the link lets through. `tick` is that of the round that is on, if one is.
    pub(crate) fn next(&mut self, now: Micros, tick: Option<Tick>, welcome: &Welcome) -> Option<Heard> {
        loop {
            if let Some(message) = self.next_message() {
                return Some(Heard::Message(message));
            }
            let late = self.up.pop(now, &mut self.buffer)?;
            if let Some(traffic) = &mut self.traffic {
                traffic.lateness.add(late);
            }
            let near = tick.unwrap_or(0);
            let arrival =
                self.connection.receive(now, &self.buffer, |from| Ok((Upward::read(from, near)?, true)));
            let Some(arrival) = arrival else { continue };
            self.has_mail = true;
            if tick.is_some() {
                return Some(Heard::Inputs(now - late, arrival.body));
            }
            self.observe_clean(now, arrival.round_trip);
            if !self.confirmed {
                self.confirmed = true;
                self.connection.post(&ToClient::Welcome(Box::new(welcome.clone())));
                return Some(Heard::Connected);
            }
        }
    }

    /// The next message that is for its owner. What the client says of its computer stays here.
    fn next_message(&mut self) -> Option<ToServer> {
        while self.has_mail {
            let Some(lane) = self.connection.next_message(&mut self.buffer) else { break };
            match (lane, protocol::decode(&self.buffer)) {
                (Lane::Message, Ok(ToServer::Computer(computer))) => self.computer = Some(computer),
                (Lane::Message, Ok(ToServer::FrameRate(fps))) => {
                    if let Some(link_test) = &mut self.link_test {
                        link_test.observe_fps(fps);
                    }
                }
                (Lane::Message, Ok(message)) => return Some(message),
                _ => {}
            }
        }
        self.has_mail = false;
        None
    }

    /// Whether it has just become clear that long messages do not get through. In a round, the link may be meant to lose them.
    pub(crate) fn is_newly_blocked(&mut self, now: Micros, in_round: bool) -> bool {
        let waiting = !in_round && self.connection.backlog() > 0;
        self.blockage.observe(now, &self.connection, waiting, SERVER_PATIENCE)
    }

    /// Sends a banner, unless it has that one.
    pub(crate) fn show_banner(&mut self, banner: Option<Banner>) {
        if std::mem::replace(&mut self.banner, banner) != banner {
            self.connection.post(&ToClient::Banner(banner));
        }
    }

    /// Ends the emulation of its link.
    pub(crate) fn clean_link(&mut self, now: Micros) {
        self.up.clean();
        self.down.clean();
        self.clean_since = Some(now);
    }

    /// Screens its link, beginning once the content and the step have arrived. Call it until there is a verdict.
    pub(crate) fn screen(&mut self, now: Micros, limits: &Screening, kind: PlayerKind) -> Option<Verdict> {
        if self.link_test.is_none() && self.connection.backlog() == 0 {
            self.link_test = Some(LinkTest::new(now, &self.connection));
        }
        let verdict =
            self.link_test.as_mut()?.verdict(now, &self.connection, limits, kind == PlayerKind::Bot)?;
        self.link_test = None;
        Some(verdict)
    }

    /// Takes in the datagram that has just come between rounds. Its round trip does not count if it may have set out while
    /// a round was still on.
    fn observe_clean(&mut self, now: Micros, round_trip: Option<Micros>) {
        if let Some(link_test) = &mut self.link_test {
            link_test.observe(&self.connection);
        }
        let Some(round_trip) = round_trip else { return };
        if self.clean_since.is_none_or(|since| now - round_trip - HEARTBEAT > since) {
            if self.clean_round_trips.len() == CLEAN_SAMPLES {
                self.clean_round_trips.pop_front();
            }
            self.clean_round_trips.push_back(round_trip);
        }
    }

    /// The real network's round trip: the least of the latest, which queues disturbed least.
    pub(crate) fn clean_round_trip(&self) -> Option<Micros> {
        self.clean_round_trips.iter().copied().min()
    }

    /// What the real network usually takes: the median of those.
    pub(crate) fn usual_clean_round_trip(&self) -> Option<Micros> {
        percentile(&mut Vec::from(self.clean_round_trips.clone()), 50)
    }

    /// Sends what is due besides snapshots, and returns when that next is. During a round, messages wait for a snapshot
    /// to ride with, unless the last one had no room.
    pub(crate) fn send_due(&mut self, now: Micros, in_round: bool, out: &mut Outbox) -> Micros {
        let body = if in_round { Downward::Empty } else { Downward::Time(now) };
        for _ in 0..BURST {
            if self.datagram_due(now, in_round) > now {
                break;
            }
            self.send(now, |writer| body.write(writer));
        }
        self.release(now, out);
        self.link_due().min(self.datagram_due(now, in_round).max(now + MS))
    }

    /// When a datagram that is no snapshot is next due.
    fn datagram_due(&self, now: Micros, in_round: bool) -> Micros {
        let connection = &self.connection;
        if in_round {
            let had_no_room = connection.spoke == now && connection.overflowing(now);
            if had_no_room { now } else { connection.spoke + HEARTBEAT }
        } else if self.link_test.is_some() {
            connection.due().min(connection.spoke + PROBE_EVERY)
        } else {
            connection.due()
        }
    }

    /// Acknowledges a goodbye, at once and past the link.
    pub(crate) fn see_off(&mut self, now: Micros, out: &mut Outbox) {
        let address = self.address;
        self.connection
            .send(now, |writer| Downward::Empty.write(writer), &mut |receipt| out(address, receipt));
    }

    /// Takes a datagram off the wire.
    pub(crate) fn arrive(&mut self, now: Micros, datagram: &[u8]) {
        self.heard = now;
        if let Some(traffic) = &mut self.traffic {
            traffic.up.add(datagram);
        }
        if let Some(wire) = &mut self.wire {
            wire.arrive(now, datagram, &self.connection);
        }
        self.up.push(now, datagram);
    }

    /// Makes a datagram, and puts it on the link.
    pub(crate) fn send(&mut self, now: Micros, write: impl FnOnce(&mut Writer)) {
        self.connection.send(now, write, &mut |datagram| {
            if let Some(traffic) = &mut self.traffic {
                traffic.down.add(datagram);
            }
            self.down.push(now, datagram);
        });
    }

    /// Puts on the wire what the link lets through.
    pub(crate) fn release(&mut self, now: Micros, out: &mut Outbox) {
        while let Some(late) = self.down.pop(now, &mut self.buffer) {
            if let Some(traffic) = &mut self.traffic {
                traffic.lateness.add(late);
            }
            if let Some(wire) = &mut self.wire {
                wire.depart(now, &self.buffer, &self.connection);
            }
            out(self.address, &self.buffer);
        }
    }

    /// When the link next lets something through.
    pub(crate) fn link_due(&self) -> Micros {
        self.up.due().unwrap_or(Micros::MAX).min(self.down.due().unwrap_or(Micros::MAX))
    }
}
