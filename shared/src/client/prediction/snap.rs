//! `snap`, the rule of Vu's 360 Gunner: the hero moves at once, inputs are never replayed, and the received
//! state is taken over past a threshold. The inputs still in flight then leave the hero offset; that is the
//! published behaviour.

use super::Scene;
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{Vec2, px};
use crate::protocol::draw_log::{Fixup, FixupCause};
use crate::time::Tick;

#[derive(Clone, Debug, Default)]
pub(super) struct Snap {
    /// The newest input that moved the hero.
    last_movement: Tick,
}

impl Snap {
    pub(super) fn step(&mut self, tick: Tick, command: &Command) {
        if command.held.has(Buttons::LEFT | Buttons::RIGHT) || command.pressed.has(Buttons::JUMP) {
            self.last_movement = tick;
        }
    }

    /// Takes over the newly received state, if it must.
    pub(super) fn on_state(&self, scene: &mut Scene) -> Option<Fixup> {
        take_over(scene, self.state_differs(scene)?)
    }

    /// Whether both heroes stand still, and no movement is on its way to the server.
    pub(super) fn is_at_rest(&self, scene: &Scene) -> bool {
        scene.timeline.newest().body.at_rest()
            && scene.confirmed.own.body.at_rest()
            && scene.confirmed.applied > self.last_movement
    }

    /// Why the newly received state must be taken over, if it must.
    fn state_differs(&self, scene: &Scene) -> Option<FixupCause> {
        if is_far(scene) {
            return Some(FixupCause::Distance);
        }
        let is_apart = scene.timeline.newest().body.pos != scene.confirmed.own.body.pos;
        (scene.settings.settle && is_apart && self.is_at_rest(scene)).then_some(FixupCause::Settle)
    }
}

/// Takes over the received state, if damage happened too far from the predicted hero.
pub(super) fn on_damage(scene: &mut Scene, at: Vec2) -> Option<Fixup> {
    if hurt_elsewhere(scene, at) { take_over(scene, FixupCause::Hit) } else { None }
}

/// Puts the received movement state in the place of the predicted one.
pub(super) fn take_over(scene: &mut Scene, cause: FixupCause) -> Option<Fixup> {
    let latest = scene.timeline.latest;
    let received = scene.confirmed.own.body;
    let from = std::mem::replace(&mut scene.timeline[latest].body, received).pos;
    (from != received.pos).then_some(Fixup { from, to: received.pos, cause })
}

/// Whether the received hero is `snap_px` from the predicted one.
pub(super) fn is_far(scene: &Scene) -> bool {
    let limit = i64::from(px(scene.settings.snap_px as i32));
    (scene.timeline.newest().body.pos - scene.confirmed.own.body.pos).length_squared() >= limit * limit
}

/// Whether damage that happened at `at` makes the hero snap.
fn hurt_elsewhere(scene: &Scene, at: Vec2) -> bool {
    let apart = scene.timeline.newest().body.pos - at;
    apart.x.abs() > px(scene.settings.snap_hit_x_px as i32)
        || apart.y.abs() > px(scene.settings.snap_hit_y_px as i32)
}

#[cfg(test)]
mod tests {
    use super::super::Confirmed;
    use super::*;
    use crate::client::timeline::Timeline;
    use crate::document::Node;
    use crate::physics::map::Map;
    use crate::physics::movement::Body;
    use crate::protocol::rows::Own;
    use crate::settings::Settings;

    /// Judges a scene whose received hero rests at the origin, after input 10, and whose predicted one is here.
    fn judge<T>(predicted: Vec2, settle: bool, rule: impl FnOnce(&Scene) -> T) -> T {
        let map = Map::read(Node::parse("", "map = '.'").unwrap().need("map").unwrap()).unwrap();
        let mut timeline = Timeline::default();
        timeline[0].body = Body::standing(predicted);
        let confirmed = Confirmed {
            tick: 10,
            applied: 10,
            own: Own { body: Body::standing(Vec2::ZERO), ..Own::default() },
        };
        rule(&Scene {
            timeline: &mut timeline,
            confirmed: &confirmed,
            settings: &Settings { settle, ..Settings::default() },
            map: &map,
        })
    }

    #[test]
    fn the_distance_threshold_fires_at_its_limit_and_not_under_it() {
        let cause = |x, y| judge(Vec2::new(x, y), false, |scene| Snap::default().state_differs(scene));
        assert_eq!([cause(px(196), 0), cause(0, -px(196))], [Some(FixupCause::Distance); 2]);
        assert_eq!([cause(px(196) - 1, 0), cause(px(138), px(138))], [None; 2]);
        assert_eq!(cause(px(139), px(139)), Some(FixupCause::Distance));
    }

    #[test]
    fn each_damage_threshold_fires_past_its_limit_and_not_at_it() {
        let snaps = |x, y| judge(Vec2::new(x, y), false, |scene| hurt_elsewhere(scene, Vec2::ZERO));
        assert!(
            snaps(px(192) + 1, 0)
                && snaps(-px(192) - 1, 0)
                && snaps(0, px(144) + 1)
                && snaps(0, -px(144) - 1)
        );
        assert!(!snaps(px(192), px(144)));
    }

    #[test]
    fn settling_waits_until_the_server_has_all_the_movement() {
        let cause = |settle, last_movement| {
            judge(Vec2::new(1, 0), settle, |scene| Snap { last_movement }.state_differs(scene))
        };
        assert_eq!(
            [cause(true, 9), cause(true, 10), cause(false, 9)],
            [Some(FixupCause::Settle), None, None]
        );
    }
}
