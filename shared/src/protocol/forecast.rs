//! What the rules of movement say of a row, from its baseline and the fields that are read before. A wrong forecast
//! costs bits and never changes a value, so these take any numbers at all.

use super::rows::{OWN, Row, RowId, is_grounded, is_hero};
use crate::physics::movement::{ACCELERATION, GRAVITY, JUMP, RUN};
use crate::time::Tick;

/// How far a thing moved in `age` ticks, if its velocity changed evenly from `before` to `after`.
pub(super) fn drift(before: i32, after: i32, age: Tick) -> i32 {
    let (before, after, age) = (i64::from(before), i64::from(after), i64::from(age));
    (((before + after) * age + after - before) / 2) as i32
}

fn is_any_hero(id: RowId) -> bool {
    id == OWN || is_hero(id)
}

/// Whether a hero has come down since `base`, and so has stopped falling.
pub(super) fn has_landed(id: RowId, base: &Row, row: &Row) -> bool {
    is_any_hero(id) && is_grounded(row) && !is_grounded(base)
}

/// How far a thing moved in the `age` ticks from `base` to `row`, by their velocities and flags.
#[inline]
pub(super) fn travel(id: RowId, base: &Row, row: &Row, age: Tick) -> [i32; 2] {
    let even = [drift(base[2], row[2], age), drift(base[3], row[3], age)];
    if !is_any_hero(id) || age == 1 {
        return even;
    }
    let turned = base[2] != row[2];
    let took_off = is_grounded(base) && !is_grounded(row);
    [
        if turned { run(base[2], row[2], age) } else { even[0] },
        if took_off { leap(row[3], age) } else { even[1] },
    ]
}

/// A hero changes its pace in a few ticks. If it is still doing so, those were the last; if not, they are taken to
/// have been in the middle.
fn run(before: i32, after: i32, age: Tick) -> i32 {
    let is_steady = [-RUN, 0, RUN].contains(&after);
    let (before, after, age) = (i64::from(before), i64::from(after), i64::from(age));
    let step = (after - before).signum() * i64::from(ACCELERATION);
    // The ticks in which it was at neither pace.
    let between = (((after - before).abs() - 1) / step.abs()).min(age - 1);
    let at_first = if is_steady { (age - 1 - between) / 2 } else { age - 1 - between };
    let changing = between * before + step * between * (between + 1) / 2;
    (at_first * before + changing + (age - at_first - between) * after) as i32
}

/// The speed of a hero's rise or fall tells how long ago it jumped, or walked off an edge.
fn leap(speed: i32, age: Tick) -> i32 {
    let start = if speed < 0 { -i64::from(JUMP) } else { 0 };
    let gravity = i64::from(GRAVITY);
    let ticks = ((i64::from(speed) - start) / gravity).clamp(0, age.into());
    (ticks * start + gravity * ticks * (ticks + 1) / 2) as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::command::{Buttons, Command};
    use crate::physics::map::{Map, Tile, feet_in};
    use crate::physics::movement::Body;
    use crate::protocol::rows::HeroState;

    #[test]
    fn the_start_of_a_running_jump_is_foretold_exactly() {
        let tiles = [vec![Tile::Open; 20 * 9], vec![Tile::Solid; 20]].concat();
        let (map, mut body) = (Map::new(20, 10, tiles, Vec::new()), Body::standing(feet_in((5, 8))));
        let row = |body: &Body| {
            HeroState { pos: body.pos, vel: body.vel, grounded: body.grounded, ..HeroState::default() }.row()
        };
        let base = row(&body);
        for tick in 1..=9 {
            let (held, pressed) = (Buttons::RIGHT.when(tick >= 8), Buttons::JUMP.when(tick == 4));
            body.step(&Command { held, pressed, ..Command::default() }, &map);
        }
        let now = row(&body);
        assert!(now[0] > base[0] && now[1] < base[1]);
        assert_eq!(travel(OWN, &base, &now, 9), [now[0] - base[0], now[1] - base[1]]);
    }
}
