//! What crosses between the game and a script: points in pixels, and records that can only be read.

use std::borrow::Cow;
use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, EvalAltResult, Map};

use crate::content::Content;
use crate::document::unknown;
use crate::physics::geometry::{FARTHEST, UNITS, Vec2};
use crate::physics::movement::Body;
use crate::protocol::rows::{EnemyState, HeroState};
use crate::settings::{self, Settings};
use crate::sim::{EntityId, Seat};
use crate::time::{Micros, TICK_HZ, as_ms};

type Failure = Box<EvalAltResult>;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    x: f64,
    y: f64,
}

impl Point {
    fn of(units: Vec2) -> Self {
        Self { x: f64::from(units.x) / f64::from(UNITS), y: f64::from(units.y) / f64::from(UNITS) }
    }

    fn scaled(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }

    fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

/// Named values. Unlike a map, it refuses a name that it lacks, so that a slip cannot pass for an empty value.
#[derive(Clone, Debug, Default)]
pub struct Record(Arc<Vec<(Cow<'static, str>, Dynamic)>>);

impl Record {
    /// The same, with one more value.
    pub fn with(mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Dynamic>) -> Self {
        Arc::make_mut(&mut self.0).push((name.into(), value.into()));
        self
    }

    /// The same, with a point.
    pub fn with_point(self, name: &'static str, point: Vec2) -> Self {
        self.with(name, Dynamic::from(Point::of(point)))
    }

    /// The same, with a time in milliseconds.
    pub fn with_time(self, name: &'static str, time: Micros) -> Self {
        self.with(name, as_ms(time))
    }

    fn moving(pos: Vec2, vel: Vec2) -> Self {
        let fields = Self(Arc::new(Vec::with_capacity(12)));
        fields.with_point("pos", pos).with_point("vel", vel * TICK_HZ as i32)
    }

    /// Of a hero's movement.
    pub fn of_body(body: &Body) -> Self {
        Self::moving(body.pos, body.vel).with("grounded", body.grounded).with("at_rest", body.at_rest())
    }

    /// Of a hero.
    pub fn of_hero(seat: Seat, hero: &HeroState, is_rival: bool) -> Self {
        Self::moving(hero.pos, hero.vel)
            .with("id", seat as i64 + 1)
            .with("kind", "hero")
            .with("rival", is_rival)
            .with("alive", hero.alive)
            .with("health", f64::from(hero.health))
            .with("grounded", hero.grounded)
            .with("life", i64::from(hero.life))
    }

    /// Of an enemy.
    pub fn of_enemy(id: EntityId, enemy: &EnemyState, content: &Content) -> Self {
        Self::moving(enemy.pos, enemy.vel)
            .with("id", i64::from(id) + 1)
            .with("kind", content.enemies[enemy.kind].name.as_str())
            .with("rival", false)
            .with("alive", enemy.health > 0)
            .with("health", f64::from(enemy.health))
            .with("grounded", false)
            .with("life", 0_i64)
    }

    fn get(&mut self, name: &str) -> Result<Dynamic, Failure> {
        let found = self.0.iter().find(|(known, _)| known == name);
        let known = || self.0.iter().map(|(known, _)| &**known);
        found.map(|(_, value)| value.clone()).ok_or_else(|| unknown("name", name, known()).into())
    }
}

impl From<Record> for Dynamic {
    fn from(record: Record) -> Self {
        Self::from(record)
    }
}

/// The living heroes and the enemies among these, as a script's list. Weak points are part of their enemy.
pub fn others(
    heroes: impl Iterator<Item = (Seat, HeroState)>,
    enemies: impl Iterator<Item = (EntityId, EnemyState)>,
    are_rivals: bool,
    content: &Content,
) -> Array {
    let heroes =
        heroes.filter(|(_, hero)| hero.alive).map(|(seat, hero)| Record::of_hero(seat, &hero, are_rivals));
    let enemies = enemies
        .filter(|(_, enemy)| enemy.part.is_none())
        .map(|(id, enemy)| Record::of_enemy(id, &enemy, content));
    heroes.chain(enemies).map(Into::into).collect()
}

/// A seat's settings, which a script reads by their keys.
pub(super) fn of_settings(settings: &Settings) -> Dynamic {
    Dynamic::from(Arc::new(settings.clone()))
}

fn setting(settings: &mut Arc<Settings>, key: &str) -> Result<Dynamic, Failure> {
    let text = (settings::find(key)?.get)(settings);
    Ok(match (text.parse::<f64>(), text.parse::<bool>()) {
        (Ok(number), _) => number.into(),
        (_, Ok(flag)) => flag.into(),
        _ => text.into(),
    })
}

/// A value as a setting's text.
pub(super) fn as_setting(value: &Dynamic) -> String {
    number(value).map_or_else(|| value.to_string(), |number| number.to_string())
}

/// A number, whether or not it is written with a point.
pub(super) fn number(value: &Dynamic) -> Option<f64> {
    value.as_float().or_else(|_| value.as_int().map(|whole| whole as f64)).ok()
}

fn need_number(value: &Dynamic) -> Result<f64, Failure> {
    number(value).ok_or_else(|| format!("a number is needed here, not {}", describe(value)).into())
}

/// A point, or a map with `x` and `y`, if it lies in the world.
pub(super) fn point(value: &Dynamic) -> Option<Vec2> {
    let of_map = || {
        let map = value.read_lock::<Map>()?;
        Some(Point { x: number(map.get("x")?)?, y: number(map.get("y")?)? })
    };
    let Point { x, y } = value.read_lock::<Point>().map(|point| *point).or_else(of_map)?;
    let units =
        |px: f64| Some((px * f64::from(UNITS)).round()).filter(|units| units.abs() <= f64::from(FARTHEST));
    Some(Vec2::new(units(x)? as i32, units(y)? as i32))
}

/// A value for a message.
pub(super) fn describe(value: &Dynamic) -> String {
    if let Some(point) = value.read_lock::<Point>() {
        format!("point({}, {})", point.x, point.y)
    } else if let Some(record) = value.read_lock::<Record>() {
        format!("a record of {}", record.0.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", "))
    } else if value.is_unit() {
        "nothing".into()
    } else {
        value.to_string()
    }
}

pub(super) fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Record>("record")
        .register_indexer_get(Record::get)
        .register_type_with_name::<Arc<Settings>>("settings")
        .register_indexer_get(setting)
        .register_type_with_name::<Point>("point")
        .register_fn("point", |x: Dynamic, y: Dynamic| {
            Ok::<_, Failure>(Point { x: need_number(&x)?, y: need_number(&y)? })
        })
        .register_get("x", |point: &mut Point| point.x)
        .register_get("y", |point: &mut Point| point.y)
        .register_get("length", |point: &mut Point| (point.x * point.x + point.y * point.y).sqrt())
        .register_fn("to_string", |point: &mut Point| describe(&Dynamic::from(*point)))
        .register_fn("+", Point::plus)
        .register_fn("-", |a: Point, b: Point| a.plus(b.scaled(-1.0)))
        .register_fn("-", |point: Point| point.scaled(-1.0))
        .register_fn("==", |a: Point, b: Point| a == b)
        .register_fn("!=", |a: Point, b: Point| a != b)
        .register_fn("*", |point: Point, by: Dynamic| need_number(&by).map(|by| point.scaled(by)))
        .register_fn("*", |by: Dynamic, point: Point| need_number(&by).map(|by| point.scaled(by)))
        .register_fn("/", |point: Point, by: Dynamic| need_number(&by).map(|by| point.scaled(by.recip())));
}
