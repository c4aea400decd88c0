//! Judges a weapon against a target from its data alone, so that bots can use weapons that they have never seen.

use snapback_shared::content::weapon::{FINE, Weapon};
use snapback_shared::physics::geometry::{TURN, Vec2, px};
use snapback_shared::time::{TICK_HZ, Tick};

use crate::perception::{Kind, Thing};

/// The time that it takes to settle a scope on a target.
const SCOPING_TICKS: Tick = 20;
/// The time that it takes to turn from one target to the next.
const TURNING_TICKS: i64 = 30;
/// The most shots in a burst, for someone who does not spray.
const BURST: i32 = 7;

/// A target as it stands to the hero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub thing: Thing,
    /// From the hero's shoulder.
    pub offset: Vec2,
    /// Whether a projectile can get to it.
    pub open: bool,
    /// Other enemies close around it.
    pub company: i32,
    /// Whether the hero can spare its eyes for a scope.
    pub calm: bool,
}

impl Target {
    /// Half its width, as a shot meets it.
    pub(crate) fn size(&self) -> i32 {
        self.thing.rect.half.x.min(self.thing.rect.half.y)
    }

    pub(crate) fn suits_scope(&self, weapon: &Weapon) -> bool {
        weapon.scope
            && self.calm
            && (!self.open || stray(weapon.spread / FINE, self.offset.length()) > self.size())
    }
}

/// How far to the side a shot that is off by `angle` is after `distance`.
fn stray(angle: i32, distance: i32) -> i32 {
    (i64::from(distance) * i64::from(angle) * 44 / i64::from(7 * TURN)) as i32
}

/// The direction to fire in to hit something at `offset` that moves by `vel` a tick, as a point from the
/// shoulder, and the ticks of flight. `None` if it is out of range.
pub(crate) fn solve(weapon: &Weapon, offset: Vec2, vel: Vec2) -> Option<(Vec2, Tick)> {
    const HZ: i64 = TICK_HZ as i64;
    let ticks_to = |point: Vec2| i64::from(point.length()) * HZ / i64::from(px(weapon.speed_px_s));
    let mut point = offset;
    let refinements = if weapon.fall_px_s2 > 0 { 8 } else { 2 };
    for _ in 0..refinements {
        let ticks = ticks_to(point);
        if ticks > 3 * HZ {
            return None;
        }
        let fall = i64::from(px(weapon.fall_px_s2)) * ticks * ticks / (2 * HZ * HZ);
        point = offset + vel * ticks as i32 - Vec2::new(0, fall as i32);
    }
    // Past 45 degrees from the line of sight, an arc only gets shorter.
    (weapon.fall_px_s2 == 0 || point.length() <= offset.length() * 2)
        .then(|| (point, ticks_to(point) as Tick))
}

/// How far a weapon carries with ease, uphill too.
pub(crate) fn reach(weapon: &Weapon) -> i32 {
    let speed = i64::from(weapon.speed_px_s);
    let arc = if weapon.fall_px_s2 > 0 { speed * speed / i64::from(2 * weapon.fall_px_s2) } else { i64::MAX };
    px(arc.min(2 * speed) as i32)
}

/// The spread that each shot of a burst leaves for the next.
fn kick(weapon: &Weapon) -> i32 {
    (weapon.recoil - weapon.recovery * weapon.interval as i32).clamp(0, weapon.recoil_max)
}

fn hits_to_kill(weapon: &Weapon, target: &Target) -> i32 {
    (target.thing.health.max(1) + weapon.damage - 1) / weapon.damage
}

/// The shots in a burst: it lasts until the target should be dead, or recoil would take the shots off it.
pub(crate) fn burst(weapon: &Weapon, target: &Target, spray_pct: i32) -> Tick {
    let most = (hits_to_kill(weapon, target) + 1).min(BURST) * spray_pct / 100;
    let distance = target.offset.length();
    let room = target.size() * spray_pct / 100;
    let stays_on = |&fired: &i32| {
        stray((weapon.spread + (fired * kick(weapon)).min(weapon.recoil_max)) / FINE, distance) < room
    };
    1 + (1..most).take_while(stays_on).count() as Tick
}

/// The damage a minute that a hand with this tremor can expect to do.
pub(crate) fn worth(weapon: &Weapon, target: &Target, tremor: i32) -> i64 {
    let distance = target.offset.length();
    let speed = target.thing.vel.length();
    let scoped = target.suits_scope(weapon);
    let (size, error) = match solve(weapon, target.offset, target.thing.vel).filter(|_| target.open) {
        _ if scoped => (target.size(), 2 * tremor + 4 * speed),
        Some((_, flight)) => {
            let blast = if target.thing.kind == Kind::WeakPoint { 0 } else { weapon.blast / 4 };
            let guess = speed * (4 + flight as i32 / 4);
            let spread = stray((weapon.spread + 3 * kick(weapon)) / FINE, distance);
            (target.size() + weapon.radius + blast, tremor + guess + spread)
        }
        None => return 0,
    };
    let chance_pct = i64::from(100 * size / size.max((size + 2 * error) / 2).max(1)).max(1);
    let scoping = if scoped { SCOPING_TICKS } else { 0 };
    let shot_ticks = i64::from(weapon.interval + weapon.reload / weapon.clip as Tick + scoping);
    let health = i64::from(target.thing.health.max(1));
    let hits = i64::from(hits_to_kill(weapon, target));
    let bystanders = if weapon.blast > 0 { target.company.min(3) } else { 0 };
    let victims = 2 + i64::from(bystanders);
    health * victims * 30 * i64::from(TICK_HZ) / (hits * shot_ticks * 100 / chance_pct + TURNING_TICKS)
}
