//! Enemies in play: the five movements and the two attacks.

use super::flight::{Flight, Missile};
use super::hero::Hero;
use super::ledger::Species;
use super::{EntityId, World};
use crate::content::enemy::{Attack, EnemyKind, Movement};
use crate::physics::VIEW;
use crate::physics::geometry::{ONE, Rect, TURN, Vec2, px, sin};
use crate::time::{TICK_HZ, Tick};

/// The most enemies alive at once. Waves wait while there are this many.
pub const MAX_ENEMIES: usize = 200;
/// An enemy glows for this long before it shoots.
const WARNING_TICKS: Tick = 24;
/// The angle between a slow bullet and the line to its target.
const DOUBLE_SPREAD: i32 = TURN / 72;
/// Enemies this far from every hero are gone for good, unless they stay in one place.
const FORGET_DISTANCE: i32 = px(900);

/// What an enemy is to the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Brought by this one of the level's spawns.
    Wave(usize),
    /// Called by the boss.
    Minion,
    /// The level's boss.
    Boss,
    /// A target on the range, whose rules move it.
    Target,
    /// A weak point, which stays on its owner even once destroyed.
    Part {
        /// The enemy that it belongs to.
        owner: EntityId,
        /// Which of the kind's weak points it is.
        index: usize,
    },
}

/// An enemy, or a weak point of one.
#[derive(Clone, Debug, Hash)]
pub struct Enemy {
    /// Its id. Ids rise, and are never reused.
    pub id: EntityId,
    /// Its kind, or its owner's.
    pub kind: usize,
    /// What it is to the level.
    pub role: Role,
    /// Its hit box.
    pub rect: Rect,
    /// How far it moved in the latest tick.
    pub vel: Vec2,
    /// Health left.
    pub health: i32,
    /// Ticks since it appeared.
    pub age: Tick,
    /// Ticks until it shoots.
    pub reload: Tick,
    anchor: Vec2,
    heading: i32,
    volleys: usize,
}

impl Enemy {
    /// What kind of thing it is.
    pub fn species(&self) -> Species {
        if matches!(self.role, Role::Part { .. }) { Species::WeakPoint } else { Species::Enemy(self.kind) }
    }

    /// Whether it is about to shoot.
    pub fn warning(&self) -> bool {
        (1..=WARNING_TICKS).contains(&self.reload)
    }

    fn advance(&mut self, kind: &EnemyKind, pace_pct: i32, prey: Option<Vec2>) {
        self.age += 1;
        let paced = self.age as i32 * pace_pct;
        let turns = |period: Tick| {
            (i64::from(paced) * i64::from(TURN) / (i64::from(period) * 100) % i64::from(TURN)) as i32
        };
        let phase = turns(kind.period);
        let swing = Vec2::new(0, kind.swing * sin(phase) / ONE);
        let line = || {
            self.anchor + Vec2::polar(self.heading, px(kind.speed_px_s)).scaled(paced, 100 * TICK_HZ as i32)
        };
        let next = match kind.movement {
            Movement::Chase => {
                let speed = px(kind.speed_px_s) * pace_pct / (100 * TICK_HZ as i32);
                let wanted =
                    prey.map_or(Vec2::ZERO, |prey| Vec2::polar((prey - self.rect.centre).angle(), speed));
                self.rect.centre + self.vel + (wanted - self.vel).limited(1 + speed / 24)
            }
            Movement::UpDown => {
                self.anchor + swing + Vec2::new(kind.sway * sin(turns(2 * kind.period)) / ONE, 0)
            }
            Movement::Straight => line(),
            Movement::Sine => line() + swing,
            Movement::Spring => line() + Vec2::polar(phase, kind.swing) - Vec2::new(kind.swing, 0),
        };
        self.vel = next - self.rect.centre;
        self.rect.centre = next;
    }
}

/// The middle of the living hero nearest a point.
fn nearest_hero(heroes: &[Hero], point: Vec2) -> Option<Vec2> {
    let centres = heroes.iter().filter(|hero| hero.alive()).map(|hero| hero.body.rect().centre);
    centres.min_by_key(|&centre| (centre - point).length_squared())
}

