//! What happens in a tick that clients must hear of, beyond the state in snapshots.

use super::Seat;
use super::flight::Flight;
use super::interaction::Act;
use crate::physics::geometry::Vec2;
use crate::time::Moment;

/// What a shot met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impact {
    /// Nothing.
    Nothing,
    /// A solid tile.
    Wall,
    /// An enemy or a hero.
    Body,
    /// A weak point.
    WeakPoint,
}

impl Impact {
    /// Whether it counts as a hit.
    pub fn is_hit(self) -> bool {
        matches!(self, Self::Body | Self::WeakPoint)
    }
}

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A projectile started. Projectiles are numbered from 0 in the order of these events.
    Fired {
        /// The hero who fired it; `None` for an enemy.
        by: Option<Seat>,
        /// Its path.
        flight: Flight,
    },
    /// A projectile ended.
    Landed {
        /// Its number.
        number: u32,
        /// Its age at the end.
        age: Moment,
        /// What it met.
        impact: Impact,
    },
    /// A hero fired through the scope.
    Sniped {
        /// The hero.
        by: Seat,
        /// The weapon.
        weapon: u8,
        /// The point under the reticle.
        at: Vec2,
        /// What lay there.
        impact: Impact,
    },
    /// A hero took damage.
    Hurt {
        /// The hero.
        seat: Seat,
        /// Its feet.
        at: Vec2,
    },
    /// A hero died.
    Died {
        /// The hero.
        seat: Seat,
        /// Its feet.
        at: Vec2,
    },
    /// A hero attempted an action.
    Acted {
        /// The hero.
        seat: Seat,
        /// The action.
        act: Act,
        /// Whether it counted.
        accepted: bool,
    },
    /// An enemy or a weak point was destroyed.
    Destroyed {
        /// Its centre.
        at: Vec2,
        /// Whether it was the boss.
        boss: bool,
    },
}
