//! How far a delivered delay may be from the one that was meant.

/// A delay may miss by this much, or by [`SLACK_SHARE`] of itself if that is more.
pub const SLACK_MS: f64 = 10.0;
pub const SLACK_SHARE: f64 = 0.05;

/// By how much a delay of this length may miss.
pub fn slack_ms(delay_ms: f64) -> f64 {
    SLACK_MS.max(SLACK_SHARE * delay_ms)
}
