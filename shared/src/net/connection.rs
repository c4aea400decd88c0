//! One end of a connection: it numbers and acknowledges datagrams, measures the round trip, and carries the
//! messages that must arrive. A datagram is a header, a body that is the caller's, and then message chunks.

use serde::Serialize;

use super::reliable::{Incoming, Lane, Outgoing};
use super::transport::{MAX_PAYLOAD, Transport};
use crate::protocol::bits::{Reader, Writer};
use crate::protocol::{self, Malformed, widen};
use crate::time::{MS, Micros};

/// A body may take the datagram up to this size, which leaves room for events.
pub const BODY_LIMIT: usize = 1000;
/// The longest that an end stays silent.
pub const HEARTBEAT: Micros = 250 * MS;
const EPOCH_BITS: u32 = 4;
const NUMBER_BITS: u32 = 12;
const REMEMBERED: usize = 1 << (NUMBER_BITS - 1);
const HOLD_STEP: Micros = 16;
/// MessagePack's wrapping of a byte string, and the bit that ends the chunks.
const WRAPPING_BYTES: usize = 4;

/// Which of the other end's datagrams an end has taken: the newest, and a bit for each of the 16 before it.
#[derive(Clone, Copy, Debug, Default)]
struct Receipts {
    newest: u32,
    before: u16,
}

/// What became of a datagram that was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// No word yet.
    Unknown,
    /// Its body was taken.
    Taken,
    /// It was lost, overtaken or of no use.
    Lost,
}

/// A datagram that was well formed.
#[derive(Clone, Copy, Debug)]
pub struct Arrival<T> {
    /// What the caller read from its body.
    pub body: T,
    /// Whether it is newer than all before it.
    pub fresh: bool,
    /// The round trip that it measures, without the time that the other end held its answer.
    pub round_trip: Option<Micros>,
}

struct Header {
    number: u32,
    receipts: Option<(Receipts, Micros)>,
    awaited: u32,
}

struct Book {
    epoch: u32,
    /// Datagrams are numbered from 1.
    sent: u32,
    sent_at: Box<[Micros; REMEMBERED]>,
    seen: u32,
    taken: Receipts,
    taken_at: Micros,
    theirs: Receipts,
    owes_receipt: bool,
}

/// One end of a connection.
pub struct Connection {
    transport: Transport,
    book: Book,
    outgoing: Outgoing,
    incoming: Incoming,
    writer: Writer,
    /// When a fresh datagram last arrived.
    pub heard: Micros,
    /// When a datagram was last sent.
    pub spoke: Micros,
}

impl Book {
    fn write(&mut self, now: Micros, out: &mut Writer) {
        self.sent += 1;
        self.sent_at[self.sent as usize % REMEMBERED] = now;
        self.owes_receipt = false;
        out.bits(self.epoch, EPOCH_BITS);
        out.bits(self.sent, NUMBER_BITS);
        if out.flag(self.taken.newest > 0) {
            out.bits(self.taken.newest, NUMBER_BITS);
            if out.flag(self.taken.before != u16::MAX) {
                out.bits(self.taken.before.into(), u16::BITS);
            }
            out.unsigned(((now - self.taken_at + HOLD_STEP / 2) / HOLD_STEP).clamp(0, 1 << 24) as u32, 10);
        }
    }

    fn read(&self, from: &mut Reader) -> Result<Header, Malformed> {
        if from.bits(EPOCH_BITS)? != self.epoch % (1 << EPOCH_BITS) {
            return Err(Malformed);
        }
        let number = widen(from.bits(NUMBER_BITS)?, NUMBER_BITS, self.seen);
        let mut receipts = None;
        if from.flag()? {
            let newest = widen(from.bits(NUMBER_BITS)?, NUMBER_BITS, self.sent);
            let before = if from.flag()? { from.bits(u16::BITS)? as u16 } else { u16::MAX };
            let hold = Micros::from(from.unsigned(10)?) * HOLD_STEP;
            receipts = (newest <= self.sent).then_some((Receipts { newest, before }, hold));
        }
        Ok(Header { number, receipts, awaited: Incoming::read_awaited(from)? })
    }

    fn take(&mut self, number: u32, now: Micros) {
        let gap = number - self.taken.newest;
        let known = u32::from(self.taken.before) << 1 | 1;
        self.taken = Receipts { newest: number, before: known.checked_shl(gap - 1).unwrap_or(0) as u16 };
        self.taken_at = now;
    }

    /// Each datagram of ours gives one measurement at most.
    fn learn(&mut self, receipts: Receipts, hold: Micros, now: Micros) -> Option<Micros> {
        if receipts.newest <= self.theirs.newest {
            return None;
        }
        self.theirs = receipts;
        let remembered = ((self.sent - receipts.newest) as usize) < REMEMBERED;
        remembered.then(|| (now - self.sent_at[receipts.newest as usize % REMEMBERED] - hold).max(0))
    }
}

