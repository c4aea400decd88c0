//! An end of a connection that keeps to the wire's form and says whatever a test likes.

use std::net::SocketAddr;
use std::sync::Arc;

use snapback_lab::virtual_time::{self, SERVER};
use snapback_server::{Host, Options};
use snapback_shared::net::Machine;
use snapback_shared::net::connection::Connection;
use snapback_shared::net::transport::{Transport, is_greeting};
use snapback_shared::protocol::bits::Reader;
use snapback_shared::protocol::body::{Downward, Upward};
use snapback_shared::protocol::decode;
use snapback_shared::protocol::greeting::{self, Hello, PlayerKind};
use snapback_shared::protocol::input::Inputs;
use snapback_shared::protocol::message::{ToClient, ToServer};
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::time::{Micros, Tick};
use snapback_study::entries::Entry;
use snapback_study::plan::Plan;

pub(crate) const HOME: SocketAddr = SocketAddr::new(SERVER.ip(), 9999);

/// A payload as a datagram.
pub(crate) fn datagram(payload: Vec<u8>) -> Vec<u8> {
    let mut made = Vec::new();
    Transport::default().send(0, payload, &mut |datagram| made = datagram.into());
    made
}

/// A recorded playground, and a client of it that only does what it takes to get into a round.
pub(crate) struct RogueClient {
    pub host: Host,
    pub connection: Connection,
    pub entries: Vec<Entry>,
    pub now: Micros,
    /// The newest snapshot's.
    pub tick: Tick,
}

impl RogueClient {
    pub(crate) fn new(plan: &Arc<Plan>) -> Self {
        let options = Options { playground: true, ..Options::STUDY };
        let mut host = Host::of_one(plan.clone(), options, virtual_time::header(plan, 1, None));
        let hello = Hello {
            identity: virtual_time::identity(0, PlayerKind::Bot),
            client: Default::default(),
            connection: 0,
            enrolled: false,
        };
        host.receive(0, HOME, &datagram(greeting::write(&hello)));
        Self { host, connection: Connection::new(0, 0), entries: Vec::new(), now: 0, tick: 0 }
    }

    /// Lets `wait` pass, sends one datagram, and takes in the answers.
    pub(crate) fn exchange(&mut self, wait: Micros, inputs: Option<&Inputs>) {
        self.exchange_body(wait, &inputs.copied().map_or(Upward::Empty, Upward::Inputs));
    }

    /// The same with any body.
    pub(crate) fn exchange_body(&mut self, wait: Micros, body: &Upward) {
        self.now += wait;
        let Self { host, connection, entries, now, tick } = self;
        connection.send(*now, |out| body.write(out), &mut |sent| host.receive(*now, HOME, sent));
        host.poll(*now, &mut |_, heard| {
            let read = |from: &mut Reader| Ok((Downward::read(from, &mut Vec::new())?, true));
            let arrival = (!is_greeting(heard)).then(|| connection.receive(*now, heard, read)).flatten();
            if let Some(Downward::Snapshot(header)) = arrival.map(|arrival| arrival.body) {
                *tick = header.tick;
            }
        });
        assert!(!host.is_broken(0), "the session panicked");
        let mut message = Vec::new();
        while connection.next_message(&mut message).is_some() {
            if let Ok(ToClient::Step(key, Step::Ready { .. })) = decode(&message) {
                connection.post(&ToServer::Reply(key, Reply::Continue));
            }
        }
        let made = host.visit(0).take_entries();
        if !made.is_empty() {
            host.visit(0).stored(*now, Ok(made.len()));
        }
        entries.extend(made);
    }
}
