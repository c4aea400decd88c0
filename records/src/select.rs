//! The SQL that reads a session back.

use std::collections::BTreeMap;
use std::str::FromStr;

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result, Row};
use serde::de::DeserializeOwned;
use snapback_shared::protocol::computer::{Computer, System};
use snapback_shared::protocol::greeting::{AgentId, ClientKind, PlayerKind};
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::Settings;
use snapback_shared::sim::{Outcome, Seat};
use snapback_study::entries::{
    Answer, EventKind, EventRow, Header, PageRead, PageVisit, Person, Survey, Warning, WarningKind,
};
use snapback_study::measures::{ShotPhase, ShotResult, ShotRow};
use snapback_study::plan::Slot;

use crate::rows::{AnswerRecord, AttemptRecord, ParticipantRecord, SeatRecord};

pub(super) fn all<T>(db: &Connection, sql: &str, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
    db.prepare(sql)?.query_map([], read)?.collect()
}

fn invalid(cause: impl ToString) -> Error {
    Error::FromSqlConversionFailure(0, Type::Text, cause.to_string().into())
}

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| invalid(format!("`{column}`: {error}")))
}

/// A number too large for SQLite, which is stored as text.
fn large<T: FromStr>(row: &Row, column: &str) -> Result<Option<T>> {
    let parse = |text: String| text.parse().map_err(|_| invalid(format!("`{column}` is no number")));
    row.get::<_, Option<String>>(column)?.map(parse).transpose()
}

/// The one of `choices` whose name is stored.
fn named<T: Copy>(text: &str, choices: &[T], name: fn(T) -> &'static str) -> Result<T> {
    let found = choices.iter().copied().find(|&choice| name(choice) == text);
    found.ok_or_else(|| invalid(format!("it has the unknown word `{text}`")))
}

pub(super) fn seat(row: &Row, column: impl rusqlite::RowIndex) -> Result<Seat> {
    Seat::from(row.get::<_, u8>(column)?).checked_sub(1).ok_or_else(|| invalid("it has a seat 0"))
}

pub(super) fn header(row: &Row) -> Result<Header> {
    Ok(Header {
        id: row.get("id")?,
        name: row.get("name")?,
        code: row.get("code")?,
        seed: large(row, "seed")?.unwrap_or_default(),
        row: row.get("square_row")?,
        schedule: json(row, "schedule")?,
        pilot: row.get("pilot")?,
        simulated: row.get("simulated")?,
    })
}

pub(super) fn participant(row: &Row) -> Result<ParticipantRecord> {
    let exit = row.get::<_, Option<String>>("parted")?.map(|text| named(&text, &Exit::ALL, Exit::name));
    let version = row.get("agent_version")?;
    Ok(ParticipantRecord {
        number: row.get("number")?,
        person: Person {
            id: row.get("id")?,
            named: row.get("named")?,
            seat: seat(row, "seat")?,
            kind: named(
                row.get_ref("kind")?.as_str()?,
                &[PlayerKind::Human, PlayerKind::Bot],
                PlayerKind::name,
            )?,
            token: large(row, "token")?.unwrap_or_default(),
            agent: row.get::<_, Option<String>>("agent")?.map(|name| AgentId { name, version }),
        },
        consent: row.get("consent")?,
        joined_at: row.get("joined_at")?,
        tutored: row.get("tutored")?,
        exit: exit.transpose()?,
        withdrawn: row.get("withdrawn")?,
    })
}

fn seat_record(row: &Row) -> Result<SeatRecord> {
    let in_browser = row.get_ref("client")?.as_str_or_null()? == Some(ClientKind::Browser.name());
    let computer = row.get_ref("system")?.as_str_or_null()?.zip(row.get("display_hz")?);
    let participant = row.get("participant")?;
    let settings: BTreeMap<String, String> = json(row, "settings")?;
    Ok(SeatRecord {
        client: if in_browser { ClientKind::Browser } else { ClientKind::Native },
        computer: computer.map(|(system, display_hz)| Computer { system: System::named(system), display_hz }),
        participant,
        settings: Settings::from_stored(&Vec::from_iter(settings)).map_err(invalid)?,
        measures: json(row, "measures")?,
        logged: row.get("logged")?,
        play_started_unix_us: row.get("play_started_unix_us")?,
        withdrawn: row.get("withdrawn")?,
    })
}

