//! A technique's `correct`, in the place of snap's rule: the hero moves at once, inputs are never replayed, and the script says where
//! it is put when the server's word comes.

use super::Scene;
use super::snap::{self, Snap};
use crate::physics::geometry::Vec2;
use crate::protocol::draw_log::{Fixup, FixupCause};
use crate::technique::{Hook, Record, Run};
use crate::time::tick_time;

/// Asks the script, on a newly received state or on word that the hero was `hurt_at` some place.
pub(super) fn correct(run: &mut Run, snap: &Snap, hurt_at: Option<Vec2>, scene: &mut Scene) -> Option<Fixup> {
    let latest = scene.timeline.latest;
    let predicted = scene.timeline[latest].body;
    let received = scene.confirmed.own.body;
    let is_at_rest = snap.is_at_rest(scene);
    let news = run
        .basics()
        .with_time("time_ms", tick_time(latest))
        .with("predicted", Record::of_body(&predicted))
        .with("received", Record::of_body(&received))
        .with("at_rest", is_at_rest)
        .with("life", i64::from(scene.confirmed.own.hero.life))
        .with("hurt", hurt_at.is_some())
        .with_point("hurt_at", hurt_at.unwrap_or(received.pos));
    let to = run.place(Hook::Correct, &[&news])?;
    let cause = match hurt_at {
        Some(_) => FixupCause::Hit,
        None if is_at_rest && !snap::is_far(scene) => FixupCause::Settle,
        None => FixupCause::Distance,
    };
    if to == received.pos {
        return snap::take_over(scene, cause);
    }
    scene.timeline[latest].body.pos = to;
    (to != predicted.pos).then_some(Fixup { from: predicted.pos, to, cause })
}
