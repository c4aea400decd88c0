//! `smooth`: the drawn hero eases out of each correction. The simulated one never does, for an eased position
//! can lie inside a platform, and would fall through it.

use super::Scene;
use crate::settings::Settings;
use crate::sim::geometry::Vec2;
use crate::sim::movement::Body;
use crate::time::{MS, Micros};

#[derive(Clone, Debug, Default)]
pub(super) struct Easing {
    /// The drawn position minus the simulated one, at `since`. It shrinks evenly to nothing.
    start: Vec2,
    since: Micros,
}

impl Easing {
    fn left(&self, now: Micros, settings: &Settings) -> Vec2 {
        let whole = Micros::from(settings.smooth_ms) * MS;
        self.start.scaled((whole - (now - self.since)).clamp(0, whole) as i32, whole as i32)
    }

    /// Hides that the simulated hero has just been moved by `-jump`.
    pub fn absorb(&mut self, now: Micros, jump: Vec2, settings: &Settings) {
        if jump != Vec2::ZERO {
            *self = Self { start: (self.left(now, settings) + jump).limited(1 << 20), since: now };
        }
    }

    /// What to add to the simulated position. It never sinks the hero into the floor below it.
    pub fn offset(&self, now: Micros, body: &Body, scene: &Scene) -> Vec2 {
        let left = self.left(now, scene.settings);
        if left.y > 0 { Vec2::new(left.x, body.clearance(scene.map, left.y)) } else { left }
    }
}
