//! What is recorded of each shot.

use snapback_shared::sim::Seat;
use snapback_shared::sim::event::Impact;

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
    /// Each of them.
    pub const ALL: [Self; 5] = [Self::Hit, Self::WeakPoint, Self::Miss, Self::InFlight, Self::NoTarget];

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
    /// Each of them.
    pub const ALL: [Self; 2] = [Self::Level, Self::Boss];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Boss => "boss",
        }
    }
}

/// One shot by a hero.
#[derive(Clone, Debug, PartialEq)]
pub struct ShotRow {
    /// Who fired.
    pub seat: Seat,
    /// Since the start of play.
    pub time_s: f64,
    /// The weapon's name.
    pub weapon: String,
    /// Through the scope.
    pub scoped: bool,
    /// When.
    pub phase: ShotPhase,
    /// What became of it.
    pub result: ShotResult,
    /// The kind of the target nearest the aim: an enemy's name, or `weak_point`.
    pub target_kind: Option<String>,
    /// Its distance from the shooter.
    pub target_distance_px: Option<f64>,
    /// Its speed.
    pub target_speed_px_s: Option<f64>,
    /// How far the server rewound; `None` without time warp, like the next two.
    pub rewind_ms: Option<f64>,
    /// Whether the shooter had looked further back than that.
    pub rewind_clamped: Option<bool>,
    /// Whether the shot would have missed instead of hit, or hit instead of missed, without the rewind.
    pub warp_changed: Option<bool>,
}
