//! The boss's entrance, and its calls for minions.

use super::World;
use super::enemy::{Enemy, Role};
use crate::content::level::{Entrance, Goal};
use crate::random::Stream;

const MAX_MINIONS: usize = 4;

impl World {
    /// The boss, while it is in play.
    pub fn boss(&self) -> Option<&Enemy> {
        self.enemies.iter().find(|enemy| enemy.role == Role::Boss)
    }

    pub(super) fn run_boss(&mut self) {
        let Goal::Boss { enemy: kind, place, progress } = self.level().goal else { return };
        if !self.boss_phase && self.progress >= progress {
            self.boss_phase = true;
            self.spawn(kind, Role::Boss, place, 0);
        }
        let data = &self.content.enemies[kind];
        let Some(age) = self.boss().map(|boss| boss.age) else { return };
        if age == 0 || !age.is_multiple_of(data.minion_every) || data.minions.is_empty() {
            return;
        }
        if self.enemies.iter().filter(|enemy| enemy.role == Role::Minion).count() < MAX_MINIONS {
            let call = (age / data.minion_every) as usize - 1;
            let mut stream = Stream::new(self.waves.seed, "minions", call as u64);
            let entrance = if stream.below(3) == 0 { Entrance::Left } else { Entrance::Right };
            self.enter(data.minions[call % data.minions.len()], Role::Minion, entrance, &mut stream);
        }
    }
}
