//! Prediction of the player's own hero. Each technique is a file; this one chooses between them.

mod adaptive;
mod reconcile;
mod smooth;
mod snap;

use super::timeline::Timeline;
use crate::content::map::Map;
use crate::protocol::draw_log::{Fixup, FixupCause};
use crate::protocol::rows::Own;
use crate::settings::{Prediction, Settings};
use crate::sim::geometry::Vec2;
use crate::sim::movement::Body;
use crate::time::{Micros, Tick};

/// The server's latest word on the player's hero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Confirmed {
    pub tick: Tick,
    /// The newest input that the server had used by then.
    pub applied: Tick,
    pub own: Own,
}

/// What every technique works on.
pub(super) struct Scene<'a> {
    pub timeline: &'a mut Timeline,
    pub confirmed: &'a Confirmed,
    pub settings: &'a Settings,
    pub map: &'a Map,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Predictor {
    /// The life and the mode that the timeline's bodies were predicted for.
    following: Option<(u32, Prediction)>,
    easing: smooth::Easing,
    restraint: adaptive::Restraint,
    /// The newest input that moved the hero.
    last_movement: Tick,
}

impl Predictor {
    /// Predicts the timeline's newest tick. `threat` is the distance to the nearest danger as last drawn.
    pub fn step(&mut self, scene: &mut Scene, threat: Option<i32>) {
        let Some((life, mode)) = self.following else { return };
        let tick = scene.timeline.latest;
        let command = scene.timeline.command(tick, life);
        scene.timeline[tick].body.step(&command, scene.map);
        if snap::moves(&command) {
            self.last_movement = tick;
        }
        if mode == Prediction::Adaptive {
            self.restraint.step(threat, tick.saturating_sub(scene.confirmed.tick));
        }
    }

    /// Takes in a newly confirmed state.
    pub fn confirm(&mut self, now: Micros, scene: &mut Scene) -> Option<Fixup> {
        let (hero, mode) = (&scene.confirmed.own.hero, scene.settings.prediction);
        let following = (hero.alive && mode != Prediction::Off).then_some((hero.life, mode));
        if following != self.following {
            // Only the server kills and respawns, so this is no error of the prediction's.
            *self = Self { following, ..Self::default() };
            reconcile::restart(scene);
            return None;
        }
        match following?.1 {
            Prediction::Snap => {
                snap::on_state(scene, self.last_movement).and_then(|cause| take_over(scene, cause))
            }
            Prediction::Reconcile => reconcile::correct(scene),
            _ => {
                let before = self.restraint.body(scene.timeline).1.pos;
                let fixup = reconcile::correct(scene);
                self.easing.absorb(now, before - self.restraint.body(scene.timeline).1.pos, scene.settings);
                fixup
            }
        }
    }

    /// Takes in that the hero was hurt with its feet at `at`.
    pub fn hurt(&mut self, at: Vec2, scene: &mut Scene) -> Option<Fixup> {
        let snaps = self.following?.1 == Prediction::Snap && snap::on_damage(scene, at);
        snaps.then(|| take_over(scene, FixupCause::Hit))?
    }

    /// The hero to draw, and the newest input that it reflects.
    pub fn drawn(&self, now: Micros, scene: &Scene) -> (Tick, Body) {
        if self.following.is_none() {
            return (scene.confirmed.applied, scene.confirmed.own.body);
        }
        let (tick, mut body) = self.restraint.body(scene.timeline);
        body.pos += self.easing.offset(now, &body, scene);
        (tick, body)
    }
}

/// Puts the received movement state in the place of the predicted one.
fn take_over(scene: &mut Scene, cause: FixupCause) -> Option<Fixup> {
    let (latest, received) = (scene.timeline.latest, scene.confirmed.own.body);
    let from = std::mem::replace(&mut scene.timeline[latest].body, received).pos;
    (from != received.pos).then_some(Fixup { from, to: received.pos, cause })
}
