//! The way to a boss: partners advance with limited ammunition, respawn at checkpoints, and win by killing it.

use super::rules::{Rules, strengthen_enemies};
use crate::content::level::{Entrance, FULL_PROGRESS, Goal};
use crate::physics::geometry::{Vec2, px};
use crate::physics::map::{cell_of_feet, feet_in};
use crate::random::Stream;
use crate::settings::Settings;
use crate::sim::arms::Arms;
use crate::sim::enemy::{Enemy, Role};
use crate::sim::world::Checkpoint;
use crate::sim::{Seat, World};

const MAX_MINIONS: usize = 4;
/// Heroes respawn at least this far from anywhere that the boss can be.
const BOSS_BERTH: i32 = px(96);

pub(super) const RULES: Rules = Rules {
    task: "Players ran and jumped through a level, shot its enemies, and tried to kill its boss.",
    partners: true,
    boss: true,
    finish: true,
    set_up,
    after_move: mark_progress,
    bring_enemies: run_boss,
    respawn_at: |world, _| world.checkpoint.feet,
    completed: boss_killed,
    ..Rules::PLAIN
};

impl World {
    /// The boss, while it is in play.
    pub fn boss(&self) -> Option<&Enemy> {
        self.enemies.iter().find(|enemy| enemy.role == Role::Boss)
    }
}

fn set_up(world: &mut World, seats: &[Settings]) {
    strengthen_enemies(world, seats);
    // A seat with a restricted loadout has nothing to fall back on, and so keeps its unlimited reserve.
    for (hero, _) in world.heroes.iter_mut().zip(seats).filter(|(_, settings)| settings.weapons == "all") {
        hero.arms = Arms::new(hero.arms.loadout, false, &world.content.weapons);
        hero.fresh_arms = hero.arms;
    }
}

fn mark_progress(world: &mut World, seat: Seat) {
    let body = world.heroes[seat].body;
    let cell = cell_of_feet(body.pos);
    let Some(progress) = world.level().progress_in(cell) else { return };
    world.progress = world.progress.max(progress);
    let roomy = || (-2..=2).all(|across| world.level().map.standable((cell.0 + across, cell.1)));
    if progress > world.checkpoint.progress && body.grounded && roomy() && !near_boss(world, body.pos) {
        world.checkpoint = Checkpoint { progress, feet: feet_in(cell) };
    }
}

fn near_boss(world: &World, point: Vec2) -> bool {
    let Goal::Boss { enemy, place, .. } = world.level().goal else { return false };
    let kind = &world.content.enemies[enemy];
    let reach = kind.half + Vec2::new(kind.sway + BOSS_BERTH, kind.swing + BOSS_BERTH);
    (point.x - place.x).abs() < reach.x && (point.y - place.y).abs() < reach.y
}

/// The boss's entrance, and its calls for minions.
fn run_boss(world: &mut World) {
    let Goal::Boss { enemy: kind, place, progress } = world.level().goal else { return };
    if !world.boss_phase && world.progress >= progress {
        world.boss_phase = true;
        world.spawn(kind, Role::Boss, place, 0);
    }
    let data = &world.content.enemies[kind];
    let Some(age) = world.boss().map(|boss| boss.age) else { return };
    if age == 0 || !age.is_multiple_of(data.minion_every) || data.minions.is_empty() {
        return;
    }
    if world.enemies.iter().filter(|enemy| enemy.role == Role::Minion).count() < MAX_MINIONS {
        let call = (age / data.minion_every) as usize - 1;
        let mut stream = Stream::new(world.waves.seed, "minions", call as u64);
        let entrance = if stream.below(3) == 0 { Entrance::Left } else { Entrance::Right };
        world.enter(data.minions[call % data.minions.len()], Role::Minion, entrance, &mut stream);
    }
}

fn boss_killed(world: &mut World) -> bool {
    let killed = world.boss().is_some_and(|boss| boss.health == 0);
    if killed {
        world.progress = FULL_PROGRESS;
    }
    killed
}