impl World {
    /// Adds an enemy with its weak points. One that crosses the view flies at the angle `heading`.
    pub(super) fn spawn(&mut self, kind: usize, role: Role, at: Vec2, heading: i32) {
        let content = self.content.clone();
        let data = &content.enemies[kind];
        let scaled = |half: Vec2| half.scaled(self.scale_pct, 100);
        let body = Enemy {
            id: self.next_id,
            kind,
            role,
            rect: Rect { centre: at, half: if role == Role::Boss { data.half } else { scaled(data.half) } },
            vel: Vec2::ZERO,
            health: data.health * self.strength,
            age: 0,
            reload: if data.attack == Attack::None { 0 } else { data.attack_every / 2 + WARNING_TICKS },
            anchor: at,
            heading,
            volleys: 0,
        };
        self.enemies.push(body.clone());
        for (index, point) in data.weak_points.iter().enumerate() {
            self.enemies.push(Enemy {
                id: body.id + 1 + index as EntityId,
                role: Role::Part { owner: body.id, index },
                rect: Rect { centre: at + point.offset, half: scaled(point.half) },
                health: point.health * self.strength,
                reload: 0,
                ..body
            });
        }
        self.next_id += 1 + data.weak_points.len() as EntityId;
    }

    pub(super) fn move_enemies(&mut self) {
        let mut owner_centre = Vec2::ZERO;
        let mut owner_vel = Vec2::ZERO;
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.role != Role::Target) {
            let kind = &self.content.enemies[enemy.kind];
            if let Role::Part { index, .. } = enemy.role {
                // Parts follow their owner in the list.
                enemy.rect.centre = owner_centre + kind.weak_points[index].offset;
                enemy.vel = owner_vel;
                continue;
            }
            enemy.advance(kind, self.pace_pct, nearest_hero(&self.heroes, enemy.rect.centre));
            owner_centre = enemy.rect.centre;
            owner_vel = enemy.vel;
            let far =
                self.heroes.iter().all(|hero| !(hero.body.pos - enemy.rect.centre).within(FORGET_DISTANCE));
            if far && enemy.role != Role::Boss && kind.movement != Movement::UpDown {
                enemy.health = 0;
            }
        }
    }

    /// Enemies shoot only at a hero who could see them.
    pub(super) fn enemies_attack(&mut self) {
        for index in 0..self.enemies.len() {
            let enemy = &self.enemies[index];
            if enemy.reload == 0 || enemy.health <= 0 {
                continue;
            }
            let sight = Rect { centre: enemy.rect.centre, half: VIEW.scaled(15, 32) + enemy.rect.half };
            let prey = nearest_hero(&self.heroes, enemy.rect.centre).filter(|&prey| sight.contains(prey));
            let kind = enemy.kind;
            let muzzle = self.muzzle(index);
            let EnemyKind { attack, attack_every, .. } = self.content.enemies[kind];
            let enemy = &mut self.enemies[index];
            let Some(prey) = prey else {
                enemy.reload = enemy.reload.max(WARNING_TICKS + 1);
                continue;
            };
            enemy.reload -= 1;
            if enemy.reload > 0 {
                continue;
            }
            enemy.reload = attack_every;
            enemy.volleys += 1;
            let bullets: &[_] = match attack {
                Attack::None => &[],
                Attack::Fast => &[(Missile::Fast, 0)],
                Attack::Double => &[(Missile::Slow, -DOUBLE_SPREAD), (Missile::Slow, DOUBLE_SPREAD)],
            };
            for &(missile, turn) in bullets {
                let angle = ((prey - muzzle).angle() + turn).rem_euclid(TURN);
                self.launch_at_heroes(Flight::new(missile, muzzle, angle, self.tick, &self.content), kind);
            }
        }
    }

    /// An enemy shoots from each of its whole weak points in turn, and from its centre when none is left.
    fn muzzle(&self, index: usize) -> Vec2 {
        let enemy = &self.enemies[index];
        let parts =
            self.enemies[index + 1..].iter().take_while(|part| matches!(part.role, Role::Part { .. }));
        let mut whole = parts.filter(|part| part.health > 0);
        let turn = enemy.volleys % whole.clone().count().max(1);
        whole.nth(turn).unwrap_or(enemy).rect.centre
    }
}
