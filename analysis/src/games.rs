//! Tells when two simulations play the same games, which must not count twice.

use snapback_records::Reader;
use snapback_shared::protocol::greeting::AgentId;

/// What decides the games of a simulation.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Games {
    comparable_design: u64,
    seed: u64,
    /// In any seats: a seed gives the same waves and links to whoever sits there.
    players: Vec<Option<AgentId>>,
}

impl Games {
    /// Those of the simulation that this session is part of.
    pub(crate) fn of(session: &Reader) -> Self {
        let mut players: Vec<_> = session.participants.iter().map(|it| it.person.agent.clone()).collect();
        players.sort();
        Self {
            comparable_design: session.design.comparable().fingerprint(),
            seed: session.design.seed,
            players,
        }
    }
}
