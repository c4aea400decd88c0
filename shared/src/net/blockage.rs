//! Notices a path that lets small datagrams through and drops large ones, as a tunnel with a small MTU does. Both ends
//! then hear each other, and no long message ever arrives.

use super::connection::Connection;
use crate::time::{Micros, SECOND};

/// A message is blocked once it has made no headway for this long, while this many looks found a new receipt.
pub type Patience = (Micros, u32);
/// The server looks seldom, only warns, and must do so before the client leaves.
pub const SERVER_PATIENCE: Patience = (4 * SECOND, 4);
/// A client gives up, and so must be sure.
pub const CLIENT_PATIENCE: Patience = (8 * SECOND, 16);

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
    /// Whether it is blocked. `waiting` is whether a message should be on its way, over a link with no emulation.
    pub fn observe(
        &mut self,
        now: Micros,
        connection: &Connection,
        waiting: bool,
        patience: Patience,
    ) -> bool {
        let (span, receipts) = patience;
        let (chunks, receipt) = connection.headway();
        if !waiting || self.still.is_none_or(|(_, then)| then != chunks) {
            *self = Self { still: waiting.then_some((now, chunks)), latest_receipt: receipt, receipts: 0 };
        }
        if receipt != self.latest_receipt {
            self.latest_receipt = receipt;
            self.receipts += 1;
        }
        self.receipts >= receipts && self.still.is_some_and(|(since, _)| now - since > span)
    }
}
