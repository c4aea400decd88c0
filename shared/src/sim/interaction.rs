//! The rules of Bondarenko's interaction game. The client applies them to what it sees, and the server to what is.
//!
//! The study's players moved at 450 units a second and heroes run at 210 px/s, so a unit is 7/15 of a pixel.

use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{Vec2, px};
use crate::physics::map::{Map, wall_entry};
use crate::physics::movement::shoulder;
use crate::time::{TICK_HZ, Tick};

/// How many of each action win.
pub const TO_WIN: u32 = 10;
/// How long a hero stands still to act.
pub const ACT_TICKS: Tick = TICK_HZ / 2;
/// How far a hero must be from where it last acted.
pub const MOVE_BETWEEN: i32 = study_units(500);

const fn study_units(units: i32) -> i32 {
    px(units) * 210 / 450
}

/// A way to score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Act {
    /// Within 70 px.
    Punch,
    /// Within 117 px.
    Handshake,
    /// Rock-paper-scissors, within 467 px.
    Roshambo,
    /// At any distance, with no wall between.
    Wave,
}

impl Act {
    /// In the order of their keys.
    pub const ALL: [Self; 4] = [Self::Punch, Self::Handshake, Self::Roshambo, Self::Wave];

    /// The one in this place of [`Act::ALL`].
    pub fn numbered(index: u8) -> Option<Self> {
        Self::ALL.get(usize::from(index)).copied()
    }

    /// The button and the slot that attempt it. Inputs and stored replays have one button that uses what is chosen,
    /// and one slot that chooses it, whether that is a weapon or an action.
    pub(crate) fn coded(self) -> (Buttons, u8) {
        (Buttons::FIRE, self as u8)
    }

    /// The one that a command attempts, where the rules have actions.
    pub(crate) fn attempted_in(command: &Command) -> Option<Self> {
        Self::ALL.into_iter().find(|act| {
            let (button, slot) = act.coded();
            command.pressed.has(button) && command.weapon == slot
        })
    }

    /// How near the other must be; `None` if it is enough that each sees the other.
    pub fn range(self) -> Option<i32> {
        match self {
            Self::Punch => Some(study_units(150)),
            Self::Handshake => Some(study_units(250)),
            Self::Roshambo => Some(study_units(1000)),
            Self::Wave => None,
        }
    }

    /// Whether it can be done between heroes with their feet at these places.
    pub fn reaches(self, from: Vec2, to: Vec2, map: &Map) -> bool {
        match self.range() {
            Some(range) => (to - from).within(range),
            None => wall_entry(map, shoulder(from, false), shoulder(to, false)).is_none(),
        }
    }
}

/// One player's actions.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Actor {
    /// The action under way, and its ticks left.
    pub doing: Option<(Act, Tick)>,
    /// Where the last attempt was made.
    last_place: Option<Vec2>,
    /// Attempts at each action.
    pub attempts: [u32; 4],
    /// Those that counted.
    pub accepted: [u32; 4],
}

impl Actor {
    /// How much further from its last attempt a hero with its feet here must go.
    pub fn to_go(&self, feet: Vec2) -> i32 {
        self.last_place.map_or(0, |place| (MOVE_BETWEEN - (feet - place).length()).max(0))
    }

    /// Whether the rules allow an action here, with the other heroes there.
    pub fn may(&self, act: Act, feet: Vec2, mut others: impl Iterator<Item = Vec2>, map: &Map) -> bool {
        self.doing.is_none() && self.to_go(feet) == 0 && others.any(|other| act.reaches(feet, other, map))
    }

    /// Begins an attempt, whether or not it will count.
    pub fn begin(&mut self, act: Act, feet: Vec2) {
        self.doing = Some((act, ACT_TICKS));
        self.last_place = Some(feet);
        self.attempts[act as usize] += 1;
    }

    /// Passes a tick. Returns whether the hero must stand still in it.
    pub fn pass(&mut self) -> bool {
        let Some((act, left)) = self.doing else { return false };
        self.doing = if left > 1 { Some((act, left - 1)) } else { None };
        true
    }

    /// The actions that count toward winning.
    pub fn score(&self) -> u32 {
        self.accepted.iter().map(|&count| count.min(TO_WIN)).sum()
    }
}
