//! Sprites. One that is asked for by name may be missing from a server's content, and is then left out.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use snapback_shared::content::Content;

use super::atlas::Key;
use super::canvas::corners;
use super::colour::WHITE;
use super::{Area, Canvas, Color, Point, point};

/// The sprites of some content.
pub struct Art {
    /// The content.
    pub content: Arc<Content>,
    names: HashMap<String, usize>,
    /// Tells its frames on the atlas from those of other content.
    id: u64,
}

/// How a sprite is drawn.
#[derive(Clone, Copy)]
pub struct Pose {
    /// Which frame; it wraps around.
    pub frame: usize,
    /// Mirrored about its origin, before it is turned.
    pub flip: bool,
    /// Turned clockwise about its origin, in radians.
    pub angle: f32,
    /// Magnification, on top of the sprite's own.
    pub scale: f32,
    /// Multiplies its colours.
    pub tint: Color,
    /// Only its outline, filled with the tint.
    pub silhouette: bool,
}

impl Pose {
    /// The first frame, as it was drawn.
    pub const PLAIN: Self =
        Self { frame: 0, flip: false, angle: 0.0, scale: 1.0, tint: WHITE, silhouette: false };

    /// The same pose as a shape of one colour.
    pub fn filled(self, tint: Color) -> Self {
        Self { tint, silhouette: true, ..self }
    }
}

impl Art {
    /// Indexes the content's sprites.
    pub fn new(content: Arc<Content>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let names = content.sprites.iter().enumerate().map(|(i, sprite)| (sprite.name.clone(), i)).collect();
        Self { content, names, id: MADE.fetch_add(1, Ordering::Relaxed) }
    }

    /// The sprite with this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }

    /// The pose of an animation that has run for this long.
    pub fn animated(&self, sprite: Option<usize>, time_s: f64) -> Pose {
        let frame_ms = sprite.map_or(1, |sprite| self.content.sprites[sprite].frame_ms);
        Pose { frame: (time_s * 1000.0 / f64::from(frame_ms)) as usize, ..Pose::PLAIN }
    }

    /// How long an animation takes to play once.
    pub fn length_s(&self, sprite: Option<usize>) -> f64 {
        let sprite = sprite.map(|sprite| &self.content.sprites[sprite]);
        sprite.map_or(0.0, |sprite| f64::from(sprite.frame_ms) * sprite.frames.len() as f64 / 1000.0)
    }

    /// What a sprite covers, from its origin.
    pub fn bounds(&self, sprite: usize) -> Area {
        let sprite = &self.content.sprites[sprite];
        let [x, y, w, h] = [-sprite.origin.0, -sprite.origin.1, sprite.width.into(), sprite.height.into()]
            .map(|px| px as f32 * sprite.scale as f32);
        Area::new(x, y, w, h)
    }
}

impl Canvas {
    /// Draws a sprite with its origin at `at`.
    pub fn sprite(&mut self, art: &Art, sprite: impl Into<Option<usize>>, at: Point, pose: Pose) {
        let Some(index) = sprite.into() else { return };
        let sprite = &art.content.sprites[index];
        let frame = pose.frame % sprite.frames.len();
        let key = Key::Frame { art: art.id, sprite: index, frame, silhouette: pose.silhouette };
        let place = self.atlas.place(key, sprite.width.into(), sprite.height.into(), || {
            let mut pixels = sprite.frames[frame].clone();
            if pose.silhouette {
                for pixel in pixels.chunks_exact_mut(4) {
                    pixel[..3].fill(255);
                }
            }
            pixels
        });
        let Some(place) = place else { return };
        let stretch = point(if pose.flip { -1.0 } else { 1.0 }, 1.0) * pose.scale;
        let quad = corners(art.bounds(index)).map(|corner| {
            if pose.angle == 0.0 {
                self.snap(at + corner * stretch)
            } else {
                self.to_window(at + Point::from_angle(pose.angle).rotate(corner * stretch))
            }
        });
        self.push(quad, corners(place), [pose.tint; 4]);
    }
}
