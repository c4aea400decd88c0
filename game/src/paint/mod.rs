//! Drawing without GL. A [`Canvas`] turns shapes, sprites and text into one list of quads on one texture,
//! which the window then hands to the driver.

mod art;
mod atlas;
mod canvas;
pub mod colour;
mod fonts;
mod text;
mod words;

pub use art::{Art, Pose};
pub(crate) use atlas::ATLAS_SIDE;
pub use canvas::{Canvas, HEIGHT, WIDTH};
pub(crate) use fonts::undrawable;
pub use macroquad::color::Color;
pub use macroquad::math::{Rect as Area, Vec2 as Point, vec2 as point};
pub use text::Style;
pub(crate) use words::clock;
