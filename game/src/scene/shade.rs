//! Under `sight = line`, darkens what the hero has no line to, so that a player can tell where a rival may be hiding.

use snapback_shared::physics::VIEW;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::map::{TILE, Tile, cell_of, wall_entry};
use snapback_shared::physics::movement::shoulder;

use super::context::{Context, length_px};
use crate::paint::colour::BLACK;
use crate::paint::{Area, Canvas};

/// The side of the squares that are lit or dark.
const GRAIN: i32 = TILE / 2;
const DARKNESS: f32 = 0.4;

pub(super) fn draw(canvas: &mut Canvas, context: &Context) {
    let (view, map) = (context.view, &context.level().map);
    let eyes = shoulder(view.me.pos, view.me.crouched);
    let first = Vec2::new(view.camera.x.div_euclid(GRAIN), view.camera.y.div_euclid(GRAIN));
    let is_dark = |column: i32, row: i32| {
        let middle = Vec2::new(column, row) * GRAIN + Vec2::new(GRAIN, GRAIN) / 2;
        map.tile(cell_of(middle)) != Tile::Solid && wall_entry(map, eyes, middle).is_some()
    };
    let end = first.x + VIEW.x / GRAIN + 1;
    for row in first.y..=first.y + VIEW.y / GRAIN {
        let mut run = None;
        for column in first.x..=end {
            if column < end && is_dark(column, row) {
                run.get_or_insert(column);
            } else if let Some(from) = run.take() {
                let corner = context.place(Vec2::new(from, row) * GRAIN);
                let area =
                    Area::new(corner.x, corner.y, length_px((column - from) * GRAIN), length_px(GRAIN));
                canvas.fill(area, BLACK.with_alpha(DARKNESS));
            }
        }
    }
}
