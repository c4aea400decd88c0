//! Follows a seat's real network through a round, for `latency_is_total` and `equalize`. What was measured before the
//! round is only a first guess: it rests on a few datagrams, which may all date from while the game was loading.

use snapback_shared::sliding_window::SlidingWindow;
use snapback_shared::time::{Micros, TICK_HZ};

use crate::peer::Peer;

/// Five seconds of snapshots, so that no stall which a round survives is half of them.
const WINDOW: usize = 5 * TICK_HZ as usize;
/// With fewer than these, the first guess stands.
const LEAST_SAMPLES: usize = 15;

pub(super) struct RealPath {
    first_guess: Option<Micros>,
    round_trips: SlidingWindow,
}

impl RealPath {
    pub(super) fn new(peer: &Peer) -> Self {
        Self { first_guess: peer.usual_clean_round_trip(), round_trips: SlidingWindow::with_capacity(WINDOW) }
    }

    /// Takes in the datagram that `peer` has just received.
    pub(super) fn observe(&mut self, peer: &Peer) {
        let Some(wire) = &peer.wire else { return };
        let Some((number, echoes)) = peer.connection.just_received() else { return };
        for round_trip in echoes.iter().filter_map(|echo| wire.real_round_trip(number, echo)) {
            self.round_trips.push(round_trip, WINDOW);
        }
    }

    /// The median of the latest round trips, with no emulated delay in them.
    pub(super) fn round_trip(&self) -> Option<Micros> {
        if self.round_trips.values().len() < LEAST_SAMPLES {
            self.first_guess
        } else {
            self.round_trips.percentile(50)
        }
    }
}
