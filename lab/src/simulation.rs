//! One session of bots in virtual time, from a plan to a finished file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use snapback_bots::Bot;
use snapback_records::publish::Claim;
use snapback_records::{Error, Index, Reader, Store};
use snapback_server::{Earlier, Host, Options, Played};
use snapback_shared::client::Player;
use snapback_shared::protocol::greeting::{AgentId, Identity, MAX_NAME_CHARS, PlayerKind};
use snapback_shared::random::{Digest, derive};
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Entry, Header, SimulatedName};
use snapback_study::plan::Plan;
use snapback_study::procedure::Procedure;

use crate::agent::{Agent, SeatedAgent};
use crate::mock_answers::Respondent;
use crate::mock_effect::MockEffect;
use crate::mock_observer::Observer;
use crate::virtual_time::{self, Lab};

/// How many tries each round gets, on average, before a link is judged too poor to play on.
const TRIES: usize = 10;
/// How often a session that another command is playing is looked at.
const RETRY: Duration = Duration::from_millis(20);

/// A researcher's own agent, in the place of some bots.
pub struct Agents {
    /// What the record knows it by.
    pub id: AgentId,
    /// The seats that it plays.
    pub seats: BTreeSet<Seat>,
    /// Tells these sessions from those of the agent's other runs, between which it may have changed. Draw it at random.
    pub run: u32,
    /// Makes one for a seat of a session.
    pub make: Box<dyn Fn() -> Box<dyn Agent> + Send + Sync>,
}

