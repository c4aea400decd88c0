//! laminar asks the system for the time, which a page cannot give it. All that it does to an unreliable packet is done here.

use super::{HEADER, admissible, payload};
use crate::time::Micros;

/// One connection.
#[derive(Default)]
pub struct Transport(());

impl Transport {
    /// Makes a datagram, and hands it to `send`.
    pub fn send(&mut self, _: Micros, payload: Vec<u8>, send: &mut dyn FnMut(&[u8])) {
        send(&[&HEADER[..], &payload].concat());
    }

    /// Opens a datagram, and hands its payload to `read`.
    pub fn receive<T>(
        &mut self,
        _: Micros,
        datagram: &[u8],
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        read(payload(datagram).filter(|_| admissible(datagram))?)
    }
}
