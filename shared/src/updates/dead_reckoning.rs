//! Dead reckoning: both ends carry an entity on from its last update, and the server sends another only when that
//! model's error passes a spatial threshold, or its integral over time passes a time-space one.

use super::{Policy, Sent, hybrid_strategy};
use crate::content::learned::Path;
use crate::physics::geometry::{FARTHEST, UNITS, Vec2};
use crate::protocol::replica::RowHistory;
use crate::protocol::rows::{
    Row, RowId, looks_alike, position, same_life, set_motion, set_position, velocity,
};
use crate::time::{MOMENTS, Moment, TICK_HZ, Tick, moment_of};

/// Where the model has an entity, `age` after the update `row`.
pub fn modelled(id: RowId, row: &Row, age: Moment, paths: &[Path]) -> Vec2 {
    let straight = || velocity(row).scaled(age.min(1 << 19), MOMENTS);
    (position(row) + hybrid_strategy::advance(id, row, age, paths).unwrap_or_else(straight)).limited(FARTHEST)
}

pub(super) fn due(policy: &Policy, tick: Tick, id: RowId, row: &Row, sent: &mut Sent) -> bool {
    let settings = policy.settings;
    let error = (position(row) - modelled(id, &sent.row, moment_of(tick - sent.tick), policy.paths)).length();
    sent.error_ticks += i64::from(error) * i64::from(tick - sent.considered);
    sent.considered = tick;
    let on_path = hybrid_strategy::advance(id, &sent.row, 0, policy.paths).is_some()
        && settings.strategy_threshold_px > 0.0;
    let spatial_px = if on_path { settings.strategy_threshold_px } else { settings.threshold_px };
    let passes = |amount: f64, limit_px: f64| limit_px > 0.0 && amount / f64::from(UNITS) > limit_px;
    passes(error.into(), spatial_px)
        || passes(sent.error_ticks as f64 / f64::from(TICK_HZ), settings.threshold_px_s)
        // In a clip only the thresholds decide, or each gate and turn would correct the model for free.
        || !(policy.watching || looks_alike(id, row, &sent.row))
}

/// An entity's row at a moment, as a client draws it. After each update the drawn position is a blend that passes
/// from the old model to the new one in `converge`.
pub fn converged(history: &RowHistory, moment: Moment, converge: Moment, paths: &[Path]) -> Option<Row> {
    let samples = history.samples();
    let known = samples.partition_point(|sample| moment_of(sample.tick) <= moment);
    let mut row = samples[known.checked_sub(1)?].row;
    let age = |index: usize| moment - moment_of(samples[index].tick);
    let blends = |&index: &usize| {
        age(index) < converge && same_life(history.id, &samples[index - 1].row, &samples[index].row)
    };
    let first = known - 1 - (1..known).rev().take_while(blends).count();
    let model = |index: usize| modelled(history.id, &samples[index].row, age(index), paths);
    let pos = (first + 1..known)
        .fold(model(first), |old, index| old + (model(index) - old).scaled(age(index), converge));
    set_position(&mut row, pos);
    // On a path a hero runs, jumps and lands with no update, so its pose comes from the path too.
    let along = |age| hybrid_strategy::advance(history.id, &row, age, paths);
    if let Some((here, next)) = along(age(known - 1)).zip(along(age(known - 1) + 2 * MOMENTS)) {
        set_motion(&mut row, (next - here) / 2);
    }
    Some(row)
}
