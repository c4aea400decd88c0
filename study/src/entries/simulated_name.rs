//! A simulated session's name, which is all that its file says of how it was made.

use super::Header;

const PLAIN: &str = "sim";
const MOCK: &str = "mock";

/// What the names of one simulation's sessions say, besides its plan.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SimulatedName {
    /// Whether it has made-up answers.
    pub mock: bool,
    /// What tells those from other made-up ones. It has no `-`, and is empty if nothing was planted in them.
    pub planted: String,
    /// What tells its agent's run from all others. It begins with `-`, and is empty with no agent.
    pub cast: String,
}

impl SimulatedName {
    /// That of a session, if it is simulated.
    pub fn of(header: &Header) -> Option<Self> {
        let (start, _fingerprint) = header.simulation()?.rsplit_once('-')?;
        let (kind, cast) = start.split_at(start.find('-').unwrap_or(start.len()));
        let planted = kind.strip_prefix(MOCK);
        Some(Self { mock: planted.is_some(), planted: planted.unwrap_or_default().into(), cast: cast.into() })
    }

    /// The whole name of the session with this index, of the plan with this fingerprint.
    pub fn session(&self, fingerprint: u64, index: u32) -> String {
        let Self { mock, planted, cast } = self;
        format!("{}{planted}{cast}-{:08x}-{index:04}", if *mock { MOCK } else { PLAIN }, fingerprint >> 32)
    }
}
