//! Messages that must arrive, once and in order. They are cut into numbered chunks, which ride in the spare room
//! of datagrams and are repeated, less and less often, until they are acknowledged.
//!
//! A tick's events that go for the first time, with nothing else unacknowledged, go bare: without a number or a length.

use std::collections::VecDeque;

use crate::protocol::bits::{Reader, Writer};
use crate::protocol::draw_log::MAX_LOG_BYTES;
use crate::protocol::{Malformed, widen};
use crate::time::{MS, Micros};

const CHUNK_BYTES: usize = 1000;
/// A chunk's number and length take at most this many bytes.
const CHUNK_OVERHEAD: usize = 6;
const NUMBER_BITS: u32 = 11;
/// At most this many chunks, and this many bytes, are on their way.
const WINDOW_CHUNKS: usize = 512;
const WINDOW_BYTES: usize = 48_000;
const MAX_MESSAGE_BYTES: usize = MAX_LOG_BYTES + 4096;
/// The waits before each repeat; the last goes on for ever. The first is short because an event that waits a
/// round trip is useless, and the rest are long because at 800 ms most repeats are wasted.
const REPEAT_AFTER: [Micros; 4] = [30 * MS, 100 * MS, 200 * MS, 300 * MS];

/// What a message holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// A MessagePack message.
    Message,
    /// A tick's events.
    Events,
}

#[derive(Clone, Copy, Debug)]
struct Chunk {
    length: usize,
    lane: Lane,
    last: bool,
    due: Micros,
    sendings: usize,
}

/// The sending half.
#[derive(Debug)]
pub(super) struct Outgoing {
    bytes: VecDeque<u8>,
    chunks: VecDeque<Chunk>,
    /// The number of the first of `chunks`.
    first: u32,
}

impl Default for Outgoing {
    fn default() -> Self {
        Self { bytes: VecDeque::with_capacity(4096), chunks: VecDeque::with_capacity(128), first: 0 }
    }
}

impl Outgoing {
    pub(super) fn push(&mut self, lane: Lane, message: &[u8]) {
        self.bytes.extend(message);
        let count = message.len().div_ceil(CHUNK_BYTES);
        for (index, piece) in message.chunks(CHUNK_BYTES).enumerate() {
            let last = index + 1 == count;
            self.chunks.push_back(Chunk { length: piece.len(), lane, last, due: 0, sendings: 0 });
        }
    }

    /// How many chunks the peer has had.
    pub(super) fn acknowledged(&self) -> u32 {
        self.first
    }

    pub(super) fn backlog(&self) -> usize {
        self.bytes.len()
    }

    fn window(&self) -> usize {
        if self.bytes.len() <= WINDOW_BYTES {
            return self.chunks.len().min(WINDOW_CHUNKS);
        }
        let mut bytes = 0;
        let fits = |chunk: &&Chunk| {
            bytes += chunk.length;
            bytes <= WINDOW_BYTES
        };
        self.chunks.iter().take(WINDOW_CHUNKS).take_while(fits).count()
    }

    /// When a chunk next wants to be sent.
    pub(super) fn due(&self) -> Option<Micros> {
        self.chunks.iter().take(self.window()).map(|chunk| chunk.due).min()
    }

    /// Forgets the chunks before the one that the peer awaits.
    pub(super) fn acknowledge(&mut self, awaited: u32) {
        for _ in self.first..widen(awaited, NUMBER_BITS, self.first) {
            let Some(chunk) = self.chunks.pop_front_if(|chunk| chunk.sendings > 0) else { break };
            self.bytes.drain(..chunk.length);
            self.first += 1;
        }
    }

    /// Writes the chunks that are due, as far as they fit in `limit` bytes in all.
    pub(super) fn write(&mut self, now: Micros, out: &mut Writer, limit: usize) {
        let window = self.window();
        let mut start = 0;
        let mut follows = None;
        let mut is_bare = false;
        let is_alone = self.chunks.len() == 1;
        let queued = self.bytes.make_contiguous();
        for (number, chunk) in (self.first..).zip(self.chunks.iter_mut().take(window)) {
            let bytes = start..start + chunk.length;
            start = bytes.end;
            if chunk.due > now || out.size() + chunk.length + CHUNK_OVERHEAD > limit {
                continue;
            }
            out.flag(true);
            let is_whole_tick = chunk.lane == Lane::Events && chunk.last;
            is_bare = follows.is_none() && out.flag(is_alone && is_whole_tick && chunk.sendings == 0);
            if !is_bare {
                if follows.is_none() || !out.flag(follows == Some(number)) {
                    out.bits(number, NUMBER_BITS);
                }
                if !out.flag(is_whole_tick) {
                    out.flag(chunk.lane == Lane::Events);
                    out.flag(chunk.last);
                }
                out.unsigned(chunk.length as u32 - 1, 3);
            }
            out.bytes(&queued[bytes]);
            // Bulk is not urgent, and repeating it early would only crowd the link.
            let stage = if chunk.last { chunk.sendings } else { REPEAT_AFTER.len() };
            chunk.due = now + REPEAT_AFTER[stage.min(REPEAT_AFTER.len() - 1)];
            chunk.sendings += 1;
            follows = Some(number + 1);
        }
        if !is_bare {
            out.flag(false);
        }
    }
}

