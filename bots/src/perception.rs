//! Reaction time. The bot glances at the screen twenty times a second, and can use a glance only some time later.
//! It judges a thing's velocity from where it saw it in the glances before.

use snapback_shared::client::view::{ShotView, View};
use snapback_shared::content::Content;
use snapback_shared::physics::geometry::{Rect, Vec2};
use snapback_shared::physics::movement::hit_box;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::FIRST_ENEMY;
use snapback_shared::time::Tick;

const GLANCE_EVERY: Tick = 3;
/// Enough glances to outlast the slowest reaction.
const KEPT: usize = 16;
/// Velocity is judged over up to this many glances.
const MOTION_GLANCES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bullet,
    Enemy,
    Boss,
    WeakPoint,
}

/// Something to shoot or to avoid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thing {
    /// Unique among bullets, and among the rest.
    pub id: u32,
    pub kind: Kind,
    pub rect: Rect,
    pub vel: Vec2,
    pub health: i32,
    pub harmful: bool,
}

impl Thing {
    /// Where it will be if it goes on as it does.
    pub(crate) fn after(&self, ticks: Tick) -> Rect {
        Rect { centre: self.rect.centre + self.vel * ticks as i32, ..self.rect }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Glance {
    pub at: Tick,
    pub me: HeroState,
    pub things: Vec<Thing>,
    /// In the interaction game: which actions looked possible, and the nearest other hero's feet.
    pub possible: [bool; 4],
    pub nearest_hero: Option<Vec2>,
}

pub(crate) struct Perception {
    glances: [Glance; KEPT],
    taken: usize,
    used: usize,
    next: Tick,
}

impl Perception {
    pub(crate) fn new() -> Self {
        let blank = |_| Glance { things: Vec::with_capacity(32), ..Glance::default() };
        Self { glances: std::array::from_fn(blank), taken: 0, used: 0, next: 0 }
    }

    /// Takes a glance, if one is due.
    pub(crate) fn look(&mut self, now: Tick, view: &View, content: &Content) {
        if now < self.next {
            return;
        }
        let glance = &mut self.glances[self.taken % KEPT];
        self.taken += 1;
        self.next = now + GLANCE_EVERY;
        glance.at = now;
        glance.me = view.me;
        let enemies = view.enemies.iter().filter(|(_, enemy)| enemy.health > 0).map(|&(id, enemy)| Thing {
            id,
            kind: match (enemy.part, enemy.boss) {
                (Some(_), _) => Kind::WeakPoint,
                (None, true) => Kind::Boss,
                (None, false) => Kind::Enemy,
            },
            rect: Rect { centre: enemy.pos, half: enemy.half },
            vel: Vec2::ZERO,
            health: enemy.health,
            harmful: content.enemies[enemy.kind].damage > 0,
        });
        let living = view.heroes.iter().filter(|(seat, hero)| *seat != view.seat && hero.alive);
        glance.possible = view.scoresheet.map_or([false; 4], |sheet| sheet.possible);
        glance.nearest_hero =
            living.clone().map(|(_, hero)| hero.pos).min_by_key(|&pos| (pos - view.me.pos).length_squared());
        let rivalry = view.mode(content).rules().rivals;
        let rivals = living.filter(|(_, hero)| rivalry && !hero.shielded).map(|&(seat, hero)| Thing {
            id: seat as u32,
            kind: Kind::Enemy,
            rect: hit_box(hero.pos, hero.crouched),
            vel: Vec2::ZERO,
            health: hero.health,
            harmful: false,
        });
        let hostile = |shot: &&ShotView| shot.by.is_none_or(|by| rivalry && by != view.seat);
        let bullets = view.shots.iter().filter(hostile).map(|shot| Thing {
            id: shot.id,
            kind: Kind::Bullet,
            rect: Rect { centre: shot.pos, half: Vec2::ZERO }.grown(shot.flight.radius),
            vel: Vec2::ZERO,
            health: 0,
            harmful: true,
        });
        glance.things.clear();
        glance.things.extend(enemies.chain(rivals).chain(bullets).filter(|thing| view.shows(thing.rect)));
        self.judge_velocities();
    }

    /// Gives each thing in the newest glance its velocity. One that has only just appeared seems to stand still.
    fn judge_velocities(&mut self) {
        let newest = self.taken - 1;
        let mut glance = std::mem::take(&mut self.glances[newest % KEPT]);
        for thing in &mut glance.things {
            let sighting = |earlier: &Glance| {
                let then =
                    earlier.things.iter().find(|then| (then.id, then.kind) == (thing.id, thing.kind))?;
                Some((thing.rect.centre - then.rect.centre) / (glance.at - earlier.at) as i32)
            };
            let mut earlier =
                (newest.saturating_sub(MOTION_GLANCES)..newest).map(|index| &self.glances[index % KEPT]);
            thing.vel = earlier.find_map(sighting).unwrap_or(Vec2::ZERO);
            if thing.kind == Kind::Enemy && thing.id < FIRST_ENEMY {
                // A rival's jump is over before a shot arrives, so only the run is worth leading.
                thing.vel.y = 0;
            }
        }
        self.glances[newest % KEPT] = glance;
    }

    /// The newest glance that is at least `reaction` old, once.
    pub(crate) fn notice(&mut self, now: Tick, reaction: Tick) -> Option<&Glance> {
        let before = self.used;
        while self.used < self.taken && self.glances[self.used % KEPT].at + reaction <= now {
            self.used += 1;
        }
        (self.used > before).then(|| &self.glances[(self.used - 1) % KEPT])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn velocity_is_the_distance_seen_between_glances() {
        let mut perception = Perception::new();
        let seen = |x: i32| Thing {
            id: 100,
            kind: Kind::Enemy,
            rect: Rect { centre: Vec2::new(x, 0), half: Vec2::ZERO },
            vel: Vec2::ZERO,
            health: 1,
            harmful: true,
        };
        let judged = [(0, 0), (3, 30), (6, 60), (9, 90), (12, 90), (15, 90), (18, 90)].map(|(at, x)| {
            perception.glances[perception.taken] = Glance { at, things: vec![seen(x)], ..Glance::default() };
            perception.taken += 1;
            perception.judge_velocities();
            perception.glances[perception.taken - 1].things[0].vel.x
        });
        assert_eq!(judged, [0, 10, 10, 10, 60 / 9, 30 / 9, 0]);
    }
}
