//! Tells when two simulations play the same games, which must not count twice.

use std::collections::BTreeMap;

use snapback_records::Reader;
use snapback_shared::protocol::greeting::AgentId;
use snapback_shared::sim::Seat;

/// What decides the games of a simulation.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Games {
    comparable_design: u64,
    seed: u64,
    players: BTreeMap<Seat, Option<AgentId>>,
}

impl Games {
    /// Those of the simulation that this session is part of.
    pub(crate) fn of(session: &Reader) -> Self {
        Self {
            comparable_design: session.design.comparable().fingerprint(),
            seed: session.design.seed,
            players: session
                .participants
                .iter()
                .map(|it| (it.person.seat, it.person.agent.clone()))
                .collect(),
        }
    }
}
