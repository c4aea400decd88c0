//! A free-for-all: roam, and fight whoever comes into sight.

use snapback_shared::random::Stream;

use super::Tactics;
use crate::agent::{Agent, Situation};
use crate::combat::Combat;
use crate::partner::Spacing;

pub(super) struct FreeForAll {
    combat: Combat,
    stream: Stream,
}

impl FreeForAll {
    pub(super) fn new(seed: u64) -> Self {
        Self { combat: Combat::new(seed), stream: Stream::new(seed, "brain", 0) }
    }
}

impl Tactics for FreeForAll {
    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        agent.roam(situation, &mut self.stream);
        self.combat.decide(agent, situation, Spacing::Free);
    }
}
