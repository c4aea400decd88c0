//! Decides what to do in a frame: run to the right, jump what is in the way, and shoot the nearest enemy.

use snapback_shared::client::view::{Controls, Select, View};
use snapback_shared::content::Content;
use snapback_shared::content::map::{Tile, cell_of_feet};
use snapback_shared::sim::command::Buttons;
use snapback_shared::sim::geometry::{Vec2, px};

pub(crate) fn act(view: &View, content: &Content) -> Controls {
    let (map, me) = (&content.levels[view.level].map, view.me.pos);
    let (column, row) = cell_of_feet(me);
    let blocked = map.tile((column + 1, row)) == Tile::Solid || map.landing((column + 1, row)).is_none();
    let target = view.enemies.iter().map(|(_, enemy)| enemy.pos).min_by_key(|&at| (at - me).length_squared());
    let at_boss = view.boss.is_some_and(|boss| boss.pos.x - me.x < px(260));
    let weapon = (view.time_left / 240) as usize % content.weapons.len();
    Controls {
        held: Buttons::RIGHT.when(!at_boss)
            | Buttons::FIRE.when(target.is_some())
            | Buttons::SCOPE.when(target.is_some() && view.time_left % 120 < 60),
        pressed: Buttons::JUMP
            .when(view.me.grounded && (blocked || view.time_left.is_multiple_of(90) && at_boss)),
        select: Some(Select::Weapon(weapon as u8)),
        pointer: target.unwrap_or(me + Vec2::from_px(120, -18)) - view.camera,
    }
}
