//! The hybrid strategy model of McLoone, Kenny, Ward and Delaney. An update names the place on a learned path that
//! best fits the hero, and the model then follows that path's parallel through the hero's own position. Where no
//! path fits, it falls back to dead reckoning.

use crate::content::learned::Path;
use crate::physics::geometry::{Vec2, px};
use crate::protocol::rows::{Row, RowId, guide, is_hero, position, set_guide, velocity};
use crate::time::{Moment, Tick, moment_of};

/// The furthest that a parallel lies from its path.
const FURTHEST_SHIFT: i32 = px(32);
/// The most by which the hero's velocity differs from a path's that fits: 120 px/s.
const MOST_SLIP: i32 = 32;
/// A difference in velocity counts as the distance that it makes in this many ticks.
const HORIZON: i32 = 12;
const TICK_BITS: u32 = 13;

/// `row`, with the place on a path that fits it best, if one does.
pub fn guided(id: RowId, row: &Row, paths: &[Path]) -> Row {
    let mut row = *row;
    if is_hero(id)
        && let Some(place) = best_place(position(&row), velocity(&row), paths)
    {
        set_guide(&mut row, place);
    }
    row
}

/// The path and the tick on it, as one number, that best fit a hero who is moving.
fn best_place(pos: Vec2, vel: Vec2, paths: &[Path]) -> Option<i32> {
    if vel == Vec2::ZERO {
        return None;
    }
    let mut best = None;
    let mut least_misfit = i64::MAX;
    for (index, path) in paths.iter().enumerate() {
        for tick in 1..path.ticks() {
            let here = path.at(moment_of(tick));
            if !(pos - here).within(FURTHEST_SHIFT) {
                continue;
            }
            let slip = vel - (here - path.at(moment_of(tick - 1)));
            let misfit = (pos - here).length_squared() + (slip * HORIZON).length_squared();
            if slip.within(MOST_SLIP) && misfit < least_misfit {
                least_misfit = misfit;
                best = Some((index as i32) << TICK_BITS | tick as i32);
            }
        }
    }
    best
}

/// How far the path that an update names leads in `age`; `None` if it names none.
pub(super) fn advance(id: RowId, row: &Row, age: Moment, paths: &[Path]) -> Option<Vec2> {
    let place = guide(row);
    let path = paths.get((place >> TICK_BITS) as usize).filter(|_| is_hero(id) && place > 0)?;
    let start = moment_of((place % (1 << TICK_BITS)) as Tick);
    Some(path.at(start + age.min(1 << 19)) - path.at(start))
}
