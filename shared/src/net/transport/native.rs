//! laminar, driven by our clock and without its socket.

use std::cell::Cell;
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

/// laminar's state. It takes 1.8 MB, and nothing in it bears on an unreliable packet, so a thread's transports share one.
struct Laminar {
    config: Config,
    connection: VirtualConnection,
    /// laminar takes `Instant`s, which can only be made from another. Nothing depends on this one's value.
    origin: Instant,
}

impl Default for Laminar {
    fn default() -> Self {
        let config = Config { fragment_reassembly_buffer_size: 1, ..Config::default() };
        let origin = Instant::now();
        let mut messenger = Messenger { config: &config, received: None, send: &mut |_| {} };
        Self {
            connection: VirtualConnection::create_connection(&mut messenger, NOWHERE, origin),
            config,
            origin,
        }
    }
}

/// Lends this thread's, with the time.
fn with_laminar<T>(now: Micros, work: impl FnOnce(&mut Laminar, Instant) -> T) -> T {
    thread_local! {
        static IDLE: Cell<Option<Box<Laminar>>> = Cell::default();
    }
    let mut laminar = IDLE.take().unwrap_or_default();
    let time = laminar.origin + Duration::from_micros(now.max(0) as u64);
    let result = work(&mut laminar, time);
    IDLE.set(Some(laminar));
    result
}

/// One end's way through laminar.
#[derive(Default)]
pub struct Transport(());

impl Transport {
    /// Makes a datagram of at most [`MAX_PAYLOAD`] bytes, and hands it to `send`.
    pub fn send(&mut self, now: Micros, payload: Vec<u8>, send: &mut dyn FnMut(&[u8])) {
        debug_assert!(payload.len() <= MAX_PAYLOAD);
        with_laminar(now, |Laminar { config, connection, .. }, time| {
            let mut messenger = Messenger { config, received: None, send };
            connection.process_event(&mut messenger, Packet::unreliable(NOWHERE, payload), time);
        });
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
        let received = with_laminar(now, |Laminar { config, connection, .. }, time| {
            let mut messenger = Messenger { config, received: None, send: &mut |_| {} };
            connection.process_packet(&mut messenger, datagram, time);
            messenger.received
        });
        read(received?.payload())
    }
}
