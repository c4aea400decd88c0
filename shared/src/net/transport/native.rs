//! laminar, driven by our clock and without its socket.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use laminar::{Config, Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

use super::{MAX_PAYLOAD, admissible};
use crate::time::Micros;

/// Seats are not known by address, so laminar is given the same one for all.
const NOWHERE: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

struct Messenger<'a> {
    config: &'a Config,
    received: Option<Packet>,
    send: &'a mut dyn FnMut(&[u8]),
}

impl ConnectionMessenger<SocketEvent> for Messenger<'_> {
    fn config(&self) -> &Config {
        self.config
    }

    fn send_event(&mut self, _: &SocketAddr, event: SocketEvent) {
        if let SocketEvent::Packet(packet) = event {
            self.received = Some(packet);
        }
    }

    fn send_packet(&mut self, _: &SocketAddr, payload: &[u8]) {
        (self.send)(payload);
    }
}

/// One laminar connection.
pub struct Transport {
    config: Config,
    connection: VirtualConnection,
    /// laminar takes `Instant`s, which can only be made from another. Nothing depends on this one's value.
    origin: Instant,
}

impl Default for Transport {
    fn default() -> Self {
        let (config, origin) =
            (Config { fragment_reassembly_buffer_size: 1, ..Config::default() }, Instant::now());
        let mut messenger = Messenger { config: &config, received: None, send: &mut |_| {} };
        Self {
            connection: VirtualConnection::create_connection(&mut messenger, NOWHERE, origin),
            config,
            origin,
        }
    }
}

impl Transport {
    fn instant(&self, now: Micros) -> Instant {
        self.origin + Duration::from_micros(now.max(0) as u64)
    }

    /// Makes a datagram of at most [`MAX_PAYLOAD`] bytes, and hands it to `send`.
    pub fn send(&mut self, now: Micros, payload: Vec<u8>, send: &mut dyn FnMut(&[u8])) {
        debug_assert!(payload.len() <= MAX_PAYLOAD);
        let time = self.instant(now);
        let mut messenger = Messenger { config: &self.config, received: None, send };
        self.connection.process_event(&mut messenger, Packet::unreliable(NOWHERE, payload), time);
    }

    /// Opens a datagram, and hands its payload to `read`.
    pub fn receive<T>(
        &mut self,
        now: Micros,
        datagram: &[u8],
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        if !admissible(datagram) {
            return None;
        }
        let time = self.instant(now);
        let mut messenger = Messenger { config: &self.config, received: None, send: &mut |_| {} };
        self.connection.process_packet(&mut messenger, datagram, time);
        read(messenger.received?.payload())
    }
}
