//! One end of a connection: it numbers and acknowledges datagrams, measures the round trip, and carries the
//! messages that must arrive. A datagram is a header, a body that is the caller's, and then message chunks.
//!
//! Its first bit says whether the header is the usual one: nothing lost, one echo, and nothing else to tell. If it is
//! not, the second bit is clear, which tells it from a greeting.

use serde::Serialize;

use super::echo::{Echo, Echoes};
use super::reliable::{Incoming, Lane, Outgoing};
use super::transport::{self, MAX_PAYLOAD, Transport};
use crate::protocol::bits::{Reader, Writer};
use crate::protocol::{self, Malformed, greeting, widen};
use crate::time::{MS, Micros};

/// A body may take the datagram up to this size, which leaves room for events.
pub const BODY_LIMIT: usize = 1000;
/// The longest that an end stays silent.
pub const HEARTBEAT: Micros = 250 * MS;
/// How often each end sends while the link is being screened.
pub const PROBE_EVERY: Micros = 20 * MS;
const EPOCH_BITS: u32 = 4;
const NUMBER_BITS: u32 = 12;
/// Room for the bit that ends the chunks.
const ENDING_BYTES: usize = 1;
const _: () = assert!(greeting::MARKER & 0b11 == 0b10);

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
    /// The last of the round trips that it measures, without the time that the other end held its answer.
    pub round_trip: Option<Micros>,
}

struct Header {
    number: u32,
    receipts: Option<Receipts>,
    clock_offset: Option<Micros>,
    awaited: Option<u32>,
}

struct Book {
    epoch: u32,
    /// Datagrams are numbered from 1.
    sent: u32,
    seen: u32,
    taken: Receipts,
    theirs: Receipts,
    owes_receipt: bool,
    /// The chunk that this end awaits.
    awaited: u32,
    /// The first datagram to have said so. It is said until that one or a later one is taken.
    awaited_since: u32,
    echoes: Echoes,
    /// The number of the datagram that was read last, unless it was a copy of one before.
    first_copy: Option<u32>,
    /// To be told: one of the other end's datagrams, and when it was sent by this end's clock.
    owed_time: Option<(u32, Micros)>,
    /// The other end's clock minus ours, as it last told.
    clock_offset: Option<Micros>,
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
    fn write(&mut self, now: Micros, incoming: &Incoming, out: &mut Writer) {
        self.sent += 1;
        self.echoes.depart(now, self.sent);
        if self.awaited != incoming.received() {
            self.awaited = incoming.received();
            self.awaited_since = self.sent;
        }
        let tells_awaited = std::mem::take(&mut self.owes_receipt) || self.theirs.newest < self.awaited_since;
        let Receipts { newest, before } = self.taken;
        let usual =
            before == u16::MAX && self.echoes.owes_only(newest) && self.owed_time.is_none() && !tells_awaited;
        if !out.flag(usual) {
            out.flag(false);
        }
        out.bits((self.epoch % (1 << EPOCH_BITS)) | self.sent << EPOCH_BITS, EPOCH_BITS + NUMBER_BITS);
        out.bits(newest, NUMBER_BITS);
        self.echoes.write(now, newest, usual, out);
        if usual {
            return;
        }
        if out.flag(before != u16::MAX) {
            out.bits(before.into(), u16::BITS);
        }
        out.flag(self.owed_time.is_some());
        if let Some((number, time)) = self.owed_time.take() {
            out.bits(number, NUMBER_BITS);
            out.bits(time as u32, 32);
            out.bits((time >> 32) as u32, 16);
        }
        if out.flag(tells_awaited) {
            incoming.write_awaited(out);
        }
    }

    /// Whether a header is the usual one, and its number.
    #[inline]
    fn read_number(&self, from: &mut Reader, near: u32) -> Result<(bool, u32), Malformed> {
        let usual = from.flag()?;
        if !usual && from.flag()? {
            return Err(Malformed);
        }
        let both = from.bits(EPOCH_BITS + NUMBER_BITS)?;
        let is_ours = both % (1 << EPOCH_BITS) == self.epoch % (1 << EPOCH_BITS);
        if !is_ours {
            return Err(Malformed);
        }
        Ok((usual, widen(both >> EPOCH_BITS, NUMBER_BITS, near)))
    }

    fn read(&mut self, now: Micros, from: &mut Reader) -> Result<Header, Malformed> {
        self.first_copy = None;
        let (usual, number) = self.read_number(from, self.seen)?;
        let newest = widen(from.bits(NUMBER_BITS)?, NUMBER_BITS, self.sent);
        self.echoes.read(now, self.sent, newest, usual, from)?;
        let before = if !usual && from.flag()? { from.bits(u16::BITS)? as u16 } else { u16::MAX };
        let receipts = (newest <= self.sent).then_some(Receipts { newest, before });
        let mut clock_offset = None;
        if !usual && from.flag()? {
            let ours = widen(from.bits(NUMBER_BITS)?, NUMBER_BITS, self.sent);
            let time = Micros::from(from.bits(32)?) | Micros::from(from.bits(16)?) << 32;
            clock_offset = self.echoes.sent_at(ours, self.sent).map(|sent_at| time - sent_at);
        }
        let awaited = if !usual && from.flag()? { Some(Incoming::read_awaited(from)?) } else { None };
        Ok(Header { number, receipts, clock_offset, awaited })
    }

