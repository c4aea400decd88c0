//! The graph of a level's walks, jumps and drops, found by trying them with the hero's real movement.

use std::ops::{Range, RangeInclusive};

use super::leap::{Leap, Takeoff};
use crate::physics::geometry::Vec2;
use crate::physics::map::{Cell, Map, TILE, Tile, cell_of_feet, feet_in};
use crate::physics::movement::{Body, HALF_WIDTH, RUN};
use crate::time::Tick;

/// No jump is tried further across or higher up than this many tiles. Both are past what a hero can do.
const REACH: (i32, i32) = (10, 5);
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
        (-1..map.height - 1).for_each(|row| routes.add_ledges(map, row));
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
            if !std::mem::replace(&mut reached[spot], true) {
                frontier.extend(self.links(spot).iter().map(|link| link.to).filter(|&to| !reached[to]));
            }
        }
        reached
    }

    /// For each spot, whether a hero can get from there to one that is marked in `goals`.
    pub fn leading_to(&self, mut goals: Vec<bool>) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.spots.len()];
        for from in 0..self.spots.len() {
            self.links(from).iter().for_each(|link| sources[link.to].push(from));
        }
        let mut frontier: Vec<SpotId> = (0..goals.len()).filter(|&spot| goals[spot]).collect();
        while let Some(spot) = frontier.pop() {
            frontier.extend(sources[spot].iter().filter(|&&from| !std::mem::replace(&mut goals[from], true)));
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
            let (first, length) = (self.spots.len(), (start..).take_while(|&column| floored(column)).count());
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
                found.extend([-1, 1, 2, 3, 5, 8].into_iter().filter_map(|out| {
                    let (via, to) = (x(side * out.max(1)), x(side * out));
                    self.attempt(map, from, Leap { takeoff: Takeoff::Walk, via, via_ticks: 2, to })
                }));
            }
        }
        if map.tile((column, row + 1)) == Tile::Platform {
            found.extend([-3, 0, 3].into_iter().filter_map(|across| {
                self.attempt(
                    map,
                    from,
                    Leap { takeoff: Takeoff::Drop, via: x(0), via_ticks: 1, to: x(across) },
                )
            }));
        }
        for across in (-REACH.0..=REACH.0).filter(|&across| self.worth_a_jump(map, from, across)) {
            let jump =
                |via, via_ticks| Leap { takeoff: Takeoff::Jump, via: x(via), via_ticks, to: x(across) };
            let swings = [-1, 1].into_iter().filter(|&side| across == 0 && self.room(from, side) == 0);
            let rising = (across != 0 && across.abs() <= REACH.0 / 2).then_some(0);
            let cornering = rising.into_iter().chain(swings).map(|via| jump(via, RISE_TICKS));
            found.extend(
                [jump(0, 0)].into_iter().chain(cornering).filter_map(|leap| self.attempt(map, from, leap)),
            );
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
            (row - REACH.1..row).chain([lowest]).filter_map(|row| self.spot_in((column + across, row), map));
        others.any(|other| {
            let to_end = self.room(other, -across) <= 2;
            !ledge.contains(&other)
                && (across == 0 || from_end && to_end || (from_end || to_end) && across.abs() <= 5)
        })
    }

    fn attempt(&self, map: &Map, from: SpotId, leap: Leap) -> Option<Link> {
        let landing = leap.land(Body::standing(self.spots[from].feet()), map)?;
        let to = self.spot_under(landing.feet, map).filter(|to| !self.spots[from].ledge.contains(to))?;
        let brink = |spot| Tick::from(self.room(spot, -1).min(self.room(spot, 1)) == 0);
        let haste = COMFORT_TICKS.saturating_sub(landing.spare);
        let risk = 2 * haste + (12 + 2 * haste) * brink(to) + 6 * brink(from);
        Some(Link { to, cost: landing.ticks + WALK_TICKS + risk, leap: Some(leap) })
    }
}
