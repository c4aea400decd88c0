//! `adaptive`: near danger, where a wrong position costs most, the hero is drawn from a little way back along its
//! predicted path, nearer to where the server has it. The lead comes back once the way is clear.

use crate::client::timeline::Timeline;
use crate::physics::geometry::px;
use crate::physics::movement::Body;
use crate::time::{MOMENTS, Moment, Tick, moment_of};

/// At or within this distance from a threat, the most lead is given up.
const NEAR: i32 = px(96);
/// From this distance on, none is.
const CLEAR: i32 = px(224);
/// The most that is given up, so that the response always beats having no prediction.
const MOST_PCT: i32 = 75;
/// Lead given up in a tick: the hero is drawn at half speed.
const YIELDING: Moment = MOMENTS / 2;
/// Lead regained in a tick: the hero is drawn an eighth faster.
const REGAINING: Moment = MOMENTS / 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Restraint {
    given_up: Moment,
}

impl Restraint {
    /// Moves one tick toward what a threat at this distance calls for, out of `lead`.
    pub(super) fn step(&mut self, threat: Option<i32>, lead: Tick) {
        let danger_pct =
            threat.map_or(0, |distance| (CLEAR - distance.clamp(NEAR, CLEAR)) * MOST_PCT / (CLEAR - NEAR));
        let lead = moment_of(lead.min(crate::client::timeline::LENGTH / 2));
        let wanted = lead * danger_pct / 100;
        let change = (wanted - self.given_up).clamp(-REGAINING, YIELDING);
        self.given_up = (self.given_up + change).min(lead);
    }

    /// The predicted hero, that far back, and the newest input that it reflects.
    pub(super) fn body(&self, timeline: &Timeline) -> (Tick, Body) {
        let tick = timeline.latest.saturating_sub((self.given_up / MOMENTS) as Tick);
        let mut body = timeline[tick].body;
        let fraction = self.given_up % MOMENTS;
        if fraction > 0 {
            let earlier = timeline[tick.saturating_sub(1)].body.pos;
            body.pos += (earlier - body.pos).scaled(fraction, MOMENTS);
        }
        (tick, body)
    }
}
