//! The one function that moves a hero. The server, the client's prediction and the route finder all call it.

use super::command::{Buttons, Command};
use super::geometry::{FARTHEST, Rect, UNITS, Vec2, px};
use super::map::{Map, TILE, Tile};
use crate::time::TICK_HZ;

/// Running speed in units a tick: 210 px/s.
pub const RUN: i32 = 56;
/// The fastest fall in units a tick: 480 px/s.
pub const FALL: i32 = 128;
const CRAWL: i32 = 24;
/// The most that a tick changes the pace.
pub(crate) const ACCELERATION: i32 = 19;
/// What a tick in the air adds to the speed of a fall.
pub const GRAVITY: i32 = 5;
/// Gravity, as it acts on a projectile of full weight.
pub const GRAVITY_PX_S2: i32 = GRAVITY * (TICK_HZ * TICK_HZ) as i32 / UNITS;
/// Clears four tiles with a little to spare.
pub(crate) const JUMP: i32 = 112;
const COYOTE_TICKS: u8 = 6;
const JUMP_BUFFER_TICKS: u8 = 7;
const KNOCK: Vec2 = Vec2::new(80, -56);
const STUN_TICKS: u8 = 14;
/// Half a hero's width.
pub const HALF_WIDTH: i32 = px(7);
const _: () = assert!(2 * HALF_WIDTH <= TILE);
/// A standing hero's height.
pub const HEIGHT: i32 = px(28);
/// A crouching hero's height, which fits under a gap of one tile.
pub const CROUCHED_HEIGHT: i32 = px(15);

/// All that movement depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    /// The middle of the feet.
    pub pos: Vec2,
    /// Units a tick.
    pub vel: Vec2,
    /// Standing on something.
    pub grounded: bool,
    /// Crouching.
    pub crouched: bool,
    /// Ticks left in which a jump still works after leaving an edge.
    pub coyote: u8,
    /// Ticks left in which an early jump press is remembered.
    pub jump_buffer: u8,
    /// Ticks left without control after a knock.
    pub stun: u8,
}

/// The hit box of a hero with its feet here.
pub fn hit_box(feet: Vec2, crouched: bool) -> Rect {
    let half = Vec2::new(HALF_WIDTH, if crouched { CROUCHED_HEIGHT } else { HEIGHT } / 2);
    Rect { centre: feet - Vec2::new(0, half.y), half }
}

/// Where the shots of a hero with its feet here start.
pub fn shoulder(feet: Vec2, crouched: bool) -> Vec2 {
    feet - Vec2::from_px(0, if crouched { 10 } else { 18 })
}

impl Body {
    /// At rest on the ground.
    pub fn standing(feet: Vec2) -> Self {
        Self { pos: feet, grounded: true, coyote: COYOTE_TICKS, ..Self::default() }
    }

    /// Its hit box.
    pub fn rect(&self) -> Rect {
        hit_box(self.pos, self.crouched)
    }

    /// Whether it stays as it is without input.
    pub fn at_rest(&self) -> bool {
        self.grounded && self.vel == Vec2::ZERO && self.stun == 0 && self.jump_buffer == 0
    }

    /// Throws it to the right or the left, out of control for a moment.
    pub fn knock_back(&mut self, rightward: bool) {
        self.vel = Vec2::new(if rightward { KNOCK.x } else { -KNOCK.x }, KNOCK.y);
        self.grounded = false;
        self.coyote = 0;
        self.stun = STUN_TICKS;
    }

    fn height(&self) -> i32 {
        if self.crouched { CROUCHED_HEIGHT } else { HEIGHT }
    }

    /// Whether any tile of a row, within the body's width, is `tile`.
    #[inline]
    fn spans(&self, map: &Map, row: i32, tile: Tile) -> bool {
        // A body is narrower than a tile, so each column that it is in holds one of its sides.
        let under = |x: i32| map.tile((x.div_euclid(TILE), row)) == tile;
        under(self.pos.x - HALF_WIDTH) || under(self.pos.x + HALF_WIDTH - 1)
    }

