//! What meets every greeting. Strangers cost no memory of their own, and are never answered with more than they sent.

use std::net::{IpAddr, SocketAddr};

use snapback_shared::net::Outbox;
use snapback_shared::net::transport::Transport;
use snapback_shared::protocol::greeting::{self, Answer, Greeting, Hello, Probe, Refusal, Token};
use snapback_shared::random::Stream;
use snapback_shared::time::{MS, Micros, SECOND};

use crate::peer::Peer;

/// After a wrong code, an address gets no other try for this long.
const PENALTY: Micros = SECOND;
/// The most addresses serving a penalty, newcomers waiting on a doubt, and answers waiting to go.
const MOST: usize = 256;

/// Letters and digits that are not mistaken for each other.
const CODE_LETTERS: &[u8] = b"ACDEFHJKMNPRTUVWXY3479";

/// A join code of six characters: one of 113 million.
pub fn join_code(seed: u64) -> String {
    let mut stream = Stream::new(seed, "join code", 0);
    (0..6).map(|_| char::from(CODE_LETTERS[stream.below(CODE_LETTERS.len() as u32) as usize])).collect()
}

#[derive(Default)]
pub(super) struct Gate {
    transport: Transport,
    penalties: Vec<(IpAddr, Micros)>,
    /// When each newcomer first asked for a seat or an id whose occupant may just have crashed.
    doubts: Vec<(Token, Micros)>,
    answers: Vec<(SocketAddr, Vec<u8>)>,
}

impl Gate {
    /// The hello in a greeting. A probe is answered here, and so is one of another version: any answer tells the version.
    pub(super) fn read(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) -> Option<Hello> {
        let read =
            |payload: &[u8]| Some(greeting::read::<Hello>(payload).map_err(|_| greeting::read(payload)));
        match self.transport.receive(now, datagram, read)? {
            Ok(Greeting::Ours(hello)) => return Some(hello),
            Ok(Greeting::Other(_)) => self.answer(now, from, datagram, Ok(Answer::Wait)),
            Err(Ok(Greeting::Ours(Probe::Ping(number, padding)))) => {
                self.reply(now, from, datagram, greeting::write(&Probe::Pong(number, padding)))
            }
            Err(_) => {}
        }
        None
    }

    /// Queues the answer to a hello.
    pub(super) fn answer(
        &mut self,
        now: Micros,
        to: SocketAddr,
        asked: &[u8],
        answer: Result<Answer, Refusal>,
    ) {
        self.reply(now, to, asked, greeting::write(&answer.unwrap_or_else(Answer::Refused)));
    }

    fn reply(&mut self, now: Micros, to: SocketAddr, asked: &[u8], payload: Vec<u8>) {
        self.transport.send(now, payload, &mut |reply| {
            if reply.len() <= asked.len() && self.answers.len() < MOST {
                self.answers.push((to, reply.to_vec()));
            }
        });
    }

    pub(super) fn send(&mut self, out: &mut Outbox) {
        for (to, answer) in self.answers.drain(..) {
            out(to, &answer);
        }
    }

    /// Whether an address may give a join code now.
    pub(super) fn may_try_code(&mut self, now: Micros, ip: IpAddr) -> bool {
        self.penalties.retain(|&(_, until)| until > now);
        self.penalties.len() < MOST && self.penalties.iter().all(|&(penalised, _)| penalised != ip)
    }

    pub(super) fn penalise(&mut self, now: Micros, ip: IpAddr) {
        self.penalties.push((ip, now + PENALTY));
    }

    /// Whether a client whose seat or id a newcomer wants has not been heard since that newcomer first asked.
    pub(super) fn doubts(&mut self, now: Micros, token: Token, peer: &Peer) -> bool {
        self.doubts.retain(|&(_, asked)| now - asked < 10 * SECOND);
        let asked = self.doubts.iter().find(|&&(who, _)| who == token).map(|&(_, asked)| asked);
        if asked.is_none() && self.doubts.len() < MOST {
            self.doubts.push((token, now));
        }
        peer.heard < asked.unwrap_or(now) + 50 * MS
    }
}
