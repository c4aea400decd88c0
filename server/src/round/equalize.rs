//! Time delay: the server pads the links of nearer seats until they match the farthest. It goes by measured delays,
//! so it follows spikes and traces, and takes the real network in.

use snapback_shared::settings::Equalize;
use snapback_shared::time::Micros;

use crate::peer::Peer;

/// What the real network adds to a seat's round trip, which is all that is measured beyond the emulator's part.
#[derive(Clone, Copy, Debug, Default)]
pub struct RealDelay(Micros);

impl RealDelay {
    /// Takes the seat's round trip on the clean link. Under emulation it could not be told from changes in the
    /// emulator's own delay that are still on their way.
    pub fn new(clean_round_trip: Micros) -> Self {
        Self(clean_round_trip)
    }

    /// A seat's delays on the way in and on the way out, without padding.
    pub fn with_link(self, peer: &Peer) -> (Micros, Micros) {
        (peer.up.usual_delay() + self.0 / 2, peer.down.usual_delay() + self.0 / 2)
    }
}

/// Pads one seat's link toward the `farthest` delays in and out.
pub fn pad(peer: &mut Peer, real: RealDelay, mode: Equalize, farthest: (Micros, Micros)) {
    let own = real.with_link(peer);
    peer.up.padding =
        if matches!(mode, Equalize::Incoming | Equalize::Both) { farthest.0 - own.0 } else { 0 };
    peer.down.padding =
        if matches!(mode, Equalize::Outgoing | Equalize::Both) { farthest.1 - own.1 } else { 0 };
}
