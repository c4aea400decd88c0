//! Space and motion, on which both the content and the simulation rest.

pub mod command;
pub mod geometry;
pub mod map;
pub mod movement;

use geometry::{Vec2, px};

/// How much of the level a player sees.
pub const VIEW: Vec2 = Vec2::new(px(640), px(360));
