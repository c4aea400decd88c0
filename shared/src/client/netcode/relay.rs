//! When a client under lockstep or rollback plays each tick. All play by the round's clock. One that lacks an input waits, and
//! stays that far behind the clock from then on, so a game that stalls is a game that runs slowly.

use super::worlds::Worlds;
use crate::protocol::input_log::Feed;
use crate::protocol::relay::{Exchange, LONGEST_INPUT_DELAY, Relayed, Report};
use crate::settings::Settings;
use crate::sim::Seat;
use crate::time::{LAST_TICK, MS, Micros, TICK_HZ, Tick, tick_time};

/// Under rollback, how much longer a client makes each tick while another is further behind. Otherwise the one that is ahead
/// would do all the guessing. Under lockstep, waiting for each other does the same.
const YIELD_A_TICK: Micros = MS;

pub(in crate::client) struct Relay {
    pub worlds: Worlds,
    /// The latest tick that has been played, or counted down.
    pub played: Tick,
    pub start: Option<Tick>,
    pub rollbacks: u32,
    seat: Seat,
    /// The round's time limit, which goes by the clock.
    duration: Tick,
    feed: Feed,
    auto_delay: Tick,
    /// How far it is behind the clock, and how far it must be to be level with the others.
    behind: Micros,
    level: Micros,
    /// Whether the next tick has been due, and could not be played.
    is_waiting: bool,
}

impl Relay {
    pub(in crate::client) fn new(worlds: Worlds, seat: Seat, auto_delay: Tick, settings: &Settings) -> Self {
        Self {
            worlds,
            played: 0,
            start: None,
            rollbacks: 0,
            seat,
            duration: settings.duration_s * TICK_HZ,
            feed: Feed::default(),
            auto_delay: auto_delay.min(LONGEST_INPUT_DELAY),
            behind: 0,
            level: 0,
            is_waiting: false,
        }
    }

    /// When the next tick is to be played, by the round's clock.
    fn next_time(&self) -> Micros {
        tick_time(self.played + 1) + self.behind
    }

    /// When the round's time is up, once it has begun.
    fn end(&self) -> Option<Micros> {
        self.start.filter(|&start| self.played >= start).map(|start| tick_time(start + self.duration))
    }

    fn is_finished(&self, elapsed: Micros) -> bool {
        let reached = if self.is_waiting { elapsed } else { self.next_time() };
        self.worlds.confirmed().outcome.is_some()
            || self.end().is_some_and(|end| reached >= end)
            || self.played + 2 * LONGEST_INPUT_DELAY >= LAST_TICK
    }

    fn can_play(&self, settings: &Settings) -> bool {
        let tick = self.played + 1;
        self.start.is_none_or(|start| tick < start)
            || tick <= self.worlds.complete() + settings.rollback_window()
    }

    /// When there is next a tick to play, by the round's clock, unless that waits for a datagram.
    pub(in crate::client) fn due(&self, elapsed: Micros, settings: &Settings) -> Option<Micros> {
        (!self.is_finished(elapsed) && (!self.is_waiting || self.can_play(settings)))
            .then(|| self.next_time())
    }

    /// The tick up to which the player's inputs must be made before the next tick is played.
    pub(in crate::client) fn inputs_needed(&self, settings: &Settings) -> Tick {
        self.played + 1 + settings.input_delay(self.auto_delay)
    }

    /// Goes on to the tick that is due, or begins to wait for it.
    pub(in crate::client) fn go_on(&mut self, elapsed: Micros, settings: &Settings) {
        if !self.can_play(settings) {
            self.is_waiting = true;
            return;
        }
        if std::mem::take(&mut self.is_waiting) {
            self.behind += elapsed - self.next_time();
        } else if settings.rollback_window() > 0 {
            self.behind += (self.level - self.behind).clamp(0, YIELD_A_TICK);
        }
        self.played += 1;
    }

    /// The time so far in which the game stood still.
    pub(in crate::client) fn stalled(&self, elapsed: Micros) -> Micros {
        let until = self.end().map_or(elapsed, |end| end.min(elapsed));
        self.behind + if self.is_waiting { (until - self.next_time()).max(0) } else { 0 }
    }

    pub(in crate::client) fn take(&mut self, relayed: &Relayed) {
        if let (None, Some(start)) = (self.start, relayed.start) {
            self.start = Some(start);
            self.worlds.start_at(start);
            // If word of it comes late, no tick of play is skipped.
            self.played = self.played.min(start - 1);
        }
        self.auto_delay = relayed.auto_delay;
        self.level = self.level.max(relayed.exchange.stalled);
        self.feed.acknowledge(relayed.exchange.complete.get(self.seat).copied().unwrap_or(0));
        for run in &relayed.exchange.runs {
            self.worlds.take(run);
        }
    }

    /// For the next datagram.
    pub(in crate::client) fn report(&mut self, elapsed: Micros, attempt: u32, fps: Option<u32>) -> Report {
        let logs = self.worlds.logs();
        let exchange = Exchange {
            attempt,
            complete: logs.iter().map(|log| log.complete()).collect(),
            runs: self.feed.runs(self.seat, &logs[self.seat]).collect(),
            stalled: self.behind,
        };
        let confirmed = self.worlds.confirmed();
        Report {
            exchange,
            played: self.start.map_or(0, |_| self.played),
            is_finished: self.is_finished(elapsed),
            checksum: (confirmed.played, confirmed.state_checksum() as u32),
            fps,
        }
    }
}
