//! One session of bots in virtual time, from a plan to a finished file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use snapback_bots::Bot;
use snapback_records::Store;
use snapback_records::lock::{self, Lock};
use snapback_server::{Options, Session};
use snapback_shared::client::Player;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::derive;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::Plan;
use snapback_study::procedure::Procedure;

use crate::mock_answers::Respondent;
use crate::mock_observer::Observer;
use crate::virtual_time::{self, Lab};

/// How many tries each round gets, on average, before a link is judged too poor to play on.
const TRIES: usize = 10;

/// A study's simulated sessions. Each follows from the plan and its index alone.
pub struct Simulation {
    plan: Arc<Plan>,
    fingerprint: u64,
    replays: bool,
    mock_answers: bool,
    mock_threshold: Option<f64>,
}

impl Simulation {
    /// Of this plan, keeping replays or not.
    pub fn new(plan: Plan, replays: bool) -> Self {
        Self {
            fingerprint: plan.fingerprint(),
            plan: Arc::new(plan),
            replays,
            mock_answers: false,
            mock_threshold: None,
        }
    }

    /// The same with made-up answers to every question, and in a threshold task by an observer with this threshold.
    /// Its sessions have names and ids of their own.
    pub fn with_mock_answers(self, mock_threshold: Option<f64>) -> Self {
        Self { mock_answers: true, mock_threshold, ..self }
    }

    /// The header of the session with this index, from 1.
    pub fn header(&self, index: u32) -> Header {
        let (assignment, seed) =
            (self.plan.assignment(index - 1), derive(self.plan.seed, "session", index.into()) >> 1);
        let (kind, purpose) = if self.mock_answers { ("mock", "mock id") } else { ("sim", "id") };
        let observer = self.mock_threshold.map(|it| it.to_string().replace('.', "_")).unwrap_or_default();
        let purpose = &format!("{purpose}{observer}");
        Header {
            name: format!("{kind}{observer}-{:08x}-{index:04}", self.fingerprint >> 32),
            id: format!("{:016x}{:016x}", derive(self.fingerprint, purpose, index.into()), self.fingerprint),
            schedule: self.plan.schedule(assignment, seed),
            ..virtual_time::header(&self.plan, seed, assignment.row)
        }
    }

    /// The session, with its bots at their desks.
    pub fn lab(&self, index: u32) -> Lab {
        let header = self.header(index);
        let (seed, options) =
            (header.seed, Options { recorded: true, replays: self.replays, ..Options::default() });
        let mut session = Session::new(self.plan.clone(), header, options);
        if self.mock_answers {
            session.ask_bots();
        }
        let mut lab = Lab::new(session);
        for seat in 0..self.plan.players {
            let bot = Bot::new(derive(seed, "bot", seat as u64));
            let player: Box<dyn Player> = match self.mock_answers {
                true => Box::new(Respondent {
                    player: bot,
                    plan: self.plan.clone(),
                    seed: derive(seed, "answers", seat as u64),
                    observer: Observer::new(&self.plan, &self.header(index), self.mock_threshold),
                }),
                false => Box::new(bot),
            };
            lab.add(virtual_time::identity(seat, PlayerKind::Bot), player);
        }
        lab
    }

    /// Where a session's file is, once it is finished.
    pub fn path(&self, folder: &Path, index: u32) -> Result<PathBuf> {
        Ok(snapback_records::session_path(folder, &self.header(index).name)?)
    }

    /// Where a session is written until it is whole.
    fn scratch(&self, folder: &Path, index: u32) -> PathBuf {
        folder.join(format!(".unfinished-{}", self.header(index).name))
    }

    /// Removes what a run left behind if it was killed just as it had finished a session.
    pub fn tidy(&self, folder: &Path, index: u32) {
        if self.scratch(folder, index).exists() || self.lock_file(folder, index).exists() {
            let _lock = Lock::try_take(&self.lock_file(folder, index));
            drop(std::fs::remove_dir(self.scratch(folder, index)));
        }
    }

    fn lock_file(&self, folder: &Path, index: u32) -> PathBuf {
        self.scratch(folder, index).with_extension("lock")
    }

    /// Waits while another command plays a session. `None` if `stop` ended the wait.
    fn lock(&self, folder: &Path, index: u32, stop: &dyn Fn() -> bool) -> Result<Option<Lock>> {
        let unwritable =
            |error: std::io::Error| snapback_records::Error::Unwritable(folder.into(), error.to_string());
        std::fs::create_dir_all(folder).map_err(unwritable)?;
        loop {
            let lock = Lock::try_take(&self.lock_file(folder, index)).map_err(unwritable)?;
            if lock.is_some() || stop() {
                return Ok(lock);
            }
            std::thread::sleep(lock::RETRY);
        }
    }

    /// Plays a session into `folder`, and returns the virtual time that it took. The file is written out of sight
    /// and moved in when it is whole, so a run that is cut short leaves nothing that could be taken for data.
    /// `None` if `stop` ended it, and 0 if another command has played it meanwhile. `round_done` is called as each round is.
    pub fn run(
        &self,
        folder: &Path,
        index: u32,
        stop: &dyn Fn() -> bool,
        round_done: &dyn Fn(),
    ) -> Result<Option<Micros>> {
        let (header, was_there) = (self.header(index), self.path(folder, index)?.exists());
        let Some(_lock) = self.lock(folder, index, stop)? else { return Ok(None) };
        if !was_there && self.path(folder, index)?.exists() {
            return Ok(Some(0));
        }
        let scratch = self.scratch(folder, index);
        drop(std::fs::remove_dir_all(&scratch));
        let finished = self.record(&scratch, &header, index, stop, round_done).and_then(|finished| {
            let Some((path, took)) = finished else { return Ok(None) };
            std::fs::rename(&path, self.path(folder, index)?)
                .with_context(|| format!("cannot move {}", path.display()))?;
            Ok(Some(took))
        });
        drop(std::fs::remove_dir_all(&scratch));
        finished
    }

    fn record(
        &self,
        folder: &Path,
        header: &Header,
        index: u32,
        stop: &dyn Fn() -> bool,
        round_done: &dyn Fn(),
    ) -> Result<Option<(PathBuf, Micros)>> {
        let (mut store, mut lab) = (Store::create(folder, header, &self.plan)?, self.lab(index));
        let limit = Procedure::new(self.plan.clone(), header)
            .rounds()
            .map(|round| &round.seats[0])
            .map(|round| Micros::from(round.duration_s + round.countdown_s + 60) * SECOND)
            .sum::<Micros>()
            * TRIES as Micros;
        let mut batch = Vec::new();
        lab.run_until(
            |lab| lab.now > limit || stop(),
            |entries| {
                let ended = entries.iter().any(|entry| matches!(entry, Entry::Ended(_)));
                batch.extend(entries);
                if ended {
                    round_done();
                    store.write(&std::mem::take(&mut batch))?;
                }
                anyhow::Ok(())
            },
        )?;
        if lab.now > limit {
            bail!(
                "session {index} cannot finish: its rounds keep being interrupted, because the link is too poor to carry the game"
            );
        }
        store.write(&batch)?;
        Ok(lab.server().finished().then(|| (store.path().to_owned(), lab.now)))
    }
}
