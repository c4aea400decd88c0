//! How a bot plays each mode, a file for each.

mod boss;
mod duel;
mod free_for_all;
mod interactions;
mod laps;
mod practice;
mod range;

use snapback_shared::client::view::View;
use snapback_shared::content::level::Level;
use snapback_shared::sim::mode::Mode;
use snapback_shared::time::Tick;

use crate::agent::{Agent, Situation};

/// Sets an agent's intent and waypoint.
pub(crate) trait Tactics: Send + Sync {
    /// Called in every frame in which the hero lives.
    fn follow(&mut self, _: &mut Agent, _: Tick, _: &View, _: &Level) {}

    /// Called for each glance that it notices while it stands, free to change its mind.
    fn decide(&mut self, agent: &mut Agent, situation: &Situation);

    /// Whether the pointer goes ahead of the hero while there is nothing to shoot.
    fn looks_ahead(&self) -> bool {
        true
    }
}

/// The tactics for one round, unless there is nothing to play.
pub(crate) fn tactics(mode: Mode, seed: u64) -> Option<Box<dyn Tactics>> {
    Some(match mode {
        Mode::Boss => Box::new(boss::Boss::new(seed)),
        Mode::Practice => Box::new(practice::Practice::new(seed)),
        Mode::FreeForAll => Box::new(free_for_all::FreeForAll::new(seed)),
        Mode::Duel => Box::new(duel::Duel::new(seed)),
        Mode::Laps => Box::new(laps::Laps::new(seed)),
        Mode::Interactions => Box::new(interactions::Interactions::new(seed)),
        Mode::Range => Box::new(range::Range),
        Mode::Clip => return None,
    })
}
