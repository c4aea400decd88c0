//! The world as a client is told of it: rows of numbers, so that one delta coder serves everything.
//! Reading a row clamps every field, since a client does not trust its server.

use crate::content::weapon::MAX_WEAPONS;
use crate::physics::VIEW;
use crate::physics::command::Buttons;
use crate::physics::geometry::{FARTHEST, TURN, Vec2, px};
use crate::physics::movement::{Body, FALL, GRAVITY};
use crate::sim::arms::Arms;
use crate::sim::enemy::{Enemy, Role};
use crate::sim::hero::{Hero, Vitality};
use crate::sim::interaction::Act;
use crate::sim::{EntityId, FIRST_ENEMY, World};
use crate::time::{LAST_TICK, Tick};

/// Fields in a row.
pub const FIELDS: usize = 12;
/// The first fields of a row are those that change often.
pub const BUSY_FIELDS: usize = 6;
/// One thing's state. A hero's or an enemy's starts with its position and velocity.
pub type Row = [i32; FIELDS];
/// Which thing a row describes.
pub type RowId = u32;

/// The [`Status`].
pub const STATUS: RowId = 0;
/// The first of the four rows that only a hero's own player gets. Together they are an [`Own`].
pub const OWN: RowId = 1;
/// The row of entity 0; the others follow by id.
pub const ENTITIES: RowId = 5;

/// The field of a hero's row in which the hybrid strategy model names a place on a path.
pub const GUIDE: usize = 10;

/// The flags in a hero's row that say that it stands, and that it lives.
const GROUNDED: i32 = 1;
const ALIVE: i32 = 1 << 5;
/// Others' guns are drawn at this many angles.
const AIM_STEPS: i32 = 128;

/// Whether a row starts with a position and a velocity.
pub fn moves(id: RowId) -> bool {
    id == OWN || id >= ENTITIES
}

/// A moving row's position.
pub fn position(row: &Row) -> Vec2 {
    Vec2::new(row[0], row[1]).limited(FARTHEST)
}

/// Moves a moving row.
pub(crate) fn set_position(row: &mut Row, pos: Vec2) {
    (row[0], row[1]) = (pos.x, pos.y);
}

/// The place on a path that a hero's row names, or 0.
pub(crate) fn guide(row: &Row) -> i32 {
    row[GUIDE]
}

/// Has a hero's row name a place on a path.
pub(crate) fn set_guide(row: &mut Row, place: i32) {
    row[GUIDE] = place;
}

/// A hero's score.
pub(crate) fn score(row: &Row) -> i32 {
    row[8]
}

/// A moving row's velocity.
pub fn velocity(row: &Row) -> Vec2 {
    Vec2::new(row[2], row[3]).limited(px(256))
}

/// Whether two rows are equal. It is quicker than `==`, which calls the C library even when the first fields differ.
#[inline]
pub fn same(a: &Row, b: &Row) -> bool {
    a[0] == b[0] && (0..FIELDS).fold(0, |differing, index| differing | (a[index] ^ b[index])) == 0
}

/// Whether two rows of an entity lie on one path, with no respawn between them.
pub fn continuous(a: &Row, b: &Row) -> bool {
    a[FIELDS - 1] == b[FIELDS - 1]
}

/// Whether a row is a hero's.
pub fn is_hero(id: RowId) -> bool {
    (ENTITIES..ENTITIES + FIRST_ENEMY).contains(&id)
}

/// Whether a hero's row has it stand on something.
pub(super) fn is_grounded(row: &Row) -> bool {
    row[5] & GROUNDED != 0
}

/// Whether an entity has neither died nor respawned between two of its rows.
pub fn same_life(id: RowId, a: &Row, b: &Row) -> bool {
    continuous(a, b) && if is_hero(id) { a[5] & ALIVE == b[5] & ALIVE } else { (a[4] == 0) == (b[4] == 0) }
}

