//! The `trajectories` table, which is read from the replays, one round at a time.

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::protocol::draw_log::{DrawLog, Frame, Item};
use snapback_shared::protocol::replay::{Cursor, Replay};
use snapback_shared::protocol::rows::{ENTITIES, HeroState, RowId};
use snapback_shared::time::{TICK_HZ, tick_time};

use super::Options;
use super::column::*;
use super::session::Session;

/// One hero in one tick.
pub(super) struct Moment {
    pub time_s: f64,
    hero: HeroState,
    drawn: Option<Vec2>,
}

fn pixels(units: i32) -> f64 {
    f64::from(units) / f64::from(UNITS)
}

/// Whether its seats had heroes, and played any tick.
fn has_heroes(attempt: &AttemptRecord) -> bool {
    attempt.seats[0].settings.watched_track().is_none()
        && attempt.seats.iter().any(|seat| seat.measures.played_s > Some(0.0))
}

/// How many of a session's rounds have no rows for want of a replay.
pub(super) fn lacking(record: &Reader) -> Result<usize, Error> {
    let played = record.attempts.iter().filter(|attempt| has_heroes(attempt));
    played.map(|attempt| Ok(usize::from(!record.has_replay(attempt)?))).sum()
}

fn rows(session: &Session, attempt: &AttemptRecord, content: &Content, each: Each) -> Result<(), Error> {
    let record = &session.record;
    let damaged =
        |_| Error::damaged(&record.path, format!("the replay of attempt {} cannot be read", attempt.id));
    let Some(bytes) = record.replay(attempt.id)? else { return Ok(()) };
    let replay = Replay::read(&bytes).map_err(damaged)?;
    let mut seats = Vec::new();
    for seat in 0..attempt.seats.len().min(replay.origin.seats.len()) {
        let mut frames: Vec<Frame> = Vec::new();
        if let Some(log) = record.view(attempt.id, seat)? {
            DrawLog::read(&log, |item| {
                if let Item::Frame(frame) = item {
                    frames.push(frame);
                }
            })
            .map_err(damaged)?;
        }
        seats.push((frames, record.detail(attempt, seat)?));
    }
    let mut cursor = Cursor::new(&replay);
    while cursor.advance(&replay, content).map_err(damaged)? {
        let still = &cursor.still;
        let time_s = f64::from(cursor.played - 1) / f64::from(TICK_HZ);
        for (seat, (frames, detail)) in seats.iter().enumerate() {
            let Some((_, row)) = still.rows.iter().find(|(id, _)| *id == ENTITIES + seat as RowId) else {
                continue;
            };
            let on_screen =
                frames[..frames.partition_point(|frame| frame.time <= tick_time(still.tick))].last();
            let moment = Moment {
                time_s: (time_s * 1000.0).round() / 1000.0,
                hero: HeroState::from_row(row, content.weapons.len()),
                drawn: on_screen.filter(|frame| frame.life.is_some()).map(|frame| frame.pos),
            };
            let command = Some(still.commands[seat]).filter(|command| command.present);
            each(&At {
                tick: Some(&moment),
                aim: command.map(|command| (pixels(command.aim.x), pixels(command.aim.y))),
                round_trip_ms: detail.round_trip_ms(time_s),
                ..At::play(session, attempt, seat)
            })?;
        }
    }
    Ok(())
}

pub(super) fn table(options: &Options) -> Table {
    let mut columns: Vec<_> = who_columns().into_iter().chain(attempt_columns()).collect();
    let drawn = |from: &str| {
        format!("Where the frame that was on screen then had the hero's feet, from the level's {from}.")
    };
    columns.extend([
        time_column(),
        column(
            "x_px",
            "px",
            "In a tick, where the server had the hero's feet, from the level's left edge.",
            |at| Some(pixels(at.tick?.hero.pos.x)),
        ),
        column(
            "y_px",
            "px",
            "In a tick, where the server had the hero's feet, from the level's top.",
            |at| Some(pixels(at.tick?.hero.pos.y)),
        ),
        column("drawn_x_px", "px", &drawn("left edge"), |at| Some(pixels(at.tick?.drawn?.x))),
        column("drawn_y_px", "px", &drawn("top"), |at| Some(pixels(at.tick?.drawn?.y))),
    ]);
    columns.extend(aim_columns());
    columns.extend([
        round_trip_column(),
        column("alive", "", "Whether the hero was alive on the server.", |at| Some(at.tick?.hero.alive)),
        mock_column(),
    ]);
    Table {
        name: "trajectories",
        help: "one row for each seat in each tick of each round that has a replay",
        wanted: options.trajectories,
        columns,
        rows: |session, each| {
            let content = session.record.content()?;
            for attempt in session.record.attempts.iter().filter(|attempt| has_heroes(attempt)) {
                rows(session, attempt, &content, each)?;
            }
            Ok(())
        },
    }
}
