//! A Python object as an agent, and a live seat for one.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::intern;
use pyo3::prelude::*;
use snapback_lab::agent::{Action, Agent, Observation, SeatedAgent};
use snapback_shared::client::remote::{Remote, resolve};
use snapback_shared::protocol::greeting::{AgentId, Identity, PlayerKind, check_participant};

use crate::{arrays, failure};

const SIGNALS_EVERY: Duration = Duration::from_millis(50);

/// The first exception in any of a run's agents, or Ctrl-C. The run stops, and the user gets it with its traceback.
#[derive(Clone, Default)]
pub(crate) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    /// Runs Python code, unless an exception has been raised already.
    fn attempt<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        let mut raised = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if raised.is_some() {
            return None;
        }
        Python::attach(code).map_err(|exception| *raised = Some(exception)).ok()
    }

    /// A function that says whether to stop. It looks for Ctrl-C only now and then, since that takes the interpreter's lock.
    pub(crate) fn watch(&self) -> impl Fn() -> bool {
        let looked = Cell::new(Instant::now());
        move || {
            if looked.get().elapsed() > SIGNALS_EVERY {
                self.attempt(|py| py.check_signals());
                looked.set(Instant::now());
            }
            self.0.lock().unwrap_or_else(PoisonError::into_inner).is_some()
        }
    }

    /// Hands the exception on, if there has been one.
    pub(crate) fn reraise(&self) -> PyResult<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

/// What is needed of a `snapback.agents.Entered`.
#[derive(FromPyObject)]
pub(crate) struct Entered {
    name: String,
    version: String,
    pub make: Py<PyAny>,
}

impl Entered {
    pub(crate) fn id(&self) -> PyResult<AgentId> {
        let id = AgentId { name: self.name.clone(), version: Some(self.version.clone()) };
        id.check().map_err(failure)?;
        Ok(id)
    }
}

pub(crate) struct PythonAgent {
    /// There is none if it could not be made.
    object: Option<Py<PyAny>>,
    raised: Raised,
}

impl PythonAgent {
    /// What `make` returns.
    pub(crate) fn new(make: &Py<PyAny>, raised: &Raised) -> Self {
        Self { object: raised.attempt(|py| make.call0(py)), raised: raised.clone() }
    }
}

impl Agent for PythonAgent {
    fn reset(&mut self, seed: u32) {
        let Some(object) = &self.object else { return };
        self.raised.attempt(|py| object.call_method1(py, "reset", (seed,)));
    }

    fn act(&mut self, observation: &Observation) -> Action {
        let Some(object) = &self.object else { return Action::REST };
        let act = |py: Python| {
            arrays::action(
                &object.bind(py).call_method1(intern!(py, "act"), (arrays::of_one(py, observation)?,))?,
            )
        };
        self.raised.attempt(act).unwrap_or(Action::REST)
    }
}

/// Plays a seat on a server until its session is over.
#[pyfunction]
pub(crate) fn join(
    py: Python,
    server: &str,
    code: String,
    participant: Option<String>,
    agent: Entered,
    seed: Option<u64>,
    resume: bool,
) -> PyResult<()> {
    let id = agent.id()?;
    participant.as_deref().map_or(Ok(()), check_participant).map_err(failure)?;
    let server = resolve(server).map_err(failure)?;
    let raised = Raised::default();
    // One that cannot be made takes no seat.
    let agent = PythonAgent::new(&agent.make, &raised);
    raised.reraise()?;
    let identity = Identity {
        code,
        token: rand::random(),
        participant,
        kind: PlayerKind::Bot,
        agent: Some(id),
        resumes_agent: resume,
    };
    let played = py.detach(|| {
        let mut player = SeatedAgent::new(seed.unwrap_or_else(rand::random), Box::new(agent));
        anyhow::Ok(Remote::join(server, identity)?.play(&mut player, &raised.watch())?)
    });
    raised.reraise()?;
    played.map_err(failure)
}
