//! The catalogue of weapons.

use super::sprite::{self, Sprite};
use crate::document::{self, Node, Problem};
use crate::physics::geometry::{TURN, px};
use crate::physics::movement::GRAVITY_PX_S2;
use crate::time::{TICK_HZ, Tick, ticks_in_ms};

/// The most weapons that content can have: one for each of the keys 1 to 8.
pub const MAX_WEAPONS: usize = 8;
/// Spread and recoil are kept this much finer than angles, so that slow recovery does not round to nothing.
pub const FINE: i32 = 16;

/// One weapon. Lengths are in the simulation's units, and spreads in [`FINE`] parts of its angles.
#[derive(Clone, Debug)]
pub struct Weapon {
    /// Its name in plans and columns.
    pub name: String,
    /// Its name on screen.
    pub title: String,
    /// Damage of one hit.
    pub damage: i32,
    /// The projectile's speed as it leaves.
    pub speed_px_s: i32,
    /// The projectile's downward acceleration.
    pub fall_px_s2: i32,
    /// Half the projectile's width.
    pub radius: i32,
    /// The blast's radius, or 0.
    pub blast: i32,
    /// The time from one shot to the next.
    pub interval: Tick,
    /// Rounds in a full clip.
    pub clip: i32,
    /// Spare rounds at the start of a life.
    pub reserve: i32,
    /// The time that reloading takes.
    pub reload: Tick,
    /// How far to either side a first shot can stray.
    pub spread: i32,
    /// Spread added by each shot.
    pub recoil: i32,
    /// The most spread that recoil can add.
    pub recoil_max: i32,
    /// Recoil shed in a tick.
    pub recovery: i32,
    /// Whether it has a scope.
    pub scope: bool,
    /// The gun's sprite.
    pub gun_sprite: usize,
    /// The projectile's sprite.
    pub shot_sprite: usize,
}

/// How a weapon is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    /// It is pointed and fired.
    Gun,
    /// It is aimed through its scope.
    Scope,
    /// Its shots fall.
    Lob,
}

impl Weapon {
    /// How it is used.
    pub fn handling(&self) -> Handling {
        if self.scope {
            Handling::Scope
        } else if self.fall_px_s2 > 0 {
            Handling::Lob
        } else {
            Handling::Gun
        }
    }

    /// The `W` of its `shots_W` and `hits_W` columns.
    pub fn column(&self, scoped: bool) -> String {
        match (self.scope, scoped) {
            (false, _) => self.name.clone(),
            (true, true) => format!("{}_scoped", self.name),
            (true, false) => format!("{}_unscoped", self.name),
        }
    }
}

const KEYS: &[&str] = &[
    "title",
    "damage",
    "speed_px_s",
    "size_px",
    "interval_ms",
    "clip",
    "reserve",
    "reload_ms",
    "gravity",
    "weight_pct",
    "blast_px",
    "spread_deg",
    "recoil_deg",
    "recoil_max_deg",
    "recovery_deg_s",
    "scope",
    "gun_sprite",
    "shot_sprite",
];

pub(super) fn read(node: &Node, sprites: &[Sprite]) -> Result<Weapon, Problem> {
    node.only(KEYS)?;
    let angle = |key: &str, most: f64| -> Result<i32, Problem> {
        let degrees = node.optional(key, |n| n.read(|text| document::number(text, 0.0..=most)))?;
        Ok((degrees.unwrap_or(0.0) * f64::from(TURN * FINE) / 360.0).round() as i32)
    };
    let time = |key: &str| Ok::<_, Problem>(ticks_in_ms(node.need(key)?.int(17..=60_000)? as u32));
    let name = node.identifier(&node.key)?;
    if name == "all" || name.ends_with("scoped") {
        return Err(node.complaint("is a reserved name; choose another"));
    }
    let gravity = node.flag_or("gravity", false)?;
    if let Some(weight) = node.get("weight_pct").filter(|_| !gravity) {
        return Err(weight.complaint("has no effect without `gravity = true`"));
    }
    Ok(Weapon {
        title: node.optional("title", Node::text)?.unwrap_or(&name).chars().take(24).collect(),
        damage: node.need("damage")?.int(1..=10_000)?,
        speed_px_s: node.need("speed_px_s")?.int(30..=100_000)?,
        fall_px_s2: if gravity { GRAVITY_PX_S2 * node.int_or("weight_pct", 100, 1..=1000)? / 100 } else { 0 },
        radius: px(node.int_or("size_px", 4, 1..=64)?) / 2,
        blast: px(node.int_or("blast_px", 0, 0..=320)?),
        interval: time("interval_ms")?,
        clip: node.need("clip")?.int(1..=999)?,
        reserve: node.need("reserve")?.int(0..=9999)?,
        reload: time("reload_ms")?,
        spread: angle("spread_deg", 90.0)?,
        recoil: angle("recoil_deg", 90.0)?,
        recoil_max: if node.get("recoil_max_deg").is_some() {
            angle("recoil_max_deg", 90.0)?
        } else {
            TURN * FINE / 24
        },
        recovery: angle("recovery_deg_s", 3600.0)? / TICK_HZ as i32,
        scope: node.flag_or("scope", false)?,
        gun_sprite: sprite::named(node, "gun_sprite", &format!("gun_{name}"), sprites)?,
        shot_sprite: sprite::named(node, "shot_sprite", "shot_ak47", sprites)?,
        name,
    })
}
