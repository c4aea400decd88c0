//! Prediction of the player's own hero. Each method is a file; this one chooses between them.

mod adaptive;
mod reconcile;
mod scripted;
mod smooth;
mod snap;

use adaptive::Restraint;
use smooth::Easing;
use snap::Snap;

use super::timeline::Timeline;
use crate::physics::geometry::Vec2;
use crate::physics::map::Map;
use crate::physics::movement::Body;
use crate::protocol::draw_log::Fixup;
use crate::protocol::rows::Own;
use crate::settings::{Prediction, Settings};
use crate::technique::{Hook, Run};
use crate::time::{Micros, Tick};

/// The server's latest word on the player's hero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Confirmed {
    pub tick: Tick,
    /// The newest input that the server had used by then.
    pub applied: Tick,
    pub own: Own,
}

/// What every method works on.
pub(super) struct Scene<'a> {
    pub timeline: &'a mut Timeline,
    pub confirmed: &'a Confirmed,
    pub settings: &'a Settings,
    pub map: &'a Map,
}

/// A method, with what it remembers.
#[derive(Clone, Debug, Default)]
enum Method {
    #[default]
    Off,
    Snap(Snap),
    Reconcile,
    Smooth(Easing),
    Adaptive(Restraint, Easing),
}

impl Method {
    fn new(prediction: Prediction) -> Self {
        match prediction {
            Prediction::Off => Self::Off,
            Prediction::Snap => Self::Snap(Snap::default()),
            Prediction::Reconcile => Self::Reconcile,
            Prediction::Smooth => Self::Smooth(Easing::default()),
            Prediction::Adaptive => Self::Adaptive(Restraint::default(), Easing::default()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Predictor {
    /// The life and the setting that the timeline's bodies were predicted for.
    following: Option<(u32, Prediction)>,
    method: Method,
}

impl Predictor {
    /// Predicts the timeline's newest tick. `threat` is the distance to the nearest danger as last drawn.
    pub(super) fn step(&mut self, scene: &mut Scene, threat: Option<i32>) {
        let Some((life, _)) = self.following else { return };
        let tick = scene.timeline.latest;
        let command = scene.timeline.command(tick, life);
        scene.timeline[tick].body.step(&command, scene.map);
        match &mut self.method {
            Method::Snap(snap) => snap.step(tick, &command),
            Method::Adaptive(restraint, _) => {
                restraint.step(threat, tick.saturating_sub(scene.confirmed.tick))
            }
            Method::Off | Method::Reconcile | Method::Smooth(_) => {}
        }
    }

    /// Takes in a newly confirmed state. A `script` may take the place of snap's rule.
    pub(super) fn confirm(
        &mut self,
        now: Micros,
        scene: &mut Scene,
        script: Option<&mut Run>,
    ) -> Option<Fixup> {
        let hero = &scene.confirmed.own.hero;
        let prediction = scene.settings.prediction;
        let following = (hero.alive && prediction != Prediction::Off).then_some((hero.life, prediction));
        if following != self.following {
            // Only the server kills and respawns, so this is no error of the prediction's.
            let method = if hero.alive { Method::new(prediction) } else { Method::Off };
            *self = Self { following, method };
            reconcile::restart(scene);
            return None;
        }
        match &mut self.method {
            Method::Off => None,
            Method::Snap(snap) => match script.filter(|run| run.has(Hook::Correct)) {
                Some(run) => scripted::correct(run, snap, None, scene),
                None => snap.on_state(scene),
            },
            Method::Reconcile => reconcile::correct(scene),
            Method::Smooth(easing) => easing.correct(now, scene, |timeline| timeline.newest().body.pos),
            Method::Adaptive(restraint, easing) => {
                easing.correct(now, scene, |timeline| restraint.body(timeline).1.pos)
            }
        }
    }

    /// Takes in that the hero was hurt with its feet at `at`.
    pub(super) fn hurt(&mut self, at: Vec2, scene: &mut Scene, script: Option<&mut Run>) -> Option<Fixup> {
        match &self.method {
            Method::Snap(snap) => match script.filter(|run| run.has(Hook::Correct)) {
                Some(run) => scripted::correct(run, snap, Some(at), scene),
                None => snap::on_damage(scene, at),
            },
            Method::Off | Method::Reconcile | Method::Smooth(_) | Method::Adaptive(..) => None,
        }
    }

    /// Whether [`Predictor::step`] uses the distance to the nearest danger.
    pub(super) fn heeds_threats(settings: &Settings) -> bool {
        settings.prediction == Prediction::Adaptive
    }

    /// The hero to draw, and the newest input that it reflects.
    pub(super) fn drawn(&self, now: Micros, scene: &Scene) -> (Tick, Body) {
        let latest = scene.timeline.latest;
        let predicted = scene.timeline.newest().body;
        match &self.method {
            Method::Off => (scene.confirmed.applied, scene.confirmed.own.body),
            Method::Snap(_) | Method::Reconcile => (latest, predicted),
            Method::Smooth(easing) => (latest, easing.eased(now, predicted, scene)),
            Method::Adaptive(restraint, easing) => {
                let (tick, body) = restraint.body(scene.timeline);
                (tick, easing.eased(now, body, scene))
            }
        }
    }
}
