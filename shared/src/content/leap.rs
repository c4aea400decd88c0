//! One jump or drop, as the keys that make it. The route finder tries leaps out, and bots then press the same keys.

use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{Vec2, px};
use crate::physics::map::{Map, Tile, cell_of_feet};
use crate::physics::movement::{Body, HALF_WIDTH, RUN};
use crate::time::{TICK_HZ, Tick};

/// Enough to crawl off the end of a ledge.
const LONGEST_RUN_UP: Tick = 24;
/// A fall of some 300 tiles.
const LONGEST_FLIGHT: Tick = 10 * TICK_HZ;
/// Just over half of what the shortest tap moves a hero, so that steering comes to rest.
pub const EXACT: i32 = 10;

/// How a leap leaves the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takeoff {
    /// By jumping.
    Jump,
    /// By dropping through a platform.
    Drop,
    /// By walking off an edge.
    Walk,
}

/// A way through the air: take off, steer for one place and then for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leap {
    /// How it starts.
    pub takeoff: Takeoff,
    /// The `x` to steer for at first, which gets the hero round a corner.
    pub via: i32,
    /// The ticks in the air after which `via` gives way to `to`.
    pub via_ticks: Tick,
    /// The `x` to come down at.
    pub to: i32,
}

/// How a leap ended.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// Where the feet came down.
    pub feet: Vec2,
    /// How long it took.
    pub ticks: Tick,
    /// The ticks at its end in which no key was needed, which is how much too early it can be begun.
    pub spare: Tick,
}

/// The keys that bring a body to rest within `tolerance` of `x`, crawling where the roof is low.
pub fn steer(body: &Body, x: i32, tolerance: i32, map: &Map) -> Buttons {
    let coasting = body.vel.x * body.vel.x.abs() / RUN;
    let gap = x - body.pos.x - coasting;
    if gap.abs() <= tolerance + body.vel.x.abs() / 2 {
        return Buttons::NONE;
    }
    let (column, row) = cell_of_feet(body.pos + Vec2::new(gap.signum() * (HALF_WIDTH + px(4)), 0));
    let low =
        body.grounded && map.tile((column, row - 1)) == Tile::Solid && map.tile((column, row)) != Tile::Solid;
    Buttons::CROUCH.when(low) | if gap > 0 { Buttons::RIGHT } else { Buttons::LEFT }
}

impl Leap {
    /// The keys for a body that left the ground `airborne` ticks ago.
    pub fn command(&self, body: &Body, airborne: Tick, tolerance: i32, map: &Map) -> Command {
        let steering =
            steer(body, if airborne < self.via_ticks { self.via } else { self.to }, tolerance, map);
        let (held, pressed) = match (airborne, self.takeoff) {
            (0, Takeoff::Jump) => (steering.without(Buttons::CROUCH), Buttons::JUMP),
            (0, Takeoff::Drop) => (steering | Buttons::CROUCH, Buttons::JUMP),
            _ => (steering, Buttons::NONE),
        };
        Command { held, pressed, ..Command::default() }
    }

    /// Plays it out from `body` by the real rules. `None` if it never leaves the ground, or never lands.
    pub fn land(&self, mut body: Body, map: &Map) -> Option<Landing> {
        let mut airborne = 0;
        let mut spare = 0;
        for ticks in 1..=LONGEST_FLIGHT {
            let command = self.command(&body, airborne, EXACT, map);
            spare = if command.held == Buttons::NONE { spare + 1 } else { 0 };
            body.step(&command, map);
            match (body.grounded, airborne) {
                (false, _) if body.pos.y > map.size().y => return None,
                (false, _) => airborne += 1,
                (true, 0) if self.takeoff == Takeoff::Walk && ticks < LONGEST_RUN_UP => {}
                (true, 0) => return None,
                (true, _) => return Some(Landing { feet: body.pos, ticks, spare }),
            }
        }
        None
    }
}
