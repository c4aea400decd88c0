//! A projectile's path. It follows from its start alone, so only starts and ends cross the network.

use crate::content::Content;
use crate::physics::geometry::{FARTHEST, UNITS, Vec2, px};
use crate::time::{Moment, TICK_HZ, Tick, moment_of};

/// A hero's shot that flies straight ends after this distance.
const RANGE_PX: i32 = 720;
const LONGEST_FLIGHT: Tick = 5 * TICK_HZ;
const SECOND: Moment = moment_of(TICK_HZ);

/// What is flying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Missile {
    /// The projectile of one of the content's weapons.
    Weapon(u8),
    /// An enemy's fast bullet.
    Fast,
    /// One of an enemy's two slow bullets.
    Slow,
}

/// A projectile's start, and all that follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flight {
    /// What is flying.
    pub missile: Missile,
    /// Where it is at age 0.
    pub origin: Vec2,
    /// Its direction at age 0.
    pub angle: i32,
    /// The tick at which its age is 0.
    pub born: Tick,
    /// Half its width.
    pub radius: i32,
    /// The age at which it ends by itself.
    pub lifetime: Tick,
    per_second: Vec2,
    fall_px_s2: i32,
}

impl Flight {
    /// A flight that starts now. A `Missile::Weapon` must be one of the content's.
    pub fn new(missile: Missile, origin: Vec2, angle: i32, born: Tick, content: &Content) -> Self {
        let (speed_px_s, fall_px_s2, radius) = match missile {
            Missile::Weapon(index) => {
                let weapon = &content.weapons[usize::from(index)];
                (weapon.speed_px_s, weapon.fall_px_s2, weapon.radius)
            }
            Missile::Fast => (250, 0, px(3)),
            Missile::Slow => (120, 0, px(4)),
        };
        let to_range = (RANGE_PX * TICK_HZ as i32 / speed_px_s) as Tick + 1;
        let lifetime =
            if fall_px_s2 > 0 { LONGEST_FLIGHT.min(4 * to_range) } else { LONGEST_FLIGHT.min(to_range) };
        Self {
            missile,
            origin,
            angle,
            born,
            radius,
            lifetime,
            per_second: Vec2::polar(angle, px(speed_px_s)),
            fall_px_s2,
        }
    }

    /// Where it is at an age.
    #[inline]
    pub fn at(&self, age: Moment) -> Vec2 {
        let age = age.clamp(0, moment_of(self.lifetime));
        let fallen = match self.fall_px_s2 {
            0 => 0,
            fall => i64::from(fall * UNITS) * i64::from(age).pow(2) / (2 * i64::from(SECOND).pow(2)),
        };
        (self.origin + self.per_second.scaled(age, SECOND) + Vec2::new(0, fallen as i32)).limited(FARTHEST)
    }

    /// How far across it is at an age within its lifetime.
    #[inline]
    pub fn x_at(&self, age: Moment) -> i32 {
        self.origin.x + self.per_second.scaled(age, SECOND).x
    }

    /// The segment that it covers in the tick in which it reaches `age`.
    pub fn segment(&self, age: Tick) -> (Vec2, Vec2) {
        (self.at(moment_of(age.saturating_sub(1))), self.at(moment_of(age)))
    }
}
