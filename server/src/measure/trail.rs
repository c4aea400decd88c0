//! Where everything really was in each tick of a round, kept until the clients have said what they drew.

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::sim::enemy::Role;
use snapback_shared::sim::geometry::Vec2;
use snapback_shared::sim::ledger::Incident;
use snapback_shared::sim::{EntityId, World};
use snapback_shared::time::{TICK_HZ, Tick};

/// Room is made at first for this many enemies in each tick.
const USUAL_ENEMIES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    id: EntityId,
    /// A hero's life; 0 for an enemy.
    pub life: u32,
    pub pos: Vec2,
}

#[derive(Clone, Debug)]
pub struct Trail {
    pub attempt: AttemptId,
    /// The first tick of play.
    pub start: Tick,
    pub incidents: Vec<Incident>,
    /// Where each tick's marks end.
    ends: Vec<usize>,
    /// The living heroes and enemies, tick by tick and by id.
    marks: Vec<Mark>,
}

impl Trail {
    /// For a round of up to `seconds`. With 0 it keeps nothing.
    pub fn new(attempt: AttemptId, heroes: usize, seconds: u32) -> Self {
        let ticks = (seconds * TICK_HZ) as usize;
        Self {
            attempt,
            start: 0,
            incidents: Vec::new(),
            ends: Vec::with_capacity(ticks),
            marks: Vec::with_capacity(ticks * (heroes + USUAL_ENEMIES)),
        }
    }

    pub fn push(&mut self, world: &World) {
        if self.ends.len() == self.ends.capacity() {
            return;
        }
        self.start = world.tick - self.ends.len() as Tick;
        let heroes = (0..).zip(&world.heroes).filter(|(_, hero)| hero.alive());
        self.marks.extend(heroes.map(|(id, hero)| Mark { id, life: hero.life, pos: hero.body.pos }));
        let enemies = world.enemies.iter().filter(|enemy| !matches!(enemy.role, Role::Part { .. }));
        self.marks.extend(enemies.map(|enemy| Mark { id: enemy.id, life: 0, pos: enemy.rect.centre }));
        self.ends.push(self.marks.len());
    }

    /// Whether any tick was played.
    pub fn played(&self) -> bool {
        !self.ends.is_empty()
    }

    /// Where a hero or an enemy was in a tick of play, if it was alive.
    pub fn find(&self, tick: Tick, id: EntityId) -> Option<Mark> {
        let index = tick.checked_sub(self.start)? as usize;
        let end = *self.ends.get(index)?;
        let marks = &self.marks[index.checked_sub(1).map_or(0, |before| self.ends[before])..end];
        marks.binary_search_by_key(&id, |mark| mark.id).ok().map(|found| marks[found])
    }
}
