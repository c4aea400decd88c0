//! What is behind a server's socket: its host, the native games' keys, and the channels by which browsers reach it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::mpsc::SyncSender;

use snapback_shared::net::{Machine, Outbox};
use snapback_shared::time::Micros;

use crate::Host;
use crate::keyring::Keyring;
#[cfg(feature = "web")]
use crate::web::Channels;

/// A host, as the wire sees it.
pub struct Port {
    /// The host.
    pub host: Host,
    keyring: Keyring,
    /// What wakes the thread that stores each session. They do not wait on the host itself: one that had it as it lost
    /// the processor to another's write would hold up every datagram.
    pub(crate) writers: BTreeMap<usize, SyncSender<()>>,
    #[cfg(feature = "web")]
    pub(crate) channels: Channels,
}

impl Port {
    /// With no keys or channels yet.
    pub fn new(host: Host) -> Self {
        Self {
            host,
            keyring: Keyring::default(),
            writers: BTreeMap::new(),
            #[cfg(feature = "web")]
            channels: Channels::default(),
        }
    }
}

impl Machine for Port {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        #[cfg(feature = "web")]
        if self.channels.receive(now, from, datagram) {
            return;
        }
        self.keyring.receive(now, from, datagram, &mut self.host);
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        self.keyring.flush(out);
        #[cfg(feature = "web")]
        let next = self.channels.poll(now, &mut self.host, &mut self.keyring, out);
        #[cfg(not(feature = "web"))]
        let next = self.host.poll(now, &mut |to, datagram| self.keyring.send(to, datagram, out));
        for writer in self.host.roused().iter().filter_map(|number| self.writers.get(number)) {
            _ = writer.try_send(());
        }
        next
    }

    fn needs_attention(&self) -> bool {
        self.host.needs_attention()
    }
}
