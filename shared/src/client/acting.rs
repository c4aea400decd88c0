//! The client's side of the interaction game. It acts and scores at once, by what it shows, and corrects the score
//! when the server discards an action.

use std::collections::VecDeque;

use super::view::Scoresheet;
use crate::content::map::Map;
use crate::sim::geometry::Vec2;
use crate::sim::interaction::{Act, Actor, TO_WIN};

#[derive(Clone, Debug, Default)]
pub(super) struct Acting {
    /// Its `accepted` counts the attempts that are on their way too.
    pub actor: Actor,
    /// The other heroes' feet, as last drawn.
    pub others: Vec<Vec2>,
    unjudged: VecDeque<Act>,
}

impl Acting {
    fn may(&self, act: Act, feet: Vec2, map: &Map) -> bool {
        self.actor.accepted[act as usize] < TO_WIN
            && self.actor.may(act, feet, self.others.iter().copied(), map)
    }

    /// Attempts an action, if it looks possible from here.
    pub fn attempt(&mut self, act: Act, feet: Vec2, map: &Map) -> bool {
        let possible = self.may(act, feet, map);
        if possible {
            self.actor.begin(act, feet);
            self.actor.accepted[act as usize] += 1;
            self.unjudged.push_back(act);
        }
        possible
    }

    /// Takes the server's verdict on the oldest attempt.
    pub fn judged(&mut self, accepted: bool) {
        if let Some(act) = self.unjudged.pop_front() {
            self.actor.accepted[act as usize] -= u32::from(!accepted);
        }
    }

    /// Attempts that reach the server after the hero's death are never judged.
    pub fn forget(&mut self) {
        while !self.unjudged.is_empty() {
            self.judged(false);
        }
    }

    pub fn scoresheet(&self, feet: Vec2, map: &Map) -> Scoresheet {
        Scoresheet {
            scores: self.actor.accepted,
            possible: Act::ALL.map(|act| self.may(act, feet, map)),
            to_go: self.actor.to_go(feet),
        }
    }
}
