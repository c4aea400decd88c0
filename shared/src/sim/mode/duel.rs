//! A duel: a free-for-all of two, whose every life begins away from the other.

use super::free_for_all;
use super::rules::Rules;
use crate::content::level::Level;
use crate::physics::geometry::Vec2;
use crate::sim::{Seat, World};

pub(super) const RULES: Rules = Rules {
    task: "Two players shot at each other among walls that stopped every shot, and whoever had more kills won.",
    check_players,
    respawn_at: start_farthest_from_rival,
    ..free_for_all::RULES
};

fn check_players(level: &Level, players: usize) -> Result<(), String> {
    if players == 2 {
        Ok(())
    } else {
        Err(format!("`level = {}` is for two players; write players = 2", level.name))
    }
}

fn start_farthest_from_rival(world: &World, seat: Seat) -> Vec2 {
    let own = world.level().start(seat);
    let Some(rival) = world.heroes.get(seat ^ 1) else { return own };
    let starts = world.level().starts.iter().copied();
    starts.max_by_key(|&start| ((start - rival.body.pos).length_squared(), start.x == own.x)).unwrap_or(own)
}
