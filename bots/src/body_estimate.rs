//! Where the bot believes its hero to be: as it last noticed it, moved on by the keys that have not shown yet.
//! This is what lets it jump early once it has felt a delay.

use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::map::Map;
use snapback_shared::physics::movement::{Body, RUN};
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::time::Tick;

use crate::lag::{self, Action, Lag};
use crate::perception::Glance;

/// Covers the longest delay and the slowest reaction together.
const KEPT: usize = 2 * lag::LONGEST;
/// How far from the felt delay a sighting may be, at least, and still be taken as expected.
const LEEWAY: Tick = 6;

/// A tick's keys, and the body after them.
#[derive(Clone, Copy, Default)]
struct Step {
    held: Buttons,
    pressed: Buttons,
    body: Body,
}

pub(crate) struct BodyEstimate {
    steps: Box<[Step; KEPT]>,
    /// The first tick of this life that is still kept.
    first: Tick,
    latest: Tick,
    /// The keys for the ticks to come.
    keys: Command,
    /// The hero's velocity as last drawn.
    drawn_vel: Vec2,
    /// Which way that had just changed across: -1, 0 or 1.
    drawn_change: i32,
    pub lag: Lag,
}

fn body_of(hero: &HeroState) -> Body {
    let base = if hero.grounded { Body::standing(hero.pos) } else { Body::default() };
    Body { pos: hero.pos, vel: hero.vel, crouched: hero.crouched, ..base }
}

/// -1, 0 or 1: the way that these keys run.
pub(crate) fn heading(held: Buttons) -> i32 {
    i32::from(held.has(Buttons::RIGHT)) - i32::from(held.has(Buttons::LEFT))
}

fn push(change: i32) -> Action {
    if change < 0 { Action::Leftward } else { Action::Rightward }
}

impl BodyEstimate {
    pub(crate) fn new() -> Self {
        let steps = Box::new([Step::default(); KEPT]);
        Self {
            steps,
            first: 0,
            latest: 0,
            keys: Command::default(),
            drawn_vel: Vec2::ZERO,
            drawn_change: 0,
            lag: Lag::new(),
        }
    }

    /// The hero once every key so far has taken effect.
    pub(crate) fn body(&self) -> &Body {
        &self.step(self.latest).body
    }

    fn step(&self, tick: Tick) -> &Step {
        &self.steps[tick as usize % KEPT]
    }

    /// Starts a life. The delay that it has felt is kept.
    pub(crate) fn begin(&mut self, now: Tick, hero: &HeroState) {
        self.steps[now as usize % KEPT] = Step { body: body_of(hero), ..Step::default() };
        self.first = now;
        self.latest = now;
        self.keys = Command::default();
        self.drawn_vel = hero.vel;
        self.drawn_change = 0;
    }

    /// Takes the keys that hold from now on.
    pub(crate) fn press(&mut self, keys: Command) {
        let next = self.latest + 1;
        let turn = heading(keys.held | keys.pressed) - heading(self.keys.held);
        if turn != 0 {
            self.lag.did(next, push(turn));
        }
        if keys.pressed.has(Buttons::JUMP) {
            self.lag.did(next, Action::Jump);
        }
        self.keys = keys;
    }

    /// Moves on to `now`, and times any response that the drawn hero shows.
    pub(crate) fn advance(&mut self, now: Tick, drawn: &HeroState, map: &Map) {
        for tick in self.latest + 1..=now {
            let mut body = self.step(tick - 1).body;
            let pressed = std::mem::take(&mut self.keys.pressed);
            // A tap holds its key for one tick.
            let held = self.keys.held | pressed.among(Buttons::MOVING);
            body.step(&Command { held, pressed, ..Command::default() }, map);
            self.steps[tick as usize % KEPT] = Step { held, pressed, body };
        }
        self.first = self.first.max(now.saturating_sub(KEPT as Tick - 1));
        self.latest = now;
        let before = self.drawn_vel;
        let change = (drawn.vel.x - before.x).signum();
        if change != 0 && change != self.drawn_change {
            self.lag.saw(now, push(change));
        }
        if drawn.vel.y < before.y.min(0) - RUN {
            self.lag.saw(now, Action::Jump);
        }
        self.drawn_vel = drawn.vel;
        self.drawn_change = change;
    }

    /// Squares the belief with a glance, if that shows something that it did not expect.
    pub(crate) fn correct(&mut self, glance: &Glance, map: &Map) {
        let seen = body_of(&glance.me);
        let first = self.first;
        let due = glance.at.saturating_sub(self.lag.felt).max(first);
        let leeway = LEEWAY + self.lag.felt / 6;
        let surprise = |tick: Tick| {
            let body = &self.step(tick).body;
            let (off, drift) = (body.pos - seen.pos, body.vel - seen.vel);
            off.x.abs() + off.y.abs() + 4 * (drift.x.abs() + drift.y.abs())
        };
        let near = due.saturating_sub(leeway).max(first)..=(due + leeway).min(self.latest);
        if surprise(due) == 0 || near.clone().any(|tick| surprise(tick) == 0) {
            return;
        }
        let from =
            near.min_by_key(|&tick| surprise(tick) + tick.abs_diff(due) as i32 * RUN * 3 / 2).unwrap_or(due);
        let mut body = seen;
        self.steps[from as usize % KEPT].body = body;
        for tick in from + 1..=self.latest {
            let step = &mut self.steps[tick as usize % KEPT];
            body.step(&Command { held: step.held, pressed: step.pressed, ..Command::default() }, map);
            step.body = body;
        }
    }
}
