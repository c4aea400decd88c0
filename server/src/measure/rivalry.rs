//! What is measured between rivals: the kill difference, hits behind cover, and who saw whom first.

use std::ops::Range;

use snapback_shared::client::netcode::worlds::SAME_CUE;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::map::Map;
use snapback_shared::physics::movement::hit_box;
use snapback_shared::protocol::draw_log::Frame;
use snapback_shared::sim::ledger::{Cause, Incident, IncidentKind};
use snapback_shared::sim::sight::is_exposed;
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{Micros, SECOND, Tick, as_ms, tick_time};
use snapback_study::entries::{EventKind, EventRow, Logged};
use snapback_study::measures::{Measures, mean, rounded};

use super::{PositionHistory, pixels};

/// An encounter is over when neither has seen the other for this long, or for both their latencies if that is longer.
const LEAST_GAP: Micros = SECOND;

/// A seat's kills less those of its best rival.
pub(super) fn kill_difference(world: &World, seat: Seat) -> Option<f64> {
    let rivals = world.heroes.iter().enumerate().filter(|&(other, _)| other != seat && world.rules().rivals);
    let best = rivals.map(|(_, rival)| rival.tally.kills).max()?;
    Some(f64::from(world.heroes[seat].tally.kills) - f64::from(best))
}

fn row(
    seat: Seat,
    time: Micros,
    at: Vec2,
    kind: EventKind,
    cause: &str,
    history: &PositionHistory,
) -> EventRow {
    let play = history.play();
    EventRow {
        seat,
        time_s: rounded(as_ms(time.clamp(play.start, play.end) - play.start) / 1000.0),
        kind,
        x_px: pixels(at.x),
        y_px: pixels(at.y),
        cause: cause.into(),
        damage: None,
        length_px: None,
    }
}

/// Where the hero was drawn when the frame with this index showed a hit, if no line led there from `from`. It must be so in the
/// frame before too: a hero who steps out into a shot is not in cover.
fn covered_place(frames: &[(Frame, i32)], index: usize, from: Vec2, map: &Map) -> Option<Vec2> {
    let last_alive = frames.get(..index)?.iter().rposition(|(frame, _)| frame.life.is_some())?;
    let before = frames[last_alive].0;
    let of_life =
        |index: usize| frames.get(index).map(|&(frame, _)| frame).filter(|it| it.life == before.life);
    // A hit that kills is shown with no hero, who would have gone on as it did.
    let step =
        last_alive.checked_sub(1).and_then(of_life).map_or(Vec2::ZERO, |earlier| before.pos - earlier.pos);
    let then = of_life(index).unwrap_or(Frame { pos: before.pos + step, ..before });
    let is_covered = |frame: &Frame| !is_exposed(map, from, hit_box(frame.pos, frame.crouched));
    [before, then].iter().all(is_covered).then_some(before.pos)
}

/// A row for each hit that a seat took while its own screen had it in cover. `hurts` has each tick whose hit was shown, with the
/// index of the first frame to show it. A blast reaches round corners, and does not count.
pub(super) fn hits_behind_cover(
    frames: &[(Frame, i32)],
    hurts: &[(Tick, usize)],
    history: &PositionHistory,
    seat: Seat,
) -> Option<Vec<EventRow>> {
    let map = history.cover.as_ref()?;
    let in_cover = |incident: &Incident| {
        let IncidentKind::Hit(Cause::Shot { from, blast: 0, .. }, damage) = incident.what else {
            return None;
        };
        let gap = |&&(tick, _): &&(Tick, usize)| tick.abs_diff(incident.tick);
        let &(_, index) = hurts.iter().filter(|hurt| gap(hurt) <= SAME_CUE).min_by_key(gap)?;
        let at = covered_place(frames, index, from, map)?;
        let row = row(seat, tick_time(incident.tick), at, EventKind::HitInCover, "shot", history);
        Some(EventRow { damage: Some(damage.into()), ..row })
    };
    Some(history.incidents.iter().filter(|incident| incident.seat == seat).filter_map(in_cover).collect())
}

/// A stretch of time in which a seat's screen showed its rival.
#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    /// After tick 0.
    pub span: Range<Micros>,
    /// Where its own hero was drawn as that began.
    pub from: Vec2,
}

/// Each encounter, as the first sighting in it by each of the two seats.
fn encounters(sightings: [&[Sighting]; 2], gap: Micros) -> Vec<[Option<&Sighting>; 2]> {
    let mut all: Vec<(Seat, &Sighting)> =
        (0..2).flat_map(|seat| sightings[seat].iter().map(move |it| (seat, it))).collect();
    all.sort_by_key(|(_, sighting)| sighting.span.start);
    let mut encounters: Vec<[Option<&Sighting>; 2]> = Vec::new();
    let mut last_seen = Micros::MIN;
    for (seat, sighting) in all {
        if sighting.span.start > last_seen + gap {
            encounters.push([None; 2]);
        }
        last_seen = last_seen.max(sighting.span.end);
        if let Some(encounter) = encounters.last_mut() {
            encounter[seat].get_or_insert(sighting);
        }
    }
    encounters
}

/// For each of two seats: when it first saw the other in each encounter, and its mean lead in those in which both did.
pub(crate) fn who_saw_first(sightings: [&[Sighting]; 2], history: &PositionHistory) -> [Logged; 2] {
    let encounters = encounters(sightings, history.latencies.max(LEAST_GAP));
    [0, 1].map(|seat| {
        let mut leads = Vec::new();
        let mut events = Vec::new();
        for encounter in &encounters {
            let Some(own) = encounter[seat] else { continue };
            let lead = encounter[1 - seat].map(|other| other.span.start - own.span.start);
            let order = match lead {
                None => "alone",
                // Less than this comes of when in a tick each draws.
                Some(lead) if lead.abs() < tick_time(1) => "together",
                Some(1..) => "first",
                Some(_) => "second",
            };
            leads.extend(lead.map(as_ms));
            events.push(row(seat, own.span.start, own.from, EventKind::Sighting, order, history));
        }
        let measures = Measures { saw_first_ms: mean(leads).map(rounded), ..Measures::default() };
        Logged { id: history.attempt, seat, measures, events, view: None, play_started_unix_us: None }
    })
}
