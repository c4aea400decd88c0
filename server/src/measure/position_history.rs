//! Where everything really was in each tick of a round, kept until the clients have said what they drew.

use std::ops::Range;

use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::map::Map;
use snapback_shared::physics::movement::Body;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::settings::{Settings, Sight};
use snapback_shared::sim::ledger::Incident;
use snapback_shared::sim::{EntityId, World};
use snapback_shared::time::{MS, Micros, TICK_HZ, Tick, tick_time};

use super::WireLog;

/// Room is made at first for this many enemies in each tick.
const USUAL_ENEMIES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    id: EntityId,
    /// A hero's life; 0 for an enemy.
    pub life: u32,
    pub pos: Vec2,
    pub crouched: bool,
    /// A hero that has died is where it did.
    pub alive: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct PositionHistory {
    pub attempt: AttemptId,
    /// The first tick of play.
    pub start: Tick,
    /// When tick 0 was due.
    pub epoch: Micros,
    /// Under lockstep and rollback, how far stalls had put the game behind the clock at its end.
    pub behind: Option<Micros>,
    /// Where rivals play, the walls.
    pub cover: Option<Map>,
    /// Whether it is of two rivals who each need a line of sight.
    pub compares_sight: bool,
    /// The seats' latencies together. No screen is further behind another's.
    pub latencies: Micros,
    pub incidents: Vec<Incident>,
    /// Each seat's datagrams.
    pub wires: Vec<Option<WireLog>>,
    /// Where each tick's positions end.
    ends: Vec<usize>,
    /// The heroes, the enemies and their weak points, tick by tick and by id.
    positions: Vec<Position>,
}

impl PositionHistory {
    /// For a round of up to `seconds`. With 0 it keeps nothing.
    pub(crate) fn new(
        attempt: AttemptId,
        epoch: Micros,
        world: &World,
        seats: &[&Settings],
        seconds: u32,
    ) -> Self {
        let has_rivals = world.rules().rivals && seats.len() > 1;
        let ticks = (seconds * TICK_HZ) as usize;
        Self {
            attempt,
            start: 0,
            epoch,
            behind: None,
            cover: has_rivals.then(|| world.level().map.clone()),
            compares_sight: has_rivals && seats.len() == 2 && seats.iter().all(|it| it.sight == Sight::Line),
            latencies: seats.iter().map(|it| Micros::from(it.latency_ms) * MS).sum(),
            incidents: Vec::new(),
            wires: Vec::new(),
            ends: Vec::with_capacity(ticks),
            positions: Vec::with_capacity(ticks * (seats.len() + USUAL_ENEMIES)),
        }
    }

    pub(crate) fn push(&mut self, world: &World) {
        if self.ends.len() == self.ends.capacity() {
            return;
        }
        self.start = world.tick - self.ends.len() as Tick;
        self.positions.extend((0..).zip(&world.heroes).map(|(id, hero)| {
            let Body { pos, crouched, .. } = hero.body;
            Position { id, life: hero.life, pos, crouched, alive: hero.alive() }
        }));
        self.positions.extend(world.enemies.iter().map(|enemy| Position {
            id: enemy.id,
            life: 0,
            pos: enemy.rect.centre,
            crouched: false,
            alive: true,
        }));
        self.ends.push(self.positions.len());
    }

    /// Whether any tick was played.
    pub(crate) fn played(&self) -> bool {
        !self.ends.is_empty()
    }

    /// From the first tick of play to the last, in time after tick 0.
    pub(crate) fn play(&self) -> Range<Micros> {
        let last = self.start + (self.ends.len() as Tick).saturating_sub(1);
        tick_time(self.start)..tick_time(last) + self.behind.unwrap_or(0)
    }

    /// Where a hero or an enemy was in a tick of play, if it was there.
    pub(crate) fn find(&self, tick: Tick, id: EntityId) -> Option<Position> {
        let index = tick.checked_sub(self.start)? as usize;
        let end = *self.ends.get(index)?;
        let begin = if index == 0 { 0 } else { self.ends[index - 1] };
        let positions = &self.positions[begin..end];
        // Heroes come first, with no gaps.
        if let Some(&hero) = positions.get(id as usize).filter(|position| position.id == id) {
            return Some(hero);
        }
        positions.binary_search_by_key(&id, |position| position.id).ok().map(|found| positions[found])
    }
}
