//! The three units of time, and conversions between them.

/// Microseconds: a reading of one machine's clock, or a span.
pub type Micros = i64;
/// A step of the simulation, counted from the start of a round's countdown.
pub type Tick = u32;
/// Sixteenths of a tick, for what is drawn between ticks.
pub type Moment = i32;

/// Simulation steps in a second.
pub const TICK_HZ: u32 = 60;
/// [`Moment`]s in a tick.
pub const MOMENTS: Moment = 16;
/// One millisecond.
pub const MS: Micros = 1_000;
/// One second.
pub const SECOND: Micros = 1_000_000;
/// No round has a later tick, which keeps every [`Moment`] far from overflow.
pub const LAST_TICK: Tick = 1 << 20;

/// How long after tick 0 a tick is due.
pub const fn tick_time(tick: Tick) -> Micros {
    tick as Micros * SECOND / TICK_HZ as Micros
}

/// The latest tick that is due this long after tick 0.
pub fn tick_at(elapsed: Micros) -> Tick {
    (((elapsed.max(0) + 1) * Micros::from(TICK_HZ) - 1) / SECOND).min(LAST_TICK.into()) as Tick
}

/// The nearest whole number of ticks.
pub const fn ticks_in_ms(ms: u32) -> Tick {
    (ms * TICK_HZ + 500) / 1000
}

/// A tick as a [`Moment`].
pub const fn moment_of(tick: Tick) -> Moment {
    tick as Moment * MOMENTS
}

/// The nearest [`Moment`] to this long after tick 0.
pub fn moment_at(elapsed: Micros) -> Moment {
    let limit = tick_time(LAST_TICK);
    (elapsed.clamp(-limit, limit) * Micros::from(moment_of(TICK_HZ)) + SECOND / 2).div_euclid(SECOND)
        as Moment
}

/// Milliseconds, for reports.
pub fn as_ms(span: Micros) -> f64 {
    span as f64 / MS as f64
}

/// The value with `pct` percent of the others at or below it (nearest rank). Reorders `values`.
pub fn percentile<T: Ord + Copy>(values: &mut [T], pct: usize) -> Option<T> {
    let rank = nearest_rank(values.len(), pct);
    (!values.is_empty()).then(|| *values.select_nth_unstable(rank - 1).1)
}

/// Which of `count` values in order is that one, from 1.
pub(crate) fn nearest_rank(count: usize, pct: usize) -> usize {
    (count * pct).div_ceil(100).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_is_due_at_its_own_time_and_not_a_microsecond_sooner() {
        for tick in 1..500 {
            assert_eq!(tick_at(tick_time(tick)), tick);
            assert_eq!(tick_at(tick_time(tick) - 1), tick - 1);
        }
    }

    #[test]
    fn percentiles_use_the_nearest_rank() {
        let mut values: Vec<i32> = (1..=200).rev().collect();
        assert_eq!(percentile(&mut values, 50), Some(100));
        assert_eq!(percentile(&mut values, 99), Some(198));
        assert_eq!(percentile::<i32>(&mut [], 50), None);
    }
}
