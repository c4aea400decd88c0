//! The words in a shot's row, as types.

use snapback_shared::sim::event::Impact;

use super::entry::ShotRow;

/// What became of a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShotResult {
    /// It hit a body.
    Hit,
    /// It hit a weak point.
    WeakPoint,
    /// It hit nothing, or a wall.
    Miss,
    /// The round ended first.
    InFlight,
    /// On the range, there was no target to aim at.
    NoTarget,
}

impl ShotResult {
    /// Of a shot that has met this, if it has ended.
    pub fn of(impact: Option<Impact>) -> Self {
        match impact {
            Some(Impact::Body) => Self::Hit,
            Some(Impact::WeakPoint) => Self::WeakPoint,
            Some(Impact::Nothing | Impact::Wall) => Self::Miss,
            None => Self::InFlight,
        }
    }

    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::WeakPoint => "weak_point",
            Self::Miss => "miss",
            Self::InFlight => "in_flight",
            Self::NoTarget => "no_target",
        }
    }

    pub(crate) fn is_hit(self) -> bool {
        match self {
            Self::Hit | Self::WeakPoint => true,
            Self::Miss | Self::InFlight | Self::NoTarget => false,
        }
    }
}

/// When a shot was fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShotPhase {
    /// Before any boss appeared.
    Level,
    /// After that.
    Boss,
}

impl ShotPhase {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Boss => "boss",
        }
    }
}

impl ShotRow {
    pub(crate) fn shot_result(&self) -> Option<ShotResult> {
        use ShotResult::*;
        [Hit, WeakPoint, Miss, InFlight, NoTarget].into_iter().find(|result| result.name() == self.result)
    }

    pub(crate) fn shot_phase(&self) -> Option<ShotPhase> {
        [ShotPhase::Level, ShotPhase::Boss].into_iter().find(|phase| phase.name() == self.phase)
    }
}
