//! What a client sends, and when.

use super::{Client, Failure, Standing};
use crate::net::Outbox;
use crate::net::connection::{Connection, PROBE_EVERY};
use crate::protocol::body::Upward;
use crate::protocol::greeting::{self, PlayerKind};
use crate::protocol::message::ToServer;
use crate::time::{MS, Micros, SECOND};

const HELLO_EVERY: Micros = 200 * MS;
/// How long a server may take to answer at first.
const FIRST_PATIENCE: Micros = 8 * SECOND;
/// How long a bot waits for a server that has gone. A person decides for themselves.
const BOT_PATIENCE: Micros = 60 * SECOND;
/// The longest silence in a round, even while no input is due, so that the server can tell any longer one for an outage.
const ROUND_HEARTBEAT: Micros = 25 * MS;
/// The most datagrams sent in one go.
const BURST: usize = 8;

impl Client {
    pub(super) fn send_hello(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let waited = now - self.since;
        if self.standing == Standing::Joining && waited >= FIRST_PATIENCE {
            self.set_standing(now, Standing::Failed(Failure::NoAnswer(self.server)));
        } else if self.hello.identity.kind == PlayerKind::Bot && waited >= BOT_PATIENCE {
            self.set_standing(now, Standing::Failed(Failure::ServerGone));
        } else if now >= self.next_hello {
            self.next_hello = now + HELLO_EVERY;
            let hello = greeting::write(&self.hello);
            self.greetings.send(now, hello, &mut |datagram| out(self.server, datagram));
        }
        self.next_hello.max(now + 1)
    }

    pub(super) fn send_due(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let server = self.server;
        let connection = &mut self.connection;
        let send = &mut |datagram: &[u8]| out(server, datagram);
        let Some(round) = self.round.as_mut().filter(|round| round.summary.is_none()) else {
            let probes = self.screening.is_some();
            let due = |connection: &Connection| {
                connection.due().min(if probes { connection.spoke + PROBE_EVERY } else { Micros::MAX })
            };
            for _ in 0..BURST {
                if due(connection) <= now {
                    connection.send(now, |out| Upward::Empty.write(out), send);
                }
            }
            return due(connection).max(now + MS);
        };
        if let Some(cause) = round.take_technique_fault() {
            connection.post(&ToServer::TechniqueFailed(round.attempt, cause));
        }
        if round.due(now) <= now {
            let body = round.tick(now, connection);
            connection.send(now, |out| body.write(out), send);
        } else if now >= connection.spoke + ROUND_HEARTBEAT {
            let body = round.heartbeat(now);
            connection.send(now, |out| body.write(out), send);
        }
        round.due(now).min(connection.spoke + ROUND_HEARTBEAT).max(now + 1)
    }
}