impl Connection {
    /// A new connection. Datagrams of one with another `epoch` are dropped.
    pub fn new(epoch: u32, now: Micros) -> Self {
        let (sent_at, none) = (Box::new([0; REMEMBERED]), Receipts::default());
        Self {
            transport: Transport::default(),
            book: Book {
                epoch,
                sent: 0,
                sent_at,
                seen: 0,
                taken: none,
                taken_at: now,
                theirs: none,
                owes_receipt: false,
            },
            outgoing: Outgoing::default(),
            incoming: Incoming::default(),
            writer: Writer::with_capacity(MAX_PAYLOAD),
            heard: now,
            spoke: now - HEARTBEAT,
        }
    }

    /// Queues a message that must arrive.
    pub fn post(&mut self, message: &impl Serialize) {
        self.outgoing.push(Lane::Message, &protocol::encode(message));
    }

    /// Queues a tick's events.
    pub fn post_events(&mut self, events: &[u8]) {
        self.outgoing.push(Lane::Events, events);
    }

    /// The bytes queued and not yet acknowledged.
    pub fn backlog(&self) -> usize {
        self.outgoing.backlog()
    }

    /// Replaces `message` with the next one that has arrived whole.
    pub fn next_message(&mut self, message: &mut Vec<u8>) -> Option<Lane> {
        self.incoming.next(message)
    }

    /// When to send next, for an end that has nothing of its own to say.
    pub fn due(&self) -> Micros {
        let heartbeat = self.spoke + if self.book.owes_receipt { MS } else { HEARTBEAT };
        self.outgoing.due().map_or(heartbeat, |due| due.min(heartbeat))
    }

    /// Whether chunks are waiting that did not fit in the last datagram.
    pub fn overflowing(&self, now: Micros) -> bool {
        self.outgoing.due().is_some_and(|due| due <= now)
    }

    /// The number that the next datagram will have.
    pub fn next_number(&self) -> u32 {
        self.book.sent + 1
    }

    /// What became of a datagram. Ask after each arrival, since only the latest receipts are kept.
    pub fn fate(&self, number: u32) -> Fate {
        match self.book.theirs.newest.checked_sub(number) {
            None => Fate::Unknown,
            Some(0) => Fate::Taken,
            Some(back @ 1..=u16::BITS) if self.book.theirs.before >> (back - 1) & 1 == 1 => Fate::Taken,
            Some(_) => Fate::Lost,
        }
    }

    /// Makes one datagram, whose body `write` adds, and hands it to `send`.
    pub fn send(&mut self, now: Micros, write: impl FnOnce(&mut Writer), send: &mut dyn FnMut(&[u8])) {
        self.spoke = now;
        self.writer.clear();
        self.book.write(now, &mut self.writer);
        self.incoming.write_awaited(&mut self.writer);
        write(&mut self.writer);
        self.outgoing.write(now, &mut self.writer, MAX_PAYLOAD - WRAPPING_BYTES);
        let bytes = serde_bytes::Bytes::new(self.writer.finish());
        // Of the exact size, or laminar would allocate again to shrink it.
        let mut payload = Vec::with_capacity(bytes.len() + if bytes.len() < 256 { 2 } else { 3 });
        rmp_serde::encode::write(&mut payload, bytes).expect("a vector takes any bytes");
        self.transport.send(now, payload, send);
    }

    /// Takes in a datagram, unless any part of it is malformed. `read` reads the body, and says whether it can be
    /// used. Only a fresh and usable body is acknowledged, so the other end never builds on one that was dropped.
    pub fn receive<T>(
        &mut self,
        now: Micros,
        datagram: &[u8],
        read: impl FnOnce(&mut Reader) -> Result<(T, bool), Malformed>,
    ) -> Option<Arrival<T>> {
        let Self { transport, book, outgoing, incoming, heard, .. } = self;
        transport.receive(now, datagram, |payload| {
            let bytes: &serde_bytes::Bytes = rmp_serde::from_slice(payload).ok()?;
            bytes.as_ptr_range().end.eq(&payload.as_ptr_range().end).then_some(())?;
            let mut from = Reader::new(bytes);
            let header = book.read(&mut from).ok()?;
            let (body, usable) = read(&mut from).ok()?;
            let mut trial = from.clone();
            if incoming.read(&mut trial, false).and_then(|any| trial.end().map(|()| any)).ok()? {
                book.owes_receipt = incoming.read(&mut from, true).ok()?;
            }
            let fresh = header.number > book.seen;
            if fresh {
                (book.seen, *heard) = (header.number, now);
                outgoing.acknowledge(header.awaited);
            }
            if fresh && usable {
                book.take(header.number, now);
            }
            let round_trip = header.receipts.and_then(|(receipts, hold)| book.learn(receipts, hold, now));
            Some(Arrival { body, fresh, round_trip })
        })
    }
}
