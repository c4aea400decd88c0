//! Laps: which gate is next, and the small differences that a person makes from one lap to the next.

use snapback_shared::client::view::View;
use snapback_shared::content::level::{GATE_REACH, Goal, Level};
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::movement::Body;
use snapback_shared::random::Stream;
use snapback_shared::time::{TICK_HZ, Tick};

use super::Tactics;
use crate::agent::{Agent, Intent, Situation};

/// How long past the felt delay it waits for a gate to count, before it goes back to it.
const DOUBT: Tick = TICK_HZ;
/// It falters once in this many decisions, which is every few seconds.
const FALTER_ONCE_IN: u32 = 60;
const SHORTEST_FALTER_TICKS: i32 = 3;
const LONGEST_FALTER_TICKS: i32 = 14;

pub(super) struct Laps {
    /// How many gates it believes that it has passed.
    passed: u32,
    /// When the score last agreed with that, or rose, and what it was then.
    agreed_at: Tick,
    agreed_score: u32,
    stream: Stream,
}

impl Laps {
    pub(super) fn new(seed: u64) -> Self {
        Self { passed: 0, agreed_at: 0, agreed_score: 0, stream: Stream::new(seed, "racer", 0) }
    }

    /// Counts a gate as soon as the hero that it imagines is there, since the score shows only a round trip later.
    /// Returns whether that began a lap.
    fn count(&mut self, now: Tick, body: &Body, score: u32, delay: Tick, gates: &[Vec2]) -> bool {
        if score >= self.passed || score > self.agreed_score {
            self.passed = self.passed.max(score);
            self.agreed_at = now;
            self.agreed_score = score;
        } else if now > self.agreed_at + delay + DOUBT {
            self.passed = score;
        }
        let there = (gates[self.next(gates)] - body.rect().centre).within(GATE_REACH * 3 / 4);
        self.passed += u32::from(there);
        there && self.next(gates) == 0
    }

    fn next(&self, gates: &[Vec2]) -> usize {
        self.passed as usize % gates.len()
    }
}

impl Tactics for Laps {
    fn follow(&mut self, agent: &mut Agent, now: Tick, view: &View, level: &Level) {
        let Goal::Laps { gates, .. } = &level.goal else { return };
        // The score is the server's, so it comes a round trip late even where prediction hides the delay.
        let delay = agent.estimate.lag.felt.max(TICK_HZ / 2);
        if self.count(now, agent.estimate.body(), view.me.score, delay, gates) {
            agent.navigator.vary_routes();
        }
        agent.waypoint = level.spot_at_gate(gates[self.next(gates)]);
        if matches!(agent.intent, Intent::Pause(until) if now >= until) {
            agent.intent = Intent::Advance;
        }
    }

    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        agent.intent = if self.stream.below(FALTER_ONCE_IN) == 0 {
            let ticks = self.stream.between(SHORTEST_FALTER_TICKS, LONGEST_FALTER_TICKS);
            Intent::Pause(situation.now + ticks as Tick)
        } else {
            Intent::Advance
        };
    }
}
