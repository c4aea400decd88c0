//! Reads what a session keeps packed: its content, traces, replays and details.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;
use snapback_shared::content::{Content, Source};
use snapback_shared::net::trace::{LinkTrace, Measurement};
use snapback_shared::protocol::message::{AttemptId, unpack_content};
use snapback_shared::protocol::{decode, decompress};
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;
use snapback_study::entries::Detail;

use crate::insert::seat_number;
use crate::{AttemptRecord, Error, Reader, select, session_path};

/// The most that any of them may unpack to.
const MAX_UNPACKED_BYTES: usize = 512 << 20;

/// The unfinished session of this name. If there is none to be read, resuming it will say why.
pub fn unfinished_session(folder: &Path, name: &str) -> Option<Reader> {
    session_path(folder, name).and_then(|path| Reader::open(&path)).ok().filter(|reader| !reader.finished)
}

impl Reader {
    /// One seat's, unless its participant has withdrawn.
    pub fn detail(&self, attempt: &AttemptRecord, seat: Seat) -> Result<Detail, Error> {
        if attempt.seats[seat].withdrawn {
            return Ok(Detail::default());
        }
        let sql = "SELECT data FROM details WHERE attempt = ? AND seat = ?";
        let packed =
            self.db.query_row(sql, params![attempt.id, seat_number(seat)], |row| row.get::<_, Vec<u8>>(0));
        let Some(packed) = packed.optional().map_err(|error| Error::reading(&self.path, error))? else {
            return Ok(Detail::default());
        };
        let detail = decompress(&packed, MAX_UNPACKED_BYTES).and_then(|bytes| decode(&bytes));
        detail.map_err(|_| {
            Error::damaged(&self.path, format!("the details of attempt {} cannot be unpacked", attempt.id))
        })
    }

    /// The content's files.
    pub fn sources(&self) -> Result<Vec<Source>, Error> {
        let packed = self.db.query_row("SELECT content FROM plan", [], |row| row.get::<_, Vec<u8>>(0));
        let packed = packed.map_err(|error| Error::reading(&self.path, error))?;
        unpack_content(&packed).map_err(|_| Error::damaged(&self.path, "its content cannot be unpacked"))
    }

    /// The content that it was played with. This parses every file, so keep it for sessions of one design.
    pub fn content(&self) -> Result<Content, Error> {
        Content::read(self.sources()?).map_err(|problem| Error::damaged(&self.path, problem))
    }

    /// Its traces, by the value of the `trace` setting.
    pub fn all_traces(&self) -> Result<BTreeMap<String, LinkTrace>, Error> {
        let possible =
            |delays: &Vec<Micros>| !delays.is_empty() && delays.iter().all(|delay| delay.abs() < 1 << 40);
        let plain = self.unpack_traces("SELECT name, delays FROM traces", possible)?;
        let mut traces: BTreeMap<_, _> =
            plain.into_iter().map(|(name, delays)| (name, LinkTrace::Plain(delays.into()))).collect();
        let measured =
            self.unpack_traces("SELECT name, measurement FROM measured_traces", Measurement::is_sound)?;
        traces.extend(measured.into_iter().map(|(name, trace)| (name, LinkTrace::Measured(trace.into()))));
        Ok(traces)
    }

    fn unpack_traces<T: DeserializeOwned>(
        &self,
        sql: &str,
        sound: impl Fn(&T) -> bool,
    ) -> Result<Vec<(String, T)>, Error> {
        let rows = select::all(&self.db, sql, |row| Ok((row.get(0)?, row.get(1)?)));
        let unpack = |(name, packed): (String, Vec<u8>)| {
            let trace =
                decompress(&packed, MAX_UNPACKED_BYTES).and_then(|bytes| decode(&bytes)).ok().filter(&sound);
            Ok((name, trace.ok_or_else(|| Error::damaged(&self.path, "a trace cannot be unpacked"))?))
        };
        rows.map_err(|error| Error::reading(&self.path, error))?.into_iter().map(unpack).collect()
    }

    /// An attempt's replay, unless none was kept or one of its players has withdrawn.
    pub fn replay(&self, id: AttemptId) -> Result<Option<Vec<u8>>, Error> {
        self.unpack(id, 0)
    }

    /// Whether [`Reader::replay`] would give one.
    pub fn has_replay(&self, attempt: &AttemptRecord) -> Result<bool, Error> {
        let sql = "SELECT EXISTS (SELECT 1 FROM replays WHERE attempt = ? AND seat = 0)";
        let stored: bool = self
            .db
            .query_row(sql, [attempt.id], |row| row.get(0))
            .map_err(|error| Error::reading(&self.path, error))?;
        Ok(stored && attempt.seats.iter().all(|seat| !seat.withdrawn))
    }

    /// Like [`Reader::replay`], one seat's draw log.
    pub fn view(&self, id: AttemptId, seat: Seat) -> Result<Option<Vec<u8>>, Error> {
        self.unpack(id, seat_number(seat))
    }

    fn unpack(&self, id: AttemptId, seat: i64) -> Result<Option<Vec<u8>>, Error> {
        if self.attempt(id).is_none_or(|attempt| attempt.seats.iter().any(|seat| seat.withdrawn)) {
            return Ok(None);
        }
        let sql = "SELECT data FROM replays WHERE attempt = ? AND seat = ?";
        let packed = self.db.query_row(sql, params![id, seat], |row| row.get::<_, Vec<u8>>(0)).optional();
        let packed = packed.map_err(|error| Error::reading(&self.path, error))?;
        let unpacked = packed.map(|packed| decompress(&packed, MAX_UNPACKED_BYTES)).transpose();
        unpacked
            .map_err(|_| Error::damaged(&self.path, format!("the replay of attempt {id} cannot be unpacked")))
    }
}
