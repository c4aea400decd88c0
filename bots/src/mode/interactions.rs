//! The interaction game: get clear of the last action's place, close in on another player, and act as soon as an
//! action looks possible. It knows nothing of delay, so it makes no allowance for it.

use snapback_shared::client::view::View;
use snapback_shared::content::level::Level;
use snapback_shared::content::routes::SpotId;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{cell_of_feet, feet_in};
use snapback_shared::random::Stream;
use snapback_shared::sim::interaction::{ACT_TICKS, Act, MOVE_BETWEEN};
use snapback_shared::time::{TICK_HZ, Tick};

use super::Tactics;
use crate::agent::{Agent, Intent, Situation};
use crate::perception::Glance;

/// How far past the least distance it means to go.
const MARGIN: i32 = px(24);
/// How many places it weighs up when it must get clear.
const PLACES: usize = 24;
/// How long it keeps to a place that it has resolved on.
const RESOLVE_TICKS: Tick = 2 * TICK_HZ;
/// How long it keeps to a place where it saw the other.
const CHASE_TICKS: Tick = TICK_HZ / 3;

/// Where it is going.
#[derive(Default)]
struct Errand {
    spot: Option<SpotId>,
    until: Tick,
    /// Whether it goes there to get clear of its last action's place.
    to_get_clear: bool,
}

pub(super) struct Interactions {
    /// Where it last acted.
    acted_at: Option<Vec2>,
    errand: Errand,
    stream: Stream,
}

impl Interactions {
    pub(super) fn new(seed: u64) -> Self {
        Self { acted_at: None, errand: Errand::default(), stream: Stream::new(seed, "mingler", 0) }
    }

    /// The action to do now: of those that it has noticed to be possible and that still are, the hardest to come by.
    fn act(&mut self, glance: &Glance, view: &View) -> Option<Act> {
        let still = view.scoresheet?.possible;
        let act = Act::ALL.into_iter().find(|&act| glance.possible[act as usize] && still[act as usize])?;
        self.acted_at = Some(view.me.pos);
        self.errand.until = 0;
        Some(act)
    }

    /// Where to go.
    fn destination(&mut self, now: Tick, glance: &Glance, view: &View, level: &Level) -> Option<SpotId> {
        let leaving = view.scoresheet?.to_go > 0;
        let has_got_clear = self.errand.to_get_clear && !leaving;
        if now >= self.errand.until || has_got_clear {
            let routes = level.routes();
            let under = |feet| routes.spot_under(feet_in(level.map.landing(cell_of_feet(feet))?), &level.map);
            let near =
                |feet: Vec2| self.acted_at.is_some_and(|place| (feet - place).within(MOVE_BETWEEN + MARGIN));
            let other = glance.nearest_hero?;
            self.errand = if !near(other) {
                Errand { spot: under(other), until: now + CHASE_TICKS, to_get_clear: false }
            } else if !leaving && self.stream.below(3) == 0 {
                // Two can wait for each other for ever, so one gives in and lets the other score.
                Errand { spot: under(other), until: now + RESOLVE_TICKS, to_get_clear: false }
            } else {
                // An action beside the other would not count, so it goes to where the other can soon follow.
                let places = (0..PLACES).map(|_| self.stream.below(routes.spots.len() as u32) as SpotId);
                let clear = places.filter(|&spot| !near(routes.spots[spot].feet()));
                let way = |&spot: &SpotId| (routes.spots[spot].feet() - other).length_squared();
                Errand { spot: clear.min_by_key(way), until: now + RESOLVE_TICKS, to_get_clear: leaving }
            };
        }
        self.errand.spot
    }
}

impl Tactics for Interactions {
    fn decide(&mut self, agent: &mut Agent, situation: &Situation) {
        let Situation { now, glance, view, level, .. } = *situation;
        agent.act = self.act(glance, view);
        agent.waypoint = self.destination(now, glance, view, level);
        agent.intent = match (agent.act, agent.waypoint) {
            (Some(_), _) => Intent::Pause(now + ACT_TICKS),
            (None, Some(_)) => Intent::Advance,
            (None, None) => Intent::Stand,
        };
    }
}
