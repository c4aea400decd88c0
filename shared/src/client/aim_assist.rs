//! Aim assistance: the aim is pulled part of the way to the nearest target that is drawn close to it.

use crate::physics::geometry::{Rect, Vec2, px};
use crate::protocol::rows::EnemyState;

/// A target pulls when its hit box is within this distance of the pointer.
const REACH: i32 = px(40);

/// The aim, pulled `pct` percent of the way to the centre of the nearest of `targets` within reach.
pub(super) fn assist<'a>(aim: Vec2, pct: u32, targets: impl Iterator<Item = &'a EnemyState>) -> Vec2 {
    let near = |target: &&EnemyState| {
        pct > 0
            && target.health > 0
            && Rect { centre: target.pos, half: target.half }.gap_to(aim).within(REACH)
    };
    let nearest = targets.filter(near).min_by_key(|target| (target.pos - aim).length_squared());
    nearest.map_or(aim, |target| aim + (target.pos - aim).scaled(pct as i32, 100))
}
