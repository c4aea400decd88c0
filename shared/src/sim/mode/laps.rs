//! Laps: each gate that is passed in its turn scores, and the first to finish the laps wins.

use super::rules::{Rules, anyone_won};
use crate::content::level::{GATE_REACH, Goal};
use crate::sim::{Seat, World};

pub(super) const RULES: Rules = Rules {
    task: "Players raced through a course of gates.",
    finish: true,
    won: Some(has_finished),
    after_move: pass_gate,
    completed: anyone_won,
    ..Rules::PLAIN
};

fn pass_gate(world: &mut World, seat: Seat) {
    let Goal::Laps { gates, .. } = &world.content.levels[world.level].goal else { return };
    let hero = &mut world.heroes[seat];
    let gate = gates[hero.score as usize % gates.len()];
    if (gate - hero.body.rect().centre).within(GATE_REACH) {
        hero.score += 1;
    }
}

fn has_finished(world: &World, seat: Seat) -> bool {
    let Goal::Laps { gates, laps } = &world.level().goal else { return false };
    world.heroes[seat].score >= gates.len() as u32 * laps
}