pub(super) fn attempt(db: &Connection, row: &Row) -> Result<AttemptRecord> {
    let outcomes = [Outcome::Completed, Outcome::TimeUp, Outcome::GameOver, Outcome::Interrupted];
    let id: AttemptId = row.get("id")?;
    let mut seats = db.prepare_cached(
        "SELECT seats.*, withdrawn, clients.kind AS client, system, display_hz, play_started_unix_us
         FROM seats JOIN participants ON id = participant
         LEFT JOIN clients ON (clients.attempt, clients.seat) = (seats.attempt, seats.seat)
         WHERE seats.attempt = ? ORDER BY seats.seat",
    )?;
    let seats = seats.query_map([id], seat_record)?;
    Ok(AttemptRecord {
        id,
        round: row.get("round")?,
        attempt: row.get("attempt")?,
        slot: Slot { practice: row.get("practice")?, condition: row.get("condition")? },
        rules_version: row.get("rules_version")?,
        started_at: row.get("started_at")?,
        outcome: named(row.get_ref("outcome")?.as_str()?, &outcomes, Outcome::name)?,
        checksum: large(row, "checksum")?,
        excluded_why: None,
        seats: seats.collect::<Result<_>>()?,
    })
}

pub(super) fn answer(row: &Row) -> Result<AnswerRecord> {
    let round = Survey::Round(row.get::<_, Option<_>>("attempt")?.unwrap_or_default());
    let answer = Answer {
        participant: row.get("participant")?,
        survey: named(
            row.get_ref("survey")?.as_str()?,
            &[Survey::Background, round, Survey::Closing],
            Survey::name,
        )?,
        question: row.get("question")?,
        value: row.get("value")?,
        took_ms: row.get("took_ms")?,
    };
    Ok(AnswerRecord { answer, at: row.get("answered_at")? })
}

pub(super) fn warning(row: &Row) -> Result<Warning> {
    Ok(Warning {
        round: row.get("round")?,
        attempt: row.get("attempt")?,
        seat: seat(row, "seat")?,
        kind: named(row.get_ref("kind")?.as_str()?, &WarningKind::ALL, WarningKind::name)?,
        words: row.get("words")?,
    })
}

pub(super) fn page(row: &Row) -> Result<PageRead> {
    let visit = PageVisit { page: row.get("page")?, round: row.get("round")?, attempt: row.get("attempt")? };
    Ok(PageRead { participant: row.get("participant")?, visit, took_ms: row.get("took_ms")? })
}

// Shots and events are many, so their columns go by position.

pub(super) fn shot(row: &Row) -> Result<ShotRow> {
    Ok(ShotRow {
        seat: seat(row, 1)?,
        time_s: row.get(2)?,
        weapon: row.get(3)?,
        scoped: row.get(4)?,
        phase: named(row.get_ref(5)?.as_str()?, &ShotPhase::ALL, ShotPhase::name)?,
        result: named(row.get_ref(6)?.as_str()?, &ShotResult::ALL, ShotResult::name)?,
        target_kind: row.get(7)?,
        target_distance_px: row.get(8)?,
        target_speed_px_s: row.get(9)?,
        rewind_ms: row.get(10)?,
        rewind_clamped: row.get(11)?,
        warp_changed: row.get(12)?,
    })
}

pub(super) fn event(row: &Row) -> Result<EventRow> {
    Ok(EventRow {
        seat: seat(row, 1)?,
        time_s: row.get(2)?,
        kind: named(row.get_ref(3)?.as_str()?, &EventKind::ALL, EventKind::name)?,
        x_px: row.get(4)?,
        y_px: row.get(5)?,
        cause: row.get(6)?,
        damage: row.get(7)?,
        length_px: row.get(8)?,
    })
}
