//! Phantom hits: those whose source, on its way to the impact, never met the hero as this player saw it.

use snapback_shared::protocol::draw_log::Frame;
use snapback_shared::sim::Seat;
use snapback_shared::sim::flight::Flight;
use snapback_shared::sim::geometry::Rect;
use snapback_shared::sim::ledger::{Cause, Happening, Incident};
use snapback_shared::sim::movement::{FALL, hit_box};
use snapback_shared::time::{Tick, moment_of};

use super::Trail;

/// Whether the hero passed `test` in any frame that showed the world at `tick`. If no frame showed exactly that
/// tick, the hero is taken to have been anywhere between the frames on either side, give or take a tick's movement.
/// A tick that the client never came to show gives no ground for calling a hit a phantom.
fn seen(frames: &[Frame], tick: Tick, test: impl Fn(Rect) -> bool) -> bool {
    let drawn = |frame: &Frame| hit_box(frame.pos, frame.crouched);
    let (before, from) = frames.split_at(frames.partition_point(|frame| frame.shown < moment_of(tick)));
    match (before.last(), from.first()) {
        (_, None) => true,
        (_, Some(first)) if first.shown == moment_of(tick) => {
            from.iter().take_while(|frame| frame.shown == first.shown).map(drawn).any(test)
        }
        (last, Some(first)) => test(drawn(first).joined(drawn(last.unwrap_or(first))).grown(FALL / 2)),
    }
}

fn crossed(frames: &[Frame], flight: &Flight, until: Tick) -> bool {
    (flight.born + 1..=until).rev().any(|tick| {
        let (from, to) = flight.segment(tick - flight.born);
        seen(frames, tick, |hero| hero.grown(flight.radius).entry(from, to).is_some())
    })
}

fn met(frames: &[Frame], trail: &Trail, hit: &Incident, cause: Cause, earlier: &[Incident]) -> bool {
    match cause {
        Cause::Bullet { flight, .. } => crossed(frames, &flight, hit.tick),
        Cause::Shot { flight, at, blast, seen: tick, .. } => {
            // Shots are swept against a moving hero, which allows them a tick's movement.
            seen(frames, tick, |hero| {
                hero.grown(FALL).gap_to(at).within(blast + flight.map_or(0, |flight| flight.radius))
            }) || flight.is_some_and(|flight| crossed(frames, &flight, tick))
        }
        Cause::Touch { id, half, .. } => {
            // A meeting before this enemy's last hit on this hero explains that hit, and not this one too.
            let same = |other: &&Incident| {
                other.seat == hit.seat
                    && matches!(other.what, Happening::Hit(Cause::Touch { id: by, .. }, _) if by == id)
            };
            let since = earlier.iter().rev().find(same).map_or(trail.start, |last| last.tick + 1);
            let mut path =
                (since..=hit.tick).rev().filter_map(|tick| Some((tick, trail.find(tick, id)?.pos)));
            path.any(|(tick, centre)| seen(frames, tick, |hero| hero.overlaps(Rect { centre, half })))
        }
        Cause::Fall => true,
    }
}

/// How many of a seat's hits were phantoms, going by its frames.
pub fn count(frames: &[Frame], trail: &Trail, seat: Seat) -> usize {
    let incidents = trail.incidents.iter().enumerate().filter(|(_, incident)| incident.seat == seat);
    incidents.filter(|&(index, hit)| matches!(hit.what, Happening::Hit(cause, _) if !met(frames, trail, hit, cause, &trail.incidents[..index]))).count()
}
