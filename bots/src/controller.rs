//! One frame of a bot's round: perceive, decide by the mode's tactics, and work the keys and the mouse.

use snapback_shared::client::view::{Controls, Select, View};
use snapback_shared::client::view_only::{Briefing, Controller};
use snapback_shared::content::Content;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::movement::shoulder;
use snapback_shared::random::derive;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::agent::{Agent, Situation};
use crate::mode::{self, Tactics};
use crate::perception::Perception;
use crate::traits::Traits;

pub(crate) struct BotController {
    perception: Perception,
    agent: Agent,
    tactics: Box<dyn Tactics>,
    last_frame: Tick,
    last_controls: Controls,
    /// The life that it is playing, and when that began.
    life: Option<u32>,
    born: Tick,
}

impl Controller for BotController {
    fn begin(briefing: Briefing, view: &View, content: &Content) -> Option<Self> {
        let round_seed = derive(briefing.seed, "bot round", briefing.attempt.into());
        let traits = Traits::new(briefing.seed, briefing.skill, briefing.bravery);
        Some(Self {
            tactics: mode::tactics(view.mode(content), round_seed)?,
            perception: Perception::new(),
            agent: Agent::new(traits, round_seed, view, content),
            last_frame: 0,
            last_controls: Controls { pointer: view.aim - view.camera, ..Controls::default() },
            life: None,
            born: 0,
        })
    }

    fn control(&mut self, now: Tick, view: &View, content: &Content) -> Controls {
        if now <= self.last_frame || !view.me.alive {
            let before = self.last_controls;
            let held = before.held.when(view.me.alive);
            return Controls { held, pointer: before.pointer, ..Controls::default() };
        }
        if self.life != Some(view.me.life) {
            self.life = Some(view.me.life);
            self.born = now;
            self.agent.begin_life(now, view);
        }
        let level = &content.levels[view.level];
        self.agent.estimate.advance(now, &view.me, &level.map);
        self.tactics.follow(&mut self.agent, now, view, level);
        self.perception.look(now, view, content);
        self.react(now, view, content);
        let ticks = (now - self.last_frame).min(TICK_HZ);
        self.last_frame = now;
        self.last_controls = self.act(now, ticks, view, content);
        self.last_controls
    }
}

impl BotController {
    /// Decides anew, if a glance of this life has just become usable.
    fn react(&mut self, now: Tick, view: &View, content: &Content) {
        let agent = &mut self.agent;
        let level = &content.levels[view.level];
        let noticed = self.perception.notice(now, agent.traits.reaction);
        let Some(glance) = noticed.filter(|glance| glance.at >= self.born) else { return };
        agent.estimate.correct(glance, &level.map);
        let body = agent.estimate.body();
        agent.shooter.think(now, glance, shoulder(body.pos, body.crouched), view, content);
        if let Some(spot) = agent.spot(level)
            && agent.is_free(now)
        {
            self.tactics.decide(agent, &Situation { now, glance, spot, view, level, content });
        }
    }

    /// The controls for a frame that comes `ticks` after the last.
    fn act(&mut self, now: Tick, ticks: Tick, view: &View, content: &Content) -> Controls {
        let agent = &mut self.agent;
        let keys = agent.walk(now, ticks, view, content);
        agent.estimate.press(keys);
        let ahead = view.me.pos + Vec2::from_px(if agent.heading < 0 { -140 } else { 140 }, -48);
        let rest = self.tactics.looks_ahead().then_some(ahead);
        let mut controls = agent.shooter.act(now, ticks, rest, view, content);
        controls.held |= keys.held;
        controls.pressed |= keys.pressed;
        if let Some(act) = agent.act.take() {
            controls.select = Some(Select::Weapon(act as u8));
        }
        controls
    }
}
