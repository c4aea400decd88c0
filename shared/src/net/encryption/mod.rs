//! Encrypts the native game's datagrams. It lies between a [`Machine`](super::Machine) and its socket, so neither the link
//! emulator, the measures of bytes nor virtual time sees it.
//!
//! The two ends agree a key from the join code by SPAKE2, so someone who listens can test no guess at the code. Each
//! datagram is then sealed with ChaCha20-Poly1305.

mod cipher;
mod client;
mod handshake;

pub use cipher::{Cipher, OVERHEAD_BYTES, is_sealed};
pub use client::Encrypted;
pub use handshake::{Handshake, ShareId, answer_offer};
