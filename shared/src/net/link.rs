//! The link emulator: one direction of one seat's network. Each datagram is given its own deadline as it enters,
//! and is never released before it.

use std::collections::VecDeque;

use super::connection::HEARTBEAT;
use super::trace::{DeliveryQueue, LinkTrace, MAX_TRACE_DELAY};
use crate::random::Stream;
use crate::settings::{JitterShape, Settings};
use crate::time::{MS, Micros, SECOND};

/// Past this many datagrams on their way, further ones are dropped.
pub const MAX_QUEUED: usize = 4096;
/// A rate-limited link drops a datagram that would wait longer than this for its turn.
pub const MAX_RATE_WAIT: Micros = 250 * MS;
/// Normal and Pareto jitter are cut off at this many times `jitter_ms`.
const JITTER_TAIL: f64 = 10.0;
/// Fewer than one run of losses in a million is this many times as long as their mean.
const LOSS_TAIL: f64 = 14.0;

/// Which way datagrams go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the client to the server.
    Up,
    /// From the server to the client.
    Down,
}

/// What a link does to datagrams.
#[derive(Clone, Debug)]
struct Conditions {
    settings: Settings,
    share_pct: Micros,
    trace: Option<LinkTrace>,
    since: Micros,
}

impl Conditions {
    /// This way's part of the latency, and of so much more. `real` is the real network's round trip.
    fn delay(&self, more_ms: u32, real: Micros) -> Micros {
        let counted = if self.settings.latency_is_total { real } else { 0 };
        let missing = (Micros::from(self.settings.latency_ms) * MS - counted).max(0);
        (missing + Micros::from(more_ms) * MS) * self.share_pct / 100
    }
}

struct Queued {
    due: Micros,
    bytes: Vec<u8>,
}

/// One direction of an emulated link. It starts clean.
pub struct Link {
    direction: Direction,
    conditions: Option<Box<Conditions>>,
    stream: Stream,
    queue: VecDeque<Queued>,
    /// When the first of those is due, or `Micros::MAX`. Every link is asked that at every turn.
    first_due: Micros,
    spare: Vec<Vec<u8>>,
    in_burst: bool,
    busy_until: Micros,
    deliveries: DeliveryQueue,
    usual_delay: Micros,
    /// The latest deadline that it would have given with no padding.
    last_unpadded: Micros,
    /// Delay on top of the conditions', by which `equalize` matches seats.
    pub padding: Micros,
    /// The real network's round trip, which `latency_is_total` counts.
    pub real: Micros,
    /// The bytes that it has ever been handed.
    pub carried: u64,
}

impl Link {
    /// A clean link.
    pub fn new(direction: Direction) -> Self {
        Self {
            direction,
            conditions: None,
            stream: Stream::new(0, "link", 0),
            queue: VecDeque::with_capacity(256),
            first_due: Micros::MAX,
            spare: Vec::with_capacity(256),
            in_burst: false,
            busy_until: 0,
            deliveries: DeliveryQueue::default(),
            usual_delay: 0,
            last_unpadded: 0,
            padding: 0,
            real: 0,
            carried: 0,
        }
    }

    /// Applies the link settings, with random draws that follow from `seed`. Spikes and the trace count their time from `since`.
    pub fn emulate(&mut self, since: Micros, settings: &Settings, trace: Option<LinkTrace>, seed: u64) {
        self.conditions =
            Some(Box::new(Conditions { settings: settings.clone(), share_pct: 0, trace, since }));
        self.deliveries = DeliveryQueue::default();
        self.stream = Stream::new(seed, "link", self.direction as u64);
        self.in_burst = false;
        self.retune(settings);
    }

    /// Changes the settings of a link that is being emulated. Its trace, its spikes and its random draws go on.
    pub fn retune(&mut self, settings: &Settings) {
        let Some(conditions) = &mut self.conditions else { return };
        let up_pct = Micros::from(settings.up_share_pct);
        conditions.share_pct = if self.direction == Direction::Up { up_pct } else { 100 - up_pct };
        conditions.settings.clone_from(settings);
        self.usual_delay = conditions.delay(0, self.real);
    }

    /// Makes the link clean again. What is on its way keeps its deadline.
    pub fn clean(&mut self) {
        self.conditions = None;
        self.usual_delay = 0;
        self.padding = 0;
    }

    /// The recent mean of the delay that datagrams were given, without the padding.
    pub fn usual_delay(&self) -> Micros {
        self.usual_delay
    }

    /// How many datagrams are on their way.
    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// The datagrams that are on their way.
    pub fn on_their_way(&self) -> impl Iterator<Item = &[u8]> {
        self.queue.iter().map(|queued| &queued.bytes[..])
    }

    /// When the next datagram is due.
    #[inline]
    pub fn due(&self) -> Option<Micros> {
        (self.first_due < Micros::MAX).then_some(self.first_due)
    }

    /// Takes a datagram in.
    pub fn push(&mut self, now: Micros, datagram: &[u8]) {
        self.carried += datagram.len() as u64;
        let Some(conditions) = self.conditions.take() else { return self.enqueue(now, false, datagram) };
        self.push_under(&conditions, now, datagram);
        self.conditions = Some(conditions);
    }

