//! The camera. It is the client's and not the window's, because it decides what any player, bots too, can see.

use crate::content::level::Level;
use crate::physics::VIEW;
use crate::physics::geometry::{Vec2, px};
use crate::physics::map::cell_of_feet;
use crate::protocol::rows::{EnemyState, HeroState};
use crate::sim::{Seat, World};
use crate::time::{MS, Micros};

/// How far the view looks ahead along the way to the goal.
const LOOK_AHEAD: i32 = px(72);
/// How far the boss can draw the view away from the hero.
const BOSS_PULL: Vec2 = Vec2::from_px(200, 90);
/// The view is centred this far above the hero's feet.
const RAISE: i32 = px(44);
/// The times in which the view closes most of a gap: across, up or down, and of its own looking ahead.
const EASE_ACROSS: Micros = 70 * MS;
const EASE_UPRIGHT: Micros = 170 * MS;
const EASE_LEAN: Micros = 700 * MS;

/// Follows a hero.
#[derive(Clone, Debug, Default)]
pub struct Camera {
    /// The centre, and when it was last moved.
    state: Option<(Vec2, Micros)>,
    lean: Vec2,
}

/// Which way is onward from here: -1, 0 or 1 across.
fn onward(level: &Level, feet: Vec2) -> i32 {
    let (column, row) = cell_of_feet(feet);
    let [left, here, right] = [-2, 0, 2].map(|across| level.progress_in((column + across, row - 1)));
    (right.or(here).unwrap_or(0) - left.or(here).unwrap_or(0)).signum()
}

impl Camera {
    /// As [`Camera::follow`], for a seat of a world. The server keeps such a camera for a stream, and for scripts.
    pub fn follow_seat(&mut self, now: Micros, world: &World, seat: Seat) -> Vec2 {
        let hero = HeroState::of(&world.heroes[world.runner().unwrap_or(seat)]);
        let boss = world.boss().map(|boss| EnemyState::of(boss, world));
        self.follow(now, &hero, boss.as_ref(), world.level())
    }

    /// Moves on to `now`, and returns the view's top left corner.
    pub fn follow(
        &mut self,
        now: Micros,
        hero: &HeroState,
        boss: Option<&EnemyState>,
        level: &Level,
    ) -> Vec2 {
        let eyes = hero.pos - Vec2::new(0, RAISE);
        let half_way_to_boss = boss.map(|boss| (boss.pos - eyes) / 2);
        let lean = match half_way_to_boss.filter(|half_way| half_way.within(VIEW.x / 2)) {
            Some(half_way) => Vec2::new(
                half_way.x.clamp(-BOSS_PULL.x, BOSS_PULL.x),
                half_way.y.clamp(-BOSS_PULL.y, BOSS_PULL.y),
            ),
            None => Vec2::new(onward(level, hero.pos) * LOOK_AHEAD, 0),
        };
        let elapsed = self.state.map(|(_, then)| (now - then).clamp(0, 1000 * MS));
        let ease = |gap: Vec2, time: Micros| {
            elapsed.map_or(gap, |elapsed| gap.scaled(elapsed as i32, (elapsed + time) as i32))
        };
        self.lean += ease(lean - self.lean, EASE_LEAN);
        // A map smaller than the view sits at the bottom left, under open sky.
        let size = level.map.size();
        let wanted = eyes + self.lean;
        let wanted = Vec2::new(
            wanted.x.min(size.x - VIEW.x / 2).max(VIEW.x / 2),
            wanted.y.max(VIEW.y / 2).min(size.y - VIEW.y / 2),
        );
        let centre = self.state.map_or(wanted, |(centre, _)| centre);
        let gap = wanted - centre;
        let centre = centre + Vec2::new(ease(gap, EASE_ACROSS).x, ease(gap, EASE_UPRIGHT).y);
        self.state = Some((centre, now));
        centre - VIEW / 2
    }
}
