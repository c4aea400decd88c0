//! Many episodes of one agent each, stepped together on threads, without the interpreter's lock.

use std::sync::Mutex;

use numpy::{PyArray, PyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use snapback_lab::agent::Action;
use snapback_lab::episode::Episode;
use snapback_shared::random::derive;

use crate::arrays::Stack;
use crate::episodes::Game;
use crate::failure;

/// One environment.
struct Lane {
    episode: Episode,
    /// Its episode's, from which the next one's follows.
    seed: u64,
}

impl Lane {
    fn begin(game: &Game, seed: u64) -> anyhow::Result<Self> {
        Ok(Self { episode: Episode::begin(&game.plan, 1, seed)?, seed })
    }

    /// The step after an episode's last begins the next.
    fn step(&mut self, game: &Game, action: Action) -> anyhow::Result<()> {
        if self.episode.outcome().is_none() {
            return self.episode.step(&[action]);
        }
        *self = Self::begin(game, derive(self.seed, "next episode", 0))?;
        Ok(())
    }
}

fn stack(lanes: &[Lane]) -> Stack {
    Stack::of(lanes.iter().map(|lane| lane.episode.observations().next().expect("each lane has an agent")))
}

/// The observations and the rewards, and the place and the outcome of each episode that has ended.
type Step<'py> = (Bound<'py, PyDict>, Bound<'py, PyArray1<f64>>, Vec<(usize, &'static str)>);

#[pyclass]
pub(crate) struct Batch {
    game: Py<Game>,
    /// With one thread there is none, and the caller's does the work.
    pool: Option<ThreadPool>,
    /// The one that the threads are in.
    process: u32,
    /// The lock is never taken. It is there since any thread may hold a Python object.
    lanes: Mutex<Vec<Lane>>,
}

impl Batch {
    /// A fork has none of its parent's threads, and would wait for them for ever.
    fn survive_fork(&mut self) {
        if self.pool.is_some() && self.process != std::process::id() {
            std::mem::forget(self.pool.take());
        }
    }
}

#[pymethods]
impl Batch {
    /// With 0 threads, it has one for each core.
    #[new]
    fn new(game: Py<Game>, threads: usize) -> PyResult<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(failure)?;
        Ok(Self {
            game,
            pool: Some(pool).filter(|pool| pool.current_num_threads() > 1),
            process: std::process::id(),
            lanes: Mutex::default(),
        })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seeds: Vec<u64>) -> PyResult<Bound<'py, PyDict>> {
        self.survive_fork();
        let game = self.game.get();
        let begin = |&seed: &u64| Lane::begin(game, seed);
        let begun: anyhow::Result<Vec<Lane>> = py.detach(|| match &self.pool {
            Some(pool) => pool.install(|| seeds.par_iter().map(begin).collect()),
            None => seeds.iter().map(begin).collect(),
        });
        let lanes = self.lanes.get_mut().map_err(failure)?;
        *lanes = begun.map_err(failure)?;
        stack(lanes).into_arrays(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray2<'py, i64>) -> PyResult<Step<'py>> {
        self.survive_fork();
        let game = self.game.get();
        let lanes = self.lanes.get_mut().map_err(failure)?;
        if lanes.is_empty() {
            return Err(failure("call reset before step"));
        }
        let actions = actions.as_slice()?.chunks(Action::PARTS.len()).map(Action::new);
        let actions: Vec<Action> = actions.collect::<Result<_, _>>().map_err(PyValueError::new_err)?;
        let step = |(lane, action): (&mut Lane, Action)| lane.step(game, action);
        let stacked = py.detach(|| {
            match &self.pool {
                Some(pool) => pool.install(|| lanes.par_iter_mut().zip(actions).try_for_each(step))?,
                None => lanes.iter_mut().zip(actions).try_for_each(step)?,
            }
            anyhow::Ok(stack(lanes))
        });
        let rewards = PyArray::from_iter(py, lanes.iter().map(|lane| lane.episode.rewards()[0]));
        let ended =
            (0..).zip(&*lanes).filter_map(|(place, lane)| Some((place, lane.episode.outcome()?.name())));
        Ok((stacked.map_err(failure)?.into_arrays(py)?, rewards, ended.collect()))
    }
}
