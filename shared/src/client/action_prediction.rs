//! The client's side of the interaction game. It acts and scores at once, by what it shows, and corrects the score
//! when the server discards an action.

use std::collections::VecDeque;

use super::view::{Scoresheet, View};
use crate::physics::geometry::Vec2;
use crate::physics::map::Map;
use crate::sim::interaction::{Act, Actor, TO_WIN};

#[derive(Clone, Debug, Default)]
pub(super) struct ActionPredictor {
    /// Its `accepted` counts the attempts that are on their way too.
    pub actor: Actor,
    /// The other heroes' feet, as last drawn.
    others: Vec<Vec2>,
    unjudged: VecDeque<Act>,
}

impl ActionPredictor {
    fn may(&self, act: Act, feet: Vec2, map: &Map) -> bool {
        self.actor.accepted[act as usize] < TO_WIN
            && self.actor.may(act, feet, self.others.iter().copied(), map)
    }

    /// Attempts an action, if it looks possible from here.
    pub(super) fn attempt(&mut self, act: Act, feet: Vec2, map: &Map) -> bool {
        let possible = self.may(act, feet, map);
        if possible {
            self.actor.begin(act, feet);
            self.actor.accepted[act as usize] += 1;
            self.unjudged.push_back(act);
        }
        possible
    }

    /// Takes the server's verdict on the oldest attempt.
    pub(super) fn judged(&mut self, accepted: bool) {
        if let Some(act) = self.unjudged.pop_front()
            && !accepted
        {
            self.actor.accepted[act as usize] -= 1;
        }
    }

    /// Attempts that reach the server after the hero's death are never judged.
    pub(super) fn forget(&mut self) {
        while !self.unjudged.is_empty() {
            self.judged(false);
        }
    }

    /// Notes where a view has the others, gives its hero the predicted action and score, and returns the scoresheet.
    pub(super) fn show(&mut self, view: &mut View, map: &Map) -> Scoresheet {
        self.others.clear();
        self.others.extend(view.heroes.iter().filter(|(_, hero)| hero.alive).map(|(_, hero)| hero.pos));
        view.me.acting = self.actor.doing.map(|(act, _)| act);
        view.me.score = self.actor.score();
        Scoresheet {
            scores: self.actor.accepted,
            possible: Act::ALL.map(|act| self.may(act, view.me.pos, map)),
            to_go: self.actor.to_go(view.me.pos),
        }
    }
}
