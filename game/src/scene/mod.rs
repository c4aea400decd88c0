//! Draws a [`View`]. It needs no window, client or clock, so it serves play, replays and benchmarks alike.

mod aim;
mod characters;
mod context;
mod effects;
mod hud;
pub(crate) mod mode;
pub(crate) mod presentation;
mod shade;
mod sounds;
pub(crate) mod terrain;

use std::sync::Arc;

use snapback_shared::client::view::View;
use snapback_shared::content::Content;
use snapback_shared::sim::mode::Mode;

use crate::paint::{Art, Canvas};
use context::Context;
pub use context::pixels;
use effects::Effects;
use presentation::Presentation;
pub use sounds::Heard;
use sounds::Listener;
use terrain::Theme;

/// What the parts of the drawing read of a view, and how its mode is shown.
fn prepare<'a>(art: &'a Art, view: &'a View, time_s: f64) -> (Context<'a>, &'static Presentation) {
    let mode = view.mode(&art.content);
    (Context { art, view, rules: mode.rules(), time_s }, mode::presentation(mode))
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
        self.effects = Effects::default();
        self.listener = Listener::default();
    }

    /// The sprites that it draws with.
    pub fn art(&self) -> &Art {
        &self.art
    }

    /// Draws the next view. `time_s` drives the animations, and never goes back.
    pub fn draw(&mut self, canvas: &mut Canvas, view: &View, time_s: f64) {
        let (context, mode) = &prepare(&self.art, view, time_s);
        let theme = &self.themes[view.level];
        let map = &context.level().map;
        self.effects.observe(context);
        self.listener.observe(context);
        let camera = pixels(view.camera);
        let climbed = pixels(map.size()).y - camera.y - crate::paint::HEIGHT;
        theme.backdrop(canvas, &self.art, camera.x, climbed);
        theme.tiles(canvas, &self.art, |cell| map.tile(cell), map.height, camera);
        if view.line_of_sight {
            shade::draw(canvas, context);
        }
        (mode.ground)(canvas, context);
        (mode.enemies)(canvas, context, &self.effects);
        characters::heroes(canvas, context, mode, &self.effects);
        self.effects.draw(canvas, context);
        characters::shots(canvas, context);
        if (mode.shows_weapons)(context) {
            aim::preview(canvas, context);
            aim::scope(canvas, context);
        }
        hud::draw(canvas, context, mode, &self.effects);
    }

    /// Draws the reticle of the view last drawn. It goes on top of all else.
    pub fn reticle(&self, canvas: &mut Canvas, view: &View, time_s: f64) {
        let (context, mode) = &prepare(&self.art, view, time_s);
        if (mode.shows_weapons)(context) {
            aim::reticle(canvas, context, &self.effects);
        }
    }

    /// What the player does in a view.
    pub fn activity(&self, view: &View) -> Mode {
        view.mode(&self.art.content)
    }

    /// The sounds of the view last drawn.
    pub fn heard(&self) -> &[Heard] {
        &self.listener.heard
    }
}
