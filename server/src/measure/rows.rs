//! The world's ledger as the record's rows of shots and events.

use snapback_shared::sim::event::Impact;
use snapback_shared::sim::ledger::{Cause, Incident, IncidentKind, Shot, Species};
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{TICK_HZ, Tick, as_ms, tick_time};
use snapback_study::entries::{EventKind, EventRow};
use snapback_study::measures::{ShotPhase, ShotResult, ShotRow};

use super::{pixels, seconds};

pub(super) fn time_s(world: &World, tick: Tick) -> f64 {
    seconds(tick + world.played - 1 - world.tick)
}

fn species_name(world: &World, species: Species) -> String {
    match species {
        Species::Enemy(kind) => world.content.enemies[kind].name.clone(),
        Species::WeakPoint => "weak_point".into(),
        Species::Hero => "hero".into(),
    }
}

fn cause_name(world: &World, cause: Cause) -> String {
    match cause {
        Cause::Touch { kind, .. } => format!("{}_touch", world.content.enemies[kind].name),
        Cause::Bullet { kind, .. } => format!("{}_bullet", world.content.enemies[kind].name),
        Cause::Shot { weapon, .. } => format!("{}_shot", world.content.weapons[usize::from(weapon)].name),
        Cause::Fall => "fall".into(),
    }
}

/// Every shot. `warped` says which seats had time warp.
pub(crate) fn shot_rows(world: &World, warped: &[bool]) -> Vec<ShotRow> {
    let row = |shot: &Shot| {
        let hit = shot.impact.map(Impact::is_hit);
        let unwarped = if shot.rewind == 0 { hit } else { shot.unwarped_hit };
        ShotRow {
            seat: shot.seat,
            time_s: time_s(world, shot.tick),
            weapon: world.content.weapons[usize::from(shot.weapon)].name.clone(),
            scoped: shot.scoped,
            phase: if shot.boss_phase { ShotPhase::Boss } else { ShotPhase::Level },
            result: ShotResult::of(shot.impact),
            target_kind: shot.nearest.map(|target| species_name(world, target.species)),
            target_distance_px: shot.nearest.map(|target| pixels(target.distance)),
            target_speed_px_s: shot.nearest.map(|target| pixels(target.speed * TICK_HZ as i32)),
            rewind_ms: warped[shot.seat].then(|| as_ms(tick_time(shot.rewind))),
            rewind_clamped: warped[shot.seat].then_some(shot.clamped),
            warp_changed: hit
                .zip(unwarped)
                .filter(|_| warped[shot.seat])
                .map(|(hit, unwarped)| hit != unwarped),
        }
    };
    world.ledger.shots.iter().map(row).collect()
}

/// Every hit taken, death and kill.
pub(crate) fn event_rows(world: &World) -> Vec<EventRow> {
    let row = |incident: &Incident| {
        let (kind, cause, damage) = match incident.what {
            IncidentKind::Hit(cause, damage) => {
                (EventKind::Hit, cause_name(world, cause), Some(damage.into()))
            }
            IncidentKind::Death(cause) => (EventKind::Death, cause_name(world, cause), None),
            IncidentKind::Kill(species) => (EventKind::Kill, species_name(world, species), None),
        };
        let (x_px, y_px) = (pixels(incident.at.x), pixels(incident.at.y));
        EventRow {
            seat: incident.seat,
            time_s: time_s(world, incident.tick),
            kind,
            x_px,
            y_px,
            cause,
            damage,
            length_px: None,
        }
    };
    world.ledger.incidents.iter().map(row).collect()
}

/// A script's change, after the tick that was last played.
pub(crate) fn change_row(world: &World, seat: Seat, cause: String) -> EventRow {
    let at = world.heroes[seat].body.pos;
    let time_s = seconds(world.played.saturating_sub(1));
    let (x_px, y_px) = (pixels(at.x), pixels(at.y));
    EventRow { seat, time_s, kind: EventKind::Change, x_px, y_px, cause, damage: None, length_px: None }
}

/// The point that each of a seat's shots was aimed at.
pub(crate) fn aim_points(world: &World, seat: Seat) -> Vec<(f64, f64)> {
    let own = world.ledger.shots.iter().filter(|shot| shot.seat == seat);
    own.map(|shot| (pixels(shot.aim.x), pixels(shot.aim.y))).collect()
}
