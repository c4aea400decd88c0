//! A free-for-all: every hero is a rival, each kill scores, and the most kills win when the time is up.

use super::rules::Rules;
use crate::sim::{Seat, World};

pub(super) const RULES: Rules = Rules {
    task: "Players shot at each other, and whoever had the most kills won.",
    rivals: true,
    won: Some(has_most_kills),
    ..Rules::PLAIN
};

fn has_most_kills(world: &World, seat: Seat) -> bool {
    let score = world.heroes[seat].score;
    let has_rivals = world.heroes.len() > 1;
    (score > 0 || has_rivals) && world.heroes.iter().all(|hero| hero.score <= score)
}
