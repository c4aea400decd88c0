//! From messages down to the socket: a connection, laminar below it, the link emulator below that, and UDP.

#[doc(hidden)]
pub mod blockage;
pub mod connection;
#[doc(hidden)]
pub mod echo;
pub mod link;
#[cfg(target_family = "wasm")]
pub mod page;
mod reliable;
#[doc(hidden)]
pub mod thread_priority;
#[doc(hidden)]
pub mod trace;
pub mod transport;
#[cfg(not(target_family = "wasm"))]
pub mod udp;

/// The released name of `thread_priority`.
pub mod urgency {
    /// Asks the system to wake this thread on time, even when every core is busy.
    #[deprecated(note = "renamed to `thread_priority::raise_thread_priority`")]
    pub fn wake_this_thread_promptly() {
        super::thread_priority::raise_thread_priority();
    }
}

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
