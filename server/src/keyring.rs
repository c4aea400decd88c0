//! The server's end of the native game's encryption: a key for each address that has proved that it has the join code.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;

use snapback_shared::net::encryption::{Cipher, Handshake, ShareId, answer_offer, is_sealed};
use snapback_shared::net::transport::{Transport, is_greeting};
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::greeting::{self, Greeting, Probe};
use snapback_shared::time::{MS, Micros, SECOND};

use crate::Host;

/// The most handshakes that wait for their proof. A further one takes the place of the oldest.
const MOST_UNPROVEN: usize = 256;
/// The most keys, and how long one lasts that is not used.
const MOST_KEYS: usize = 2000;
const KEY_LIFE: Micros = 60 * SECOND;
/// Every session waits while an offer is answered. So one is answered this often, after a burst of so many.
const OFFER_EVERY: Micros = 10 * MS;
const OFFER_BURST: Micros = 64;

/// An offer that has been answered.
struct Unproven {
    from: SocketAddr,
    offer: ShareId,
    share: Vec<u8>,
    cipher: Cipher,
}

struct Key {
    cipher: Cipher,
    heard: Micros,
}

#[derive(Default)]
pub(crate) struct Keyring {
    keys: BTreeMap<SocketAddr, Key>,
    unproven: VecDeque<Unproven>,
    /// When the offers so far would all be answered, at their steady rate.
    busy_until: Micros,
    /// To the datagram that has just come.
    reply: Option<(SocketAddr, Vec<u8>)>,
}

/// Whether a datagram only measures the path, or is from another version. Those need no key, and are told no secret.
fn is_public(datagram: &[u8]) -> bool {
    Transport::default().receive(0, datagram, |payload| greeting::read::<Probe>(payload).ok()).is_some()
}

impl Keyring {
    /// Takes a datagram off the wire, and gives `host` what is for it.
    pub(crate) fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8], host: &mut Host) {
        if is_sealed(datagram) {
            if let Some(key) = self.keys.get_mut(&from)
                && let Some(opened) = key.cipher.open(datagram)
            {
                key.heard = now;
                host.receive(now, from, &opened);
            }
        } else if is_public(datagram) {
            host.receive(now, from, datagram);
        } else if let Some(Greeting::Ours(message)) = Handshake::read(datagram) {
            let reply = match message {
                Handshake::Offer { share, .. } => self.take_offer(now, from, &share, host.code()),
                Handshake::Proof { to, sealed, is_newcomer } => {
                    self.take_proof(now, from, to, &sealed, is_newcomer, host)
                }
                Handshake::Answer { .. } | Handshake::WrongCode(_) => None,
            };
            let reply = reply.map(|reply| reply.write()).filter(|reply| reply.len() <= datagram.len());
            self.reply = reply.map(|reply| (from, reply));
        }
    }

    fn take_offer(&mut self, now: Micros, from: SocketAddr, share: &[u8], code: &str) -> Option<Handshake> {
        let offer = ShareId::of(share);
        if let Some(known) = self.unproven.iter().find(|it| it.from == from && it.offer == offer) {
            return Some(Handshake::Answer { to: offer, share: known.share.clone().into() });
        } else if self.busy_until > now + OFFER_BURST * OFFER_EVERY {
            return None;
        }
        self.busy_until = self.busy_until.max(now) + OFFER_EVERY;
        let (share, cipher) = answer_offer(code, share)?;
        self.unproven.truncate(MOST_UNPROVEN - 1);
        self.unproven.push_front(Unproven { from, offer, share: share.clone(), cipher });
        Some(Handshake::Answer { to: offer, share: share.into() })
    }

    /// An address keeps its key until another is proved, so that no replay of a handshake takes it away.
    fn take_proof(
        &mut self,
        now: Micros,
        from: SocketAddr,
        share: ShareId,
        sealed: &[u8],
        is_newcomer: bool,
        host: &mut Host,
    ) -> Option<Handshake> {
        let index = self.unproven.iter().position(|it| it.from == from && ShareId::of(&it.share) == share)?;
        self.keys.retain(|_, key| now - key.heard < KEY_LIFE);
        if !host.may_try_code(now, from.ip()) || self.keys.len() >= MOST_KEYS {
            return None;
        } else if self.unproven[index].cipher.open(sealed).is_none() {
            host.note_wrong_code(now, from.ip(), is_newcomer);
            return Some(Handshake::WrongCode(share));
        }
        let Unproven { cipher, .. } = self.unproven.remove(index)?;
        self.keys.insert(from, Key { cipher, heard: now });
        None
    }

    /// Sends its own reply, if it has one.
    pub(crate) fn flush(&mut self, out: &mut Outbox) {
        if let Some((to, reply)) = self.reply.take() {
            out(to, &reply);
        }
    }

    /// Sends a datagram of the host's. Without a key, only the answer to something public goes.
    pub(crate) fn send(&mut self, to: SocketAddr, datagram: &[u8], out: &mut Outbox) {
        match self.keys.get_mut(&to) {
            Some(key) => out(to, &key.cipher.seal(datagram)),
            None if is_greeting(datagram) => out(to, datagram),
            None => {}
        }
    }
}
