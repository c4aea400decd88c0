//! Datagrams as laminar frames them.
//!
//! Only its unreliable packets are used. Its reliable ones have no resend timer and its fragments are joined in
//! order of arrival, so both fail on the links that this program exists to emulate. Its timeouts are not used
//! either, because any datagram at all refreshes them.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub use browser::Transport;
#[cfg(not(target_family = "wasm"))]
pub use native::Transport;

use crate::protocol::greeting;

/// The most bytes in one packet.
pub const MAX_PAYLOAD: usize = 1200;
/// laminar's header of an unreliable packet. It would buffer other kinds without limit, so it never sees them.
const HEADER: [u8; 5] = [0x54, 0x09, 0, 0, 0];
/// The most bytes in one datagram.
pub const MAX_DATAGRAM: usize = MAX_PAYLOAD + HEADER.len();

/// Whether a datagram is one that laminar may see.
pub fn admissible(datagram: &[u8]) -> bool {
    (HEADER.len() + 1..=MAX_DATAGRAM).contains(&datagram.len()) && datagram.starts_with(&HEADER)
}

/// Whether a datagram is a greeting, and so belongs to no connection.
pub fn is_greeting(datagram: &[u8]) -> bool {
    datagram.get(HEADER.len()) == Some(&greeting::MARKER)
}

/// What laminar would give of a datagram.
pub(super) fn payload(datagram: &[u8]) -> Option<&[u8]> {
    datagram.strip_prefix(&HEADER)
}
