//! The catalogue of enemies. A boss is an enemy with weak points and minions.

use super::sprite::{self, Sprite};
use crate::document::{self, Node, Problem};
use crate::physics::geometry::{Vec2, px};
use crate::time::{Tick, ticks_in_ms};

/// The most kinds of enemy that content can have.
pub const MAX_KINDS: usize = 200;
const MAX_WEAK_POINTS: usize = 8;

/// How an enemy moves. Enemies fly, so tiles never stop them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    /// Steers toward the nearest hero.
    Chase,
    /// Bobs about the place where it appeared.
    UpDown,
    /// Crosses the view in a line.
    Straight,
    /// Crosses the view in a wave.
    Sine,
    /// Crosses the view in loops, like a coil spring seen from the side.
    Spring,
}

/// How an enemy shoots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attack {
    /// It only hurts by touch.
    None,
    /// One fast bullet.
    Fast,
    /// Two slow bullets.
    Double,
}

/// A part of a boss that takes five times the damage.
#[derive(Clone, Debug)]
pub struct WeakPoint {
    /// Its centre, from the boss's.
    pub offset: Vec2,
    /// Half its size.
    pub half: Vec2,
    /// The multiplied damage that destroys it.
    pub health: i32,
    /// Its sprite while whole.
    pub sprite: usize,
    /// Its sprite once destroyed.
    pub broken_sprite: usize,
}

/// One kind of enemy. Lengths are in the simulation's units.
#[derive(Clone, Debug)]
pub struct EnemyKind {
    /// Its name in levels and records.
    pub name: String,
    /// Its name on screen.
    pub title: String,
    /// Its sprite.
    pub sprite: usize,
    /// Half the size of its hit box.
    pub half: Vec2,
    /// Health, before doubling.
    pub health: i32,
    /// Damage by touch or bullet, before doubling.
    pub damage: i32,
    /// How it moves.
    pub movement: Movement,
    /// Its speed across the view, or in the chase.
    pub speed_px_s: i32,
    /// How far it swings up and down.
    pub swing: i32,
    /// How far `UpDown` also sways sideways, at half the rate.
    pub sway: i32,
    /// The time of one swing or loop.
    pub period: Tick,
    /// How it shoots.
    pub attack: Attack,
    /// The time between attacks.
    pub attack_every: Tick,
    /// Its weak points.
    pub weak_points: Vec<WeakPoint>,
    /// The kinds that it calls in turn, as a boss.
    pub minions: Vec<usize>,
    /// The time between minions.
    pub minion_every: Tick,
}

const KEYS: &[&str] = &[
    "title",
    "sprite",
    "size_px",
    "health",
    "damage",
    "movement",
    "speed_px_s",
    "swing_px",
    "sway_px",
    "period_ms",
    "attack",
    "attack_every_ms",
    "weak_point",
    "minions",
    "minion_every_ms",
];
const MOVEMENTS: &[(&str, Movement)] = &[
    ("chase", Movement::Chase),
    ("up-down", Movement::UpDown),
    ("straight", Movement::Straight),
    ("sine", Movement::Sine),
    ("spring", Movement::Spring),
];
const ATTACKS: &[(&str, Attack)] =
    &[("none", Attack::None), ("fast", Attack::Fast), ("double", Attack::Double)];

fn half_size(node: &Node) -> Result<Vec2, Problem> {
    let (width, height) = node.need("size_px")?.pair(2..=512)?;
    Ok(Vec2::from_px(width, height) / 2)
}

fn weak_point(node: &Node, body: Vec2, sprites: &[Sprite]) -> Result<WeakPoint, Problem> {
    node.only(&["at_px", "size_px", "health", "sprite", "broken_sprite"])?;
    let (x, y) = node.need("at_px")?.pair(-512..=512)?;
    let offset = Vec2::from_px(x, y);
    let half = half_size(node)?;
    if offset.x.abs() + half.x <= body.x && offset.y.abs() + half.y <= body.y {
        return Err(node.problem("this weak point lies wholly inside the body, where no bullet can reach it"));
    }
    Ok(WeakPoint {
        offset,
        half,
        health: node.need("health")?.int(1..=1_000_000)?,
        sprite: sprite::named(node, "sprite", "weak_eye", sprites)?,
        broken_sprite: sprite::named(node, "broken_sprite", "weak_eye_broken", sprites)?,
    })
}

/// Reads one enemy. `names` are all the enemies' names, in their final order.
pub(super) fn read(node: &Node, names: &[&str], sprites: &[Sprite]) -> Result<EnemyKind, Problem> {
    node.only(KEYS)?;
    let time = |key: &str, default: i32| {
        Ok::<_, Problem>(ticks_in_ms(node.int_or(key, default, 100..=600_000)? as u32))
    };
    let name = node.identifier(&node.key)?;
    let half = half_size(node)?;
    let weak_points = node.items_of("weak_point");
    if let Some(extra) = weak_points.get(MAX_WEAK_POINTS) {
        return Err(extra.problem(format!("an enemy can have at most {MAX_WEAK_POINTS} weak points")));
    }
    let minions = node.items_of("minions").iter().map(|minion| minion.one_of("enemy", names.iter().copied()));
    Ok(EnemyKind {
        title: node.optional("title", Node::text)?.unwrap_or(&name).chars().take(32).collect(),
        sprite: sprite::named(node, "sprite", &name, sprites)?,
        half,
        health: node.need("health")?.int(1..=1_000_000)?,
        damage: node.need("damage")?.int(0..=1000)?,
        movement: node.need("movement")?.read(|text| document::choice(text, MOVEMENTS))?,
        speed_px_s: node.int_or("speed_px_s", 80, 0..=1200)?,
        swing: px(node.int_or("swing_px", 32, 0..=320)?),
        sway: px(node.int_or("sway_px", 0, 0..=320)?),
        period: time("period_ms", 2000)?,
        attack: node
            .optional("attack", |n| n.read(|text| document::choice(text, ATTACKS)))?
            .unwrap_or(Attack::None),
        attack_every: time("attack_every_ms", 2000)?,
        weak_points: weak_points
            .iter()
            .map(|point| weak_point(point, half, sprites))
            .collect::<Result<_, _>>()?,
        minions: minions.collect::<Result<_, _>>()?,
        minion_every: time("minion_every_ms", 4000)?,
        name,
    })
}
