//! How a client comes by the world that it shows. With an authoritative server that is from snapshots, which needs nothing here.

mod cues;
mod relay;
mod stream;
pub mod worlds;

pub(super) use relay::Relay;
pub(super) use stream::Frame;
use stream::Stream;

use crate::time::Micros;

pub(super) enum Netcode {
    Server,
    Stream(Box<Stream>),
    /// Lockstep or rollback. Lockstep is rollback that never runs ahead.
    Relay(Box<Relay>),
}

/// What a round's netcode has cost so far. Each is there only under the netcodes that have it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hitches {
    /// The time in which the game waited for inputs.
    pub stalled: Option<Micros>,
    /// How often ticks were played again.
    pub rollbacks: Option<u32>,
    /// The frames of a stream that were never shown.
    pub frames_missed: Option<u32>,
}

impl Netcode {
    pub(super) fn relay(&mut self) -> Option<&mut Relay> {
        if let Self::Relay(relay) = self { Some(relay) } else { None }
    }
}
