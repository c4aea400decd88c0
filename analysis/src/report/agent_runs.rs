//! Keeps an agent's runs apart, until the researcher says that it was the same in all of them.
//!
//! Its version cannot show every change: it may ask another program, or a file, what to do.

use std::collections::BTreeSet;
use std::path::PathBuf;

use snapback_records::{Error, Listing};
use snapback_shared::document::unknown;
use snapback_study::entries::Person;

use super::group::Group;

/// Sessions for which their agents were given once.
#[derive(Clone, PartialEq, Eq)]
enum Sessions {
    /// An agent joins one live session at a time. This is its id.
    Live(String),
    /// Sessions are added to these only on the researcher's word.
    Simulated { folder: PathBuf, plan_fingerprint: u64 },
}

/// One run of agents that may have changed before the next.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Run {
    sessions: Sessions,
    /// By name.
    agents: BTreeSet<String>,
}

impl Run {
    /// That of these players in a session, unless all the agents among them are known to be `unchanged`.
    pub(super) fn of(session: &Listing, players: &[&Person], unchanged: &[String]) -> Option<Self> {
        let names = players.iter().flat_map(|player| &player.agent).map(|agent| &agent.name);
        let agents: BTreeSet<String> = names.filter(|name| !unchanged.contains(name)).cloned().collect();
        if agents.is_empty() {
            return None;
        }
        let sessions = if session.header.simulated {
            Sessions::Simulated {
                folder: session.path.with_file_name(""),
                plan_fingerprint: session.fingerprint,
            }
        } else {
            Sessions::Live(session.header.id.clone())
        };
        Some(Self { sessions, agents })
    }
}

/// Refuses a name that no agent in the data has.
pub(super) fn check_names(unchanged: &[String], agents: &BTreeSet<String>) -> Result<(), Error> {
    match unchanged.iter().find(|name| !agents.contains(*name)) {
        Some(name) => Err(Error::Refused(unknown("agent", name, agents.iter().map(String::as_str)))),
        None => Ok(()),
    }
}

/// What to tell the researcher of each agent whose runs are all that keeps some of these groups apart.
pub(super) fn notes(groups: &[Group]) -> Vec<String> {
    let is_split = |group: &&Group| groups.iter().any(|other| other.key.is_another_run_of(&group.key));
    let runs = groups.iter().filter(is_split).flat_map(|group| &group.key.run);
    let agents: BTreeSet<&String> = runs.flat_map(|run| &run.agents).collect();
    let note = |name: &String| {
        format!(
            "The agent “{name}” played in several runs, which are analysed apart, since it may have changed between them. \
             If it did not, give --unchanged {name} (in Python, unchanged=[\"{name}\"])."
        )
    };
    agents.into_iter().map(note).collect()
}
