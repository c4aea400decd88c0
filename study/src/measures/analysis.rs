//! What a measure's declaration says besides its column: where it means something, how it is pooled, and its figure.

use snapback_shared::settings::{Netcode, Settings, Sight};
use snapback_shared::sim::mode::Rules;

/// What a round's rules or a seat's settings must have for a measure to mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Hero,
    Weapons,
    /// Weapons, and something that fights back.
    Fighting,
    Targets,
    Actions,
    Boss,
    Finish,
    Scores,
    Rivals,
    LineOfSight,
    /// Lockstep or rollback.
    Relay,
    Rollback,
    Stream,
}

impl Needs {
    pub fn met_by(self, rules: &Rules, seat: &Settings) -> bool {
        match self {
            Self::Nothing => true,
            Self::Hero => rules.hero,
            Self::Weapons => rules.weapons,
            Self::Fighting => rules.weapons && !rules.targets,
            Self::Targets => rules.targets,
            Self::Actions => rules.actions,
            Self::Boss => rules.boss,
            Self::Finish => rules.finish,
            Self::Scores => rules.scores(),
            Self::Rivals => rules.rivals,
            Self::LineOfSight => rules.rivals && seat.sight == Sight::Line,
            Self::Relay => seat.netcode.is_relayed(),
            Self::Rollback => seat.netcode == Netcode::Rollback,
            Self::Stream => seat.netcode == Netcode::Stream,
        }
    }
}

/// Where on the page a metric stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Thresholds,
    Ratings,
    Aiming,
    Play,
    Accuracy,
    Phases,
    Interactions,
    Consistency,
    Traffic,
    Delivery,
    /// Tested, with no figure.
    Further,
}

/// How much is made of a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// It is in the summary, and gets a crossing and a practice effect.
    Main,
    Plain,
}

/// How a cell's rounds become one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    Mean,
    /// For one that grows with a round's length: the mean, and beside it the sum over the minutes alive, of this rank.
    MeanAndRate(Rank),
}

/// How the report treats a measure. Each is tested; one in any topic but `Further` gets a figure too.
#[derive(Clone, Copy, Debug)]
pub struct Analysis {
    pub needs: Needs,
    pub title: &'static str,
    pub topic: Topic,
    pub rank: Rank,
    pub pooling: Pooling,
    /// Whether the report leads with it: with its rate, if it has one.
    pub headline: bool,
    /// The measure that it follows on the page, if that is not its place among the columns.
    pub follows: Option<super::Key>,
}

/// The start of a declaration.
pub(super) const fn titled(title: &'static str, needs: Needs) -> Analysis {
    Analysis {
        needs,
        title,
        topic: Topic::Further,
        rank: Rank::Plain,
        pooling: Pooling::Mean,
        headline: false,
        follows: None,
    }
}

impl Analysis {
    pub(super) const fn shown(self, topic: Topic, rank: Rank) -> Self {
        Self { topic, rank, ..self }
    }

    pub(super) const fn per_minute(self, rank: Rank) -> Self {
        Self { pooling: Pooling::MeanAndRate(rank), ..self }
    }

    pub(super) const fn headline(self) -> Self {
        Self { headline: true, ..self }
    }

    pub(super) const fn after(self, key: super::Key) -> Self {
        Self { follows: Some(key), ..self }
    }
}
