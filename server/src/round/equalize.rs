//! Time delay: the server pads the links of nearer seats until they match the farthest. It goes by measured delays,
//! so it follows spikes and traces, and takes the real network in.

use snapback_shared::settings::Equalize;
use snapback_shared::time::Micros;

use crate::peer::Peer;

/// Delays on the way in and on the way out, with the real network's and without padding.
#[derive(Clone, Copy, Default)]
pub(super) struct Delays {
    up: Micros,
    down: Micros,
}

impl Delays {
    pub(super) fn of(peer: &Peer) -> Self {
        Self {
            up: peer.up.usual_delay() + peer.up.real / 2,
            down: peer.down.usual_delay() + peer.down.real / 2,
        }
    }

    /// The longer in each direction.
    pub(super) fn longest(self, other: Self) -> Self {
        Self { up: self.up.max(other.up), down: self.down.max(other.down) }
    }
}

/// Pads one seat's link toward the `farthest` delays in and out.
pub(super) fn pad(peer: &mut Peer, mode: Equalize, farthest: Delays) {
    let own = Delays::of(peer);
    peer.up.padding =
        if matches!(mode, Equalize::Incoming | Equalize::Both) { farthest.up - own.up } else { 0 };
    peer.down.padding =
        if matches!(mode, Equalize::Outgoing | Equalize::Both) { farthest.down - own.down } else { 0 };
}
