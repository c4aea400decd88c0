//! When each of a round's datagrams crossed between the link emulator and the real network. That tells what the
//! emulator did, which the plan asked for, from what the real network and the computers did, which it did not.

use std::num::NonZeroU32;
use std::ops::Range;

use snapback_shared::net::connection::Connection;
use snapback_shared::net::echo::Echo;
use snapback_shared::net::link::Link;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ};

use super::meter::MAX_SAMPLES;

/// Room is made for a countdown of this length.
const COUNTDOWN_S: u32 = 10;
/// How often a client is told the time.
const TELL_TIME_EVERY: Micros = SECOND;
/// An exchange that took this much longer than the quickest was held up on the way, and says little of the clocks.
/// The quickest is let rise by as much each time, in case the path has changed.
const HELD_UP: Micros = MS;

/// The first time at which each numbered datagram passed one place.
#[derive(Clone, Debug)]
pub(crate) struct Passages {
    first: u32,
    /// No time is at or before this one, or over 71 minutes after it.
    origin: Micros,
    times: Vec<Option<NonZeroU32>>,
}

impl Passages {
    fn new(now: Micros, first: u32, seconds: u32) -> Self {
        Self {
            first,
            origin: now - 1,
            times: Vec::with_capacity(((seconds + COUNTDOWN_S) * TICK_HZ) as usize),
        }
    }

    /// The number after the highest so far.
    fn end(&self) -> u32 {
        self.first + self.times.len() as u32
    }

    fn note(&mut self, number: u32, now: Micros) {
        let index = number.checked_sub(self.first).map(|index| index as usize);
        let Some(index) = index.filter(|&index| index < MAX_SAMPLES) else { return };
        self.times.resize(self.times.len().max(index + 1), None);
        self.times[index] = self.times[index].or(NonZeroU32::new((now - self.origin) as u32));
    }

    fn note_datagram(&mut self, now: Micros, datagram: &[u8], connection: &Connection) {
        if let Some(number) = connection.number_of(datagram, self.end()) {
            self.note(number, now);
        }
    }

    pub(crate) fn time_of(&self, number: u32) -> Option<Micros> {
        let time = (*self.times.get(number.checked_sub(self.first)? as usize)?)?;
        Some(self.origin + Micros::from(time.get()))
    }

    /// All the times, in order.
    pub(crate) fn times(&self) -> Vec<Micros> {
        let mut times: Vec<Micros> =
            (self.first..self.end()).filter_map(|number| self.time_of(number)).collect();
        times.sort_unstable();
        times
    }
}

/// One datagram each way, timed at the wire, so that no emulated delay is in it.
#[derive(Clone, Copy, Debug)]
struct Exchange {
    round_trip: Micros,
    /// The number of the client's datagram, and when it came off the wire.
    number: u32,
    came: Micros,
}

/// One seat's datagrams in one round.
#[derive(Clone, Debug)]
pub(crate) struct WireLog {
    /// The server's datagrams, as they left the emulator for the wire.
    pub departures: Passages,
    /// The client's datagrams, as they came off the wire.
    pub arrivals: Passages,
    /// The client's datagrams, as they left the emulator.
    delivered: Passages,
    /// The numbers of those that were sent during play.
    pub sent_down: Range<u32>,
    sent_up: Range<u32>,
    /// The quickest exchange since the client was last told the time, and the round trip of the quickest lately.
    best: Option<Exchange>,
    quickest: Micros,
    told_at: Micros,
}

impl WireLog {
    /// For a round of up to `seconds` that begins now.
    pub(crate) fn new(now: Micros, connection: &Connection, seconds: u32) -> Self {
        let up = || Passages::new(now, connection.newest_received() + 1, seconds);
        Self {
            departures: Passages::new(now, connection.next_number(), seconds),
            arrivals: up(),
            delivered: up(),
            sent_down: 0..0,
            sent_up: 0..0,
            best: None,
            quickest: 3600 * SECOND,
            told_at: now,
        }
    }

    pub(crate) fn depart(&mut self, now: Micros, datagram: &[u8], connection: &Connection) {
        self.departures.note_datagram(now, datagram, connection);
    }

    pub(crate) fn arrive(&mut self, now: Micros, datagram: &[u8], connection: &Connection) {
        self.arrivals.note_datagram(now, datagram, connection);
    }

    /// The round trip between the wire and the client, by an echo in the client's datagram of this number.
    pub(crate) fn real_round_trip(&self, number: u32, echo: &Echo) -> Option<Micros> {
        Some((self.arrivals.time_of(number)? - self.departures.time_of(echo.number)? - echo.hold).max(0))
    }

    /// Takes in the datagram that `connection` has just received, and now and then tells the client the time.
    pub(crate) fn deliver(&mut self, now: Micros, connection: &mut Connection) {
        let Some((number, echoes)) = connection.just_received() else { return };
        self.delivered.note(number, now);
        let exchange = echoes.last().and_then(|echo| {
            let came = self.arrivals.time_of(number)?;
            Some(Exchange { round_trip: self.real_round_trip(number, echo)?, number, came })
        });
        self.best = exchange.into_iter().chain(self.best).min_by_key(|exchange| exchange.round_trip);
        if now - self.told_at >= TELL_TIME_EVERY
            && let Some(Exchange { round_trip, number, came }) = self.best.take()
        {
            self.told_at = now;
            self.quickest = round_trip.min(self.quickest + HELD_UP);
            if round_trip <= self.quickest {
                connection.tell_time(number, came - round_trip / 2);
            }
        }
    }

    pub(crate) fn begin_play(&mut self, connection: &Connection) {
        self.sent_down = connection.next_number()..connection.next_number();
        self.sent_up = self.arrivals.end()..self.arrivals.end();
    }

    /// What is still on its way `up` will get through, and so is not lost.
    pub(crate) fn end_play(&mut self, now: Micros, connection: &Connection, up: &Link) {
        self.sent_down.end = connection.next_number();
        self.sent_up.end = self.arrivals.end();
        for number in
            up.on_their_way().filter_map(|datagram| connection.number_of(datagram, self.sent_up.end))
        {
            self.delivered.note(number, now);
        }
    }

    /// The share of the client's datagrams of play that did not get through.
    pub(crate) fn loss_up_pct(&self) -> Option<f64> {
        let through = self.sent_up.clone().filter(|&number| self.delivered.time_of(number).is_some()).count();
        loss_pct(through, self.sent_up.len())
    }
}

/// The share of what was `sent` that did not get through, if anything was.
pub(super) fn loss_pct(through: usize, sent: usize) -> Option<f64> {
    (sent > 0).then(|| super::rounded(100.0 * sent.saturating_sub(through) as f64 / sent as f64))
}
