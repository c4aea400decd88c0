//! The game modes. Each is one file of [`Rules`]. Other code asks those what is allowed, and never which mode it is.

mod boss;
mod clip;
mod duel;
mod free_for_all;
mod interactions;
mod laps;
mod practice;
pub mod range;
mod rules;

pub(crate) use clip::runner_seat;
pub use rules::Rules;
use serde::{Deserialize, Serialize};

use crate::content::Content;
use crate::content::level::Goal;
use crate::settings::Settings;

/// What a player does in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    /// Fights through to a boss.
    Boss,
    /// Moves and shoots, with no goal.
    Practice,
    /// Fights the other heroes.
    FreeForAll,
    /// Races through gates.
    Laps,
    /// Plays the interaction game.
    Interactions,
    /// Watches, and has no hero.
    Clip,
    /// Shoots one target after another.
    Range,
    /// Fights one other hero.
    Duel,
}

impl Mode {
    /// On a level with this goal.
    pub fn new(goal: &Goal, watching: bool) -> Self {
        if watching {
            return Self::Clip;
        }
        match goal {
            Goal::None => Self::Practice,
            Goal::FreeForAll => Self::FreeForAll,
            Goal::Duel => Self::Duel,
            Goal::Laps { .. } => Self::Laps,
            Goal::Interactions => Self::Interactions,
            Goal::Boss { .. } => Self::Boss,
            Goal::Targets { .. } => Self::Range,
        }
    }

    /// In a round with these settings.
    pub fn of(settings: &Settings, content: &Content) -> Self {
        let level = content.levels.iter().find(|level| level.name == settings.level);
        Self::new(level.map_or(&Goal::None, |level| &level.goal), settings.watched_track().is_some())
    }

    /// Its rules.
    pub fn rules(self) -> &'static Rules {
        match self {
            Self::Boss => &boss::RULES,
            Self::Practice => &practice::RULES,
            Self::FreeForAll => &free_for_all::RULES,
            Self::Duel => &duel::RULES,
            Self::Laps => &laps::RULES,
            Self::Interactions => &interactions::RULES,
            Self::Clip => &clip::RULES,
            Self::Range => &range::RULES,
        }
    }
}
