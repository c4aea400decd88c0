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
    let (pos, vel, mut row) = (position(row), velocity(row), *row);
    let places =
        (0..).zip(paths).flat_map(|(index, path)| (1..path.ticks()).map(move |tick| (index, path, tick)));
    let fits = places.filter(|_| is_hero(id) && vel != Vec2::ZERO).filter_map(
        |(index, path, tick): (i32, _, Tick)| {
            let here = path.at(moment_of(tick));
            (pos - here).within(FURTHEST_SHIFT).then_some(())?;
            let slip = vel - (here - path.at(moment_of(tick - 1)));
            let misfit = (pos - here).length_squared() + (slip * HORIZON).length_squared();
            slip.within(MOST_SLIP).then_some((misfit, index << TICK_BITS | tick as i32))
        },
    );
    if let Some((_, place)) = fits.min() {
        set_guide(&mut row, place);
    }
    row
}

/// How far the path that an update names leads in `age`; `None` if it names none.
pub(super) fn advance(id: RowId, row: &Row, age: Moment, paths: &[Path]) -> Option<Vec2> {
    let place = guide(row);
    let path = paths.get((place >> TICK_BITS) as usize).filter(|_| is_hero(id) && place > 0)?;
    let start = moment_of((place % (1 << TICK_BITS)) as Tick);
    Some(path.at(start + age.min(1 << 19)) - path.at(start))
}
