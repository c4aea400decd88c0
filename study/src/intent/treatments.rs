//! Treatments that a round's settings make possible but not certain, and whether each of them happened.

use snapback_shared::settings::{Prediction, Settings};
use snapback_shared::time::{TICK_HZ, Tick, ticks_in_ms};

use super::Intents;
use crate::measures::Measures;
use crate::plan::first_spike;
use crate::script::Firing;

/// A freeze has happened if some frame took this share of its length.
const LEAST_OF_A_FREEZE: f64 = 0.9;

/// The name of the correction of a hero that was predicted past a threshold.
pub(crate) const SNAP_BACK: &str = "snap-back";

/// One treatment in one seat's round.
pub(crate) struct Treatment {
    /// `snap-back`, `spike`, or a script's name with one of its steps.
    pub name: String,
    pub happened: bool,
}

fn ticks(seconds: Option<f64>) -> Tick {
    (seconds.unwrap_or(0.0) * f64::from(TICK_HZ)).round() as Tick
}

impl Intents {
    /// Those of a seat's round, whose script had these `firings`, and whose client logged so many `snap_backs`.
    pub(crate) fn treatments(
        &self,
        settings: &Settings,
        measures: &Measures,
        firings: &[Firing],
        snap_backs: usize,
    ) -> Vec<Treatment> {
        let mut treatments = Vec::new();
        // What the server does in the last round trip never reaches the player in play.
        let felt_until = ticks(measures.played_s).saturating_sub(ticks_in_ms(settings.latency_ms).max(1));
        if let Some(script) = self.scripts.get(&settings.script) {
            for (index, step) in script.0.iter().enumerate() {
                let fired = script.first_firing(index, firings).is_some_and(|tick| tick < felt_until);
                let froze = match (step.freeze_ms, measures.frame_ms_max) {
                    (Some(freeze_ms), Some(longest_ms)) => {
                        longest_ms >= LEAST_OF_A_FREEZE * f64::from(freeze_ms)
                    }
                    _ => true,
                };
                let name = format!("{}: {}", settings.script, step.describe());
                treatments.push(Treatment { name, happened: fired && froze });
            }
        }
        if settings.spike_ms > 0 {
            let happened = first_spike(settings) < ticks(measures.wait_s) + felt_until;
            treatments.push(Treatment { name: "spike".into(), happened });
        }
        if settings.prediction == Prediction::Snap && measures.fixups.is_some() {
            treatments.push(Treatment { name: SNAP_BACK.into(), happened: snap_backs > 0 });
        }
        treatments
    }
}