/// A study's simulated sessions. What bots do in each follows from the plan and its index alone.
pub struct Simulation {
    plan: Arc<Plan>,
    fingerprint: u64,
    replays: bool,
    mock_answers: bool,
    mock_threshold: Option<f64>,
    mock_effects: Vec<MockEffect>,
    agents: Option<Agents>,
    /// See [`SimulatedName::cast`].
    cast: String,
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
            mock_effects: Vec::new(),
            agents: None,
            cast: String::new(),
        }
    }

    /// The same with made-up answers to every question, and in a threshold task by an observer with this threshold.
    /// Its sessions have names and ids of their own.
    pub fn with_mock_answers(self, mock_threshold: Option<f64>) -> Self {
        Self { mock_answers: true, mock_threshold, ..self }
    }

    /// The same with these effects in its made-up answers. Its sessions again have names and ids of their own.
    pub fn with_mock_effects(self, mock_effects: Vec<MockEffect>) -> Self {
        Self { mock_effects, ..self }
    }

    /// The same with an agent in some seats. Its sessions again have names and ids of their own.
    pub fn with_agents(self, agents: Agents) -> Self {
        let plain: String = agents.id.name.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
        Self { cast: format!("-{plain}_{:08x}", agents.run), agents: Some(agents), ..self }
    }

    /// The same as part of the run that its agent has begun in `folder`, with this plan and these seats, if there is one.
    pub fn resuming(mut self, folder: &Path) -> Result<Self> {
        let Some(agents) = &self.agents else { return Ok(self) };
        let mut casts = BTreeSet::new();
        for session in Index::of_folder(folder)?.sessions() {
            let Some(name) = SimulatedName::of(&session.header) else { continue };
            let people = Reader::open(&session.path)?.participants.into_iter().map(|it| it.person);
            let own = people.filter(|it| it.agent.as_ref().is_some_and(|it| it.name == agents.id.name));
            if session.fingerprint == self.fingerprint
                && name == (SimulatedName { cast: name.cast.clone(), ..self.name() })
                && own.map(|it| it.seat).collect::<BTreeSet<_>>() == agents.seats
            {
                casts.insert(name.cast);
            }
        }
        if casts.len() > 1 {
            bail!(
                "{} has {} runs of this plan by {}. Move all but the one to be resumed to another folder",
                folder.display(),
                casts.len(),
                agents.id.name
            );
        }
        self.cast = casts.pop_first().unwrap_or(self.cast);
        Ok(self)
    }

    fn name(&self) -> SimulatedName {
        SimulatedName { mock: self.mock_answers, planted: self.rehearsal(), cast: self.cast.clone() }
    }

    /// What tells its made-up answers from other made-up ones.
    fn rehearsal(&self) -> String {
        let observer = self.mock_threshold.map(|it| it.to_string().replace('.', "_"));
        let effects: BTreeSet<String> = self.mock_effects.iter().map(MockEffect::describe).collect();
        let digest =
            effects.iter().fold(Digest::default(), |digest, effect| digest.with_text(effect)).value();
        observer.or((!effects.is_empty()).then(|| format!("_{:06x}", digest >> 40))).unwrap_or_default()
    }

    /// The header of the session with this index, from 1.
    pub fn header(&self, index: u32) -> Header {
        let assignment = self.plan.assignment(index - 1);
        let seed = derive(self.plan.seed, "session", index.into()) >> 1;
        let name = self.name();
        let purpose = &format!("{}{}{}", if name.mock { "mock id" } else { "id" }, name.planted, name.cast);
        let id = format!("{:016x}{:016x}", derive(self.fingerprint, purpose, index.into()), self.fingerprint);
        Header {
            name: name.session(self.fingerprint, index),
            code: virtual_time::CODE.into(),
            simulated: true,
            ..Header::new(&self.plan, id, seed, assignment)
        }
    }

    /// A bot that has played the session with this index.
    fn earlier(&self, index: u32, seat: Seat, id: String) -> Earlier {
        let header = self.header(index);
        let assignment = self.plan.assignment_of(&header);
        let played = Some(Played { session: header.id, seat, assignment, is_complete: true });
        Earlier {
            id,
            named: true,
            tokens: Vec::new(),
            session: header.name,
            exit: None,
            played,
            played_other_plan: false,
        }
    }

    /// The session, with its bots at their desks.
    pub fn lab(&self, index: u32) -> Lab {
        let header = self.header(index);
        // The same bots come back for each visit.
        let visit = self.plan.assignment(index - 1).visit as u32;
        let Header { seed, name: first_visit, .. } = self.header(index - visit);
        let options = Options { replays: self.replays, ask_bots: self.mock_answers, ..Options::STUDY };
        let procedure = Procedure::new(self.plan.clone(), &header);
        let mut host = Host::of_one(self.plan.clone(), options, header);
        let name_end = &first_visit[first_visit.len().saturating_sub(MAX_NAME_CHARS - "bot48-".len())..];
        let id_at = |seat: Seat| format!("bot{}-{name_end}", seat + 1);
        if visit > 0 {
            host.remember(
                (0..self.plan.players).map(|seat| self.earlier(index - 1, seat, id_at(seat))).collect(),
            );
        }
        let mut lab = Lab::new(host);
        for seat in 0..self.plan.players {
            let agents = self.agents.as_ref().filter(|agents| agents.seats.contains(&seat));
            let bot_seed = derive(seed, "bot", seat as u64);
            let bot: Box<dyn Player> = match agents {
                Some(agents) => Box::new(SeatedAgent::new(bot_seed, (agents.make)())),
                None => Box::new(Bot::new(bot_seed)),
            };
            let player: Box<dyn Player> = if self.mock_answers {
                Box::new(Respondent {
                    player: bot,
                    plan: self.plan.clone(),
                    seed: derive(seed, "answers", seat as u64),
                    observer: Observer::new(&self.plan, &self.header(index), self.mock_threshold),
                    effects: self.mock_effects.clone(),
                    rounds: procedure.counted().iter().map(|round| round.seats[seat].clone()).collect(),
                    latest: None,
                    visit,
                })
            } else {
                bot
            };
            let participant = (self.plan.arrangement.visit_count() > 1).then(|| id_at(seat));
            let agent = agents.map(|agents| agents.id.clone());
            lab.add(Identity { participant, agent, ..virtual_time::identity(seat, PlayerKind::Bot) }, player);
        }
        lab
    }

    /// Where a session's file is, once it is finished.
    pub fn path(&self, folder: &Path, index: u32) -> Result<PathBuf> {
        Ok(snapback_records::session_path(folder, &self.header(index).name)?)
    }

    /// Makes the study's folder, and returns which of these sessions it lacks. It fails if one that is there is damaged.
    pub fn missing(&self, folder: &Path, indices: impl Iterator<Item = u32>) -> Result<Vec<u32>> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let mut missing = Vec::new();
        for index in indices {
            let path = self.path(folder, index)?;
            if !path.exists() {
                missing.push(index);
                continue;
            }
            Claim::tidy(&path);
            match Reader::open(&path) {
                Err(error @ Error::Damaged(..)) => {
                    bail!("{error}. Once it is gone, this command plays it again")
                }
                opened => drop(opened?),
            }
        }
        Ok(missing)
    }

    /// The virtual time after which a session is given up.
    fn time_limit(&self, header: &Header) -> Micros {
        let procedure = Procedure::new(self.plan.clone(), header);
        let rounds = procedure.rounds().map(|round| &round.seats[0]);
        let once: Micros =
            rounds.map(|round| Micros::from(round.duration_s + round.countdown_s + 60) * SECOND).sum();
        once * TRIES as Micros
    }

    /// Plays a session into `folder`, and returns the virtual time that it took. It has no file until it is whole, so a run
    /// that is cut short leaves nothing that could be taken for data. `None` if `stop` ended it, and 0 if another command has
    /// played it meanwhile. `round_done` is called as each round is.
    pub fn run(
        &self,
        folder: &Path,
        index: u32,
        stop: &dyn Fn() -> bool,
        round_done: &dyn Fn(),
    ) -> Result<Option<Micros>> {
        let header = &self.header(index);
        let mut store = loop {
            match Store::create(folder, header, &self.plan) {
                Err(Error::Exists(_)) => return Ok(Some(0)),
                Err(Error::Held(_)) if stop() => return Ok(None),
                Err(Error::Held(_)) => std::thread::sleep(RETRY),
                created => break created?,
            }
        };
        let mut lab = self.lab(index);
        let limit = self.time_limit(header);
        lab.run_until(
            |lab| lab.now > limit || stop() || lab.session().technique_fault().is_some(),
            |entries| {
                if entries.iter().any(|entry| matches!(entry, Entry::Ended(_))) {
                    round_done();
                }
                store.write(&entries)
            },
        )?;
        if let Some(cause) = lab.session().technique_fault() {
            bail!("session {index} cannot finish, because its technique failed: {cause}");
        } else if lab.now > limit {
            bail!(
                "session {index} cannot finish: its rounds keep being interrupted, because the link is too poor to carry the game"
            );
        }
        Ok(lab.session().finished().then_some(lab.now))
    }
}
