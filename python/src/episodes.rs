//! A round's settings, and episodes of it one after another.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use snapback_lab::episode::Episode;
use snapback_shared::document::Problem;
use snapback_shared::sim::mode::Mode;
use snapback_study::plan::{Overrides, Plan};

use crate::{arrays, failure};

/// What an environment plays: one round, with agents in its first seats.
#[pyclass(frozen)]
pub(crate) struct Game {
    pub plan: Plan,
    pub agents: usize,
}

/// The settings and the seats come from arguments, and not from a file or a command line.
fn cause(problem: Problem) -> PyErr {
    let is_of_arguments = problem.file.is_empty() || problem.file.starts_with("--");
    failure(if is_of_arguments { problem.cause } else { problem.to_string() })
}

#[pymethods]
impl Game {
    #[new]
    fn new(
        agents: usize,
        bots: usize,
        settings: Vec<(String, String)>,
        content: Option<String>,
    ) -> PyResult<Self> {
        if agents == 0 {
            return Err(failure("`players` must be at least 1"));
        }
        let mut text = toml::Table::new();
        text.insert("players".into(), (agents.saturating_add(bots).min(1 << 20) as i64).into());
        text.extend(content.map(|folder| ("content".into(), folder.into())));
        let overrides = Overrides { set: settings, ..Overrides::default() };
        let plan = Plan::parse("", &text.to_string(), None, snapback::builtin::sources(), &overrides)
            .map_err(cause)?;
        if let Some(flaw) = plan.flaw {
            return Err(cause(flaw));
        } else if !Mode::of(&plan.conditions[0][0], &plan.content).rules().hero {
            return Err(failure("`watch` makes the round a clip, in which an agent has nothing to do"));
        }
        Ok(Self { plan, agents })
    }

    /// What its user should be told, such as that a setting has no effect.
    fn notes(&self) -> Vec<String> {
        self.plan.notes.iter().map(|note| note.replace(", as in condition 1", "")).collect()
    }
}

/// Each agent's observation and reward, and the outcome if the round is over.
type Step<'py> = (Vec<Bound<'py, PyDict>>, Vec<f64>, Option<&'static str>);

/// The episode that is under way, and those after it.
#[pyclass]
pub(crate) struct Episodes {
    game: Py<Game>,
    /// The lock is never taken. It is there since any thread may hold a Python object.
    episode: Mutex<Option<Episode>>,
}

fn observations<'py>(py: Python<'py>, episode: &Episode) -> PyResult<Vec<Bound<'py, PyDict>>> {
    episode.observations().map(|observation| arrays::of_one(py, observation)).collect()
}

#[pymethods]
impl Episodes {
    #[new]
    fn new(game: Py<Game>) -> Self {
        Self { game, episode: Mutex::default() }
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let game = self.game.get();
        let slot = self.episode.get_mut().map_err(failure)?;
        *slot = None;
        let episode = py.detach(|| Episode::begin(&game.plan, game.agents, seed)).map_err(failure)?;
        observations(py, slot.insert(episode))
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: Vec<Bound<'py, PyAny>>) -> PyResult<Step<'py>> {
        let episode = self
            .episode
            .get_mut()
            .map_err(failure)?
            .as_mut()
            .ok_or_else(|| failure("call reset before step"))?;
        let actions: Vec<_> = actions.iter().map(arrays::action).collect::<PyResult<_>>()?;
        episode.step(&actions).map_err(failure)?;
        Ok((
            observations(py, episode)?,
            episode.rewards().into(),
            episode.outcome().map(|outcome| outcome.name()),
        ))
    }
}
