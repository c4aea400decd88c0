//! Simulating a study, exporting it and reporting on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use snapback_lab::simulation::{Agents, Simulation};
use snapback_records::{Index, Reader};
use snapback_shared::protocol::greeting::AgentId;
use snapback_study::plan::Overrides;

use crate::agents::{Entered, PythonAgent, Raised};
use crate::failure;

/// The arguments of `snapback.simulate`, by their names.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request {
    plan: String,
    out: PathBuf,
    sessions: u32,
    agent: Option<Entered>,
    /// From 1.
    seats: Option<Vec<usize>>,
    players: Option<usize>,
    seed: Option<u64>,
    settings: Vec<(String, String)>,
    replays: bool,
    mock_answers: bool,
    resume: bool,
}

fn agents(agent: Entered, seats: Option<Vec<usize>>, players: usize, raised: Raised) -> PyResult<Agents> {
    let id = agent.id()?;
    let seats = seats.unwrap_or_else(|| (1..=players).collect());
    if seats.is_empty() || !seats.iter().all(|seat| (1..=players).contains(seat)) {
        return Err(failure(format!(
            "`seats` must list some of the plan's seats, from 1 to {players}, not {seats:?}"
        )));
    }
    let make = Box::new(move || Box::new(PythonAgent::new(&agent.make, &raised)) as _);
    Ok(Agents { id, seats: seats.into_iter().map(|seat| seat - 1).collect(), run: rand::random(), make })
}

/// Refuses a folder with sessions under this agent's name, which the user could take for this one's. A version does not cover all
/// that an agent can depend on, so even the same one needs the user's word.
fn check_namesakes(folder: &Path, agent: &AgentId, resume: bool) -> anyhow::Result<()> {
    let mut versions = BTreeSet::new();
    for session in Index::of_folder(folder)?.sessions() {
        let agents = Reader::open(&session.path)?.participants.into_iter().filter_map(|it| it.person.agent);
        versions.extend(agents.filter(|it| it.name == agent.name).map(|it| it.version));
    }
    let found = format!("{} has sessions by an agent called {}", folder.display(), agent.name);
    if versions.iter().any(|version| version.is_some() && *version != agent.version) {
        anyhow::bail!("{found}, whose code or data differed from this one's. Give this one another `name`");
    } else if !versions.is_empty() && !resume {
        anyhow::bail!(
            "{found}. If the agent has changed since, give it another `name`. If it has not, give resume=True"
        );
    }
    Ok(())
}

/// Plays the sessions that the folder lacks, one after another.
#[pyfunction]
pub(crate) fn simulate(py: Python, request: Request) -> PyResult<()> {
    let Request { out, sessions, players, seed, .. } = request;
    let overrides = Overrides { players, seed, set: request.settings, ..Overrides::default() };
    let plan = snapback::commands::load_plan(&request.plan, &overrides)
        .map_err(|error| failure(format!("{error:#}").trim_start_matches("--set: ")))?;
    let players = plan.players;
    let raised = Raised::default();
    let mut simulation = Simulation::new(plan, request.replays);
    if request.mock_answers {
        simulation = simulation.with_mock_answers(None);
    }
    let mut id = None;
    if let Some(agent) = request.agent {
        let agents = agents(agent, request.seats, players, raised.clone())?;
        id = Some(agents.id.clone());
        simulation = simulation.with_agents(agents);
    }
    if let Some(id) = id.as_ref().filter(|_| out.is_dir()) {
        check_namesakes(&out, id, request.resume).map_err(failure)?;
        if request.resume {
            simulation = simulation.resuming(&out).map_err(failure)?;
        }
    }
    for index in simulation.missing(&out, 1..=sessions).map_err(failure)? {
        let play = || simulation.run(&out, index, &raised.watch(), &|| {});
        // An agent needs the interpreter's lock in each frame, and lets other threads have it as any Python code does.
        let played = if id.is_some() { play() } else { py.detach(play) };
        raised.reraise()?;
        played.map_err(failure)?;
    }
    Ok(())
}

/// Writes the export, and returns its notes.
#[pyfunction]
pub(crate) fn export(
    py: Python,
    places: Vec<PathBuf>,
    to: PathBuf,
    exclude: Option<PathBuf>,
    trajectories: bool,
) -> PyResult<Vec<String>> {
    let mut options = snapback_analysis::export::Options { trajectories, ..Default::default() };
    options.sample.exclude = exclude;
    py.detach(|| snapback_analysis::export::export(&places, &to, &options))
        .map(|summary| summary.notes)
        .map_err(failure)
}

/// Writes the report, and returns its page and its notes.
#[pyfunction]
pub(crate) fn report(
    py: Python,
    places: Vec<PathBuf>,
    to: PathBuf,
    exclude: Option<PathBuf>,
    merge: bool,
    unchanged: Vec<String>,
) -> PyResult<(PathBuf, Vec<String>)> {
    let mut options = snapback_analysis::report::Options { merge, unchanged, ..Default::default() };
    options.sample.exclude = exclude;
    let written = py.detach(|| snapback_analysis::report::write(&places, &to, &options)).map_err(failure)?;
    Ok((written.page, written.notes))
}
