//! Prediction of the player's own hero. Each technique is a file; this one chooses between them.

mod adaptive;
mod reconcile;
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

/// A technique, with what it remembers.
#[derive(Clone, Debug, Default)]
enum Technique {
    #[default]
    Off,
    Snap(Snap),
    Reconcile,
    Smooth(Easing),
    Adaptive(Restraint, Easing),
}

impl Technique {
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
    technique: Technique,
}

impl Predictor {
    /// Predicts the timeline's newest tick. `threat` is the distance to the nearest danger as last drawn.
    pub(super) fn step(&mut self, scene: &mut Scene, threat: Option<i32>) {
        let Some((life, _)) = self.following else { return };
        let tick = scene.timeline.latest;
        let command = scene.timeline.command(tick, life);
        scene.timeline[tick].body.step(&command, scene.map);
        match &mut self.technique {
            Technique::Snap(snap) => snap.step(tick, &command),
            Technique::Adaptive(restraint, _) => {
                restraint.step(threat, tick.saturating_sub(scene.confirmed.tick))
            }
            Technique::Off | Technique::Reconcile | Technique::Smooth(_) => {}
        }
    }

    /// Takes in a newly confirmed state.
    pub(super) fn confirm(&mut self, now: Micros, scene: &mut Scene) -> Option<Fixup> {
        let hero = &scene.confirmed.own.hero;
        let prediction = scene.settings.prediction;
        let following = (hero.alive && prediction != Prediction::Off).then_some((hero.life, prediction));
        if following != self.following {
            // Only the server kills and respawns, so this is no error of the prediction's.
            let technique = if hero.alive { Technique::new(prediction) } else { Technique::Off };
            *self = Self { following, technique };
            reconcile::restart(scene);
            return None;
        }
        match &mut self.technique {
            Technique::Off => None,
            Technique::Snap(snap) => snap.on_state(scene),
            Technique::Reconcile => reconcile::correct(scene),
            Technique::Smooth(easing) => easing.correct(now, scene, |timeline| timeline.newest().body.pos),
            Technique::Adaptive(restraint, easing) => {
                easing.correct(now, scene, |timeline| restraint.body(timeline).1.pos)
            }
        }
    }

    /// Takes in that the hero was hurt with its feet at `at`.
    pub(super) fn hurt(&mut self, at: Vec2, scene: &mut Scene) -> Option<Fixup> {
        match self.technique {
            Technique::Snap(_) => snap::on_damage(scene, at),
            Technique::Off | Technique::Reconcile | Technique::Smooth(_) | Technique::Adaptive(..) => None,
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
        match &self.technique {
            Technique::Off => (scene.confirmed.applied, scene.confirmed.own.body),
            Technique::Snap(_) | Technique::Reconcile => (latest, predicted),
            Technique::Smooth(easing) => (latest, easing.eased(now, predicted, scene)),
            Technique::Adaptive(restraint, easing) => {
                let (tick, body) = restraint.body(scene.timeline);
                (tick, easing.eased(now, body, scene))
            }
        }
    }
}
