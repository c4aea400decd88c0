//! A seat for a researcher's own agent. Its frames are as the window's: each reads the controls and then draws, so an action answers
//! the picture before. The agent gets numbers made from that picture, and never holds the client.

mod action;
pub mod observation;
mod observer;

pub use action::Action;
pub use observation::Observation;
use snapback_shared::client::pace::{BETWEEN_ROUNDS, Pace, be_ready};
use snapback_shared::client::view::{Controls, Phase, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::content::level::FULL_PROGRESS;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::random::derive;
use snapback_shared::sim::mode::Rules;
use snapback_shared::time::Micros;

use observer::Observer;

/// What the whole way to a boss's death is worth, in kills.
const WORTH_OF_PROGRESS: f64 = 10.0;

/// What a player has achieved, as a view shows it. A reward is its change.
fn points(view: &View, rules: &Rules) -> f64 {
    let gained = if rules.scores() || rules.targets { view.me.score } else { view.kills };
    let deaths = view.me.life + u32::from(!view.me.alive && rules.hero);
    let progress = if rules.boss { f64::from(view.progress) / f64::from(FULL_PROGRESS) } else { 0.0 };
    f64::from(gained) - f64::from(deaths) + WORTH_OF_PROGRESS * progress
}

/// A keyboard, a mouse and a screen.
pub struct AgentSeat {
    pace: Pace,
    view: View,
    observer: Observer,
    /// The keys that are down, and what the next frame will read.
    action: Action,
    controls: Controls,
    /// The attempt that the view is of.
    attempt: Option<AttemptId>,
    points: f64,
    is_fresh: bool,
}

impl AgentSeat {
    /// The seed decides when its frames fall.
    pub fn new(seed: u64) -> Self {
        Self {
            pace: Pace::new(seed),
            view: View::default(),
            observer: Observer::default(),
            action: Action::REST,
            controls: Action::REST.controls(Action::REST),
            attempt: None,
            points: 0.0,
            is_fresh: false,
        }
    }

    /// Holds the keys and the mouse like this from the next frame on.
    pub fn act(&mut self, action: Action) {
        self.controls = action.controls(std::mem::replace(&mut self.action, action));
        self.is_fresh = false;
    }

    /// Whether it has drawn a frame since it last acted.
    pub fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    /// Where the round stood in its last frame, if it has drawn one.
    pub fn phase(&self) -> Option<Phase> {
        self.attempt.map(|_| self.view.phase)
    }

    /// What its last frame showed.
    pub fn observation(&self) -> &Observation {
        &self.observer.observation
    }

    /// Its kills or its score, less its deaths, and its progress toward a boss's death, as of its last frame.
    pub fn points(&self) -> f64 {
        self.points
    }
}

impl Player for AgentSeat {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        be_ready(client);
        let Some(attempt) = client.round().map(|round| round.attempt) else { return now + BETWEEN_ROUNDS };
        if self.attempt.is_some_and(|drawn| drawn != attempt) {
            *self = Self { pace: self.pace, ..Self::new(0) };
        } else if self.attempt.is_some()
            && client.round().is_some_and(|round| round.summary.is_some())
            && self.view.phase == Phase::Over
        {
            return now + BETWEEN_ROUNDS;
        }
        client.control(now, self.controls);
        self.controls = self.action.controls(self.action);
        if client.view(now, &mut self.view)
            && let Some(content) = client.content()
        {
            self.attempt = Some(attempt);
            self.observer.observe(now, &self.view, content);
            self.points = points(&self.view, self.view.mode(content).rules());
            self.is_fresh = true;
        }
        self.pace.after(now, &self.view)
    }
}

/// A researcher's own player.
pub trait Agent {
    /// A round begins. The seed is for whatever it leaves to chance.
    fn reset(&mut self, seed: u32);

    /// What it does about a frame of play.
    fn act(&mut self, observation: &Observation) -> Action;
}

/// An agent in its seat, for a whole session.
pub struct SeatedAgent {
    seed: u64,
    seat: AgentSeat,
    agent: Box<dyn Agent>,
    /// The attempt for which it was last reset.
    playing: Option<AttemptId>,
}

impl SeatedAgent {
    /// The same seed gives the same frames, and the agent the same seeds.
    pub fn new(seed: u64, agent: Box<dyn Agent>) -> Self {
        Self { seed, seat: AgentSeat::new(seed), agent, playing: None }
    }
}

impl Player for SeatedAgent {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        self.seat.frame(now, client)
    }

    /// The agent is reset in the countdown, so that the time for that is not play's.
    fn think(&mut self) {
        let Some(attempt) = self.seat.attempt.filter(|_| self.seat.is_fresh) else { return };
        if self.playing.replace(attempt) != Some(attempt) {
            self.agent.reset(derive(self.seed, "agent round", attempt.into()) as u32);
        }
        let is_playing = self.seat.view.phase == Phase::Playing;
        let action = if is_playing { self.agent.act(self.seat.observation()) } else { Action::REST };
        self.seat.act(action);
    }
}
