//! Lines of sight between rivals. Walls block them, and platforms do not, as for shots.

use crate::physics::geometry::{Rect, Vec2, px};
use crate::physics::map::{Map, wall_entry};
use crate::physics::movement::{hit_box, shoulder};

/// Whether there is a clear line from a point to the middle of a box, or to one of its corners.
pub fn is_exposed(map: &Map, from: Vec2, rect: Rect) -> bool {
    // The corners themselves touch the floor, and any wall that the hero leans on.
    let Rect { centre, half } = rect.grown(-px(1));
    let parts = [(0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)];
    parts
        .into_iter()
        .any(|(x, y)| wall_entry(map, from, centre + Vec2::new(x * half.x, y * half.y)).is_none())
}

/// Whether either of two heroes could shoot the other. Each is given by its feet, and by whether it crouches.
pub fn see_each_other(map: &Map, first: (Vec2, bool), second: (Vec2, bool)) -> bool {
    let can_shoot =
        |(feet, crouched), (other, is_low)| is_exposed(map, shoulder(feet, crouched), hit_box(other, is_low));
    can_shoot(first, second) || can_shoot(second, first)
}
