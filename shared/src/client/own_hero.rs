//! The player's own hero: the server's latest word on it, the inputs since, and all that is predicted from those.

use super::action_prediction::ActionPredictor;
use super::context::Context;
use super::event_playout::EventPlayout;
use super::input_sampler::InputSampler;
use super::prediction::{Confirmed, Predictor, Scene};
use super::timeline::Timeline;
use super::view::View;
use crate::physics::command::Buttons;
use crate::physics::geometry::Vec2;
use crate::physics::movement::{Body, shoulder};
use crate::protocol::draw_log::Fixup;
use crate::protocol::input::Input;
use crate::protocol::rows::{HeroState, Own};
use crate::settings::Prediction;
use crate::sim::interaction::Act;
use crate::technique::Run;
use crate::time::{Micros, Tick};

#[derive(Default)]
pub(super) struct OwnHero {
    pub timeline: Timeline,
    pub actions: ActionPredictor,
    confirmed: Option<Confirmed>,
    predictor: Predictor,
}

impl OwnHero {
    /// As the server last told of it.
    pub(super) fn received(&self) -> Option<&Own> {
        self.confirmed.as_ref().map(|confirmed| &confirmed.own)
    }

    /// The same, while it is alive.
    pub(super) fn living(&self) -> Option<&Own> {
        self.received().filter(|own| own.hero.alive)
    }

    /// Runs `work` on the predictor, once the server has told of the hero.
    fn predict<T>(
        &mut self,
        context: Context,
        work: impl FnOnce(&mut Predictor, &mut Scene) -> T,
    ) -> Option<T> {
        let confirmed = self.confirmed.as_ref()?;
        let settings = context.settings;
        let map = &context.level.map;
        Some(work(&mut self.predictor, &mut Scene { timeline: &mut self.timeline, confirmed, settings, map }))
    }

    /// The body to draw, and the newest input that it reflects.
    pub(super) fn drawn(&mut self, now: Micros, context: Context) -> Option<(Tick, Body)> {
        self.predict(context, |predictor, scene| predictor.drawn(now, scene))
    }

    /// Predicts the next tick from its input. `threat` is the distance to the nearest danger as last drawn.
    pub(super) fn step(&mut self, input: Input, pressed: Buttons, threat: Option<i32>, context: Context) {
        self.timeline.push(input, pressed);
        self.predict(context, |predictor, scene| predictor.step(scene, threat));
    }

    /// Flies its concealed shots through the newest tick, and shows at once any that it fires in it.
    pub(super) fn conceal(&mut self, now: Micros, events: &mut EventPlayout, context: Context) {
        events.concealer.fly(self.timeline.latest, &context.level.map);
        if context.settings.conceal
            && let Some(life) = self.living().map(|own| own.hero.life)
            && let Some((_, body)) = self.drawn(now, context)
        {
            let gun = shoulder(body.pos, body.crouched);
            if let Some(cue) = events.concealer.step(&self.timeline, life, gun, context) {
                events.cue(cue);
            }
        }
    }

    /// Attempts an action, and returns whether it looked possible.
    pub(super) fn attempt(&mut self, now: Micros, act: Act, context: Context) -> bool {
        self.living().is_some()
            && self
                .drawn(now, context)
                .is_some_and(|(_, body)| self.actions.attempt(act, body.pos, &context.level.map))
    }

    /// Whether the life that inputs were made for is over in this newer state.
    pub(super) fn life_ends_in(&self, newer: &Own) -> bool {
        !newer.hero.alive || self.received().is_some_and(|own| own.hero.life != newer.hero.life)
    }

    /// Takes in a newly confirmed state.
    pub(super) fn confirm(
        &mut self,
        now: Micros,
        confirmed: Confirmed,
        script: Option<&mut Run>,
        context: Context,
    ) -> Option<Fixup> {
        self.confirmed = Some(confirmed);
        self.predict(context, |predictor, scene| predictor.confirm(now, scene, script))?
    }

    /// Takes in that it was hurt with its feet at `at`.
    pub(super) fn hurt(&mut self, at: Vec2, script: Option<&mut Run>, context: Context) -> Option<Fixup> {
        self.predict(context, |predictor, scene| predictor.hurt(at, scene, script))?
    }

    /// Puts it in a view, and returns the newest input that it reflects. There is none until the server has told of it.
    pub(super) fn show(
        &mut self,
        now: Micros,
        input: &InputSampler,
        context: Context,
        view: &mut View,
    ) -> Option<Tick> {
        let own = *self.received()?;
        let (reflected, body) = self.drawn(now, context)?;
        let predicted = context.settings.prediction != Prediction::Off;
        let weapon = if predicted { input.weapon(&own) } else { own.arms.weapon };
        let Body { pos, vel, grounded, crouched, .. } = body;
        view.me = HeroState { pos, vel, grounded, crouched, weapon, ..own.hero };
        view.arms = own.arms;
        view.lives = own.lives;
        view.kills = own.kills;
        if weapon != own.arms.weapon {
            view.arms.weapon = weapon;
            view.arms.reloading = 0;
            view.arms.recoil = 0;
        }
        view.ghost = context.settings.show_ghost.then_some(own.hero);
        Some(reflected)
    }
}