/// Whether two rows of an entity differ in nothing but its motion, and a hero's aim by under an eighth of a turn.
pub fn looks_alike(id: RowId, a: &Row, b: &Row) -> bool {
    if !is_hero(id) {
        return a[4..] == b[4..];
    }
    let turned = (a[4] - b[4]).rem_euclid(AIM_STEPS);
    turned.min(AIM_STEPS - turned) < AIM_STEPS / 8
        && a[5] | GROUNDED == b[5] | GROUNDED
        && a[6..GUIDE] == b[6..GUIDE]
}

/// The change that `age` ticks bring to a row by themselves, apart from its position: a hero in the air falls
/// faster, and the timers of one's own weapon run down.
#[inline]
pub fn natural_change(id: RowId, row: &Row, age: Tick) -> Row {
    let mut change = [0; FIELDS];
    let age = age as i32;
    if id == OWN + 1 {
        (change[0], change[2]) = (-row[0].clamp(0, age), -row[2].clamp(0, age));
    } else if (id == OWN || is_hero(id)) && row[5] & (ALIVE | GROUNDED) == ALIVE {
        change[3] = FALL.saturating_sub(row[3]).clamp(0, GRAVITY * age);
    }
    change
}

/// Gives a hero's row a velocity, and has it stand unless that is up or down.
pub fn set_motion(row: &mut Row, vel: Vec2) {
    (row[2], row[3]) = (vel.x, vel.y);
    if vel.y == 0 {
        row[5] |= GROUNDED;
    } else {
        row[5] &= !GROUNDED;
    }
}

fn pack<const N: usize>(flags: [bool; N]) -> i32 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | i32::from(flag))
}

fn unpack<const N: usize>(bits: i32) -> [bool; N] {
    std::array::from_fn(|index| bits >> index & 1 == 1)
}

fn padded(fields: &[i32]) -> Row {
    std::array::from_fn(|index| fields.get(index).copied().unwrap_or(0))
}

fn count(field: i32) -> u32 {
    field.clamp(0, LAST_TICK as i32) as u32
}

/// What a frame of a stream shows besides the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// The point of the world at the view's top left corner.
    pub camera: Vec2,
    /// The pointer, from that corner.
    pub pointer: Vec2,
    /// How many ticks past its own the frame is expected to be of.
    pub ahead: Tick,
}

/// The round as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// The first tick of play, once it is fixed.
    pub start: Option<Tick>,
    /// The heroes' progress.
    pub progress: i32,
    /// In a stream.
    pub screen: Screen,
}

impl Status {
    /// As a row.
    pub fn row(&self) -> Row {
        let Screen { camera, pointer, ahead } = self.screen;
        let start = self.start.map_or(0, |tick| tick as i32 + 1);
        padded(&[self.progress, start, camera.x, camera.y, pointer.x, pointer.y, ahead as i32])
    }

    /// From a row.
    pub fn from_row(row: &Row) -> Self {
        let point = |x: usize| Vec2::new(row[x], row[x + 1]).limited(FARTHEST);
        Self {
            progress: row[0].clamp(0, 1000),
            start: count(row[1]).checked_sub(1),
            screen: Screen { camera: point(2), pointer: point(4).limited(VIEW.x), ahead: count(row[6]) },
        }
    }
}

/// What everyone sees of a hero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeroState {
    /// The middle of its feet.
    pub pos: Vec2,
    /// Units a tick.
    pub vel: Vec2,
    /// The angle of its gun.
    pub aim: i32,
    /// Standing on something.
    pub grounded: bool,
    /// Crouching.
    pub crouched: bool,
    /// Playing, and not dead.
    pub alive: bool,
    /// Protected after spawning.
    pub shielded: bool,
    /// Just hit.
    pub flinching: bool,
    /// Holding the scope button.
    pub scoping: bool,
    /// The weapon in hand.
    pub weapon: u8,
    /// Health left.
    pub health: i32,
    /// How many times it has respawned.
    pub life: u32,
    /// Its kills in a free-for-all, its gates passed, or its actions that count.
    pub score: u32,
    /// The action that it is doing.
    pub acting: Option<Act>,
}

impl HeroState {
    /// Of a hero in play.
    pub fn of(hero: &Hero) -> Self {
        Self::aiming(hero, (hero.aim - hero.shoulder()).angle())
    }

