//! What the window covers in each frame: the camera and the aim, and what those leave in sight.

use super::aim_assist::assist;
use super::camera::Camera;
use super::context::Context;
use super::input_sampler::InputSampler;
use super::placement::Placement;
use super::prediction::Predictor;
use super::view::{Phase, View};
use crate::physics::VIEW;
use crate::physics::command::Buttons;
use crate::physics::geometry::{FARTHEST, Rect, UNITS, Vec2, px};
use crate::physics::movement::{HEIGHT, hit_box, shoulder};
use crate::protocol::rows::Screen;
use crate::time::Micros;

/// Sprites and trails reach this far beyond hit boxes, so things are kept in view for that much longer.
const OVERHANG: i32 = px(16);

/// It remembers the last frame, which is what the player's next input answers.
#[derive(Default)]
pub(super) struct Viewport {
    camera: Camera,
    /// The point of the world at the top left.
    corner: Vec2,
    /// What aim assistance or a technique added to the pointer.
    pull: Vec2,
    /// The distance from the hero to the nearest enemy or hostile bullet.
    pub threat: Option<i32>,
}

impl Viewport {
    /// The pixel of the world that the player aims at with the pointer here.
    pub(super) fn aim(&self, pointer: Vec2) -> Vec2 {
        (self.corner + pointer + self.pull + Vec2::new(UNITS, UNITS) / 2).limited(FARTHEST) / UNITS * UNITS
    }

    /// Among rivals, the part of the world outside which no hero's feet and no shot can be seen in the frame at `now`. In a crowd most
    /// are outside it, and need not be put in the view only to be dropped. The camera then depends on the own hero alone.
    pub(super) fn reach(&self, now: Micros, context: Context, view: &View) -> Option<Rect> {
        (context.rules.rivals && context.rules.hero).then(|| {
            let corner = self.camera.clone().follow(now, &view.me, None, context.level);
            Rect { centre: corner + VIEW / 2, half: VIEW / 2 }.grown(OVERHANG + HEIGHT)
        })
    }

    /// Gives a view of the whole world its camera and aim, and drops what is then out of sight. In a stream those are the
    /// server's `screen`, and the pointer is sent as it is.
    pub(super) fn frame(
        &mut self,
        now: Micros,
        input: &InputSampler,
        screen: Option<Screen>,
        placement: Option<&mut Placement>,
        context: Context,
        view: &mut View,
    ) {
        view.limit_to_sight(context.rules, context.settings.sight, &context.level.map);
        if let Some(Screen { camera, pointer, .. }) = screen {
            view.camera = camera;
            view.aim = camera + pointer;
        } else {
            view.camera = self.camera.follow(now, view.followed(), view.boss.as_ref(), context.level);
            let pointed = view.camera + input.pointer;
            view.aim =
                assist(pointed, context.settings.aim_assist_pct, view.enemies.iter().map(|(_, enemy)| enemy));
            if let Some(placement) = placement {
                view.aim = placement.aim(pointed, view);
            }
            self.corner = view.camera;
            self.pull = view.aim - pointed;
        }
        view.me.aim = (view.aim - shoulder(view.me.pos, view.me.crouched)).angle();
        let has_scope = context.content.weapons[usize::from(view.me.weapon)].scope;
        let is_raised = if screen.is_some() { view.me.scoping } else { input.held.has(Buttons::SCOPE) };
        view.scoped = has_scope && view.me.alive && view.phase == Phase::Playing && is_raised;
        cull(context, view);
        self.threat = if Predictor::heeds_threats(context.settings) { nearest_threat(view) } else { None };
    }
}

fn cull(context: Context, view: &mut View) {
    let window = View { camera: view.camera, aim: view.aim, scoped: view.scoped, ..View::default() };
    let shows = |centre: Vec2, half: Vec2| window.shows(Rect { centre, half }.grown(OVERHANG));
    view.enemies.retain(|(_, enemy)| shows(enemy.pos, enemy.half));
    view.shots.retain(|shot| shows(shot.pos, Vec2::ZERO));
    if context.rules.rivals {
        view.heroes.retain(|(_, hero)| window.shows(hit_box(hero.pos, hero.crouched).grown(OVERHANG)));
    }
}

fn nearest_threat(view: &View) -> Option<i32> {
    let me = hit_box(view.me.pos, view.me.crouched).centre;
    let enemies =
        view.enemies.iter().map(|(_, enemy)| Rect { centre: enemy.pos, half: enemy.half }.gap_to(me));
    let bullets = view.shots.iter().filter(|shot| shot.by.is_none()).map(|shot| shot.pos - me);
    enemies.chain(bullets).min_by_key(|gap| gap.length_squared()).map(Vec2::length)
}