    fn push_under(&mut self, conditions: &Conditions, now: Micros, datagram: &[u8]) {
        let settings = &conditions.settings;
        let Some(passed) = self.pass_bottleneck(now, settings, datagram.len()) else { return };
        if self.loses(settings) {
            return;
        }
        let Some((departs, traced)) = self.pass_trace(now, passed, conditions, datagram.len()) else {
            return;
        };
        let doubled = settings.duplicate_pct > 0.0 && self.stream.unit() * 100.0 < settings.duplicate_pct;
        let copies = if doubled { 2 } else { 1 };
        for _ in 0..copies {
            let due = departs + (traced + self.delay(now, conditions)).max(0);
            // To be held behind an earlier padding is no delay of the link's, or seats would pad each other ever more.
            self.last_unpadded = self.last_unpadded.max(due);
            let given = if settings.reorder { due } else { self.last_unpadded };
            self.usual_delay += (given - now - self.usual_delay) / 16;
            self.enqueue(due + self.padding, settings.reorder, datagram);
        }
    }

    /// Replaces `datagram` with the next one if it is due, and returns how late that is.
    #[inline]
    pub fn pop(&mut self, now: Micros, datagram: &mut Vec<u8>) -> Option<Micros> {
        if self.first_due > now {
            return None;
        }
        let queued = self.queue.pop_front()?;
        self.note_first();
        self.spare.push(std::mem::replace(datagram, queued.bytes));
        Some(now - queued.due)
    }

    fn enqueue(&mut self, due: Micros, overtakes: bool, datagram: &[u8]) {
        if self.queue.len() >= MAX_QUEUED {
            return;
        }
        let mut bytes = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(256));
        bytes.clear();
        bytes.extend_from_slice(datagram);
        if overtakes {
            self.queue.insert(self.queue.partition_point(|queued| queued.due <= due), Queued { due, bytes });
        } else {
            let due = self.queue.back().map_or(due, |last| last.due.max(due));
            self.queue.push_back(Queued { due, bytes });
        }
        self.note_first();
    }

    fn note_first(&mut self) {
        self.first_due = self.queue.front().map_or(Micros::MAX, |queued| queued.due);
    }

    /// When a datagram has passed the rate limit, unless its queue is full.
    fn pass_bottleneck(&mut self, now: Micros, settings: &Settings, bytes: usize) -> Option<Micros> {
        if settings.rate_kbps == 0 {
            return Some(now);
        }
        if self.busy_until - now > MAX_RATE_WAIT {
            return None;
        }
        let sending = bytes as Micros * 8 * MS / Micros::from(settings.rate_kbps);
        self.busy_until = self.busy_until.max(now) + sending;
        Some(self.busy_until)
    }

    /// When a datagram that came `now`, and `passed` the rate limit, departs, and the delay that the trace then
    /// gives it. `None` if the trace loses it.
    fn pass_trace(
        &mut self,
        now: Micros,
        passed: Micros,
        conditions: &Conditions,
        bytes: usize,
    ) -> Option<(Micros, Micros)> {
        let Conditions { settings, share_pct, trace, since } = conditions;
        let Some(trace) = trace else { return Some((passed, 0)) };
        match trace.deliveries() {
            Some(times) => Some((since + self.deliveries.pass(times, passed - since, bytes)?, 0)),
            None => Some((passed, trace.delay(now - since, settings, *share_pct)?)),
        }
    }

    /// Gilbert-Elliott: the link loses everything in its bad state and nothing in its good one.
    fn loses(&mut self, settings: &Settings) -> bool {
        let loss = settings.loss_pct / 100.0;
        let burst = settings.loss_burst;
        let chance = if burst == 1.0 || loss == 0.0 {
            loss
        } else if self.in_burst {
            1.0 - 1.0 / burst
        } else {
            loss / (1.0 - loss) / burst
        };
        self.in_burst = chance > 0.0 && self.stream.unit() < chance;
        self.in_burst
    }

    fn delay(&mut self, now: Micros, conditions: &Conditions) -> Micros {
        let settings = &conditions.settings;
        let elapsed = (now - conditions.since).max(0);
        let spiking = settings.is_spiking(elapsed);
        let deviation = match settings.jitter_shape {
            _ if settings.jitter_ms == 0 => 0.0,
            JitterShape::Uniform => 2.0 * self.stream.unit() - 1.0,
            JitterShape::Normal => self.stream.normal(),
            // Shape 3, shifted and scaled to a mean of 0 and a standard deviation of 1.
            JitterShape::Pareto => (self.stream.unit().cbrt().recip() - 1.5) / 0.75_f64.sqrt(),
        };
        let jitter =
            (deviation.min(JITTER_TAIL) * f64::from(settings.jitter_ms) * MS as f64).round() as Micros;
        conditions.delay(if spiking { settings.spike_ms } else { 0 }, self.real) + jitter
    }
}

/// The longest that these settings can keep a client from hearing its server, so that the silence means nothing.
pub fn longest_silence(settings: &Settings) -> Micros {
    // A client is not sent the trace, so it allows for the worst.
    let traced = if settings.trace == "none" { 0 } else { MAX_TRACE_DELAY };
    let tail = if settings.jitter_shape == JitterShape::Uniform { 1 } else { JITTER_TAIL as u32 };
    let delay = Micros::from(settings.latency_ms + settings.spike_ms + 2 * tail * settings.jitter_ms) * MS;
    let mean_run = settings.loss_burst.max(100.0 / (100.0 - settings.loss_pct));
    let lost = if settings.loss_pct > 0.0 { (LOSS_TAIL * mean_run) as Micros } else { 0 };
    delay + traced + lost * HEARTBEAT.min(SECOND / Micros::from(settings.update_hz))
}