#[derive(Debug)]
struct Slot {
    bytes: Vec<u8>,
    /// The lane, and whether it ends its message, while the slot holds a chunk.
    holds: Option<(Lane, bool)>,
    /// The number of the datagram that brought it.
    datagram: u32,
}

/// The receiving half.
#[derive(Debug, Default)]
pub(super) struct Incoming {
    /// The chunks from `awaited` on. A slot that has been read goes to the back, to be used again.
    slots: VecDeque<Slot>,
    awaited: u32,
    /// The number of the datagram that brought the chunk before that one.
    last_datagram: u32,
    partial: Vec<u8>,
}

impl Incoming {
    /// How many chunks have come in order.
    pub(super) fn received(&self) -> u32 {
        self.awaited
    }

    pub(super) fn write_awaited(&self, out: &mut Writer) {
        out.bits(self.awaited, NUMBER_BITS);
    }

    pub(super) fn read_awaited(from: &mut Reader) -> Result<u32, Malformed> {
        from.bits(NUMBER_BITS)
    }

    /// Reads the chunks of the datagram with this number, and keeps them if `keep`. Returns whether there were any.
    pub(super) fn read(&mut self, datagram: u32, from: &mut Reader, keep: bool) -> Result<bool, Malformed> {
        let mut follows = None;
        while from.flag()? {
            if follows.is_none() && from.flag()? {
                let length = from.left() / 8;
                if !(1..=CHUNK_BYTES).contains(&length) {
                    return Err(Malformed);
                }
                // All chunks before a bare one had come before it was sent. So it is the one that is awaited, unless
                // this datagram or a later one has brought a chunk since.
                let place = (keep && datagram > self.last_datagram).then_some(0);
                self.store(place, (Lane::Events, true), datagram, length, from)?;
                return Ok(true);
            }
            let number = match follows {
                Some(number) if from.flag()? => number,
                _ => widen(from.bits(NUMBER_BITS)?, NUMBER_BITS, self.awaited),
            };
            let (events, last) = if from.flag()? { (true, true) } else { (from.flag()?, from.flag()?) };
            let length = from.below(CHUNK_BYTES as u32, 3)? as usize + 1;
            follows = Some(number + 1);
            let place = number.checked_sub(self.awaited).map(|place| place as usize);
            let holds = (if events { Lane::Events } else { Lane::Message }, last);
            self.store(place.filter(|&place| keep && place < WINDOW_CHUNKS), holds, datagram, length, from)?;
        }
        Ok(follows.is_some())
    }

    /// Reads a chunk's bytes into the slot at `place`, or passes over them.
    fn store(
        &mut self,
        place: Option<usize>,
        holds: (Lane, bool),
        datagram: u32,
        length: usize,
        from: &mut Reader,
    ) -> Result<(), Malformed> {
        let Some(place) = place else { return from.skip(8 * length) };
        if self.slots.len() <= place {
            self.slots.resize_with(place + 1, || Slot {
                bytes: Vec::with_capacity(64),
                holds: None,
                datagram,
            });
        }
        let slot = &mut self.slots[place];
        slot.bytes.clear();
        slot.holds = Some(holds);
        slot.datagram = datagram;
        from.bytes(length, &mut slot.bytes)
    }

    /// Replaces `message` with the next whole message, if there is one. One that is too long comes out cut short.
    pub(super) fn next(&mut self, message: &mut Vec<u8>) -> Option<Lane> {
        loop {
            let slot = self.slots.front_mut()?;
            let (lane, last) = slot.holds.take()?;
            if self.partial.len() < MAX_MESSAGE_BYTES {
                self.partial.extend(&slot.bytes);
            }
            self.last_datagram = slot.datagram;
            self.slots.rotate_left(1);
            self.awaited += 1;
            if last {
                std::mem::swap(message, &mut self.partial);
                self.partial.clear();
                return Some(lane);
            }
        }
    }
}
