//! The graph of a level's walks, jumps and drops, found by trying them with the hero's real movement.

use std::ops::{Range, RangeInclusive};

use super::leap::{Leap, Takeoff};
use crate::physics::geometry::Vec2;
use crate::physics::map::{Cell, Map, TILE, Tile, cell_of_feet, feet_in};
use crate::physics::movement::{Body, HALF_WIDTH, RUN};
use crate::time::Tick;

/// No jump is tried further across or higher up than this many tiles. Both are past what a hero can do.
const REACH_ACROSS: i32 = 10;
const REACH_UP: i32 = 5;
/// How long a jump rises before it turns in over a corner.
const RISE_TICKS: Tick = 13;
/// The time to run across a tile, rounded up.
pub const WALK_TICKS: Tick = ((TILE + RUN - 1) / RUN) as Tick;
/// A leap with fewer ticks than this to spare counts as risky.
const COMFORT_TICKS: Tick = 10;

/// A spot's position in [`Routes::spots`].
pub type SpotId = usize;

/// A cell in which a hero can stand or crouch.
#[derive(Clone, Debug)]
pub struct Spot {
    /// The cell.
    pub cell: Cell,
    /// The spots that can be walked to from it, left to right, itself included.
    pub ledge: RangeInclusive<SpotId>,
    links: Range<usize>,
}

impl Spot {
    /// Where the feet of a hero in its middle are.
    pub fn feet(&self) -> Vec2 {
        feet_in(self.cell)
    }
}

/// A way from one spot to another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// Where it leads.
    pub to: SpotId,
    /// Its time in ticks, plus a charge for risk.
    pub cost: Tick,
    /// The leap, from rest in the middle of the spot; `None` for a step along the ledge.
    pub leap: Option<Leap>,
}

/// Everywhere that a hero can be on a map, and the ways between.
#[derive(Clone, Debug)]
pub struct Routes {
    /// Row by row, from the top left.
    pub spots: Vec<Spot>,
    links: Vec<Link>,
    /// The spot on top of each tile.
    on_tile: Vec<Option<u32>>,
}

impl Routes {
    /// Works out a map's routes. Each spot tries a bounded number of leaps, of bounded length.
    pub(super) fn of(map: &Map) -> Self {
        let on_tile = vec![None; (map.width * map.height) as usize];
        let mut routes = Self { spots: Vec::new(), links: Vec::new(), on_tile };
        for row in -1..map.height - 1 {
            routes.add_ledges(map, row);
        }
        let mut found = Vec::new();
        for from in 0..routes.spots.len() {
            routes.find_links(map, from, &mut found);
            found.sort_by_key(|link| (link.to, link.cost));
            found.dedup_by_key(|link| link.to);
            routes.spots[from].links = routes.links.len()..routes.links.len() + found.len();
            routes.links.append(&mut found);
        }
        routes
    }

    /// The ways on from a spot.
    pub fn links(&self, from: SpotId) -> &[Link] {
        &self.links[self.spots[from].links.clone()]
    }

    /// The spot that carries a hero with its feet here, even by the toes.
    pub fn spot_under(&self, feet: Vec2, map: &Map) -> Option<SpotId> {
        let under = |across| self.spot_in(cell_of_feet(feet + Vec2::new(across, 0)), map);
        [0, -HALF_WIDTH, HALF_WIDTH - 1].into_iter().find_map(under)
    }

