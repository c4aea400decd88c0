//! `smooth`: the drawn hero eases out of each correction. The simulated one never does, for an eased position
//! can lie inside a platform, and would fall through it.

use super::{Scene, reconcile};
use crate::client::timeline::Timeline;
use crate::physics::geometry::Vec2;
use crate::physics::movement::Body;
use crate::protocol::draw_log::Fixup;
use crate::settings::Settings;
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

    /// Reconciles, and hides the jump that this gives to the place that is `shown`.
    pub(super) fn correct(
        &mut self,
        now: Micros,
        scene: &mut Scene,
        shown: impl Fn(&Timeline) -> Vec2,
    ) -> Option<Fixup> {
        let before = shown(scene.timeline);
        let fixup = reconcile::correct(scene);
        let jump = before - shown(scene.timeline);
        if jump != Vec2::ZERO {
            *self = Self { start: (self.left(now, scene.settings) + jump).limited(1 << 20), since: now };
        }
        fixup
    }

    /// The body to draw for a simulated one. It never sinks into the floor below it.
    pub(super) fn eased(&self, now: Micros, body: Body, scene: &Scene) -> Body {
        let mut offset = self.left(now, scene.settings);
        if offset.y > 0 {
            offset.y = body.clearance(scene.map, offset.y);
        }
        Body { pos: body.pos + offset, ..body }
    }
}
