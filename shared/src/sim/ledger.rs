//! What the world writes down for the record. Nothing here feeds back into the game.

use super::event::Impact;
use super::flight::Flight;
use super::{EntityId, Seat};
use crate::physics::geometry::Vec2;
use crate::time::Tick;

/// One hero's counts.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Tally {
    /// Deaths, falls included.
    pub deaths: u32,
    /// Deaths in pits.
    pub falls: u32,
    /// Health lost to enemies and bullets.
    pub damage_taken: i32,
    /// Enemies and rival heroes finished off, weak points aside.
    pub kills: u32,
    /// The length of the hero's path, in units.
    pub distance: i64,
    /// Presses applied, and directions, crouches and scopes begun.
    pub commands: u32,
    /// Times that it ran into a wall.
    pub bumps: u32,
    /// Ticks spent alive.
    pub alive: Tick,
}

/// What kind of thing an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    /// One of the content's enemies.
    Enemy(usize),
    /// A weak point.
    WeakPoint,
    /// Another hero, in a free-for-all.
    Hero,
}

/// The target nearest a shot's aim point, as the server had it.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// What it is.
    pub species: Species,
    /// Its distance from the shooter.
    pub distance: i32,
    /// Its speed, in units a tick.
    pub speed: i32,
}

/// One shot by a hero.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// When it was fired.
    pub tick: Tick,
    /// Who fired it.
    pub seat: Seat,
    /// With what.
    pub weapon: u8,
    /// Through the scope.
    pub scoped: bool,
    /// The point that it was aimed at.
    pub aim: Vec2,
    /// After the boss appeared.
    pub boss_phase: bool,
    /// What it met; `None` while it flies.
    pub impact: Option<Impact>,
    /// The target nearest the aim.
    pub nearest: Option<Nearest>,
    /// The ticks by which it was rewound.
    pub rewind: Tick,
    /// Whether the rewind was less than the shooter asked for.
    pub clamped: bool,
    /// For a rewound shot, whether it would have hit without the rewind, once that is known.
    pub unwarped_hit: Option<bool>,
}

/// What hurt a hero.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// Touching an enemy.
    Touch {
        /// The enemy.
        id: EntityId,
        /// Its kind.
        kind: usize,
        /// Half its size.
        half: Vec2,
    },
    /// An enemy's bullet.
    Bullet {
        /// The kind of enemy that fired it.
        kind: usize,
        /// Its path.
        flight: Flight,
    },
    /// Another hero's shot.
    Shot {
        /// The weapon.
        weapon: u8,
        /// Its path, unless it was fired through the scope.
        flight: Option<Flight>,
        /// Where it began.
        from: Vec2,
        /// Where it ended.
        at: Vec2,
        /// Its blast's radius.
        blast: i32,
        /// The tick of the world in which it ended, which time warp puts in the past.
        seen: Tick,
    },
    /// A pit.
    Fall,
}

/// What happened to, or by, a hero.
#[derive(Clone, Copy, Debug)]
pub enum IncidentKind {
    /// It lost this much health.
    Hit(Cause, i32),
    /// It died.
    Death(Cause),
    /// It destroyed something.
    Kill(Species),
}

/// One line of the record.
#[derive(Clone, Copy, Debug)]
pub struct Incident {
    /// When.
    pub tick: Tick,
    /// Whose.
    pub seat: Seat,
    /// Where.
    pub at: Vec2,
    /// What.
    pub what: IncidentKind,
}

/// A round's shots and incidents, in order. The default is one in which nothing is written.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// Every shot by a hero.
    pub shots: Vec<Shot>,
    /// Every hit taken, death and kill.
    pub incidents: Vec<Incident>,
    is_kept: bool,
}

impl Ledger {
    pub(super) fn kept() -> Self {
        Self { shots: Vec::with_capacity(2048), incidents: Vec::with_capacity(512), is_kept: true }
    }

    pub(super) fn add_shot(&mut self, shot: Shot) {
        if self.is_kept {
            self.shots.push(shot);
        }
    }

    /// Changes what is written of the round's shot with this number.
    pub(super) fn amend_shot(&mut self, number: usize, amend: impl FnOnce(&mut Shot)) {
        if let Some(shot) = self.shots.get_mut(number) {
            amend(shot);
        }
    }

    pub(super) fn add_incident(&mut self, incident: Incident) {
        if self.is_kept {
            self.incidents.push(incident);
        }
    }
}
