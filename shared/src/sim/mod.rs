//! The game's rules. Integers and seeded streams only, so a round repeats bit for bit on any machine.

pub mod arms;
mod boss;
pub mod command;
pub mod enemy;
pub mod event;
pub mod flight;
pub mod geometry;
pub mod goal;
mod harm;
pub mod hero;
pub mod interaction;
pub mod ledger;
pub mod movement;
mod shots;
mod time_warp;
mod waves;
mod world;

pub use world::{Outcome, World};

use geometry::{Vec2, px};

/// A player's place in a session, counted from 0. Users see it counted from 1.
pub type Seat = usize;
/// The most seats in a session.
pub const MAX_SEATS: usize = 48;
/// How much of the level a player sees.
pub const VIEW: Vec2 = Vec2::new(px(640), px(360));

/// Names a hero or an enemy for one round. A hero's is its seat.
pub type EntityId = u32;
/// The lowest id of an enemy.
pub const FIRST_ENEMY: EntityId = MAX_SEATS as EntityId;
