//! From messages down to the socket: a connection, laminar below it, the link emulator below that, encryption, and UDP.

#[cfg(not(target_family = "wasm"))]
mod arrival;
pub mod blockage;
pub mod connection;
pub mod echo;
#[cfg(not(target_family = "wasm"))]
pub mod encryption;
pub mod link;
#[cfg(target_family = "wasm")]
pub mod page;
mod reliable;
pub mod thread_priority;
pub mod trace;
pub mod transport;
#[cfg(not(target_family = "wasm"))]
pub mod udp;

use std::net::SocketAddr;

pub use reliable::Lane;

use crate::time::Micros;

/// Takes a datagram to send, and where to.
pub type Outbox<'a> = dyn FnMut(SocketAddr, &[u8]) + 'a;

/// A server or a client, as whatever drives it sees it. It is handed the time and datagrams, and does no I/O.
pub trait Machine {
    /// Takes a datagram that arrived at `now`. A call to [`Machine::poll`] must follow.
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]);

    /// Does all that is due, and returns when it next needs to be polled.
    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros;

    /// Whether its owner has something to collect.
    fn needs_attention(&self) -> bool {
        false
    }
}
