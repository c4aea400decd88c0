//! The SQL that stores a session's beginning and each of its entries.

use rusqlite::{Connection, Params, params};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::protocol::message::{AttemptId, pack_content};
use snapback_shared::protocol::step::Exit;
use snapback_shared::protocol::{compress, encode};
use snapback_shared::sim::Seat;
use snapback_study::entries::{
    Ended, Entry, EventRow, Header, PageRead, RULES_VERSION, SeatStart, Started, Survey, Warning,
};
use snapback_study::measures::Measures;
use snapback_study::plan::{Design, Plan};

use crate::error::Failure;

/// A seat as it is stored: counted from 1.
pub(super) fn seat_number(seat: Seat) -> i64 {
    seat as i64 + 1
}

/// A way of ending as it is stored. Whether someone who stayed was released, or inattentive, follows from the session.
pub fn parted(exit: Exit) -> &'static str {
    if exit.stayed() { Exit::Finished.name() } else { exit.name() }
}

/// Runs a statement that must change one row.
fn one(db: &Connection, sql: &str, values: impl Params) -> Result<(), Failure> {
    match db.prepare_cached(sql)?.execute(values)? {
        1 => Ok(()),
        _ => Err(format!("an entry is about something that the record lacks ({sql})").into()),
    }
}

pub(super) fn session(
    db: &Connection,
    header: &Header,
    plan: &Plan,
    now: Option<String>,
) -> Result<(), Failure> {
    let transaction = db.unchecked_transaction()?;
    let Header { id, name, code, seed, row, schedule, pilot, simulated } = header;
    let schedule = serde_json::to_string(schedule)?;
    let version = env!("CARGO_PKG_VERSION");
    one(
        db,
        "INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, 0)",
        params![id, name, code, seed.to_string(), row, schedule, pilot, simulated, version, now],
    )?;
    let design = serde_json::to_string(&plan.design())?;
    let content = pack_content(&plan.content);
    one(
        db,
        "INSERT INTO plan VALUES (?, ?, ?, ?)",
        params![plan.name, plan.text_to_store(), design, content],
    )?;
    for (name, trace) in plan.all_traces() {
        let (table, encoded) = match &trace {
            LinkTrace::Plain(delays) => ("traces", encode(&&delays[..])),
            LinkTrace::Measured(measurement) => ("measured_traces", encode(&**measurement)),
        };
        one(db, &format!("INSERT INTO {table} VALUES (?, ?)"), params![name, compress(&encoded)])?;
    }
    Ok(transaction.commit()?)
}

/// Replaces the design, for what a plan may change while its session runs.
pub(super) fn design(db: &Connection, design: &Design) -> Result<(), Failure> {
    one(db, "UPDATE plan SET design = ?", [serde_json::to_string(design)?])
}

/// Stores entries in one transaction.
pub(super) fn entries(db: &Connection, entries: &[Entry], now: Option<&str>) -> Result<(), Failure> {
    let transaction = db.unchecked_transaction()?;
    for each in entries {
        entry(db, each, now)?;
    }
    one(db, "UPDATE session SET entries = entries + ?", [entries.len() as i64])?;
    Ok(transaction.commit()?)
}

fn entry(db: &Connection, entry: &Entry, now: Option<&str>) -> Result<(), Failure> {
    match entry {
        Entry::Dealt { row, schedule } => one(
            db,
            "UPDATE session SET square_row = ?, schedule = ?",
            params![row, serde_json::to_string(schedule)?],
        ),
        Entry::Joined(person, consent) => {
            let seat = seat_number(person.seat);
            let token = person.token.to_string();
            let agent = person.agent.as_ref().map(|agent| &agent.name);
            let version = person.agent.as_ref().and_then(|agent| agent.version.as_ref());
            one(
                db,
                "INSERT INTO participants (id, named, seat, kind, token, consent, joined_at, agent, agent_version)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![person.id, person.named, seat, person.kind.name(), token, consent, now, agent, version],
            )
        }
        Entry::Rejoined(id, token) => {
            one(db, "UPDATE participants SET token = ? WHERE id = ?", [&token.to_string(), id])
        }
        Entry::Tutored(id) => one(db, "UPDATE participants SET tutored = 1 WHERE id = ?", [id]),
        Entry::Parted(id, exit) => {
            one(db, "UPDATE participants SET parted = ? WHERE id = ?", [parted(*exit), id])
        }
        Entry::Answered(answer) => {
            let attempt = if let Survey::Round(id) = answer.survey { Some(id) } else { None };
            let survey = answer.survey.name();
            one(
                db,
                "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    answer.participant,
                    survey,
                    attempt,
                    answer.question,
                    answer.value,
                    answer.took_ms,
                    now
                ],
            )
        }
        Entry::Started(attempt) => started(db, attempt, now),
        Entry::Ended(attempt) => ended(db, attempt),
        Entry::Logged(log) => {
            let seat = seat_number(log.seat);
            measures(db, log.id, log.seat, &log.measures)?;
            one(db, "UPDATE seats SET logged = 1 WHERE attempt = ? AND seat = ?", params![log.id, seat])?;
            if let Some(unix_us) = log.play_started_unix_us {
                let sql = "UPDATE clients SET play_started_unix_us = ? WHERE attempt = ? AND seat = ?";
                db.execute(sql, params![unix_us, log.id, seat])?;
            }
            events(db, log.id, &log.events)?;
            replay(db, log.id, seat, log.view.as_deref())
        }
        Entry::Acted(action) => {
            one(db, "INSERT INTO actions VALUES (NULL, ?, ?)", params![serde_json::to_string(action)?, now])
        }
        Entry::Warned(Warning { round, attempt, seat, kind, words }) => one(
            db,
            "INSERT INTO warnings VALUES (?, ?, ?, ?, ?)",
            params![round, attempt, seat_number(*seat), kind.name(), words],
        ),
        Entry::Read(PageRead { participant, visit, took_ms }) => one(
            db,
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?)",
            params![participant, visit.page, visit.round, visit.attempt, took_ms],
        ),
        Entry::Finished => {
            db.execute("UPDATE participants SET token = NULL", [])?;
            one(db, "UPDATE session SET finished = 1, finished_at = ?, code = ''", [now])
        }
    }
}

