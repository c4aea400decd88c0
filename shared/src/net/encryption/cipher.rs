//! Seals and opens the datagrams of one agreed key. A sealed datagram is a marker, its number, the encrypted datagram and a tag.

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};

/// No packet of laminar's or of WebRTC's begins with it, and they come to the same port.
const MARKER: u8 = 0xc5;
const TAG_BYTES: usize = 16;
/// What sealing adds to a datagram.
pub const OVERHEAD_BYTES: usize = 1 + size_of::<u64>() + TAG_BYTES;

/// Whether a datagram has the form of a sealed one.
pub fn is_sealed(datagram: &[u8]) -> bool {
    datagram.first() == Some(&MARKER)
}

/// One end of a connection. It is part of each nonce, so the two never use the same one.
#[derive(Clone, Copy)]
pub(super) enum End {
    Client,
    Server,
}

impl End {
    fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }

    fn nonce(self, number: u64) -> Nonce {
        let mut nonce = [0; 12];
        nonce[0] = self as u8;
        nonce[4..].copy_from_slice(&number.to_le_bytes());
        nonce.into()
    }
}

/// Which of the latest datagrams have been opened. One that is older than all of these is taken for a replay.
#[derive(Default)]
struct ReplayWindow {
    newest: u64,
    /// Bit `n` is for the datagram that came `n` before the newest.
    opened: u128,
}

impl ReplayWindow {
    /// Notes a datagram's number, and returns whether it is new.
    fn admit(&mut self, number: u64) -> bool {
        let shifted = |bits: u128, by: u64| u32::try_from(by).ok().and_then(|by| bits.checked_shl(by));
        if number > self.newest {
            self.opened = shifted(self.opened, number - self.newest).unwrap_or(0);
            self.newest = number;
        }
        let Some(bit) = shifted(1, self.newest - number) else { return false };
        let is_new = self.opened & bit == 0;
        self.opened |= bit;
        is_new
    }
}

/// One end's use of a key.
pub struct Cipher {
    aead: ChaCha20Poly1305,
    end: End,
    sealed: u64,
    window: ReplayWindow,
}

impl Cipher {
    pub(super) fn new(key: &[u8], end: End) -> Option<Self> {
        let aead = ChaCha20Poly1305::new_from_slice(key).ok()?;
        Some(Self { aead, end, sealed: 0, window: ReplayWindow::default() })
    }

    /// A datagram, as it goes on the wire.
    pub fn seal(&mut self, datagram: &[u8]) -> Vec<u8> {
        self.sealed += 1;
        let encrypted = self.aead.encrypt(&self.end.nonce(self.sealed), datagram);
        let encrypted = encrypted.expect("only many gigabytes are too long to encrypt");
        [&[MARKER][..], &self.sealed.to_le_bytes(), &encrypted].concat()
    }

    /// What the other end sealed, unless that has been altered or opened before.
    pub fn open(&mut self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (number, encrypted) = sealed.strip_prefix(&[MARKER])?.split_first_chunk()?;
        let number = u64::from_le_bytes(*number);
        let datagram = self.aead.decrypt(&self.end.other().nonce(number), encrypted).ok()?;
        self.window.admit(number).then_some(datagram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both_ends() -> [Cipher; 2] {
        [End::Client, End::Server].map(|end| Cipher::new(&[7; 32], end).unwrap())
    }

    #[test]
    fn a_datagram_opens_once_at_the_other_end_and_not_with_any_bit_changed() {
        let [mut client, mut server] = both_ends();
        let sealed = client.seal(b"an answer");
        assert_eq!(sealed.len(), 9 + OVERHEAD_BYTES);
        for bit in 0..8 * sealed.len() {
            let mut altered = sealed.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(server.open(&altered), None, "bit {bit}");
        }
        assert!((0..sealed.len()).all(|length| server.open(&sealed[..length]).is_none()));
        assert_eq!(client.open(&sealed), None);
        assert_eq!(server.open(&sealed).unwrap(), b"an answer");
        assert_eq!(server.open(&sealed), None);
    }

    #[test]
    fn datagrams_may_be_overtaken_by_up_to_127_others() {
        let [mut client, mut server] = both_ends();
        let sealed: Vec<_> = (0..200).map(|_| client.seal(b"")).collect();
        let mut count_opened = || sealed.iter().rev().filter_map(|it| server.open(it)).count();
        assert_eq!([count_opened(), count_opened()], [128, 0]);
    }
}
