//! Notices a path that lets small datagrams through and drops large ones, as a tunnel with a small MTU does. Both ends
//! then hear each other, and no long message ever arrives.

use super::connection::Connection;
use crate::time::{Micros, SECOND};

/// A message is blocked once it has made no headway for this long. A client waits longer, so that its server has
/// noticed too before it leaves.
pub const SERVER_PATIENCE: Micros = 5 * SECOND;
/// See [`SERVER_PATIENCE`].
pub const CLIENT_PATIENCE: Micros = 8 * SECOND;
/// This many receipts must have come meanwhile.
const RECEIPTS: u32 = 16;

/// What to say of it.
pub const ADVICE: &str = "the network drops large datagrams, and Snapback needs UDP packets of 1,280 bytes to pass; \
                          leave any VPN or tunnel, or raise its MTU";

/// Watches one connection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blockage {
    /// Since when nothing has moved, and how far the messages had come by then.
    still: Option<(Micros, u32)>,
    latest_receipt: u32,
    receipts: u32,
}

impl Blockage {
    /// For how long it has been blocked, or 0. `waiting` is whether a message should be on its way, over a link with no emulation.
    pub fn observe(&mut self, now: Micros, connection: &Connection, waiting: bool) -> Micros {
        let (chunks, receipt) = connection.headway();
        if !waiting || self.still.is_none_or(|(_, then)| then != chunks) {
            *self = Self { still: waiting.then_some((now, chunks)), latest_receipt: receipt, receipts: 0 };
        }
        self.receipts += u32::from(std::mem::replace(&mut self.latest_receipt, receipt) != receipt);
        self.still.filter(|_| self.receipts >= RECEIPTS).map_or(0, |(since, _)| now - since)
    }
}
