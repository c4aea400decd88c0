//! Keeps apart the runs of one design that must not be pooled unasked.
//!
//! An agent may have changed between two runs, and its version cannot show every change. A simulation with the seed of another
//! plays the same games again, which would count twice.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use snapback_records::{Error, Listing, Reader};
use snapback_shared::document::unknown;
use snapback_study::entries::{Person, SimulatedName};

use super::group::Group;

/// What a round must share with those that it is pooled with. The default is that of live sessions with no agents.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Run {
    /// `None` if all its agents are known to be unchanged.
    agents: Option<AgentRun>,
    take: Take,
}

/// Sessions for which some agents were given once.
#[derive(Clone, PartialEq, Eq)]
struct AgentRun {
    names: BTreeSet<String>,
    call: Call,
}

#[derive(Clone, PartialEq, Eq)]
enum Call {
    /// Each agent of a live session is given by a call of its own, and is a participant of its own.
    Join { session: String, participants: Vec<String>, own_seat: Option<usize> },
    /// Sessions are added to these only on the researcher's word.
    Simulate { folder: PathBuf, plan_fingerprint: u64 },
}

/// Which simulations of a design a session may be pooled with.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Take {
    /// With `--mock-answers`, what was [planted](SimulatedName::planted) in them.
    planted: Option<String>,
    /// How many other plans have been met that play the same games.
    repeat: usize,
}

/// What decides the games of a simulation.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Games {
    comparable_design: u64,
    seed: u64,
    seats: usize,
    name: SimulatedName,
}

/// The fingerprints of the simulated plans that have been met.
#[derive(Default)]
pub(super) struct Takes(BTreeMap<Games, Vec<u64>>);

impl Takes {
    pub(super) fn of(&mut self, session: &Listing, reader: &Reader) -> Take {
        let Some(name) = SimulatedName::of(&session.header) else { return Take::default() };
        let planted = name.mock.then(|| name.planted.clone());
        let comparable_design = reader.design.comparable().fingerprint();
        let games = Games { comparable_design, seed: reader.design.seed, seats: session.seats, name };
        let plans = self.0.entry(games).or_default();
        let repeat = plans.iter().position(|&plan| plan == session.fingerprint).unwrap_or_else(|| {
            plans.push(session.fingerprint);
            plans.len() - 1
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
        seat: usize,
        unchanged: &[String],
    ) -> Self {
        let mut names = BTreeSet::new();
        let mut participants = Vec::new();
        for player in players {
            if let Some(agent) = player.agent.as_ref().filter(|agent| !unchanged.contains(&agent.name)) {
                names.insert(agent.name.clone());
                participants.push(player.id.clone());
            }
        }
        let call = if session.header.simulated {
            Call::Simulate { folder: session.path.with_file_name(""), plan_fingerprint: session.fingerprint }
        } else {
            let own_seat = participants.contains(&players[seat].id).then_some(seat);
            Call::Join { session: session.header.id.clone(), participants, own_seat }
        };
        Self { agents: (!names.is_empty()).then_some(AgentRun { names, call }), take }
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
    if own.take.planted != other.take.planted {
        vec!["Some simulations differ in --mock-answers, --mock-effect or --mock-threshold, and are analysed apart.".into()]
    } else if own.take.repeat != other.take.repeat {
        vec![
            "Some simulations are of slightly different plans with the same seed, so the same games could count twice. \
             They are analysed apart. To add sessions, raise --sessions or give another --seed."
                .into(),
        ]
    } else {
        let note = |name: &String| {
            format!(
                "The agent “{name}” played in several runs, which are analysed apart, since it may have changed between them. \
                 If it did not, give --unchanged {name} (in Python, unchanged=[\"{name}\"])."
            )
        };
        own.agents.iter().flat_map(|run| &run.names).map(note).collect()
    }
}
