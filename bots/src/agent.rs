//! What a bot can do and what it means to do, in any mode. A mode's tactics set its intent, and it carries that out.

use snapback_shared::client::view::View;
use snapback_shared::content::Content;
use snapback_shared::content::level::Level;
use snapback_shared::content::routes::SpotId;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::random::Stream;
use snapback_shared::sim::interaction::Act;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::body_estimate::{BodyEstimate, heading};
use crate::dodge::Dodge;
use crate::locomotion::{Locomotion, Stride, scramble};
use crate::navigator::{Destination, Navigator};
use crate::perception::Glance;
use crate::shooting::Shooter;
use crate::traits::Traits;
use crate::weapon_model::reach;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Intent {
    Advance,
    /// Fighting, or waiting.
    Stand,
    /// Acting or faltering, until this tick.
    Pause(Tick),
    /// Until this tick.
    Evade(Dodge, Tick),
}

/// What a decision is made from.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub now: Tick,
    /// What it saw a reaction time ago.
    pub glance: &'a Glance,
    /// Where it believes that it stands.
    pub spot: SpotId,
    pub view: &'a View,
    pub level: &'a Level,
    pub content: &'a Content,
}

pub(crate) struct Agent {
    pub traits: Traits,
    pub estimate: BodyEstimate,
    pub navigator: Navigator,
    pub shooter: Shooter,
    locomotion: Locomotion,
    pub intent: Intent,
    /// The spot to advance to. Without one, it makes for the boss.
    pub waypoint: Option<SpotId>,
    /// Until when it keeps to that.
    pub waypoint_until: Tick,
    /// An action that it has decided on.
    pub act: Option<Act>,
    /// The way that it last ran when advancing: -1 or 1, or 0 once it has arrived.
    pub heading: i32,
}

impl Agent {
    /// `seed` decides all that varies within the round.
    pub(crate) fn new(traits: Traits, seed: u64, view: &View, content: &Content) -> Self {
        let carried = content.weapons.iter().zip(0..).filter(|&(_, slot)| view.arms.carries(slot));
        let reach = carried.map(|(weapon, _)| reach(weapon)).max().unwrap_or(0);
        Self {
            estimate: BodyEstimate::new(),
            navigator: Navigator::new(seed, traits.boss_range.min(reach)),
            shooter: Shooter::new(&traits, seed, view),
            locomotion: Locomotion::new(traits.slip, seed),
            intent: Intent::Stand,
            waypoint: None,
            waypoint_until: 0,
            act: None,
            heading: 0,
            traits,
        }
    }

    pub(crate) fn begin_life(&mut self, now: Tick, view: &View) {
        self.intent = Intent::Stand;
        self.heading = 1;
        self.waypoint = None;
        self.waypoint_until = 0;
        self.estimate.begin(now, &view.me);
        self.locomotion.halt();
        self.shooter.stand_down();
    }

    /// The spot that the hero stands on, if it stands.
    pub(crate) fn spot(&self, level: &Level) -> Option<SpotId> {
        let body = self.estimate.body();
        if body.grounded { level.routes().spot_under(body.pos, &level.map) } else { None }
    }

    /// Whether it can change its mind: not in a leap, a dodge or a pause.
    pub(crate) fn is_free(&self, now: Tick) -> bool {
        let busy = matches!(self.intent, Intent::Evade(_, until) | Intent::Pause(until) if now < until);
        !busy && !self.locomotion.committed()
    }

    /// Keeps to a waypoint for a few seconds.
    pub(crate) fn keep_to(&mut self, waypoint: Option<SpotId>, now: Tick, stream: &mut Stream) {
        self.waypoint = waypoint;
        self.waypoint_until = now + stream.between(120, 300) as Tick;
    }

    /// Makes for any spot of the level, once the last has had its time.
    pub(crate) fn roam(&mut self, situation: &Situation, stream: &mut Stream) {
        if situation.now >= self.waypoint_until {
            let spot = stream.below(situation.level.routes().spots.len() as u32) as SpotId;
            self.keep_to(Some(spot), situation.now, stream);
        }
    }

    /// The keys that carry out its intent, for a frame that comes `ticks` after the last.
    pub(crate) fn walk(&mut self, now: Tick, ticks: Tick, view: &View, content: &Content) -> Command {
        let level = &content.levels[view.level];
        let body = *self.estimate.body();
        let stride = Stride { now, ticks, body: &body, level };
        if let Some(keys) = self.locomotion.carry_on(stride) {
            return keys;
        }
        match (self.spot(level), &mut self.intent) {
            (_, Intent::Evade(dodge, until)) if now < *until + TICK_HZ => dodge.keys(&body, &level.map),
            (None, _) => scramble(&body, &level.map),
            (Some(spot), Intent::Advance) => {
                let onward = if view.boss.is_some() { Destination::Boss } else { Destination::Lair };
                let leg =
                    self.navigator.leg(spot, self.waypoint.map_or(onward, Destination::Spot), level, content);
                let keys = self.locomotion.follow(leg, self.estimate.lag.felt, stride);
                if keys.held.has(Buttons::LEFT | Buttons::RIGHT) || leg.link.is_none() {
                    self.heading = heading(keys.held);
                }
                keys
            }
            (Some(_), Intent::Stand | Intent::Pause(_) | Intent::Evade(..)) => Command::default(),
        }
    }
}
