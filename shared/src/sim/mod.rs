//! The game's rules. Integers and seeded streams only, so a round repeats bit for bit on any machine.

pub mod arms;
mod damage;
pub mod enemy;
pub mod event;
pub mod flight;
pub mod hero;
pub mod idle_settings;
pub mod interaction;
pub mod ledger;
pub mod mode;
mod playable;
mod shots;
pub mod sight;
mod time_warp;
mod waves;
mod world;

pub use world::{Outcome, World};

/// A player's place in a session, counted from 0. Users see it counted from 1.
pub type Seat = usize;
/// The most seats in a session.
pub const MAX_SEATS: usize = 48;

/// Names a hero or an enemy for one round. A hero's is its seat.
pub type EntityId = u32;
/// The lowest id of an enemy.
pub const FIRST_ENEMY: EntityId = MAX_SEATS as EntityId;
