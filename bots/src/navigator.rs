//! Finds the way, by A* over the level's routes. A way once found is remembered, so a search is seldom needed.

use pathfinding::directed::astar::astar;
use snapback_shared::content::Content;
use snapback_shared::content::level::{Goal, Level};
use snapback_shared::content::reach::FIGHTING_RANGE;
use snapback_shared::content::routes::{Link, Spot, SpotId};
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::movement::RUN;
use snapback_shared::random::Digest;
use snapback_shared::time::Tick;

/// The most that a participant's own liking adds to a leap's cost, so that not all take one way.
const WHIM_TICKS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// Where the boss is set off.
    Lair,
    /// Where it can be shot from.
    Boss,
    Spot(SpotId),
}

/// The next part of the way: along the ledge to `stop`, and then through the air unless that is the end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub stop: SpotId,
    pub link: Option<Link>,
}

pub(crate) struct Navigator {
    whim: Digest,
    /// How near it likes to be to a boss.
    pub range: Vec2,
    destination: Destination,
    /// For each spot from which the way is known, its leg.
    legs: Vec<Option<Leg>>,
}

impl Navigator {
    pub(crate) fn new(seed: u64, boss_range: i32) -> Self {
        let range = Vec2::new(boss_range, boss_range.min(FIGHTING_RANGE.y));
        Self { whim: Digest::default().with(seed), range, destination: Destination::Lair, legs: Vec::new() }
    }

    /// Forgets its ways, and takes to other leaps.
    pub(crate) fn vary_routes(&mut self) {
        self.whim = self.whim.with(1);
        self.legs.clear();
    }

    /// The leg that starts at `from`. With no way to the destination, it stays there.
    pub(crate) fn leg(
        &mut self,
        from: SpotId,
        destination: Destination,
        level: &Level,
        content: &Content,
    ) -> Leg {
        let spots = &level.routes().spots;
        if let Destination::Spot(stop) = destination
            && spots[from].ledge.contains(&stop)
        {
            return Leg { stop, link: None };
        }
        if self.destination != destination || self.legs.is_empty() {
            self.destination = destination;
            self.legs.clear();
            self.legs.resize(spots.len(), None);
        }
        self.legs[from].unwrap_or_else(|| {
            let path = self.find(from, level, content).unwrap_or_else(|| vec![from]);
            self.remember(&path, level)
        })
    }

    fn find(&self, from: SpotId, level: &Level, content: &Content) -> Option<Vec<SpotId>> {
        let (centre, half) = match (self.destination, &level.goal) {
            (Destination::Spot(spot), _) => {
                let there = &level.routes().spots[spot];
                return self.search(from, level, there.feet().x, 0, |spot| spot.cell == there.cell);
            }
            (_, &Goal::Boss { enemy, place, .. }) => (place.x, content.enemies[enemy].half.x),
            _ => return None,
        };
        let awake = self.destination == Destination::Boss;
        let post = |range: Vec2| {
            let fits =
                |spot: &Spot| (awake || level.wakes_boss(spot)) && level.faces_boss(spot, range, content);
            self.search(from, level, centre, half + range.x, fits)
        };
        let trigger = || self.search(from, level, centre, i32::MAX, |spot| level.wakes_boss(spot));
        post(self.range).or_else(|| post(FIGHTING_RANGE)).or_else(trigger)
    }

    /// The cheapest way to a spot that `fits`. All of those lie within `reach` of `centre`, across.
    fn search(
        &self,
        from: SpotId,
        level: &Level,
        centre: i32,
        reach: i32,
        fits: impl Fn(&Spot) -> bool,
    ) -> Option<Vec<SpotId>> {
        let routes = level.routes();
        let whim = |link: &Link| link.leap.map_or(0, |_| self.whim.with(link.to as u64).value() % WHIM_TICKS);
        let onward =
            |&spot: &SpotId| routes.links(spot).iter().map(|link| (link.to, link.cost + whim(link) as Tick));
        let at_least =
            |&spot: &SpotId| (((routes.spots[spot].feet().x - centre).abs() - reach).max(0) / RUN) as Tick;
        astar(&from, onward, at_least, |&spot| fits(&routes.spots[spot])).map(|(path, _)| path)
    }

    /// Notes the leg of every spot on a path, and returns the first's.
    fn remember(&mut self, path: &[SpotId], level: &Level) -> Leg {
        let mut leg = Leg { stop: path[path.len() - 1], link: None };
        self.legs[leg.stop] = Some(leg);
        for step in path.windows(2).rev() {
            let leap =
                level.routes().links(step[0]).iter().find(|link| link.to == step[1] && link.leap.is_some());
            if let Some(&link) = leap {
                leg = Leg { stop: step[0], link: Some(link) };
            }
            self.legs[step[0]] = Some(leg);
        }
        leg
    }
}
