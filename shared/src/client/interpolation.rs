//! Interpolation and extrapolation: which moment to show others at, and where each was, or will be, then.

use super::usual_delay::UsualDelay;
use crate::physics::geometry::{FARTHEST, Vec2};
use crate::protocol::replica::{RowHistory, Sample};
use crate::protocol::rows::{Row, continuous, position, velocity};
use crate::settings::{Curve, Settings};
use crate::time::{MOMENTS, MS, Micros, Moment, Tick, moment_at, moment_of, tick_time};

/// Chooses the moment at which other heroes, enemies and bullets are shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Playout {
    /// When a snapshot of tick 0 would arrive, at the link's usual delay.
    pub arrivals: Option<Micros>,
    delay: UsualDelay,
    pub shown: Moment,
}

impl Playout {
    pub(super) fn observe(&mut self, now: Micros, tick: Tick, update_hz: u32) {
        let origin = self.delay.observe(now - tick_time(tick), update_hz);
        // Eased over an eighth of a second, so that what is shown does not jump.
        let inertia = Micros::from(update_hz / 8 + 1);
        self.arrivals = Some(self.arrivals.map_or(origin, |usual| usual + (origin - usual) / inertia));
    }

    /// Moves on to `now`, and never back. `latest` is the newest snapshot, and `present` is where the server is.
    pub(super) fn advance(&mut self, now: Micros, latest: Tick, present: Moment, settings: &Settings) {
        // A model runs on the client's own clock, through any gap between snapshots.
        let modelled = settings.updates.modelled();
        let ahead_ms = if modelled { settings.extrapolation_ms + 1000 } else { settings.extrapolation_ms };
        let furthest = moment_of(latest) + moment_at(Micros::from(ahead_ms) * MS);
        let wanted = match (settings.interpolation_ms, self.arrivals) {
            (0, Some(arrivals)) if modelled => {
                let received = moment_at(now - arrivals);
                present.clamp(received, received + moment_at(Micros::from(settings.extrapolation_ms) * MS))
            }
            (0, _) | (_, None) => present.max(moment_of(latest)),
            (behind, Some(arrivals)) => moment_at(now - arrivals - Micros::from(behind) * MS),
        };
        self.shown = wanted.max(self.shown).min(furthest);
    }
}

/// A thing's row and its position at a moment, unless it had not yet appeared. Past its newest sample it is carried on at its last
/// velocity, for `carry` at most.
pub(super) fn row_at(
    history: &RowHistory,
    moment: Moment,
    curve: Curve,
    carry: Moment,
) -> Option<(&Row, Vec2)> {
    let samples = history.samples();
    let after = if moment_of(history.latest().tick) <= moment {
        samples.len()
    } else {
        samples.partition_point(|sample| moment_of(sample.tick) <= moment)
    };
    let from = &samples[after.checked_sub(1)?];
    let on_path =
        |index: Option<usize>| samples.get(index?).filter(|other| continuous(&from.row, &other.row));
    let pos = match on_path(Some(after)) {
        Some(to) if curve == Curve::Linear => straight(from, to, moment),
        Some(to) => {
            let before = on_path(after.checked_sub(2)).unwrap_or(from);
            let beyond = on_path(Some(after + 1)).unwrap_or(to);
            spline([before, from, to, beyond], moment)
        }
        None if after < samples.len() => position(&from.row),
        None => {
            let carried = (moment - moment_of(from.tick)).min(carry);
            position(&from.row) + velocity(&from.row).scaled(carried, MOMENTS)
        }
    };
    Some((&from.row, pos.limited(FARTHEST)))
}

/// How far `moment` is into the move from one sample to the next, and that move's length. A thing at rest is not
/// sent, so its move began only after the snapshot before `to`.
fn span(from: &Sample, to: &Sample, moment: Moment) -> (Moment, Moment) {
    let resting = velocity(&from.row) == Vec2::ZERO;
    let start = moment_of(if resting { from.tick.max(to.since) } else { from.tick });
    ((moment - start).max(0), (moment_of(to.tick) - start).max(1))
}

fn straight(from: &Sample, to: &Sample, moment: Moment) -> Vec2 {
    let (done, whole) = span(from, to, moment);
    position(&from.row) + (position(&to.row) - position(&from.row)).scaled(done, whole)
}

/// Catmull-Rom: a cubic through the middle two samples, heading at each from the one before to the one after.
fn spline([before, from, to, after]: [&Sample; 4], moment: Moment) -> Vec2 {
    let (done, whole) = span(from, to, moment);
    let tangent = |a: &Sample, b: &Sample| {
        (position(&b.row) - position(&a.row)).scaled(whole, moment_of(b.tick - a.tick).max(1))
    };
    let leaving = tangent(before, to);
    let arriving = tangent(from, after);
    let chord = position(&to.row) - position(&from.row);
    let times = |vector: Vec2| vector.scaled(done, whole);
    let cubic = leaving + arriving - chord * 2;
    position(&from.row) + times(times(times(cubic) + chord * 3 - leaving * 2 - arriving) + leaving)
}
