//! Time warp: the server keeps where every target was, and judges a shot against the world that its shooter saw.
//! How far a shot is rewound is the server's decision, and arrives in the command.

use std::collections::VecDeque;

use super::enemy::Role;
use super::{EntityId, FIRST_ENEMY, Seat, World};
use crate::physics::geometry::{Rect, Vec2};
use crate::time::Tick;

/// Something that a hero's shot can hit, at one tick.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Target {
    pub id: EntityId,
    /// The enemy that it is, or is part of.
    pub owner: EntityId,
    pub rect: Rect,
    pub vel: Vec2,
    /// Which life of a hero it is.
    pub life: u32,
}

impl Target {
    pub(super) fn is_weak_point(&self) -> bool {
        self.id != self.owner
    }
}

/// The targets of the latest ticks, newest first.
#[derive(Clone, Debug, Hash)]
pub(super) struct History {
    ticks: VecDeque<Vec<Target>>,
    pub depth: Tick,
}

impl History {
    /// Keeps the present, and `depth` ticks before it.
    pub(super) fn new(depth: Tick) -> Self {
        Self { ticks: VecDeque::new(), depth }
    }

    /// How far back it goes, which is less than its depth for a while after that has grown.
    pub(super) fn reach(&self) -> Tick {
        (self.ticks.len() as Tick).saturating_sub(1)
    }
}

impl World {
    pub(super) fn remember_targets(&mut self) {
        let full = self.history.ticks.len() > self.history.depth as usize;
        let mut targets = if full { self.history.ticks.pop_back().unwrap_or_default() } else { Vec::new() };
        targets.clear();
        if self.rules().rivals {
            let rivals = (0..).zip(&self.heroes).filter(|(_, hero)| hero.alive() && hero.shield == 0);
            targets.extend(rivals.map(|(id, hero)| Target {
                id,
                owner: id,
                rect: hero.body.rect(),
                vel: hero.body.vel,
                life: hero.life,
            }));
        }
        targets.extend(self.enemies.iter().filter(|enemy| enemy.health > 0).map(|enemy| {
            let owner = if let Role::Part { owner, .. } = enemy.role { owner } else { enemy.id };
            Target { id: enemy.id, owner, rect: enemy.rect, vel: enemy.vel, life: 0 }
        }));
        self.history.ticks.push_front(targets);
    }

    /// The targets as they stood `back` ticks ago. One that has spawned since is not among them.
    pub(super) fn targets(&self, back: Tick) -> &[Target] {
        self.history.ticks.get(back as usize).map_or(&[], Vec::as_slice)
    }

    /// Whether a remembered target has not died since, and is not the shooter.
    pub(super) fn still_there(&self, target: &Target, shooter: Seat) -> bool {
        if target.id < FIRST_ENEMY {
            let hero = &self.heroes[target.id as Seat];
            return target.id as Seat != shooter && hero.alive() && hero.life == target.life;
        }
        [target.id, target.owner].iter().all(|&id| self.enemy(id).is_some_and(|enemy| enemy.health > 0))
    }
}
