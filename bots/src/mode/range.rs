//! The range: stand, and leave the pointer where it is until the next target comes.

use super::Tactics;
use crate::agent::{Agent, Intent, Situation};

pub(super) struct Range;

impl Tactics for Range {
    fn decide(&mut self, agent: &mut Agent, _: &Situation) {
        agent.intent = Intent::Stand;
    }

    fn looks_ahead(&self) -> bool {
        false
    }
}