fn started(db: &Connection, started: &Started, now: Option<&str>) -> Result<(), Failure> {
    let Started { id, round, attempt, slot, seats } = started;
    one(
        db,
        "INSERT INTO attempts (id, round, attempt, practice, condition, started_at, rules_version) VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![id, round, attempt, slot.practice, slot.condition, now, RULES_VERSION],
    )?;
    for (seat, SeatStart { participant, settings, client, computer }) in seats.iter().enumerate() {
        let seat = seat_number(seat);
        let settings = serde_json::Value::from_iter(settings.pairs()).to_string();
        one(
            db,
            "INSERT INTO seats (attempt, seat, participant, settings) VALUES (?, ?, ?, ?)",
            params![id, seat, participant, settings],
        )?;
        let (system, display_hz) = computer.map(|it| (it.system.name(), it.display_hz)).unzip();
        one(
            db,
            "INSERT INTO clients VALUES (?, ?, ?, ?, ?, NULL)",
            params![id, seat, client.name(), system, display_hz],
        )?;
    }
    Ok(())
}

fn ended(db: &Connection, ended: &Ended) -> Result<(), Failure> {
    let id = ended.id;
    let checksum = ended.checksum.to_string();
    one(
        db,
        "UPDATE attempts SET outcome = ?, checksum = ? WHERE id = ?",
        params![ended.outcome.name(), checksum, id],
    )?;
    for (seat, measured) in ended.measures.iter().enumerate() {
        measures(db, id, seat, measured)?;
    }
    for (seat, detail) in ended.details.iter().enumerate() {
        one(
            db,
            "INSERT INTO details VALUES (?, ?, ?)",
            params![id, seat_number(seat), compress(&encode(detail))],
        )?;
    }
    let mut insert = db.prepare_cached("INSERT INTO shots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for shot in &ended.shots {
        insert.execute(params![
            id,
            seat_number(shot.seat),
            shot.time_s,
            shot.weapon,
            shot.scoped,
            shot.phase.name(),
            shot.result.name(),
            shot.target_kind,
            shot.target_distance_px,
            shot.target_speed_px_s,
            shot.rewind_ms,
            shot.rewind_clamped,
            shot.warp_changed,
        ])?;
    }
    events(db, id, &ended.events)?;
    replay(db, id, 0, ended.replay.as_deref())
}

/// Merges measures into a seat's.
fn measures(db: &Connection, id: AttemptId, seat: Seat, measures: &Measures) -> Result<(), Failure> {
    one(
        db,
        "UPDATE seats SET measures = json_patch(measures, ?) WHERE attempt = ? AND seat = ?",
        params![serde_json::to_string(measures)?, id, seat_number(seat)],
    )
}

fn events(db: &Connection, id: AttemptId, events: &[EventRow]) -> Result<(), Failure> {
    let mut insert = db.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for EventRow { seat, time_s, kind, x_px, y_px, cause, damage, length_px } in events {
        insert.execute(params![
            id,
            seat_number(*seat),
            time_s,
            kind.name(),
            x_px,
            y_px,
            cause,
            damage,
            length_px
        ])?;
    }
    Ok(())
}

fn replay(db: &Connection, id: AttemptId, seat: i64, bytes: Option<&[u8]>) -> Result<(), Failure> {
    let Some(bytes) = bytes else { return Ok(()) };
    one(db, "INSERT INTO replays VALUES (?, ?, ?)", params![id, seat, compress(bytes)])
}
