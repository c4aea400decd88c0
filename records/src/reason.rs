//! Why a seat's round is not analysed.

/// Of several that hold, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The session was a rehearsal.
    Pilot,
    /// The round was for learning the game.
    Practice,
    /// It was cut short.
    Interrupted,
    /// It was played again.
    Replaced,
    /// The participant has withdrawn.
    Withdrawn,
    /// The researcher has listed it.
    Excluded,
    /// The participant had played the plan before.
    Returned,
    /// The participant failed too many attention checks.
    Inattentive,
    /// The participant did not play.
    Idle,
}

impl Reason {
    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pilot => "pilot",
            Self::Practice => "practice",
            Self::Interrupted => "interrupted",
            Self::Replaced => "replaced",
            Self::Withdrawn => "withdrawn",
            Self::Excluded => "excluded",
            Self::Returned => "returned",
            Self::Inattentive => "inattentive",
            Self::Idle => "idle",
        }
    }

    /// What it means.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Pilot => "A rehearsal.",
            Self::Practice => "Played first, to learn the game.",
            Self::Interrupted => "Cut short from outside the game.",
            Self::Replaced => "Played again; the repeat counts.",
            Self::Withdrawn => "The participant's data was erased. The other seats count.",
            Self::Excluded => "On the researcher's list.",
            Self::Returned => {
                "Their id counts in an earlier session of the same plan. The other seats count."
            }
            Self::Inattentive => "Failed more attention checks than the plan allows. The other seats count.",
            Self::Idle => "No key or button was touched in the whole round. The other seats count.",
        }
    }

    /// Each of them.
    pub const ALL: [Self; 9] = [
        Self::Pilot,
        Self::Practice,
        Self::Interrupted,
        Self::Replaced,
        Self::Withdrawn,
        Self::Excluded,
        Self::Returned,
        Self::Inattentive,
        Self::Idle,
    ];
}
