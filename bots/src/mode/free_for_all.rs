//! A free-for-all: roam, and fight whoever comes into sight.

use snapback_shared::random::Stream;

use super::Tactics;
use crate::agent::{Agent, Situation};
use crate::combat::Combat;
use crate::partner::Spacing;

pub(super) struct FreeForAll(Combat, Stream);

impl FreeForAll {
    pub(super) fn new(seed: u64) -> Self {
        Self(Combat::new(seed), Stream::new(seed, "brain", 0))
    }
}

impl Tactics for FreeForAll {
    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        let Self(combat, stream) = self;
        agent.roam(situation, stream);
        combat.decide(agent, situation, Spacing::Free);
    }
}
