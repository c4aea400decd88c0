//! Which sounds a view makes.

use snapback_shared::client::view::{Cue, Phase};
use snapback_shared::content::weapon::Weapon;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::event::Impact;
use snapback_shared::sim::flight::Missile;

use super::context::Context;
use crate::paint::WIDTH;
use crate::sound::Effect;

/// A sound to play.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    /// Which.
    pub effect: Effect,
    /// How loud, from 0 to 1.
    pub gain: f32,
    /// From -1, on the left, to 1.
    pub pan: f32,
}

#[derive(Default)]
pub(super) struct Listener {
    pub heard: Vec<Heard>,
    /// The last view's phase and hero, and whether it was reloading.
    before: Option<(Phase, HeroState, bool)>,
}

fn firing_sound(weapon: &Weapon) -> Effect {
    match weapon {
        Weapon { scope: true, .. } => Effect::Sniper,
        Weapon { blast: 1.., .. } => Effect::Launcher,
        _ => Effect::Rifle,
    }
}

/// A cue's sound, where it comes from, and its loudness.
fn sound_of(cue: Cue, context: &Context) -> Option<(Effect, Vec2, f32)> {
    let view = context.view;
    let weapon = |index: u8| &context.art.content.weapons[usize::from(index)];
    let own = |seat| if seat == Some(view.seat) { 1.0 } else { 0.45 };
    Some(match cue {
        Cue::Fired { by, missile: Missile::Weapon(index), at } => (firing_sound(weapon(index)), at, own(by)),
        Cue::Fired { at, .. } => (Effect::EnemyShot, at, 0.8),
        Cue::Sniped { by, .. } => (Effect::Sniper, view.me.pos, own(Some(by))),
        Cue::Impact { missile: Missile::Weapon(index), at, .. } if weapon(index).blast > 0 => {
            (Effect::Explosion, at, 0.9)
        }
        Cue::Impact { by: by @ Some(_), at, impact: Impact::Body, .. } => (Effect::Hit, at, own(by)),
        Cue::Impact { by, at, impact: Impact::WeakPoint, .. } => (Effect::WeakHit, at, own(by)),
        Cue::Hurt(seat) if seat == view.seat => (Effect::Hurt, view.me.pos, 1.0),
        Cue::Died(seat, at) => (Effect::Death, at, own(Some(seat))),
        Cue::Destroyed { at, boss } => (if boss { Effect::BigExplosion } else { Effect::Explosion }, at, 1.0),
        Cue::Acted(seat, _) => (Effect::Success, view.me.pos, own(Some(seat))),
        Cue::Discarded(_) => (Effect::Empty, view.me.pos, 1.0),
        Cue::Impact { .. } | Cue::Hurt(_) | Cue::Fixup(_) => return None,
    })
}

impl Listener {
    pub(super) fn observe(&mut self, context: &Context) {
        let view = context.view;
        let me = context.view.me;
        let reloading = context.view.arms.reloading > 0;
        self.heard.clear();
        for (effect, at, gain) in view.cues.iter().filter_map(|cue| sound_of(*cue, context)) {
            let aside = context.place(at).x / WIDTH * 2.0 - 1.0;
            let gain = gain * (2.0 - aside.abs()).clamp(0.0, 1.0);
            self.heard.push(Heard { effect, gain, pan: aside.clamp(-1.0, 1.0) * 0.6 });
        }
        let Some((phase, was, was_reloading)) = self.before.replace((view.phase, me, reloading)) else {
            return;
        };
        let same_life = me.alive && was.alive && me.life == was.life;
        let changes = [
            (view.phase != phase && matches!(view.phase, Phase::Countdown(_)), Effect::Beep),
            (view.phase != phase && view.phase == Phase::Playing, Effect::Go),
            (same_life && was.vel.y >= 0 && me.vel.y < 0, Effect::Jump),
            (same_life && me.grounded && !was.grounded, Effect::Land),
            (same_life && me.weapon != was.weapon, Effect::Switch),
            (reloading && !was_reloading, Effect::Reload),
        ];
        for (happened, effect) in changes {
            if happened {
                self.heard.push(Heard { effect, gain: 0.8, pan: 0.0 });
            }
        }
    }
}
