//! Draws a [`View`]. It needs no window, client or clock, so it serves play, replays and benchmarks alike.

mod aim;
mod contests;
mod effects;
mod figures;
mod gestures;
mod hud;
mod sounds;
pub(crate) mod terrain;

use std::sync::Arc;

use snapback_shared::client::view::View;
use snapback_shared::content::Content;
use snapback_shared::protocol::message::Activity;
use snapback_shared::sim::geometry::{TURN, UNITS, Vec2};

use crate::paint::{Art, Canvas, Point, point};
use effects::Effects;
pub(crate) use gestures::ACT_NAMES;
pub use sounds::Heard;
use sounds::Listener;
use terrain::Theme;

/// A position or a length of the simulation, in pixels.
pub fn pixels(units: Vec2) -> Point {
    point(units.x as f32, units.y as f32) / UNITS as f32
}

fn length_px(units: i32) -> f32 {
    units as f32 / UNITS as f32
}

fn radians(angle: i32) -> f32 {
    angle as f32 * std::f32::consts::TAU / TURN as f32
}

/// What every part of the drawing reads.
struct Sight<'a> {
    art: &'a Art,
    view: &'a View,
    time_s: f64,
}

impl Sight<'_> {
    /// Where a point of the world is in the view.
    fn place(&self, world: Vec2) -> Point {
        pixels(world - self.view.camera)
    }

    fn activity(&self) -> Activity {
        Activity::new(&self.art.content.levels[self.view.level].goal, self.view.watching)
    }

    /// Whether the player has a weapon, and something to aim it at.
    fn armed(&self) -> bool {
        match self.activity() {
            Activity::Interactions | Activity::Clip => false,
            Activity::Laps => !self.art.content.levels[self.view.level].spawns.is_empty(),
            Activity::Boss | Activity::Practice | Activity::FreeForAll => true,
        }
    }

    /// Swings between 0 and 1.
    fn pulse(&self, per_second: f64) -> f32 {
        (0.5 + 0.5 * (self.time_s * per_second * std::f64::consts::TAU).sin()) as f32
    }
}

/// Draws one round, and remembers what outlasts a frame: sparks, smoke and flashes.
pub struct Scene {
    art: Art,
    themes: Vec<Theme>,
    effects: Effects,
    listener: Listener,
}

impl Scene {
    /// For views of this content.
    pub fn new(content: Arc<Content>) -> Self {
        let art = Art::new(content);
        let themes = art.content.levels.iter().map(|level| Theme::new(&art, &level.theme)).collect();
        Self { art, themes, effects: Effects::default(), listener: Listener::default() }
    }

    /// Forgets the views so far, as for another round or after a jump in time.
    pub fn reset(&mut self) {
        (self.effects, self.listener) = (Effects::default(), Listener::default());
    }

    /// The sprites that it draws with.
    pub fn art(&self) -> &Art {
        &self.art
    }

    /// Draws the next view. `time_s` drives the animations, and never goes back.
    pub fn draw(&mut self, canvas: &mut Canvas, view: &View, time_s: f64) {
        let sight = &Sight { art: &self.art, view, time_s };
        let (theme, map) = (&self.themes[view.level], &self.art.content.levels[view.level].map);
        self.effects.observe(sight);
        self.listener.observe(sight);
        let camera = pixels(view.camera);
        theme.backdrop(canvas, &self.art, camera.x, pixels(map.size()).y - camera.y - crate::paint::HEIGHT);
        theme.tiles(canvas, &self.art, |cell| map.tile(cell), map.height, camera);
        contests::ground(canvas, sight);
        figures::enemies(canvas, sight, &self.effects);
        figures::heroes(canvas, sight, &self.effects);
        self.effects.draw(canvas, sight);
        figures::shots(canvas, sight);
        if sight.armed() {
            aim::preview(canvas, sight);
            aim::scope(canvas, sight);
        }
        hud::draw(canvas, sight, &self.effects);
    }

    /// Draws the reticle of the view last drawn. It goes on top of all else.
    pub fn reticle(&self, canvas: &mut Canvas, view: &View, time_s: f64) {
        let sight = &Sight { art: &self.art, view, time_s };
        if sight.armed() {
            aim::reticle(canvas, sight, &self.effects);
        }
    }

    /// What the player does in a view.
    pub fn activity(&self, view: &View) -> Activity {
        Sight { art: &self.art, view, time_s: 0.0 }.activity()
    }

    /// The sounds of the view last drawn.
    pub fn heard(&self) -> &[Heard] {
        &self.listener.heard
    }
}
