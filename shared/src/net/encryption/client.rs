//! The client's end. It agrees a key whenever its machine greets a server that it has not heard lately.

use std::net::SocketAddr;

use super::cipher::{Cipher, is_sealed};
use super::handshake::{Handshake, Offered, ShareId};
use crate::net::transport::{Transport, is_greeting};
use crate::net::{Machine, Outbox};
use crate::protocol::greeting::{self, Answer, Greeting, Refusal};
use crate::time::{Micros, SECOND};

/// A server that leaves greetings unanswered for this long may have been started again, and so has lost the key.
const SILENCE: Micros = 3 * SECOND;

struct Agreed {
    cipher: Cipher,
    /// The server's share, until the server has shown that it has the key too.
    unproven: Option<ShareId>,
    /// When the key was agreed, or a datagram last opened.
    heard: Micros,
}

enum Key {
    None,
    Offered(Box<Offered>),
    Agreed(Agreed),
}

/// A client's side of the handshake, and its key.
struct Keys {
    code: String,
    key: Key,
    /// The latest greeting and where it goes, so that it need not wait for its next turn once there is a key.
    greeting: Option<(SocketAddr, Vec<u8>)>,
    has_new_key: bool,
    is_newcomer: bool,
    /// The other version that the last greeting named.
    other_version: Option<u32>,
}

/// A client's machine, of which nothing reaches the wire unsealed.
pub struct Encrypted<M> {
    /// The machine.
    pub machine: M,
    keys: Keys,
}

impl<M> Encrypted<M> {
    /// For the server that has this join code.
    pub fn new(machine: M, code: &str) -> Self {
        let keys = Keys {
            code: code.into(),
            key: Key::None,
            greeting: None,
            has_new_key: false,
            is_newcomer: true,
            other_version: None,
        };
        Self { machine, keys }
    }
}

impl Keys {
    /// What the machine is to get for a datagram, if anything.
    fn receive(&mut self, now: Micros, datagram: &[u8]) -> Option<Vec<u8>> {
        if is_sealed(datagram) {
            let Key::Agreed(agreed) = &mut self.key else { return None };
            let opened = agreed.cipher.open(datagram)?;
            agreed.unproven = None;
            agreed.heard = now;
            self.is_newcomer = false;
            return Some(opened);
        }
        match Handshake::read(datagram)? {
            // Nothing guards that number, so it is believed only the second time.
            Greeting::Other(version) => {
                (self.other_version.replace(version) == Some(version)).then(|| datagram.into())
            }
            Greeting::Ours(message) => self.take_message(now, message),
        }
    }

    fn take_message(&mut self, now: Micros, message: Handshake) -> Option<Vec<u8>> {
        match (message, std::mem::replace(&mut self.key, Key::None)) {
            (Handshake::Answer { to, share }, Key::Offered(offered)) if to == offered.id() => {
                let cipher = offered.finish(&share)?;
                self.key = Key::Agreed(Agreed { cipher, unproven: Some(ShareId::of(&share)), heard: now });
                self.has_new_key = true;
                None
            }
            (Handshake::WrongCode(share), Key::Agreed(agreed)) if agreed.unproven == Some(share) => {
                let mut refusal = None;
                let payload = greeting::write(&Answer::Refused(Refusal::WrongCode));
                Transport::default().send(now, payload, &mut |datagram| refusal = Some(datagram.to_vec()));
                refusal
            }
            (_, key) => {
                self.key = key;
                None
            }
        }
    }

    fn send(&mut self, now: Micros, to: SocketAddr, datagram: &[u8], out: &mut Outbox) {
        if is_greeting(datagram) {
            self.greeting = Some((to, datagram.into()));
            self.shake_hands(now, to, out);
        }
        if let Key::Agreed(agreed) = &mut self.key {
            out(to, &agreed.cipher.seal(datagram));
        }
    }

    /// Sends whichever message of a handshake is due, if any is.
    fn shake_hands(&mut self, now: Micros, to: SocketAddr, out: &mut Outbox) {
        match &mut self.key {
            Key::Offered(offered) => out(to, &offered.message().write()),
            Key::Agreed(agreed) if now - agreed.heard <= SILENCE => {
                if let Some(share) = agreed.unproven {
                    let sealed = agreed.cipher.seal(&[]).into();
                    out(to, &Handshake::Proof { to: share, sealed, is_newcomer: self.is_newcomer }.write());
                }
            }
            Key::None | Key::Agreed(_) => {
                let offered = Offered::new(&self.code);
                out(to, &offered.message().write());
                self.key = Key::Offered(Box::new(offered));
            }
        }
    }
}

impl<M: Machine> Machine for Encrypted<M> {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if let Some(opened) = self.keys.receive(now, datagram) {
            self.machine.receive(now, from, &opened);
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        if std::mem::take(&mut self.keys.has_new_key)
            && let Some((to, greeting)) = self.keys.greeting.take()
        {
            self.keys.send(now, to, &greeting, out);
        }
        self.machine.poll(now, &mut |to, datagram| self.keys.send(now, to, datagram, out))
    }
}
