//! A hero: its body, weapons, health and lives.

use super::arms::Arms;
use super::interaction::Actor;
use super::ledger::Tally;
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::Vec2;
use crate::physics::map::Map;
use crate::physics::movement::{self, Body};
use crate::time::{TICK_HZ, Tick};

/// Health at the start of a life.
pub const FULL_HEALTH: i32 = 100;
/// The time from death to respawn.
pub const RESPAWN_TICKS: Tick = TICK_HZ;
/// The longest that a new life is protected.
pub const MOST_SHIELD_TICKS: Tick = 4 * TICK_HZ;
/// How long protection lasts once the first input of a life has arrived.
pub const SHIELD_AFTER_INPUT_TICKS: Tick = TICK_HZ;

/// Whether a hero is in play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vitality {
    /// Playing.
    Alive,
    /// Dead, and back after this many ticks.
    Respawning(Tick),
    /// Dead, with no life left.
    Out,
    /// Not in the level: its player watches a clip.
    Watching,
}

/// A player's robot.
#[derive(Clone, Debug, Hash)]
pub struct Hero {
    /// Its movement state.
    pub body: Body,
    /// Its weapons.
    pub arms: Arms,
    /// Whether it is in play.
    pub vitality: Vitality,
    /// Health left.
    pub health: i32,
    /// How many times it has respawned.
    pub life: u32,
    /// Its lives in all; 0 is unlimited.
    pub lives: u32,
    /// Ticks since this life began.
    pub age: Tick,
    /// Ticks of protection left after spawning.
    pub shield: Tick,
    /// Ticks of protection left after a hit.
    pub flinch: Tick,
    /// Whether hits push it.
    pub knockback: bool,
    /// The point that it aims at.
    pub aim: Vec2,
    /// The buttons held in the latest tick.
    pub held: Buttons,
    /// Its counts.
    pub tally: Tally,
    /// Its kills in a free-for-all, its gates passed, or its actions that count.
    pub score: u32,
    /// Its actions.
    pub actor: Actor,
    pub(super) fresh_arms: Arms,
    pub(super) against_wall: bool,
    pub(super) hitscan: bool,
}

impl Hero {
    pub(super) fn new(feet: Vec2, arms: Arms, lives: u32, knockback: bool) -> Self {
        Self {
            body: Body::standing(feet),
            arms,
            vitality: Vitality::Alive,
            health: FULL_HEALTH,
            life: 0,
            lives,
            age: 0,
            shield: MOST_SHIELD_TICKS,
            flinch: 0,
            knockback,
            aim: feet + Vec2::from_px(100, -18),
            held: Buttons::NONE,
            tally: Tally::default(),
            score: 0,
            actor: Actor::default(),
            fresh_arms: arms,
            against_wall: false,
            hitscan: false,
        }
    }

    /// Whether it is playing.
    pub fn alive(&self) -> bool {
        self.vitality == Vitality::Alive
    }

    /// Whether it can be hurt now.
    pub fn vulnerable(&self) -> bool {
        self.alive() && self.shield == 0 && self.flinch == 0
    }

    /// Where its shots start.
    pub fn shoulder(&self) -> Vec2 {
        movement::shoulder(self.body.pos, self.body.crouched)
    }

    /// Moves a living hero by one tick, and counts what it did.
    pub(super) fn advance(&mut self, command: &Command, map: &Map) {
        let before = self.body.pos;
        let blocked = self.body.step(command, map);
        let begun = command.held.without(self.held).without(Buttons::FIRE);
        self.tally.commands += (begun | command.pressed).0.count_ones();
        self.tally.bumps += u32::from(blocked && !self.against_wall);
        self.tally.distance += i64::from((self.body.pos - before).length());
        self.tally.alive += 1;
        self.against_wall = blocked;
        self.held = command.held;
        self.age += 1;
        self.flinch = self.flinch.saturating_sub(1);
        self.shield = self.shield.saturating_sub(1);
        if command.present {
            self.shield = self.shield.min(SHIELD_AFTER_INPUT_TICKS);
            self.aim = command.aim;
        }
    }

    pub(super) fn die(&mut self) {
        self.tally.deaths += 1;
        self.health = 0;
        self.body.vel = Vec2::ZERO;
        self.held = Buttons::NONE;
        let out = self.tally.deaths == self.lives;
        self.vitality = if out { Vitality::Out } else { Vitality::Respawning(RESPAWN_TICKS) };
    }

    pub(super) fn respawn(&mut self, feet: Vec2) {
        let fresh = Self::new(feet, self.fresh_arms, self.lives, self.knockback);
        let arms = Arms { weapon: self.arms.weapon, ..fresh.arms };
        *self = Self {
            life: self.life + 1,
            tally: self.tally,
            arms,
            score: self.score,
            actor: self.actor,
            hitscan: self.hitscan,
            ..fresh
        };
    }
}
