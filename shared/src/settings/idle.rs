//! The cases in which a setting has no effect. [`Situation`](crate::sim::idle_settings::Situation) says which hold.

/// A case in which some settings have no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idle {
    NoJitter,
    NoLatency,
    NoLoss,
    SteadyLink,
    NoRoundTrip,
    NoSpikes,
    EndsBeforeSpike,
    NoTrace,
    TimedTrace,
    NoSnapping,
    NoEasing,
    NoInterpolation,
    Modelled,
    UnderHalfTick,
    NoModel,
    NoStrategies,
    OnePlayer,
    OffRange,
    OnRange,
    NoEnemies,
    NoHarm,
    NobodyToSend,
    NoPaths,
    Clip,
    NoWeapons,
    StillTargets,
    NoRivals,
    NotRelayed,
    RelayedAlone,
    NoRollback,
    NoStream,
}

impl Idle {
    /// The words that follow "has no effect".
    pub fn words(self) -> &'static str {
        match self {
            Self::NoJitter => "without `jitter_ms`",
            Self::NoLatency => "without `latency_ms`",
            Self::NoLoss => "without `loss_pct`",
            Self::SteadyLink => "on a steady link, where no datagram can overtake another",
            Self::NoRoundTrip => "where there is no round trip to share",
            Self::NoSpikes => "without `spike_ms`",
            Self::EndsBeforeSpike => "where the round ends before the first spike",
            Self::NoTrace => "without a `trace`",
            Self::TimedTrace => "on a trace that has its own times",
            Self::NoSnapping => "unless `prediction` is `snap`",
            Self::NoEasing => "unless `prediction` is `smooth` or `adaptive`",
            Self::NoInterpolation => "without `interpolation_ms`",
            Self::Modelled => "where `updates` has others drawn from a model",
            Self::UnderHalfTick => "when it is under half a tick",
            Self::NoModel => "unless `updates` is `dead-reckoning` or `hybrid-strategy`",
            Self::NoStrategies => "unless `updates` is `hybrid-strategy`",
            Self::OnePlayer => "with one player",
            Self::OffRange => "on a level other than `range`",
            Self::OnRange => "on the range",
            Self::NoEnemies => "on a level with no enemies",
            Self::NoHarm => "where nothing can hit the hero",
            Self::NobodyToSend => "where there is nobody else to send",
            Self::NoPaths => "on a level with no paths",
            Self::Clip => "in a clip, whose viewers have no hero",
            Self::NoWeapons => "in a game without weapons",
            Self::StillTargets => "without `target_speed_px_s`",
            Self::NoRivals => "where players are no rivals",
            Self::NotRelayed => "unless `netcode` is `lockstep` or `rollback`",
            Self::RelayedAlone => "under lockstep or rollback with one player, who waits for nobody",
            Self::NoRollback => "unless `netcode` is `rollback`",
            Self::NoStream => "unless `netcode` is `stream`",
        }
    }

    /// Whether it goes by the game that is played, and so cannot change within a round.
    pub fn is_of_game(self) -> bool {
        use Idle::*;
        matches!(
            self,
            OnePlayer
                | OffRange
                | OnRange
                | NoEnemies
                | NoHarm
                | NobodyToSend
                | NoPaths
                | Clip
                | NoWeapons
                | NoRivals
                | NotRelayed
                | RelayedAlone
                | NoRollback
                | NoStream
        )
    }
}
