//! The way to a boss: advance beside the partner, and at the boss shift ground now and then.

use snapback_shared::content::level::Goal;
use snapback_shared::content::routes::SpotId;
use snapback_shared::random::Stream;

use super::Tactics;
use crate::agent::{Agent, Situation};
use crate::combat::Combat;
use crate::partner::Partner;

/// How many spots to either side it shifts its ground.
const SHIFT: i32 = 6;

pub(super) struct Boss {
    combat: Combat,
    partner: Partner,
    stream: Stream,
    /// The boss's health when it last chose its ground.
    boss_health: Option<i32>,
}

impl Boss {
    pub(super) fn new(seed: u64) -> Self {
        let stream = Stream::new(seed, "brain", 0);
        Self { combat: Combat::new(seed), partner: Partner::default(), stream, boss_health: None }
    }

    fn shifted(&mut self, spot: SpotId, most: i32) -> SpotId {
        spot.saturating_add_signed(self.stream.between(-most, most) as isize)
    }

    /// Where to fight from next, or `None` for the nearest post.
    fn choose_ground(&mut self, agent: &Agent, situation: &Situation) -> Option<SpotId> {
        let Situation { spot, view, level, content, .. } = *situation;
        let Goal::Boss { place, .. } = level.goal else { return None };
        let spots = &level.routes().spots;
        let ledge = &spots[spot].ledge;
        let health = view.boss.map(|boss| boss.health);
        // Prediction can draw the hero at its post while the server has it short of there, or behind a wall.
        let in_vain = self.boss_health == health && agent.heading == 0;
        self.boss_health = health;
        if in_vain {
            let at_post = agent.waypoint.is_none();
            return at_post.then(|| self.shifted(spot, 3 * SHIFT).clamp(*ledge.start(), *ledge.end()));
        }
        let fits = |near: &SpotId| {
            view.boss.is_some()
                && ledge.contains(near)
                && level.faces_boss(&spots[*near], agent.navigator.range, content)
        };
        // The furthest of a few, or its dodges would carry it ever nearer.
        let near = [(); 3].map(|()| self.shifted(spot, SHIFT));
        near.into_iter().filter(fits).max_by_key(|&near| (spots[near].feet().x - place.x).abs())
    }
}

impl Tactics for Boss {
    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        if situation.now >= agent.waypoint_until {
            let ground = self.choose_ground(agent, situation);
            agent.keep_to(ground, situation.now, &mut self.stream);
        }
        let spacing = self.partner.spacing(agent, situation);
        self.combat.decide(agent, situation, spacing);
    }
}
