//! How the two ends agree a key: the client offers its share of SPAKE2, the server answers with its own, and the client proves that
//! it has the key. The server seals nothing before that, so each guess at the code is one that it sees.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spake2::{Ed25519Group, Identity, Password, Spake2};

use super::cipher::{Cipher, End};
use crate::net::transport::Transport;
use crate::protocol::encode;
use crate::protocol::greeting::{self, Greeting};
use crate::random::Digest;

/// Makes an offer longer than its answer, so that a forged address gets no more than was sent in its name.
const PADDING_BYTES: usize = 24;

/// Tells one share from another, so that a message of an earlier handshake is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShareId(u64);

impl ShareId {
    /// Of this share.
    pub fn of(share: &[u8]) -> Self {
        Self(checksum(share))
    }
}

/// One message of a handshake. It travels as a greeting, so that a server of another version still tells its version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Handshake {
    /// From the client.
    Offer {
        /// Its share.
        share: ByteBuf,
        /// Zeros.
        padding: ByteBuf,
    },
    /// From the server.
    Answer {
        /// The client's share.
        to: ShareId,
        /// Its own.
        share: ByteBuf,
    },
    /// From the client.
    Proof {
        /// The server's share.
        to: ShareId,
        /// An empty datagram, sealed.
        sealed: ByteBuf,
        /// Whether it has never been let in. If it has, it is looking for a server that has gone.
        is_newcomer: bool,
    },
    /// From the server, which could not open the proof for this share of its own.
    WrongCode(ShareId),
}

fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(Digest::default(), |digest, &byte| digest.with(byte.into())).value()
}

impl Handshake {
    /// As a datagram. It has a checksum, or damage on the way would pass for a wrong code.
    pub fn write(&self) -> Vec<u8> {
        let mut datagram = Vec::new();
        let payload = greeting::write(&(self, checksum(&encode(self))));
        Transport::default().send(0, payload, &mut |framed| datagram = framed.to_vec());
        datagram
    }

    /// The message in a datagram, or the other version that sent it.
    pub fn read(datagram: &[u8]) -> Option<Greeting<Self>> {
        match Transport::default()
            .receive(0, datagram, |payload| greeting::read::<(Self, u64)>(payload).ok())?
        {
            Greeting::Ours((message, sum)) => {
                (sum == checksum(&encode(&message))).then_some(Greeting::Ours(message))
            }
            Greeting::Other(version) => Some(Greeting::Other(version)),
        }
    }
}

/// What SPAKE2 begins from. A code counts as the same in either case, and with spaces around it.
fn terms(code: &str) -> (Password, Identity, Identity) {
    let password = Password::new(code.trim().to_ascii_uppercase());
    (password, Identity::new(b"snapback client"), Identity::new(b"snapback server"))
}

/// A client's handshake that waits for its answer.
pub(super) struct Offered {
    spake: Spake2<Ed25519Group>,
    share: Vec<u8>,
}

impl Offered {
    pub(super) fn new(code: &str) -> Self {
        let (password, client, server) = terms(code);
        let (spake, share) = Spake2::start_a(&password, &client, &server);
        Self { spake, share }
    }

    pub(super) fn id(&self) -> ShareId {
        ShareId::of(&self.share)
    }

    pub(super) fn message(&self) -> Handshake {
        Handshake::Offer { share: self.share.clone().into(), padding: vec![0; PADDING_BYTES].into() }
    }

    /// Its key is the server's only if the codes are the same.
    pub(super) fn finish(self, servers_share: &[u8]) -> Option<Cipher> {
        Cipher::new(&self.spake.finish(servers_share).ok()?, End::Client)
    }
}

/// The server's share for a client's, and its cipher.
pub fn answer_offer(code: &str, clients_share: &[u8]) -> Option<(Vec<u8>, Cipher)> {
    let (password, client, server) = terms(code);
    let (spake, share) = Spake2::<Ed25519Group>::start_b(&password, &client, &server);
    Some((share, Cipher::new(&spake.finish(clients_share).ok()?, End::Server)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_have_one_key_only_if_they_have_one_code() {
        for (typed, is_right) in [("K7MRX4", true), (" k7mrx4 ", true), ("K7MRX3", false), ("", false)] {
            let offered = Offered::new(typed);
            let (share, mut server) = answer_offer("K7MRX4", &offered.share).unwrap();
            let answer = Handshake::Answer { to: offered.id(), share: share.clone().into() };
            assert!(answer.write().len() <= offered.message().write().len());
            let sealed = offered.finish(&share).unwrap().seal(b"hello");
            assert_eq!(server.open(&sealed).is_some(), is_right, "{typed}");
        }
    }
}