    fn aiming(hero: &Hero, aim: i32) -> Self {
        Self {
            pos: hero.body.pos,
            vel: hero.body.vel,
            aim,
            grounded: hero.body.grounded,
            crouched: hero.body.crouched,
            alive: hero.alive(),
            shielded: hero.shield > 0,
            flinching: hero.flinch > 0,
            scoping: hero.held.has(Buttons::SCOPE),
            weapon: hero.arms.weapon,
            health: hero.health,
            life: hero.life,
            score: hero.score,
            acting: hero.actor.doing.map(|(act, _)| act),
        }
    }

    /// As a row.
    pub fn row(&self) -> Row {
        let aim = (self.aim * AIM_STEPS + TURN / 2) / TURN % AIM_STEPS;
        let flags =
            pack([self.grounded, self.crouched, self.flinching, self.scoping, self.shielded, self.alive]);
        let (pos, vel) = (self.pos, self.vel);
        [
            pos.x,
            pos.y,
            vel.x,
            vel.y,
            aim,
            flags,
            self.weapon.into(),
            self.health,
            self.score as i32,
            self.acting.map_or(0, |act| act as i32 + 1),
            0,
            self.life as i32,
        ]
    }

    /// From a row, for content with this many weapons.
    pub fn from_row(row: &Row, weapons: usize) -> Self {
        let [grounded, crouched, flinching, scoping, shielded, alive] = unpack(row[5]);
        Self {
            pos: position(row),
            vel: velocity(row),
            aim: row[4].rem_euclid(AIM_STEPS) * (TURN / AIM_STEPS),
            weapon: row[6].clamp(0, weapons as i32 - 1) as u8,
            health: row[7].clamp(0, 1000),
            life: count(row[11]),
            score: count(score(row)),
            acting: Act::numbered((row[9] as u8).wrapping_sub(1)),
            grounded,
            crouched,
            alive,
            shielded,
            flinching,
            scoping,
        }
    }
}

/// What everyone sees of an enemy or a weak point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EnemyState {
    /// Its centre.
    pub pos: Vec2,
    /// Units a tick.
    pub vel: Vec2,
    /// Half the size of its hit box.
    pub half: Vec2,
    /// Its kind, or its owner's.
    pub kind: usize,
    /// Which of the kind's weak points it is, if it is one.
    pub part: Option<usize>,
    /// Health left. A weak point stays in view at 0.
    pub health: i32,
    /// Its health when whole.
    pub full_health: i32,
    /// The level's boss.
    pub boss: bool,
    /// About to shoot.
    pub warning: bool,
}

impl EnemyState {
    /// Of an enemy in play.
    pub fn of(enemy: &Enemy, world: &World) -> Self {
        let kind = &world.content.enemies[enemy.kind];
        let part = if let Role::Part { index, .. } = enemy.role { Some(index) } else { None };
        Self {
            pos: enemy.rect.centre,
            vel: enemy.vel,
            half: enemy.rect.half,
            kind: enemy.kind,
            part,
            health: enemy.health,
            full_health: match part {
                _ if enemy.role == Role::Target => 1,
                Some(index) => kind.weak_points[index].health * world.strength,
                None => kind.health * world.strength,
            },
            boss: enemy.role == Role::Boss,
            warning: enemy.warning(),
        }
    }

    /// As a row.
    pub fn row(&self) -> Row {
        let (pos, vel, half) = (self.pos, self.vel, self.half);
        let flags = pack([self.warning, self.boss]);
        let part = self.part.map_or(0, |index| index as i32 + 1);
        [
            pos.x,
            pos.y,
            vel.x,
            vel.y,
            self.health,
            flags,
            self.kind as i32,
            part,
            half.x,
            half.y,
            self.full_health,
            0,
        ]
    }

    /// From a row, if it is of one of the content's enemies.
    #[inline]
    pub fn from_row(row: &Row, content: &crate::content::Content) -> Option<Self> {
        let [warning, boss] = unpack(row[5]);
        let kind = count(row[6]) as usize;
        let part = (count(row[7]) as usize).checked_sub(1);
        let parts = content.enemies.get(kind)?.weak_points.len();
        part.is_none_or(|index| index < parts).then(|| Self {
            pos: position(row),
            vel: velocity(row),
            half: Vec2::new(row[8].clamp(1, px(1024)), row[9].clamp(1, px(1024))),
            health: row[4].clamp(0, 1 << 24),
            full_health: row[10].clamp(1, 1 << 24),
            kind,
            part,
            boss,
            warning,
        })
    }
}

