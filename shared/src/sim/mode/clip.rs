//! A clip: the seats watch, and a runner follows a stored track of inputs under the level's own rules.

use super::Mode;
use super::rules::Rules;
use crate::content::level::Level;
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{Vec2, px};
use crate::settings::Settings;
use crate::sim::hero::{Hero, Vitality};
use crate::sim::{MAX_SEATS, Seat, World};

pub(super) const RULES: Rules = Rules {
    task: "Participants watched a recorded runner, and controlled nothing.",
    hero: false,
    weapons: false,
    check_players,
    set_up,
    before_moves: |world, _| move_runner(world),
    after_move: |world, seat| (rules_of_level(world).after_move)(world, seat),
    bring_enemies: |world| (rules_of_level(world).bring_enemies)(world),
    respawn_at: |world, seat| (rules_of_level(world).respawn_at)(world, seat),
    completed: |world| world.played as usize >= inputs(world).len(),
    ..Rules::PLAIN
};

/// The runner's seat, which is the one after the viewers'.
pub(crate) fn runner_seat(viewers: usize) -> Seat {
    viewers
}

fn check_players(_: &Level, viewers: usize) -> Result<(), String> {
    if runner_seat(viewers) < MAX_SEATS {
        Ok(())
    } else {
        Err(format!("a clip can have at most {} viewers", MAX_SEATS - 1))
    }
}

fn rules_of_level(world: &World) -> &'static Rules {
    Mode::new(&world.level().goal, false).rules()
}

fn inputs(world: &World) -> &[Buttons] {
    world.track.map_or(&[], |track| &world.content.tracks[track].inputs)
}

fn set_up(world: &mut World, viewers: &[Settings]) {
    (rules_of_level(world).set_up)(world, viewers);
    let runner = Hero::new(world.level().start(0), world.heroes[0].arms, 0, false);
    for hero in &mut world.heroes {
        hero.vitality = Vitality::Watching;
    }
    world.heroes.push(Hero { shield: 0, ..runner });
    world.runner = Some(runner_seat(viewers.len()));
}

fn move_runner(world: &mut World) {
    let (Some(seat), Some(&buttons)) = (world.runner, inputs(world).get(world.played as usize - 1)) else {
        return;
    };
    let runner = &world.heroes[seat];
    let facing = if runner.body.vel.x == 0 { runner.aim.x - runner.body.pos.x } else { runner.body.vel.x };
    let command = Command {
        held: buttons.among(Buttons::MOVING),
        pressed: buttons.among(Buttons::JUMP),
        aim: runner.shoulder() + Vec2::new(facing.signum() * px(4000), 0),
        present: true,
        ..Command::default()
    };
    world.move_hero(seat, &command);
}
