//! The SQL that reads a session back.

use std::collections::BTreeMap;
use std::str::FromStr;

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result, Row};
use serde::de::DeserializeOwned;
use snapback_shared::protocol::computer::{Computer, System};
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::protocol::message::{AttemptId, Parting};
use snapback_shared::settings::Settings;
use snapback_shared::sim::{Outcome, Seat};
use snapback_study::entries::{
    Answer, EventRow, Header, PageRead, PageVisit, Person, Survey, Warning, parting_name,
};
use snapback_study::measures::ShotRow;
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
fn named<T: Copy>(text: String, choices: &[T], name: fn(T) -> &'static str) -> Result<T> {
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
    let partings = [Parting::Finished, Parting::Declined, Parting::Stopped, Parting::Dismissed];
    let parted = row.get::<_, Option<String>>("parted")?.map(|text| named(text, &partings, parting_name));
    Ok(ParticipantRecord {
        number: row.get("number")?,
        person: Person {
            id: row.get("id")?,
            named: row.get("named")?,
            seat: seat(row, "seat")?,
            kind: named(row.get("kind")?, &[PlayerKind::Human, PlayerKind::Bot], PlayerKind::name)?,
            token: large(row, "token")?.unwrap_or_default(),
        },
        consent: row.get("consent")?,
        joined_at: row.get("joined_at")?,
        tutored: row.get("tutored")?,
        parted: parted.transpose()?,
        withdrawn: row.get("withdrawn")?,
    })
}

pub(super) fn attempt(db: &Connection, row: &Row) -> Result<AttemptRecord> {
    let outcomes = [Outcome::Completed, Outcome::TimeUp, Outcome::GameOver, Outcome::Interrupted];
    let id: AttemptId = row.get("id")?;
    let mut seats = db.prepare_cached(
        "SELECT seats.*, withdrawn FROM seats JOIN participants ON id = participant WHERE attempt = ? ORDER BY seats.seat",
    )?;
    let seats = seats.query_map([id], |row| {
        Ok(SeatRecord {
            participant: row.get("participant")?,
            settings: Settings::from_stored(&Vec::from_iter(json::<BTreeMap<String, String>>(
                row, "settings",
            )?))
            .map_err(invalid)?,
            measures: json(row, "measures")?,
            logged: row.get("logged")?,
            withdrawn: row.get("withdrawn")?,
        })
    })?;
    Ok(AttemptRecord {
        id,
        round: row.get("round")?,
        attempt: row.get("attempt")?,
        slot: Slot { practice: row.get("practice")?, condition: row.get("condition")? },
        started_at: row.get("started_at")?,
        outcome: named(row.get("outcome")?, &outcomes, Outcome::name)?,
        checksum: large(row, "checksum")?,
        excluded_why: None,
        seats: seats.collect::<Result<_>>()?,
    })
}

pub(super) fn answer(row: &Row) -> Result<AnswerRecord> {
    let round = Survey::Round(row.get::<_, Option<_>>("attempt")?.unwrap_or_default());
    let answer = Answer {
        participant: row.get("participant")?,
        survey: named(row.get("survey")?, &[Survey::Background, round, Survey::Closing], Survey::name)?,
        question: row.get("question")?,
        value: row.get("value")?,
        took_ms: row.get("took_ms")?,
    };
    Ok(AnswerRecord { answer, at: row.get("answered_at")? })
}

pub(super) fn warning(row: &Row) -> Result<Warning> {
    let (round, attempt, seat) = (row.get("round")?, row.get("attempt")?, seat(row, "seat")?);
    Ok(Warning { round, attempt, seat, kind: row.get("kind")?, words: row.get("words")? })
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
        phase: row.get(5)?,
        result: row.get(6)?,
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
        kind: row.get(3)?,
        x_px: row.get(4)?,
        y_px: row.get(5)?,
        cause: row.get(6)?,
        damage: row.get(7)?,
        length_px: row.get(8)?,
    })
}

/// What a game ran in and on.
pub(super) type Platform = (ClientKind, Option<Computer>);

pub(super) fn client(row: &Row) -> Result<((AttemptId, u32), Platform)> {
    let in_browser = row.get::<_, String>("kind")? == ClientKind::Browser.name();
    let told = row.get::<_, Option<String>>("system")?.zip(row.get("display_hz")?);
    let computer = told.map(|(system, display_hz)| Computer { system: System::named(&system), display_hz });
    let kind = if in_browser { ClientKind::Browser } else { ClientKind::Native };
    Ok(((row.get("attempt")?, row.get("seat")?), (kind, computer)))
}
