//! A duel: fight for a moment, take cover from where the rival was last seen, and then step out to look again.

use snapback_shared::content::routes::SpotId;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::random::Stream;
use snapback_shared::sim::sight::see_each_other;
use snapback_shared::time::{TICK_HZ, Tick};

use super::Tactics;
use crate::agent::{Agent, Situation};
use crate::combat::Combat;
use crate::partner::Spacing;

/// After this long without sight of its rival, it goes looking.
const MEMORY: Tick = 5 * TICK_HZ;
/// It chooses among so many of the nearest places that would do.
const CHOICES: usize = 4;
/// The least and the most ticks for which it fights, and for which it hides.
const FIGHT_TICKS: (i32, i32) = (90, 200);
const HIDE_TICKS: (i32, i32) = (70, 170);

/// Each but the first lasts until a tick.
#[derive(Clone, Copy)]
enum Stance {
    Searching,
    Fighting(Tick),
    Hiding(Tick),
}

pub(super) struct Duel {
    combat: Combat,
    stream: Stream,
    stance: Stance,
    /// Where its rival was last seen, and when.
    last_seen: Option<(Vec2, Tick)>,
}

impl Duel {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            combat: Combat::new(seed),
            stream: Stream::new(seed, "duellist", 0),
            stance: Stance::Searching,
            last_seen: None,
        }
    }

    fn until(&mut self, now: Tick, (least, most): (i32, i32)) -> Tick {
        now + self.stream.between(least, most) as Tick
    }

    /// A spot nearby that has a line to `rival`, or that has none.
    fn spot_near(&mut self, situation: &Situation, rival: Vec2, has_line: bool) -> Option<SpotId> {
        let spots = &situation.level.routes().spots;
        let here = &spots[situation.spot];
        let fits = |&spot: &SpotId| {
            see_each_other(&situation.level.map, (spots[spot].feet(), false), (rival, false)) == has_line
        };
        let mut fitting: Vec<SpotId> = (0..spots.len()).filter(fits).collect();
        // A leap takes longer than its length.
        fitting.sort_by_key(|&spot| {
            (spots[spot].feet() - here.feet()).length() * if here.ledge.contains(&spot) { 1 } else { 2 }
        });
        fitting.truncate(CHOICES);
        fitting.get(self.stream.below(fitting.len().max(1) as u32) as usize).copied()
    }
}

impl Tactics for Duel {
    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        let Situation { now, glance, view, level, .. } = *situation;
        self.last_seen = glance
            .nearest_hero
            .map(|feet| (feet, now))
            .or(self.last_seen)
            .filter(|&(_, then)| now - then < MEMORY);
        let me = (glance.me.pos, glance.me.crouched);
        let is_facing = glance.nearest_hero.is_some_and(|feet| see_each_other(&level.map, me, (feet, false)));
        let is_reloading = view.arms.reloading > 0;
        match (self.stance, self.last_seen) {
            (_, None) => {
                self.stance = Stance::Searching;
                agent.roam(situation, &mut self.stream);
            }
            (Stance::Searching, Some(_)) if is_facing => {
                self.stance = Stance::Fighting(self.until(now, FIGHT_TICKS))
            }
            (Stance::Searching, Some((rival, _))) if now >= agent.waypoint_until => {
                let spot = self.spot_near(situation, rival, true);
                agent.keep_to(spot, now, &mut self.stream);
            }
            (Stance::Fighting(until), Some((rival, _))) if now >= until || is_reloading => {
                self.stance = Stance::Hiding(self.until(now, HIDE_TICKS));
                agent.waypoint = self.spot_near(situation, rival, false);
            }
            (Stance::Hiding(until), Some(_)) if now >= until && !is_reloading => {
                self.stance = Stance::Searching;
                agent.waypoint_until = now;
            }
            _ => {}
        }
        self.combat.decide(agent, situation, Spacing::Free);
    }
}