/// All that a player is told of their own hero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Own {
    /// What others see too.
    pub hero: HeroState,
    /// The whole movement state.
    pub body: Body,
    /// The whole state of its weapons.
    pub arms: Arms,
    /// Lives left, this one included; `None` if they are unlimited.
    pub lives: Option<u32>,
    /// Its kills.
    pub kills: u32,
    /// The jump counter, as far as the server has applied it.
    pub jumps: u8,
    /// The switch counter, as far as the server has applied it.
    pub switches: u8,
}

impl Own {
    /// Of a hero in play, and its player's applied counters.
    pub fn of(hero: &Hero, jumps: u8, switches: u8) -> Self {
        let left =
            if hero.vitality == Vitality::Out { 0 } else { hero.lives.saturating_sub(hero.tally.deaths) };
        Self {
            // A player's own gun follows their own pointer.
            hero: HeroState::aiming(hero, 0),
            body: hero.body,
            arms: hero.arms,
            lives: (hero.lives > 0).then_some(left),
            kills: hero.tally.kills,
            jumps,
            switches,
        }
    }

    /// As the rows from [`OWN`] on.
    pub fn rows(&self) -> [Row; 4] {
        let arms = &self.arms;
        let body = &self.body;
        let timers = i32::from(body.coyote) | i32::from(body.jump_buffer) << 3 | i32::from(body.stun) << 6;
        let busy = [
            arms.cooldown as i32,
            arms.recoil,
            arms.reloading as i32,
            arms.trigger as i32,
            timers,
            self.jumps.into(),
        ];
        let calm = [
            self.switches.into(),
            self.lives.map_or(-1, |lives| lives as i32),
            arms.loadout.into(),
            self.kills as i32,
            0,
            0,
        ];
        let private =
            std::array::from_fn(
                |index| if index < BUSY_FIELDS { busy[index] } else { calm[index - BUSY_FIELDS] },
            );
        [self.hero.row(), private, padded(&arms.clips), padded(&arms.reserves)]
    }

    /// From those rows, for content with this many weapons.
    pub fn from_rows([hero, private, clips, reserves]: [&Row; 4], weapons: usize) -> Self {
        let hero = HeroState::from_row(hero, weapons);
        let timers = private[4];
        let rounds =
            |row: &Row| -> [i32; MAX_WEAPONS] { std::array::from_fn(|index| row[index].clamp(-1, 9999)) };
        Self {
            hero,
            body: Body {
                pos: hero.pos,
                vel: hero.vel,
                grounded: hero.grounded,
                crouched: hero.crouched,
                coyote: (timers & 7) as u8,
                jump_buffer: (timers >> 3 & 7) as u8,
                stun: (timers >> 6) as u8,
            },
            arms: Arms {
                loadout: private[8] as u8 & u8::MAX >> (MAX_WEAPONS - weapons) | 1 << hero.weapon,
                weapon: hero.weapon,
                cooldown: count(private[0]),
                recoil: count(private[1]) as i32,
                reloading: count(private[2]),
                trigger: count(private[3]),
                clips: rounds(clips),
                reserves: rounds(reserves),
            },
            lives: (private[7] >= 0).then(|| count(private[7])),
            kills: count(private[9]),
            jumps: private[5] as u8,
            switches: private[6] as u8,
        }
    }
}

/// Replaces `rows` with those of every hero and enemy, by id.
pub fn entity_rows(world: &World, rows: &mut Vec<(RowId, Row)>) {
    rows.clear();
    let heroes = world.heroes.iter().enumerate();
    rows.extend(heroes.map(|(seat, hero)| (ENTITIES + seat as EntityId, HeroState::of(hero).row())));
    rows.extend(world.enemies.iter().map(|enemy| (ENTITIES + enemy.id, EnemyState::of(enemy, world).row())));
}
