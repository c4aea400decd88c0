//! The settings of the aiming range.

use super::idle::Idle::{OffRange, StillTargets};
use super::row::{USUAL, settings};

settings! {
    /// What the range asks of its player.
    RangeSettings;

    Round {
        targets: u32 = 20, in 1..=1000, "", "range: how many targets a round has.",
            USUAL.called("number of targets").has_no_threshold().idle(&[OffRange]);
        target_px: u32 = 32, in 4..=96, "px", "range: the width of a target, which is square.",
            USUAL.called("target width").idle(&[OffRange]);
        target_speed_px_s: u32 = 0, in 0..=1000, "px/s", "range: how fast a target moves.",
            USUAL.called("target speed").idle(&[OffRange]);
        target_distance_px: u32 = 160, in 20..=260, "px", "range: how far from the pointer a target's centre appears.",
            USUAL.idle(&[OffRange]);
        target_turn_hz: f64 = 0.0, in 0..=20, "Hz", "range: how often a target turns to a random direction; at 0 it only rebounds from the edges.",
            USUAL.called("targets' rate of turning").idle(&[OffRange, StillTargets]);
        target_limit_ms: u32 = 5000, in 100..=60_000, "ms", "range: how long a target stays unless it is hit.",
            USUAL.called("targets' time limit").idle(&[OffRange]);
        target_gap_ms: u32 = 700, in 0..=10_000, "ms", "range: the pause before each target.",
            USUAL.called("pause between targets").idle(&[OffRange]);
        target_shots: u32 = 0, in 0..=100, "", "range: the shots allowed for a target, one to a press; 0 is unlimited.",
            USUAL.called("shots for a target").has_no_threshold().zero_or_at_least(1).idle(&[OffRange]);
    }
}

impl RangeSettings {
    /// Whether the targets do not move.
    pub fn are_still(&self) -> bool {
        self.target_speed_px_s == 0
    }
}
