//! One round in virtual time that its agents step through frame by frame, as a library for reinforcement learning does. Nothing of it
//! is recorded.

use std::sync::Arc;

use anyhow::{Result, bail};
use snapback_bots::Bot;
use snapback_server::{Host, Options};
use snapback_shared::client::view::Phase;
use snapback_shared::client::{Client, Player};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::derive;
use snapback_shared::sim::Outcome;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::Plan;

use crate::agent::{Action, AgentSeat, Observation};
use crate::virtual_time::{self, Lab};

/// A link that brings no frame in this long cannot carry the game.
const PATIENCE: Micros = 600 * SECOND;

enum Occupant {
    Agent(Box<AgentSeat>),
    Bot(Box<Bot>),
}

impl Player for Occupant {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        match self {
            Self::Agent(seat) => seat.frame(now, client),
            Self::Bot(bot) => bot.frame(now, client),
        }
    }
}

/// A round that is under way.
pub struct Episode {
    lab: Lab<Occupant>,
    /// Each agent's points, as of the step before, and what the last step added.
    points: Vec<f64>,
    rewards: Vec<f64>,
    outcome: Option<Outcome>,
}

impl Episode {
    /// Plays the countdown of a plan's one round, up to the first frame of play. Agents have the first so many seats, and bots the others.
    /// The seed decides the waves, the links and the bots.
    pub fn begin(plan: &Plan, agents: usize, seed: u64) -> Result<Self> {
        let plan = Arc::new(Plan { seed, ..plan.clone() });
        let header = virtual_time::header(&plan, seed, None);
        let mut lab = Lab::around(Host::of_one(plan.clone(), Options::default(), header));
        for seat in 0..plan.players {
            let seed = derive(seed, "bot", seat as u64);
            let occupant = if seat < agents {
                Occupant::Agent(Box::new(AgentSeat::new(seed)))
            } else {
                Occupant::Bot(Box::new(Bot::new(seed)))
            };
            lab.add(virtual_time::identity(seat, PlayerKind::Bot), occupant);
        }
        let mut episode = Self { lab, points: vec![0.0; agents], rewards: vec![0.0; agents], outcome: None };
        // Someone on a slow link is told to go sooner than the others, who then still see the countdown.
        episode.run_until(|episode| {
            episode.seats().all(AgentSeat::is_fresh)
                && episode.seats().any(|seat| seat.phase() == Some(Phase::Playing))
        })?;
        if episode.outcome.is_some() {
            bail!("the round was interrupted before it began: the link is too poor to carry the game");
        }
        Ok(episode)
    }

    fn seats(&self) -> impl Iterator<Item = &AgentSeat> {
        self.lab.desks[..self.points.len()].iter().filter_map(|desk| match &desk.player {
            Occupant::Agent(seat) => Some(&**seat),
            Occupant::Bot(_) => None,
        })
    }

    /// How the round has ended, once every agent has seen that. One that has lost its connection never will.
    fn ending(&self) -> Option<Outcome> {
        let mut outcome = None;
        for (desk, seat) in self.lab.desks.iter().zip(self.seats()) {
            let round = desk.client.round().filter(|round| round.attempt == 1);
            outcome = match (round, seat.phase()) {
                (None, Some(_)) => return Some(Outcome::Interrupted),
                (Some(round), Some(Phase::Over)) => Some(round.summary?.outcome),
                _ => return None,
            };
        }
        outcome
    }

    fn run_until(&mut self, done: impl Fn(&Self) -> bool) -> Result<()> {
        let limit = self.lab.now + PATIENCE;
        while self.outcome.is_none() && !done(self) {
            self.lab.step();
            if let Some(cause) = self.lab.session().technique_fault() {
                bail!("{cause}");
            } else if self.lab.now > limit {
                bail!("no frame comes: the link is too poor to carry the game");
            } else if self.lab.session().world().is_none() {
                self.outcome = self.ending();
            }
        }
        Ok(())
    }

    /// Gives each agent its action, and goes on until each has drawn a frame. One whose frames are shorter holds its action meanwhile.
    pub fn step(&mut self, actions: &[Action]) -> Result<()> {
        if self.outcome.is_some() {
            bail!("the episode is over; call reset");
        }
        for (desk, &action) in self.lab.desks.iter_mut().zip(actions) {
            if let Occupant::Agent(seat) = &mut desk.player {
                seat.act(action);
            }
        }
        // Once the round is over for one, the others' last frames are part of the same step.
        self.run_until(|episode| {
            episode.seats().all(|seat| seat.is_fresh() && seat.phase() != Some(Phase::Over))
        })?;
        for agent in 0..self.points.len() {
            let points = self.seats().nth(agent).map_or(0.0, AgentSeat::points);
            self.rewards[agent] = points - std::mem::replace(&mut self.points[agent], points);
        }
        Ok(())
    }

    /// What each agent last saw.
    pub fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.seats().map(AgentSeat::observation)
    }

    /// By how much the last step changed each agent's [points](AgentSeat::points).
    pub fn rewards(&self) -> &[f64] {
        &self.rewards
    }

    /// How it ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }
}
