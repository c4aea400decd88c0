//! Time delay: the server pads the links of nearer seats until they match the farthest. It goes by measured delays,
//! so it follows spikes and traces, and takes the real network in.

use snapback_shared::settings::Equalize;
use snapback_shared::time::Micros;

use crate::peer::Peer;

/// A seat's delays on the way in and on the way out, with the real network's and without padding.
pub(super) fn delays(peer: &Peer) -> (Micros, Micros) {
    (peer.up.usual_delay() + peer.up.real / 2, peer.down.usual_delay() + peer.down.real / 2)
}

/// Pads one seat's link toward the `farthest` delays in and out.
pub(super) fn pad(peer: &mut Peer, mode: Equalize, farthest: (Micros, Micros)) {
    let own = delays(peer);
    peer.up.padding =
        if matches!(mode, Equalize::Incoming | Equalize::Both) { farthest.0 - own.0 } else { 0 };
    peer.down.padding =
        if matches!(mode, Equalize::Outgoing | Equalize::Both) { farthest.1 - own.1 } else { 0 };
}
