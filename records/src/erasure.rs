//! What a withdrawal changes in one session's file.

use std::fmt;
use std::path::PathBuf;

use rusqlite::{Connection, MAIN_DB, params};
use snapback_study::entries::Action;

use crate::error::{Error, Failure};
use crate::file::{self, ENDING};
use crate::mentions::{replaced, without_id};
use crate::publish::Claim;
use crate::withdrawn::{ERASED_NOTE, add_to_list, names, placeholder};
use crate::{ParticipantRecord, Reader, migrate};

/// What one file holds of a person. It displays as what would go.
#[derive(Debug)]
pub(super) struct Erasure {
    pub path: PathBuf,
    pub session: String,
    pub session_id: String,
    pub id: String,
    /// `None` in a file that only mentions them.
    pub participant: Option<ParticipantRecord>,
    rounds: usize,
    answers: usize,
    /// The notes that name them, each with its position among the actions.
    notes: Vec<(usize, String)>,
    /// The other players' free texts that name them, each with what it becomes.
    texts: Vec<(String, String)>,
    /// What the session and its file are then called, where those names hold the id.
    new_name: Option<String>,
    pub new_path: Option<PathBuf>,
}

impl Erasure {
    pub(crate) fn of(reader: &Reader, id: &str, participant: Option<&ParticipantRecord>) -> Self {
        let id = participant.map_or(id, |known| &known.person.id);
        let mut notes = Vec::new();
        for (index, done) in reader.actions.iter().enumerate() {
            if let Action::Note { text } = &done.action
                && names(text, id)
            {
                notes.push((index, text.clone()));
            }
        }
        let answers = || reader.answers.iter().map(|given| &given.answer);
        let texts = answers().filter_map(|it| it.value.clone().zip(without_id(it, &reader.design.flow, id)));
        let seats = reader.attempts.iter().flat_map(|attempt| &attempt.seats);
        Self {
            path: reader.path.clone(),
            session: reader.header.name.clone(),
            session_id: reader.header.id.clone(),
            id: id.into(),
            participant: participant.cloned(),
            rounds: seats.filter(|seat| seat.participant == id).count(),
            answers: answers().filter(|answer| answer.participant == id).count(),
            notes,
            texts: texts.collect(),
            new_name: None,
            new_path: None,
        }
    }

    /// Has the start of the session's id take the place of theirs, in the names of the session and its file. A series
    /// numbers its sessions, so a short number counts only as a whole name.
    pub(crate) fn rename_session(&mut self) {
        let is_short_number = self.id.len() < 5 && self.id.bytes().all(|byte| byte.is_ascii_digit());
        if is_short_number && self.session != self.id {
            return;
        }
        let stand_in: String = self.session_id.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let renamed = |name: &str| Some(replaced(name, &self.id, &stand_in)).filter(|new| new != name);
        let stem = renamed(&self.path.file_stem().unwrap_or_default().to_string_lossy());
        self.new_path = stem.map(|stem| self.path.with_file_name(format!("{stem}.{ENDING}")));
        self.new_name = renamed(&self.session);
    }

    /// Whether the session's own name still has the id afterwards.
    pub(crate) fn keeps_id_in_name(&self) -> bool {
        self.participant.is_some() && self.new_name.is_none() && names(&self.session, &self.id)
    }

    /// Whether it would change nothing.
    pub(crate) fn is_empty(&self) -> bool {
        let is_renamed = self.new_name.is_some() || self.new_path.is_some();
        self.participant.is_none() && self.notes.is_empty() && self.texts.is_empty() && !is_renamed
    }

