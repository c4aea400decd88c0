//! What is recorded of the range's targets.

use snapback_shared::settings::Settings;
use snapback_shared::sim::World;
use snapback_shared::sim::event::Impact;
use snapback_shared::sim::mode::range::Shown;
use snapback_shared::time::{as_ms, tick_time};
use snapback_study::measures::range::{self, Showing, TargetRow};
use snapback_study::measures::{self, Measures, ShotRow, rounded};

use super::pixels;
use super::rows::time_s;

/// Every target.
pub(crate) fn target_rows(world: &World) -> Vec<TargetRow> {
    let missed = |&(shot, _): &(usize, i32)| !world.ledger.shots[shot].impact.is_some_and(Impact::is_hit);
    let row = |shown: &Shown| TargetRow {
        shown_s: time_s(world, shown.tick),
        size_px: shown.demand.size_px.into(),
        speed_px_s: shown.demand.speed_px_s.into(),
        distance_px: pixels(shown.distance),
        time_to_hit_ms: shown.end.filter(|&(_, hit)| hit).map(|(age, _)| rounded(as_ms(tick_time(age)))),
        timed_out: shown.end.is_some_and(|(_, hit)| !hit),
        shots: shown.shots,
        first_miss_px: shown.first_shot.filter(missed).map(|(_, distance)| pixels(distance)),
    };
    world.range.shown.iter().map(row).collect()
}

fn showings(world: &World) -> Vec<Showing> {
    let showing = |shown: &Shown| {
        let (age, hit) = shown.end.unwrap_or((world.tick - shown.tick, false));
        Showing { from_s: time_s(world, shown.tick), for_ms: rounded(as_ms(tick_time(age))), hit }
    };
    world.range.shown.iter().map(showing).collect()
}

/// Marks the shots at no target, if this is the range. They took the player's round trip and local delay to answer what the
/// server showed.
pub(crate) fn mark_shots_at_no_target(
    world: &World,
    settings: &Settings,
    measures: &Measures,
    shots: &mut [ShotRow],
) {
    if world.rules().targets {
        range::mark_shots_at_no_target(shots, &showings(world), settings, measures);
    }
}

/// The round's, if this is the range. They take a target that was hit or timed out.
pub(super) fn measures(world: &World) -> Measures {
    if !world.rules().targets {
        return Measures::default();
    }
    let mut ended = target_rows(world);
    ended.retain(|target| target.timed_out || target.time_to_hit_ms.is_some());
    let mean = |of: fn(&TargetRow) -> Option<f64>| measures::mean(ended.iter().filter_map(of)).map(rounded);
    Measures {
        targets_ended: Some(ended.len() as f64),
        targets_hit_pct: mean(|target| Some(if target.timed_out { 0.0 } else { 100.0 })),
        mean_time_to_hit_ms: mean(|target| target.time_to_hit_ms),
        time_per_hit_ms: (!ended.is_empty()).then(|| range::time_per_hit_ms(&showings(world))),
        shots_per_target: mean(|target| Some(target.shots.into())),
        difficulty_bits: mean(|target| target.time_to_hit_ms.map(|_| target.difficulty())),
        ..Measures::default()
    }
}