    /// For each spot, whether a hero can get there from one of `starts`.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = SpotId>) -> Vec<bool> {
        let mut reached = vec![false; self.spots.len()];
        let mut frontier: Vec<SpotId> = starts.into_iter().collect();
        while let Some(spot) = frontier.pop() {
            if !reached[spot] {
                reached[spot] = true;
                frontier.extend(self.links(spot).iter().map(|link| link.to).filter(|&to| !reached[to]));
            }
        }
        reached
    }

    /// For each spot, whether a hero can get from there to one that is marked in `goals`.
    pub fn leading_to(&self, mut goals: Vec<bool>) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.spots.len()];
        for from in 0..self.spots.len() {
            for link in self.links(from) {
                sources[link.to].push(from);
            }
        }
        let mut frontier: Vec<SpotId> = (0..goals.len()).filter(|&spot| goals[spot]).collect();
        while let Some(spot) = frontier.pop() {
            for &from in &sources[spot] {
                if !goals[from] {
                    goals[from] = true;
                    frontier.push(from);
                }
            }
        }
        goals
    }

    fn spot_in(&self, (column, row): Cell, map: &Map) -> Option<SpotId> {
        self.on_tile[map.index((column, row + 1))?].map(|spot| spot as SpotId)
    }

    fn add_ledges(&mut self, map: &Map, row: i32) {
        let floored =
            |column| map.tile((column, row)) != Tile::Solid && map.tile((column, row + 1)) != Tile::Open;
        for start in (0..map.width).filter(|&column| floored(column) && !floored(column - 1)) {
            let first = self.spots.len();
            let length = (start..).take_while(|&column| floored(column)).count();
            for column in start..start + length as i32 {
                self.on_tile[((row + 1) * map.width + column) as usize] = Some(self.spots.len() as u32);
                self.spots.push(Spot { cell: (column, row), ledge: first..=first + length - 1, links: 0..0 });
            }
        }
    }

    /// How many spots lie between one and the end of its ledge, on the side that the sign of `side` gives.
    fn room(&self, spot: SpotId, side: i32) -> usize {
        let ledge = &self.spots[spot].ledge;
        if side < 0 { spot - ledge.start() } else { ledge.end() - spot }
    }

    fn find_links(&self, map: &Map, from: SpotId, found: &mut Vec<Link>) {
        let (column, row) = self.spots[from].cell;
        let x = |across: i32| feet_in((column + across, row)).x;
        for side in [-1, 1] {
            if self.room(from, side) > 0 {
                let cost = if map.standable((column + side, row)) { WALK_TICKS } else { 3 * WALK_TICKS };
                found.push(Link { to: from.wrapping_add_signed(side as isize), cost, leap: None });
            } else if map.tile((column + side, row)) != Tile::Solid {
                for out in [-1, 1, 2, 3, 5, 8] {
                    let via = x(side * out.max(1));
                    self.attempt(
                        map,
                        from,
                        Leap { takeoff: Takeoff::Walk, via, via_ticks: 2, to: x(side * out) },
                        found,
                    );
                }
            }
        }
        if map.tile((column, row + 1)) == Tile::Platform {
            for across in [-3, 0, 3] {
                let leap = Leap { takeoff: Takeoff::Drop, via: x(0), via_ticks: 1, to: x(across) };
                self.attempt(map, from, leap, found);
            }
        }
        for across in (-REACH_ACROSS..=REACH_ACROSS).filter(|&across| self.worth_a_jump(map, from, across)) {
            let jump =
                |via, via_ticks| Leap { takeoff: Takeoff::Jump, via: x(via), via_ticks, to: x(across) };
            self.attempt(map, from, jump(0, 0), found);
            if across == 0 {
                // Out past an end of the ledge, and back in over a corner.
                for side in [-1, 1].into_iter().filter(|&side| self.room(from, side) == 0) {
                    self.attempt(map, from, jump(side, RISE_TICKS), found);
                }
            } else if across.abs() <= REACH_ACROSS / 2 {
                self.attempt(map, from, jump(0, RISE_TICKS), found);
            }
        }
    }

    /// Whether another ledge lies this far across, with an end of it or of ours near. A jump from the middle of
    /// one ledge to the middle of another gets nowhere that a walk and a straight jump do not.
    fn worth_a_jump(&self, map: &Map, from: SpotId, across: i32) -> bool {
        let Spot { cell: (column, row), ref ledge, .. } = self.spots[from];
        let from_end = self.room(from, across) <= 2;
        let lowest =
            if across == 0 { row } else { map.landing((column + across, row)).map_or(row, |cell| cell.1) };
        let mut others =
            (row - REACH_UP..row).chain([lowest]).filter_map(|row| self.spot_in((column + across, row), map));
        others.any(|other| {
            let to_end = self.room(other, -across) <= 2;
            !ledge.contains(&other)
                && (across == 0 || from_end && to_end || (from_end || to_end) && across.abs() <= 5)
        })
    }

    /// Adds a leap to `found`, if it leads to another ledge.
    fn attempt(&self, map: &Map, from: SpotId, leap: Leap, found: &mut Vec<Link>) {
        let start = &self.spots[from];
        let Some(landing) = leap.land(Body::standing(start.feet()), map) else { return };
        let Some(to) = self.spot_under(landing.feet, map).filter(|to| !start.ledge.contains(to)) else {
            return;
        };
        let on_brink = |spot| self.room(spot, -1) == 0 || self.room(spot, 1) == 0;
        let haste = COMFORT_TICKS.saturating_sub(landing.spare);
        let mut risk = 2 * haste;
        if on_brink(to) {
            risk += 12 + 2 * haste;
        }
        if on_brink(from) {
            risk += 6;
        }
        found.push(Link { to, cost: landing.ticks + WALK_TICKS + risk, leap: Some(leap) });
    }
}
