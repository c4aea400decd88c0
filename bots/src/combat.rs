//! Decides between advancing, standing to fight and dodging, wherever there is shooting.

use snapback_shared::physics::geometry::px;
use snapback_shared::random::Digest;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::agent::{Agent, Intent, Situation};
use crate::dodge::{self, Dodge};
use crate::partner::Spacing;
use crate::perception::{Kind, Thing};
use crate::weapon_model::Target;

/// How long it is held up by enemies before it pushes on regardless, and for how long it then does.
const PATIENCE: Tick = 8 * TICK_HZ;
const PUSH_TICKS: Tick = 2 * TICK_HZ;
/// How long a dodge lasts, unless it is still in the air.
const DODGE_TICKS: Tick = 18;

pub(crate) struct Combat {
    /// Decides which threats it overlooks.
    attention: Digest,
    held_up_since: Option<Tick>,
}

impl Combat {
    pub(crate) fn new(seed: u64) -> Self {
        Self { attention: Digest::default().with(seed), held_up_since: None }
    }

    pub(crate) fn decide(&mut self, agent: &mut Agent, situation: &Situation, spacing: Spacing) {
        let threatens = |target: &Target| {
            target.thing.kind == Kind::Enemy
                && target.thing.harmful
                && target.offset.within(agent.traits.caution)
                && target.offset.x.signum() * target.thing.vel.x <= px(1) / 2
        };
        let fighting = spacing != Spacing::CatchUp && agent.shooter.target().is_some_and(threatens);
        let stays = spacing == Spacing::Wait || fighting || situation.view.scoped;
        let dodge = self.find_dodge(agent, situation, if stays { 0 } else { agent.heading });
        let held_up = (stays || dodge.is_some()) && agent.heading != 0;
        agent.intent = if self.out_of_patience(situation.now, held_up) {
            Intent::Advance
        } else if let Some(dodge) = dodge {
            Intent::Evade(dodge, situation.now + DODGE_TICKS)
        } else if stays {
            Intent::Stand
        } else {
            Intent::Advance
        };
    }

    /// Whether it has been held up for so long that it pushes on through anything.
    fn out_of_patience(&mut self, now: Tick, held_up: bool) -> bool {
        let waited = now - *self.held_up_since.get_or_insert(now);
        if (PATIENCE..PATIENCE + PUSH_TICKS).contains(&waited) {
            return true;
        }
        if waited > PATIENCE {
            self.held_up_since = Some(now);
        } else if !held_up {
            // Patience comes back faster than it goes, but not at once, or a step between two dodges would renew it.
            self.held_up_since = Some(now - waited.saturating_sub(12));
        }
        false
    }

    fn find_dodge(&self, agent: &Agent, situation: &Situation, heading: i32) -> Option<Dodge> {
        let Situation { now, glance, spot, level, .. } = *situation;
        let heeded = |thing: &&Thing| {
            let chance = self.attention.with(u64::from(thing.id) << 2 | thing.kind as u64).value() % 100;
            thing.harmful && (thing.kind == Kind::Boss || (chance as i32) < agent.traits.vigilance_pct)
        };
        let body = agent.estimate.body();
        let threats = glance.things.iter().filter(heeded);
        let age = now - glance.at + agent.estimate.lag.felt;
        if !threats.clone().any(|threat| dodge::looms(threat, age, body, heading)) {
            return None;
        }
        let spots = &level.routes().spots;
        let ledge = &spots[spot].ledge;
        let ends = (spots[*ledge.start()].feet().x, spots[*ledge.end()].feet().x);
        Some(dodge::choose(body, ends, threats, age, &level.map))
    }
}