    /// The drop to the nearest floor below, looking no further than `limit`.
    pub fn clearance(&self, map: &Map, limit: i32) -> i32 {
        let rows = (self.pos.y + TILE - 1).div_euclid(TILE)..(self.pos.y + limit).div_euclid(TILE) + 1;
        let floor = rows
            .into_iter()
            .find(|&row| self.spans(map, row, Tile::Solid) || self.spans(map, row, Tile::Platform));
        floor.map_or(limit, |row| row * TILE - self.pos.y)
    }

    /// Advances one tick. Returns whether a wall stopped it.
    pub fn step(&mut self, command: &Command, map: &Map) -> bool {
        let headroom = !self.spans(map, (self.pos.y - HEIGHT).div_euclid(TILE), Tile::Solid);
        self.crouched = (self.grounded && command.held.has(Buttons::CROUCH)) || (self.crouched && !headroom);
        if command.pressed.has(Buttons::JUMP) {
            self.jump_buffer = JUMP_BUFFER_TICKS;
        }
        if self.stun > 0 {
            self.stun -= 1;
        } else {
            let direction =
                i32::from(command.held.has(Buttons::RIGHT)) - i32::from(command.held.has(Buttons::LEFT));
            let wanted = direction * if self.crouched { CRAWL } else { RUN };
            self.vel.x += (wanted - self.vel.x).clamp(-ACCELERATION, ACCELERATION);
            if self.jump_buffer > 0 && self.coyote > 0 && headroom {
                self.leave_ground(command.held.has(Buttons::CROUCH), map);
            }
        }
        self.jump_buffer = self.jump_buffer.saturating_sub(1);
        self.vel.y = (self.vel.y + GRAVITY).min(FALL);
        let bumped = self.move_across(map);
        self.move_down(map);
        self.coyote = if self.grounded { COYOTE_TICKS } else { self.coyote.saturating_sub(1) };
        bumped
    }

    fn leave_ground(&mut self, crouching: bool, map: &Map) {
        if crouching && self.grounded && !self.spans(map, self.pos.y.div_euclid(TILE), Tile::Solid) {
            // A platform only holds feet that come from above its top.
            self.pos.y += 1;
        } else {
            self.vel.y = -JUMP;
        }
        self.crouched = false;
        self.coyote = 0;
        self.jump_buffer = 0;
    }

    fn move_across(&mut self, map: &Map) -> bool {
        self.pos.x += self.vel.x;
        let edge = if self.vel.x > 0 { self.pos.x + HALF_WIDTH - 1 } else { self.pos.x - HALF_WIDTH };
        let column = edge.div_euclid(TILE);
        let mut rows = (self.pos.y - self.height()).div_euclid(TILE)..(self.pos.y - 1).div_euclid(TILE) + 1;
        let blocked = self.vel.x != 0 && rows.any(|row| map.tile((column, row)) == Tile::Solid);
        if blocked {
            self.pos.x =
                if self.vel.x > 0 { column * TILE - HALF_WIDTH } else { (column + 1) * TILE + HALF_WIDTH };
            self.vel.x = 0;
        }
        blocked
    }

    fn move_down(&mut self, map: &Map) {
        if self.vel.y > 0 {
            let drop = self.clearance(map, self.vel.y + 1);
            self.grounded = drop <= self.vel.y;
            self.pos.y = (self.pos.y + drop.min(self.vel.y)).min(FARTHEST);
            if self.grounded {
                self.vel.y = 0;
            }
            return;
        }
        self.grounded = false;
        self.pos.y += self.vel.y;
        let row = (self.pos.y - self.height()).div_euclid(TILE);
        if self.spans(map, row, Tile::Solid) {
            self.pos.y = (row + 1) * TILE + self.height();
            self.vel.y = 0;
        }
    }
}
