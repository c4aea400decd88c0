//! What a hero is told to do in one tick.

use std::ops::{BitOr, BitOrAssign};

use super::geometry::Vec2;
use crate::time::Tick;

/// A set of buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Buttons(pub u8);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);
    /// Held: run left.
    pub const LEFT: Self = Self(1);
    /// Held: run right.
    pub const RIGHT: Self = Self(2);
    /// Held: crouch.
    pub const CROUCH: Self = Self(4);
    /// Held or pressed: fire.
    pub const FIRE: Self = Self(8);
    /// Held: look through the scope.
    pub const SCOPE: Self = Self(16);
    /// Pressed: jump or, while crouching on a platform, drop through it.
    pub const JUMP: Self = Self(32);
    /// Pressed: reload.
    pub const RELOAD: Self = Self(64);
    /// Pressed: take the command's `weapon`.
    pub const SWITCH: Self = Self(128);
    /// The buttons that act while they are held.
    pub const HOLDABLE: Self = Self(31);
    /// The held buttons that move the hero.
    pub const MOVING: Self = Self(7);

    /// Whether any of `others` is in the set.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Those that are also in `others`.
    pub fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    /// Those that are not in `others`.
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The set if `condition` holds, and else none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Buttons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Buttons {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// One hero's orders for one tick. A round follows from its seeds and these alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Buttons that are down.
    pub held: Buttons,
    /// Buttons whose press applies in this tick.
    pub pressed: Buttons,
    /// The point aimed at.
    pub aim: Vec2,
    /// The weapon that [`Buttons::SWITCH`] takes.
    pub weapon: u8,
    /// Whether an input of the hero's present life has arrived.
    pub present: bool,
    /// The ticks by which the server rewinds to judge a shot.
    pub rewind: Tick,
    /// Whether the shooter looked further back than that.
    pub clamped: bool,
}

impl Command {
    /// The same, but a trigger that is held fires no further shot.
    pub fn single_shot(self) -> Self {
        Self { held: self.held.without(Buttons::FIRE), ..self }
    }
}
