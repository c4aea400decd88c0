//! The aiming range's table: its targets.

use snapback_shared::sim::mode::Mode;
use snapback_study::measures::range::{PointPx, TargetRow};

use super::column::*;
use super::inventory::Inventory;

/// The columns `NAME_x_px` and `NAME_y_px`.
fn coordinates(name: &str, what: &str, point: fn(&TargetRow) -> Option<PointPx>) -> [Column; 2] {
    [
        column(&format!("{name}_x_px"), "px", &format!("From the left edge to {what}."), move |at| {
            point(at.target?).map(|(x, _)| x)
        }),
        column(&format!("{name}_y_px"), "px", &format!("From the top to {what}."), move |at| {
            point(at.target?).map(|(_, y)| y)
        }),
    ]
}

pub(super) fn targets(inventory: &Inventory) -> Table {
    let mut columns: Vec<_> = who_columns().into_iter().chain(attempt_columns()).collect();
    columns.extend([
        column("target", "", "Its place among the round's targets, from 1.", |at| at.target_number),
        column("shown_s", "s", "When it appeared, since the start of play.", |at| Some(at.target?.shown_s)),
        column("size_px", "px", "Its width; it is square.", |at| Some(at.target?.size_px)),
        column("speed_px_s", "px/s", "Its speed.", |at| Some(at.target?.speed_px_s)),
        column("distance_px", "px", "From the pointer to its centre, as it appeared.", |at| {
            Some(at.target?.distance_px)
        }),
        column("hit", "", "Whether it was hit.", |at| Some(at.target?.time_to_hit_ms.is_some())),
        column(
            "time_to_hit_ms",
            "ms",
            "From its appearing to its being hit, by the server's clock, so with the round trip.",
            |at| at.target?.time_to_hit_ms,
        ),
        column("shots", "count", "Shots fired while it was there.", |at| Some(at.target?.shots)),
        column(
            "first_miss_px",
            "px",
            "If the first shot missed, how far its aim was from the target's centre.",
            |at| at.target?.first_miss_px,
        ),
        column(
            "timed_out",
            "",
            "Whether its time ran out. One that is not hit, missed or timed out outlasted the round.",
            |at| Some(at.target?.timed_out),
        ),
        column("rtt_ms", "ms", "For a target, the round trip when it appeared.", |at| at.round_trip_ms),
        mock_column(),
        column("missed", "", "Whether all the shots that target_shots allows for it missed.", |at| {
            Some(at.target?.missed)
        }),
        column("first_shot_ms", "ms", "From its appearing to the first shot, by the server's clock.", |at| {
            Some(at.target?.first_shot?.after_ms)
        }),
    ]);
    columns.extend(coordinates("target_start", "the target's centre as it appeared", |target| target.start));
    columns
        .extend(coordinates("pointer_start", "the pointer as the target appeared", |target| target.pointer));
    columns.extend(coordinates(
        "target_at_shot",
        "the centre that the first shot was judged against",
        |target| Some(target.first_shot?.target),
    ));
    columns.extend(coordinates("aim_at_shot", "the point that the first shot was aimed at", |target| {
        Some(target.first_shot?.aim)
    }));
    Table {
        name: "targets",
        help: "one row for each target on the range",
        wanted: inventory.modes.contains(&Mode::Range),
        columns,
        rows: |session, each| {
            for attempt in &session.record.attempts {
                for seat in 0..attempt.seats.len() {
                    let detail = session.record.detail(attempt, seat)?;
                    for (number, target) in (1..).zip(&detail.targets) {
                        let round_trip_ms = detail.round_trip_ms(target.shown_s);
                        each(&At {
                            target_number: Some(number),
                            target: Some(target),
                            round_trip_ms,
                            ..At::play(session, attempt, seat)
                        })?;
                    }
                }
            }
            Ok(())
        },
    }
}
