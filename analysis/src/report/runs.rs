//! Keeps apart the runs of one design that must not be pooled unasked.
//!
//! An agent may have changed between two runs, and its version cannot show every change. A simulation with the seed of another
//! plays the same games again, which would count twice.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::{Error, Listing, Reader};
use snapback_shared::document::unknown;
use snapback_shared::sim::Seat;
use snapback_study::entries::{Person, SimulatedName};

use super::group::Group;
use super::words::joined;
use crate::games::Games;

/// What a round must share with those that it is pooled with. The default is that of live sessions with no agents.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Run {
    /// The name of each agent in the round that is not known to be unchanged, by [its run's](snapback_study::entries::Header::agent_run).
    agents: BTreeMap<String, String>,
    /// The run of the seat's own agent, if it is one of those.
    own: Option<String>,
    take: Take,
}

/// Which simulations of a design a session may be pooled with.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Take {
    /// With `--mock-answers`, what was [planted](SimulatedName::planted) in them.
    planted: Option<String>,
    /// How many other simulations have been met that play the same games.
    repeat: usize,
}

/// The names of the simulations that have been met, by their games and what was planted in them.
#[derive(Default)]
pub(super) struct Takes(BTreeMap<(Games, Option<String>), Vec<String>>);

impl Takes {
    pub(super) fn of(&mut self, session: &Listing, reader: &Reader) -> Take {
        let Some((simulation, name)) = session.header.simulation().zip(SimulatedName::of(&session.header))
        else {
            return Take::default();
        };
        let planted = name.mock.then_some(name.planted);
        let met = self.0.entry((Games::of(reader), planted.clone())).or_default();
        let repeat = met.iter().position(|other| other == simulation).unwrap_or_else(|| {
            met.push(simulation.into());
            met.len() - 1
        });
        Take { planted, repeat }
    }
}

impl Run {
    /// That of a seat among these `players`.
    pub(super) fn new(
        session: &Listing,
        take: Take,
        players: &[&Person],
        seat: Seat,
        unchanged: &[String],
    ) -> Self {
        let run_and_name = |player: &&Person| {
            let name = &player.agent.as_ref().filter(|agent| !unchanged.contains(&agent.name))?.name;
            Some((session.header.agent_run(&session.label, player)?, name.clone()))
        };
        let own = run_and_name(&players[seat]).map(|(run, _)| run);
        Self { agents: players.iter().filter_map(run_and_name).collect(), own, take }
    }

    /// Words that tell it from the others. Its sessions are of these `simulations`, unless they are live.
    pub(super) fn words(&self, simulations: &BTreeSet<&String>) -> String {
        let own = if simulations.is_empty() {
            Vec::from_iter(&self.own)
        } else {
            Vec::from_iter(simulations.clone())
        };
        let others: Vec<&String> = self.agents.keys().filter(|run| !own.contains(run)).collect();
        let phrase = |preposition: &str, runs: &[&String]| match runs.len() {
            0 => None,
            1 => Some(format!("{preposition} the run {}", runs[0])),
            _ => Some(format!("{preposition} the runs {}", joined(runs))),
        };
        let phrases: Vec<String> =
            [phrase("in", &own), phrase("beside", &others)].into_iter().flatten().collect();
        if phrases.is_empty() { "live".into() } else { phrases.join(", ") }
    }
}

/// Refuses a name that no agent in the data has.
pub(super) fn check_names(unchanged: &[String], agents: &BTreeSet<String>) -> Result<(), Error> {
    match unchanged.iter().find(|name| !agents.contains(*name)) {
        Some(name) => Err(Error::Refused(unknown("agent", name, agents.iter().map(String::as_str)))),
        None => Ok(()),
    }
}

/// Has each group that only its run tells from another say which that is, and returns why they are apart.
pub(super) fn tell_apart(groups: &mut [Group]) -> Vec<String> {
    let mut notes = BTreeSet::new();
    for index in 0..groups.len() {
        let key = &groups[index].key;
        let others: Vec<&Run> =
            groups.iter().filter(|it| it.key.is_another_run_of(key)).map(|it| &it.key.run).collect();
        for other in &others {
            notes.extend(why_apart(&key.run, other));
        }
        groups[index].is_one_of_several_runs = !others.is_empty();
    }
    notes.into_iter().collect()
}

fn why_apart(own: &Run, other: &Run) -> Vec<String> {
    let mut notes = Vec::new();
    let has_one_seed = own.take.planted == other.take.planted && own.take.repeat != other.take.repeat;
    if own.take.planted != other.take.planted {
        notes.push("Some simulations differ in --mock-answers, --mock-effect or --mock-threshold, and are analysed apart.".into());
    } else if has_one_seed {
        notes.push(
            "Some simulations were made with the same seed, so the same games could count twice. They are analysed apart. \
             To add sessions, raise --sessions or give another --seed."
                .into(),
        );
    }
    if !has_one_seed && (own.agents != other.agents || own.own != other.own) {
        notes.extend(own.agents.values().map(|name| {
            format!(
                "The agent “{name}” played in several runs, which are analysed apart, since it may have changed between them. \
                 If it did not, give --unchanged {name} (in Python, unchanged=[\"{name}\"])."
            )
        }));
    }
    notes
}
