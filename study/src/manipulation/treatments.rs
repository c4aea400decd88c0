//! Treatments that a round's settings make possible but not certain, and whether each of them happened.

use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::{Equalize, Prediction, SETTINGS, Settings};
use snapback_shared::sim::idle_settings::Situation;
use snapback_shared::technique::Hook;
use snapback_shared::time::{TICK_HZ, Tick, as_ms, tick_time, ticks_in_ms};

use super::ManipulationCheck;
use crate::entries::Detail;
use crate::measures::Measures;
use crate::script::Phase;

/// A freeze has happened if some frame took this share of its length.
const LEAST_OF_A_FREEZE: f64 = 0.9;

/// The name of the correction of a hero that was predicted past a threshold.
pub const SNAP_BACK: &str = "snap-back";

/// One treatment in one seat's round.
pub struct Treatment {
    /// `snap-back`, `spike`, `padding`, `hitscan throughout`, a script's name with one of its steps, or a technique's with what it does.
    pub name: String,
    pub happened: bool,
}

fn ticks(seconds: Option<f64>) -> Tick {
    (seconds.unwrap_or(0.0) * f64::from(TICK_HZ)).round() as Tick
}

/// What the record shows of a seat's round.
pub struct Observed<'a> {
    pub measures: &'a Measures,
    pub detail: &'a Detail,
    pub snap_backs: usize,
    /// Whether `equalize` added anything to any seat's link.
    pub any_padding: bool,
    pub rules_version: u32,
}

/// Whether a spike fell in any of these phases of play, which began after `wait`.
fn has_spike(phases: &[Phase], wait: Tick) -> bool {
    let by_tick = phases.iter().flat_map(|phase| std::iter::repeat_n(&phase.settings, phase.ticks as usize));
    (wait..)
        .zip(by_tick)
        .any(|(tick, settings)| settings.spike_ms > 0 && settings.is_spiking(tick_time(tick)))
}

impl ManipulationCheck {
    /// Whether a seat's settings differ from the `planned` ones in any that has an effect.
    fn plays_differently(&self, seat: &Settings, planned: &Settings) -> bool {
        let trace = self.traces.get(&seat.trace);
        let situation =
            Situation { seat, content: &self.content, players: self.players, trace, reaches_spike: true };
        SETTINGS.iter().any(|setting| {
            (setting.get)(seat) != (setting.get)(planned) && situation.idle(setting).next().is_none()
        })
    }

    /// Those of a seat's round.
    pub fn treatments(&self, settings: &Settings, observed: &Observed) -> Vec<Treatment> {
        let Observed { measures, detail, .. } = *observed;
        let mut treatments = Vec::new();
        let mut add = |name: &str, happened: bool| treatments.push(Treatment { name: name.into(), happened });
        // What the server does in the last round trip never reaches the player in play.
        let felt_until = ticks(measures.elapsed_s()).saturating_sub(ticks_in_ms(settings.latency_ms).max(1));
        let (phases, _) = self.phases(settings, felt_until, detail);
        if self.content.has_hook(settings, Hook::Adapt) {
            let has_changed = phases.iter().any(|phase| self.plays_differently(&phase.settings, settings));
            add(&format!("{}: a change of settings", settings.technique), has_changed);
        }
        if let Some(pct) = measures.placed_frames_pct {
            add(&format!("{}: a change of the picture or the aim", settings.technique), pct > 0.0);
        }
        if let Some(script) = self.scripts.get(&settings.script) {
            let effects = script.steps_with_effect(settings, felt_until, &detail.firings);
            for (step, has_effect) in script.0.iter().zip(effects) {
                let froze = match (step.freeze_ms, measures.frame_ms_max) {
                    (Some(freeze_ms), Some(longest_ms)) => {
                        longest_ms >= LEAST_OF_A_FREEZE * f64::from(freeze_ms)
                    }
                    _ => true,
                };
                add(&format!("{}: {}", settings.script, step.describe()), has_effect && froze);
            }
        }
        let in_some_phase = |holds: fn(&Settings) -> bool| phases.iter().any(|phase| holds(&phase.settings));
        if in_some_phase(|it| it.spike_ms > 0) {
            let wait = ticks(measures.wait_s.or(Some(settings.countdown_s.into())));
            add("spike", has_spike(&phases, wait));
        }
        if in_some_phase(|it| it.equalize != Equalize::Off) {
            add("padding", observed.any_padding);
        }
        // Under earlier rules, a hero that respawned lost it.
        if in_some_phase(|it| it.hitscan) && observed.rules_version < 3 {
            add("hitscan throughout", measures.deaths.unwrap_or(0.0) == 0.0);
        }
        if in_some_phase(|it| it.prediction == Prediction::Snap) && measures.fixups.is_some() {
            add(SNAP_BACK, observed.snap_backs > 0);
        }
        treatments
    }

    /// How long the trace that these settings name lasts, in seconds.
    pub fn trace_length_s(&self, settings: &Settings) -> Option<f64> {
        Some(as_ms(self.traces.get(&settings.trace)?.length(settings)) / 1000.0)
    }

    /// The same for their `frame_trace`.
    pub fn frame_trace_length_s(&self, settings: &Settings) -> Option<f64> {
        let LinkTrace::Plain(times) = self.traces.get(&settings.frame_trace)? else { return None };
        Some(as_ms(times.iter().sum()) / 1000.0)
    }
}
