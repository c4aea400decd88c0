//! The interaction game: nobody has a weapon, and the first to score ten of each action wins. What each action needs
//! is in `sim::interaction`, which the client applies too.

use super::rules::{Rules, anyone_won};
use crate::content::level::Level;
use crate::physics::command::Command;
use crate::sim::event::Event;
use crate::sim::interaction::{Act, TO_WIN};
use crate::sim::{Seat, World};

pub(super) const RULES: Rules = Rules {
    task: "Players raced to score ten of each of four actions on one another.",
    weapons: false,
    actions: true,
    finish: true,
    won: Some(|world, seat| world.heroes[seat].score >= TO_WIN * Act::ALL.len() as u32),
    check_players,
    before_moves: judge_attempts,
    completed: anyone_won,
    ..Rules::PLAIN
};

fn check_players(level: &Level, players: usize) -> Result<(), String> {
    if players < 2 { Err(format!("`level = {}` needs two players or more", level.name)) } else { Ok(()) }
}

/// Before anyone moves, for that is the world in which the players made their attempts.
fn judge_attempts(world: &mut World, commands: &[Command]) {
    for (seat, command) in commands.iter().enumerate() {
        if let Some(act) = Act::attempted_in(command)
            && world.heroes[seat].alive()
        {
            judge(world, seat, act);
        }
    }
}

fn judge(world: &mut World, seat: Seat, act: Act) {
    let hero = &world.heroes[seat];
    let others = world.heroes.iter().enumerate().filter(|&(other, hero)| other != seat && hero.alive());
    let accepted =
        hero.actor.may(act, hero.body.pos, others.map(|(_, hero)| hero.body.pos), &world.level().map);
    let hero = &mut world.heroes[seat];
    hero.actor.begin(act, hero.body.pos);
    hero.actor.accepted[act as usize] += u32::from(accepted);
    hero.score = hero.actor.score();
    world.events.push(Event::Acted { seat, act, accepted });
}
