//! What every part of the drawing reads, and the simulation's units as pixels.

use snapback_shared::client::view::View;
use snapback_shared::content::level::Level;
use snapback_shared::physics::geometry::{TURN, UNITS, Vec2};
use snapback_shared::sim::mode::Rules;

use crate::paint::{Art, Point, point};

/// How far a muzzle is from the shoulder.
pub(super) const MUZZLE_PX: f32 = 20.0;

/// A position or a length of the simulation, in pixels.
pub fn pixels(units: Vec2) -> Point {
    point(units.x as f32, units.y as f32) / UNITS as f32
}

pub(super) fn length_px(units: i32) -> f32 {
    units as f32 / UNITS as f32
}

pub(super) fn radians(angle: i32) -> f32 {
    angle as f32 * std::f32::consts::TAU / TURN as f32
}

/// What every part of the drawing reads.
pub(super) struct Context<'a> {
    pub art: &'a Art,
    pub view: &'a View,
    pub rules: &'static Rules,
    pub time_s: f64,
}

impl<'a> Context<'a> {
    pub(super) fn level(&self) -> &'a Level {
        &self.art.content.levels[self.view.level]
    }

    /// Where a point of the world is in the view.
    pub(super) fn place(&self, world: Vec2) -> Point {
        pixels(world - self.view.camera)
    }

    /// Swings between 0 and 1.
    pub(super) fn pulse(&self, per_second: f64) -> f32 {
        (0.5 + 0.5 * (self.time_s * per_second * std::f64::consts::TAU).sin()) as f32
    }
}