    /// Carries it out, under the claim to its file.
    pub(crate) fn apply(&self, claim: &Claim) -> Result<(), Error> {
        if let Some(participant) = &self.participant {
            add_to_list(self.path.parent().unwrap_or(&self.path), &self.session_id, participant.number)?;
        }
        let bytes = std::fs::read(&self.path).map_err(|error| Error::unreadable(&self.path, error))?;
        claim.replace(&self.erased(&bytes).map_err(|cause| Error::unwritable(&self.path, cause))?)?;
        if let Some(new) = &self.new_path {
            std::fs::rename(&self.path, new).map_err(|error| Error::unwritable(new, error))?;
        }
        Ok(())
    }

    /// What a file with these bytes becomes.
    fn erased(&self, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut db = file::in_memory(bytes)?;
        migrate::to_latest(&db)?;
        if let Some(participant) = &self.participant {
            erase_rows(&db, participant)?;
        }
        let erased = serde_json::to_string(&Action::Note { text: ERASED_NOTE.into() })?;
        for &(index, _) in &self.notes {
            db.execute("UPDATE actions SET action = ? WHERE number = ?", params![erased, index as i64 + 1])?;
        }
        for (old, new) in &self.texts {
            db.execute("UPDATE answers SET value = ? WHERE value = ?", [new, old])?;
        }
        if let Some(name) = &self.new_name {
            db.execute("UPDATE session SET name = ?", [name])?;
        }
        db.execute_batch("VACUUM")?;
        Ok(db.serialize(MAIN_DB)?.to_vec())
    }
}

fn erase_rows(db: &Connection, participant: &ParticipantRecord) -> Result<(), Failure> {
    let id = &participant.person.id;
    let nobody = placeholder(participant.number);
    for table in ["shots", "events", "details", "clients"] {
        let theirs = "SELECT attempt, seat FROM seats WHERE participant = ?";
        db.execute(&format!("DELETE FROM {table} WHERE (attempt, seat) IN ({theirs})"), [id])?;
    }
    for sql in [
        "DELETE FROM warnings WHERE (round, attempt, seat) IN
             (SELECT round, attempts.attempt, seat FROM seats JOIN attempts ON id = seats.attempt WHERE participant = ?)",
        "DELETE FROM pages WHERE participant = ?",
        "DELETE FROM replays WHERE attempt IN (SELECT attempt FROM seats WHERE participant = ?)",
        "DELETE FROM answers WHERE participant = ?",
    ] {
        db.execute(sql, [id])?;
    }
    db.execute(
        "UPDATE seats SET participant = ?, measures = '{}', logged = 1 WHERE participant = ?",
        [&nobody, id],
    )?;
    db.execute(
        "UPDATE participants SET id = ?, named = 0, token = NULL, consent = NULL, joined_at = NULL, tutored = 0,
                 parted = 'stopped', withdrawn = 1 WHERE id = ?",
        [&nobody, id],
    )?;
    Ok(())
}

impl fmt::Display for Erasure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { id, path, session, rounds, answers, .. } = self;
        if let Some(ParticipantRecord { person, joined_at, .. }) = &self.participant {
            let joined = joined_at.as_ref().map(|at| format!(", joined {at}")).unwrap_or_default();
            writeln!(f, "{id} in session {session} (seat {}{joined}), {}", person.seat + 1, path.display())?;
            writeln!(f, "  their id and consent")?;
            writeln!(f, "  answers: {answers}")?;
            writeln!(
                f,
                "  rounds, with their measures, shots and events, and every player's replay: {rounds}"
            )?;
        } else {
            writeln!(f, "mentions of {id} in session {session}, {}", path.display())?;
        }
        writeln!(f, "  notes that name them: {}", self.notes.len())?;
        for (_, note) in &self.notes {
            writeln!(f, "    {note:?}")?;
        }
        if !self.texts.is_empty() {
            writeln!(f, "  their id in other players' free texts: {}", self.texts.len())?;
        }
        if let Some(name) = &self.new_name {
            writeln!(f, "  their id in the session's name, which becomes {name}")?;
        }
        if let Some(path) = &self.new_path {
            writeln!(f, "  their id in the file's name, which becomes {}", path.display())?;
        }
        Ok(())
    }
}
