//! The tables of what happened within rounds: shots and events.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::protocol::message::AttemptId;
use snapback_study::entries::Detail;

use super::column::*;

/// The details of one attempt at a time, each with the number of its seat's rows so far.
#[derive(Default)]
struct Details {
    attempt: AttemptId,
    seats: BTreeMap<usize, (Detail, usize)>,
}

impl Details {
    /// For a seat's next row, and that row's place among the seat's.
    fn next(
        &mut self,
        record: &Reader,
        attempt: &AttemptRecord,
        seat: usize,
    ) -> Result<(&Detail, usize), Error> {
        if self.attempt != attempt.id {
            self.attempt = attempt.id;
            self.seats.clear();
        }
        let (detail, rows) = match self.seats.entry(seat) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert((record.detail(attempt, seat)?, 0)),
        };
        *rows += 1;
        Ok((detail, *rows - 1))
    }
}

/// The columns that begin a row of `shots` or `events`.
fn moment_columns() -> Vec<Column> {
    who_columns().into_iter().chain(attempt_columns()).chain([time_column()]).collect()
}

pub(super) fn shots() -> Table {
    let mut columns = moment_columns();
    columns.extend([
        column("weapon", "", "The weapon's name.", |at| Some(at.shot?.weapon.clone())),
        column("scoped", "", "Whether it was fired through the scope.", |at| Some(at.shot?.scoped)),
        column("phase", "", "level or boss.", |at| Some(at.shot?.phase.name())),
        column(
            "result",
            "",
            "hit, weak_point (also a hit), miss, in_flight if the round ended first, or on the range no_target if it was fired between targets.",
            |at| Some(at.shot?.result.name()),
        ),
        column("target_kind", "", "The target nearest the aim: an enemy's name, weak_point or hero.", |at| {
            at.shot?.target_kind.clone()
        }),
        column("target_distance_px", "px", "That target's distance from the shooter.", |at| {
            at.shot?.target_distance_px
        }),
        column("target_speed_px_s", "px/s", "That target's speed.", |at| at.shot?.target_speed_px_s),
        column("rewind_ms", "ms", "How far the server rewound; empty without time warp.", |at| {
            at.shot?.rewind_ms
        }),
        column("rewind_clamped", "", "Whether the shooter had looked further back than that.", |at| {
            at.shot?.rewind_clamped
        }),
        column(
            "warp_changed",
            "",
            "Whether the rewind turned a miss into a hit, or a hit into a miss.",
            |at| at.shot?.warp_changed,
        ),
        round_trip_column(),
    ]);
    columns.extend(aim_columns().into_iter().chain([mock_column()]));
    Table {
        name: "shots",
        help: "one row for each shot by a hero",
        wanted: true,
        columns,
        rows: |session, each| {
            let mut details = Details::default();
            session.record.shots(|attempt, shot| {
                let (detail, index) = details.next(&session.record, attempt, shot.seat)?;
                let round_trip_ms = detail.round_trip_ms(shot.time_s);
                let aim = detail.aims.get(index).copied();
                each(&At { shot: Some(&shot), round_trip_ms, aim, ..At::play(session, attempt, shot.seat) })
            })
        },
    }
}

pub(super) fn events() -> Table {
    let cause = "For a hit or death: ENEMY_touch, ENEMY_bullet, WEAPON_shot or fall. For a kill: the enemy's name, weak_point or hero. \
                 For a fix-up: distance, hit, settle or reconcile. For a change: each KEY=VALUE that a script made new. \
                 For a sighting: first, second, together, or alone if the rival never saw this player in that encounter.";
    let mut columns = moment_columns();
    columns.extend([
        column("kind", "", "hit (taken), death, kill, fixup, change, sighting, or hit_in_cover, which repeats a hit with the place where the hero was drawn.", |at| Some(at.event?.kind.name())),
        column("x_px", "px", "Where, from the level's left edge.", |at| Some(at.event?.x_px)),
        column("y_px", "px", "Where, from the level's top.", |at| Some(at.event?.y_px)),
        column("cause", "", cause, |at| Some(at.event?.cause.clone())),
        column("damage", "health points", "The health that a hit took.", |at| at.event?.damage),
        column("length_px", "px", "A fix-up's length.", |at| at.event?.length_px),
        round_trip_column(),
        mock_column(),
    ]);
    Table {
        name: "events",
        help: "one row for each hit taken, death, kill, fix-up, scripted change and sighting of a rival",
        wanted: true,
        columns,
        rows: |session, each| {
            let mut details = Details::default();
            session.record.events(|attempt, event| {
                let (detail, _) = details.next(&session.record, attempt, event.seat)?;
                let round_trip_ms = detail.round_trip_ms(event.time_s);
                each(&At { event: Some(&event), round_trip_ms, ..At::play(session, attempt, event.seat) })
            })
        },
    }
}