    fn take(&mut self, number: u32) {
        let gap = number - self.taken.newest;
        let known = u32::from(self.taken.before) << 1 | 1;
        self.taken = Receipts { newest: number, before: known.checked_shl(gap - 1).unwrap_or(0) as u16 };
    }

    /// Takes in the header of a well-formed datagram, and returns the last round trip that it measures.
    fn learn(&mut self, now: Micros, header: &Header) -> Option<Micros> {
        if let Some(theirs) = header.receipts
            && theirs.newest > self.theirs.newest
        {
            self.theirs = theirs;
        }
        self.clock_offset = header.clock_offset.or(self.clock_offset);
        self.first_copy = self.echoes.arrive(now, header.number).then_some(header.number);
        self.first_copy.and(self.echoes.latest.last()).map(|echo| echo.round_trip)
    }
}

impl Connection {
    /// A new connection. Datagrams of one with another `epoch` are dropped.
    pub fn new(epoch: u32, now: Micros) -> Self {
        Self {
            transport: Transport::default(),
            book: Book {
                epoch,
                sent: 0,
                seen: 0,
                taken: Receipts::default(),
                theirs: Receipts::default(),
                owes_receipt: false,
                awaited: 0,
                awaited_since: 0,
                echoes: Echoes::new(),
                first_copy: None,
                owed_time: None,
                clock_offset: None,
            },
            outgoing: Outgoing::default(),
            incoming: Incoming::default(),
            writer: Writer::with_capacity(MAX_PAYLOAD),
            heard: now,
            spoke: now - HEARTBEAT,
        }
    }

    /// A client's connection, which echoes every datagram so that the server can time them all.
    pub(crate) fn of_client(epoch: u32, now: Micros) -> Self {
        let mut connection = Self::new(epoch, now);
        connection.book.echoes.all = true;
        connection
    }

    /// The number and the echoes of the datagram just received, unless it was a copy of one before.
    pub fn just_received(&self) -> Option<(u32, &[Echo])> {
        Some((self.book.first_copy?, &self.book.echoes.latest))
    }

    /// The highest number that has been received.
    pub fn newest_received(&self) -> u32 {
        self.book.seen
    }

    /// The number of a datagram in either direction, which is about `near`.
    pub fn number_of(&self, datagram: &[u8], near: u32) -> Option<u32> {
        let (_, number) =
            self.book.read_number(&mut Reader::new(transport::payload(datagram)?), near).ok()?;
        Some(number)
    }

    /// Tells the other end, in the next datagram, when one of its own was sent by this end's clock.
    pub fn tell_time(&mut self, number: u32, sent_at: Micros) {
        self.book.owed_time = Some((number, sent_at));
    }

    /// The other end's clock minus ours, if it has told the time since the last call.
    pub(crate) fn take_clock_offset(&mut self) -> Option<Micros> {
        self.book.clock_offset.take()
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

    /// A count that rises as messages get through in either direction, and the newest datagram that was acknowledged.
    pub(super) fn headway(&self) -> (u32, u32) {
        (self.outgoing.acknowledged().wrapping_add(self.incoming.received()), self.book.theirs.newest)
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
        self.book.write(now, &self.incoming, &mut self.writer);
        write(&mut self.writer);
        self.outgoing.write(now, &mut self.writer, MAX_PAYLOAD - ENDING_BYTES);
        self.transport.send(now, self.writer.finish().to_vec(), send);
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
            let mut from = Reader::new(payload);
            let header = book.read(now, &mut from).ok()?;
            let (body, usable) = read(&mut from).ok()?;
            // The chunks are read twice, so that none is kept from a datagram that turns out to be malformed.
            let mut trial = from.clone();
            let has_chunks = incoming.read(header.number, &mut trial, false).ok()?;
            trial.end().ok()?;
            if has_chunks {
                book.owes_receipt = incoming.read(header.number, &mut from, true).ok()?;
            }
            let fresh = header.number > book.seen;
            if fresh {
                book.seen = header.number;
                *heard = now;
                if let Some(awaited) = header.awaited {
                    outgoing.acknowledge(awaited);
                }
            }
            if fresh && usable {
                book.take(header.number);
            }
            let round_trip = book.learn(now, &header);
            Some(Arrival { body, fresh, round_trip })
        })
    }
}

#[cfg(test)]
mod tests;
