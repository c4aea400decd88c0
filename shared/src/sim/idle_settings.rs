//! Which settings have nothing to act on in a seat's round.

use super::mode::Mode;
use crate::content::Content;
use crate::net::trace::LinkTrace;
use crate::settings::{Equalize, Idle, Netcode, Prediction, Setting, Settings, Updates};
use crate::time::ticks_in_ms;

/// One seat's round, as far as it decides that.
pub struct Situation<'a> {
    /// The seat's settings.
    pub seat: &'a Settings,
    /// What the round is made of.
    pub content: &'a Content,
    /// How many seats it has.
    pub players: usize,
    /// The seat's trace.
    pub trace: Option<&'a LinkTrace>,
    /// Whether the round lasts until a spike would come.
    pub reaches_spike: bool,
}

impl Situation<'_> {
    /// The cases that keep a setting from having an effect here, the most telling first.
    pub fn idle(&self, setting: &Setting) -> impl Iterator<Item = Idle> {
        setting.traits.idle.iter().copied().filter(|&case| self.holds(case))
    }

    fn holds(&self, case: Idle) -> bool {
        let Self { seat, content, players, trace, reaches_spike } = *self;
        let level = || content.level_named(&seat.level).ok().map(|level| &content.levels[level]);
        let has_enemies = || level().is_none_or(|level| level.has_enemies());
        let rules = || Mode::of(seat, content).rules();
        let spikes = seat.spike_ms > 0 && reaches_spike;
        match case {
            Idle::NoJitter => seat.jitter_ms == 0,
            Idle::NoLatency => seat.latency_ms == 0,
            Idle::NoLoss => seat.loss_pct == 0.0,
            Idle::SteadyLink => {
                seat.jitter_ms == 0 && !spikes && trace.is_none() && seat.equalize == Equalize::Off
            }
            Idle::NoRoundTrip => {
                seat.latency_ms == 0 && !spikes && !trace.is_some_and(LinkTrace::has_round_trips)
            }
            Idle::NoSpikes => seat.spike_ms == 0,
            Idle::EndsBeforeSpike => !reaches_spike,
            Idle::NoTrace => trace.is_none(),
            Idle::TimedTrace => trace.is_some_and(LinkTrace::has_times),
            Idle::NoSnapping => seat.prediction != Prediction::Snap,
            Idle::NoEasing => !matches!(seat.prediction, Prediction::Smooth | Prediction::Adaptive),
            Idle::NoInterpolation => seat.interpolation_ms == 0,
            Idle::Modelled => seat.updates.modelled(),
            Idle::UnderHalfTick => ticks_in_ms(seat.time_warp_ms) == 0,
            Idle::NoModel => !seat.updates.modelled(),
            Idle::NoStrategies => seat.updates != Updates::HybridStrategy,
            Idle::OnePlayer => players == 1,
            Idle::OffRange => !rules().targets,
            Idle::OnRange => rules().targets,
            Idle::NoEnemies => !has_enemies(),
            Idle::NoHarm => !has_enemies() && !rules().rivals,
            Idle::NobodyToSend => !has_enemies() && rules().hero && players == 1,
            Idle::NoPaths => level().is_some_and(|level| level.strategies.is_empty()),
            Idle::Clip => !rules().hero,
            Idle::NoWeapons => !rules().weapons,
            Idle::StillTargets => seat.range.are_still(),
            Idle::NoRivals => !rules().rivals,
            Idle::NotRelayed => !seat.netcode.is_relayed(),
            Idle::RelayedAlone => seat.netcode.is_relayed() && players == 1,
            Idle::NoRollback => seat.netcode != Netcode::Rollback,
            Idle::NoStream => seat.netcode != Netcode::Stream,
        }
    }
}
