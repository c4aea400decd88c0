//! Brings in a level's waves as the heroes advance.

use super::World;
use super::enemy::{MAX_ENEMIES, Role};
use crate::content::level::Entrance;
use crate::physics::VIEW;
use crate::physics::geometry::{TURN, Vec2, px};
use crate::random::Stream;
use crate::time::Tick;

/// Which of the level's spawns have been set off.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Waves {
    pub seed: u64,
    triggered: usize,
    /// Spawns and the ticks at which they are due.
    waiting: Vec<(usize, Tick)>,
}

impl Waves {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, triggered: 0, waiting: Vec::with_capacity(64) }
    }

    pub(super) fn schedule(&mut self, spawn: usize, due: Tick) {
        self.waiting.push((spawn, due));
    }
}

impl World {
    pub(super) fn bring_waves(&mut self) {
        let level = &self.content.levels[self.level];
        while let Some(spawn) =
            level.spawns.get(self.waves.triggered).filter(|spawn| spawn.progress <= self.progress)
        {
            self.waves.schedule(self.waves.triggered, self.tick + spawn.delay);
            self.waves.triggered += 1;
        }
        while let Some(next) = self.waves.waiting.iter().position(|&(_, due)| due <= self.tick) {
            if self.enemies.len() >= MAX_ENEMIES {
                break;
            }
            let (index, _) = self.waves.waiting.remove(next);
            let spawn = &self.level().spawns[index];
            // A stream for each spawn, so that what came before cannot change it.
            let mut stream = Stream::new(self.waves.seed, "waves", index as u64);
            self.enter(spawn.enemy, Role::Wave(index), spawn.entrance, &mut stream);
        }
    }

    /// Brings in one enemy, heading for the leading hero's side.
    pub(super) fn enter(&mut self, kind: usize, role: Role, entrance: Entrance, stream: &mut Stream) {
        let lead = self.leader();
        let outside = VIEW.x / 2 + px(100);
        let height = px(stream.between(16, 96));
        let (at, heading) = match entrance {
            Entrance::Right => (lead + Vec2::new(outside, -height), TURN / 2),
            Entrance::Left => (lead + Vec2::new(-outside, -height), 0),
            Entrance::Above => (lead + Vec2::from_px(stream.between(-160, 160), -270), TURN / 4),
            Entrance::Place(at) => (at, if at.x < lead.x { 0 } else { TURN / 2 }),
        };
        self.spawn(kind, role, at, heading);
    }
}
