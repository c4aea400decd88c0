//! What is recorded of the range's targets.

use snapback_shared::physics::geometry::Vec2;
use snapback_shared::settings::Settings;
use snapback_shared::sim::World;
use snapback_shared::sim::event::Impact;
use snapback_shared::sim::mode::range::{Fate, Shown};
use snapback_shared::time::{as_ms, tick_time};
use snapback_study::measures::range::{self, FirstShot, Showing, TargetRow};
use snapback_study::measures::{self, Measures, ShotRow, rounded};

use super::pixels;
use super::rows::time_s;

/// Every target.
pub(crate) fn target_rows(world: &World) -> Vec<TargetRow> {
    let point = |at: Vec2| (pixels(at.x), pixels(at.y));
    let in_ms = |ticks| rounded(as_ms(tick_time(ticks)));
    let row = |shown: &Shown| {
        let first = shown.first_shot.map(|(shot, centre)| (&world.ledger.shots[shot], centre));
        let miss = first.filter(|(shot, _)| !shot.impact.is_some_and(Impact::is_hit));
        let age_if = |wanted: Fate| shown.end.filter(|&(_, fate)| fate == wanted).map(|(age, _)| age);
        TargetRow {
            shown_s: time_s(world, shown.tick),
            size_px: shown.demand.size_px.into(),
            speed_px_s: shown.demand.speed_px_s.into(),
            distance_px: pixels((shown.place - shown.pointer).length()),
            time_to_hit_ms: age_if(Fate::Hit).map(in_ms),
            timed_out: age_if(Fate::TimedOut).is_some(),
            shots: shown.shots,
            first_miss_px: miss.map(|(shot, centre)| pixels((shot.aim - centre).length())),
            missed: age_if(Fate::Missed).is_some(),
            start: Some(point(shown.place)),
            pointer: Some(point(shown.pointer)),
            first_shot: first.map(|(shot, centre)| FirstShot {
                after_ms: in_ms(shot.tick - shown.tick),
                target: point(centre),
                aim: point(shot.aim),
            }),
        }
    };
    world.range.shown.iter().map(row).collect()
}

fn showings(world: &World) -> Vec<Showing> {
    let showing = |shown: &Shown| {
        let age = shown.end.map_or(world.tick - shown.tick, |(age, _)| age);
        let hit = shown.end.is_some_and(|(_, fate)| fate == Fate::Hit);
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

/// The round's, if this is the range. They take a target that has ended.
pub(super) fn measures(world: &World) -> Measures {
    if !world.rules().targets {
        return Measures::default();
    }
    let mut ended = target_rows(world);
    ended.retain(TargetRow::has_ended);
    let mean = |of: fn(&TargetRow) -> Option<f64>| measures::mean(ended.iter().filter_map(of)).map(rounded);
    Measures {
        targets_ended: Some(ended.len() as f64),
        targets_hit_pct: mean(|target| Some(100.0 * f64::from(target.time_to_hit_ms.is_some()))),
        timed_out_pct: mean(|target| Some(100.0 * f64::from(target.timed_out))),
        mean_time_to_hit_ms: mean(|target| target.time_to_hit_ms),
        time_per_hit_ms: (!ended.is_empty()).then(|| range::time_per_hit_ms(&showings(world))),
        shots_per_target: mean(|target| Some(target.shots.into())),
        difficulty_bits: mean(|target| (!target.timed_out).then(|| target.difficulty())),
        ..range::selection_measures(&ended)
    }
}
