//! Erases a participant from a study.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use rusqlite::{Connection, params};
use snapback_shared::document::unknown;

use super::file::{Claim, Error, Failure};
use super::folder::files_at;
use super::migrate::format_of;
use super::withdrawn::{ERASED_NOTE, add_to_list, names, placeholder};
use super::{Action, ParticipantRecord, Reader};

/// What one file holds of a participant. It displays as what would go.
#[derive(Debug)]
pub struct Withdrawal {
    /// The file.
    pub path: PathBuf,
    /// The session's name.
    pub session: String,
    session_id: String,
    participant: ParticipantRecord,
    rounds: usize,
    answers: usize,
    /// The positions, among the actions, of notes that name them.
    notes: Vec<usize>,
}

impl Withdrawal {
    fn of(reader: &Reader, participant: &ParticipantRecord) -> Self {
        let id = &participant.person.id;
        let naming = |index: &usize| matches!(&reader.actions[*index].action, Action::Note { text } if names(text, id));
        Self {
            path: reader.path.clone(),
            session: reader.header.name.clone(),
            session_id: reader.header.id.clone(),
            participant: participant.clone(),
            rounds: reader
                .attempts
                .iter()
                .flat_map(|each| &each.seats)
                .filter(|seat| seat.participant == *id)
                .count(),
            answers: reader.answers.iter().filter(|given| given.answer.participant == *id).count(),
            notes: (0..reader.actions.len()).filter(naming).collect(),
        }
    }

    /// Finds a participant in every file at `places`, or in those of one `session`, given by name or id. An id
    /// can stand for different people in different sessions, so several are taken only if `everywhere`, and
    /// never for an id that a server made up.
    pub fn find(
        places: &[PathBuf],
        id: &str,
        session: Option<&str>,
        everywhere: bool,
    ) -> Result<Vec<Self>, Error> {
        let (mut found, mut sessions, mut ids) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for path in files_at(places)? {
            let reader = Reader::open_as_stored(&path)?;
            sessions.insert(reader.header.name.clone());
            if session.is_none_or(|wanted| wanted == reader.header.name || wanted == reader.header.id) {
                let present = reader.participants.iter().filter(|each| !each.withdrawn);
                ids.extend(present.clone().map(|each| each.person.id.clone()));
                let alike =
                    present.filter(|each| super::comparable_id(&each.person.id) == super::comparable_id(id));
                // An earlier release let two people into one session whose ids differ only in case.
                found.extend(
                    alike.min_by_key(|each| each.person.id != id).map(|each| Self::of(&reader, each)),
                );
            }
        }
        let apart: BTreeSet<_> =
            found.iter().map(|each| format!("{} (id {})", each.session, each.session_id)).collect();
        let list = apart.iter().cloned().collect::<Vec<_>>().join(", ");
        Err(Error::Refused(match (apart.len(), session) {
            (0, Some(wanted)) if ids.is_empty() && !sessions.contains(wanted) => {
                unknown("session", wanted, sessions.iter().map(String::as_str))
            }
            (0, _) => {
                format!("nothing to erase: {}", unknown("participant", id, ids.iter().map(String::as_str)))
            }
            (2.., _) if found.iter().any(|each| !each.participant.person.named) => format!(
                "`{id}` is an id that the server makes up, for a different person in each session; choose one with --session: {list}"
            ),
            (2.., _) if !everywhere => format!(
                "`{id}` is in several sessions; choose one with --session or, if it is one person in all, add --all-sessions: {list}"
            ),
            _ => return Ok(found),
        }))
    }

    /// Erases all of `withdrawals`, or none if a server holds one of their sessions.
    pub fn erase(withdrawals: &[Self]) -> Result<(), Error> {
        // A file that was named twice is claimed once.
        let real = |each: &Self| each.path.canonicalize().unwrap_or_else(|_| each.path.clone());
        let files: BTreeMap<_, _> = withdrawals.iter().map(|each| (real(each), each)).collect();
        let claims = files.keys().map(|path| Claim::take(path)).collect::<Result<Vec<_>, _>>()?;
        for (claim, each) in claims.iter().zip(files.values()) {
            add_to_list(each.path.parent().unwrap_or(&each.path), &each.session_id, each.participant.number)?;
            let bytes = std::fs::read(&each.path).map_err(|error| Error::unreadable(&each.path, error))?;
            let erased =
                claim.draft(&bytes).and_then(|db| each.erase_from(&db)).and_then(|()| claim.publish(true));
            erased.map_err(|cause| Error::unwritable(&each.path, cause))?;
        }
        Ok(())
    }

    fn erase_from(&self, db: &Connection) -> Result<(), Failure> {
        let (id, nobody) = (&self.participant.person.id, placeholder(self.participant.number));
        if format_of(db)? > 1 {
            let theirs = "SELECT round, attempts.attempt, seat FROM seats JOIN attempts ON id = seats.attempt WHERE participant = ?";
            db.execute(&format!("DELETE FROM warnings WHERE (round, attempt, seat) IN ({theirs})"), [id])?;
        }
        if format_of(db)? > 2 {
            db.execute("DELETE FROM pages WHERE participant = ?", [id])?;
            let theirs = "SELECT attempt, seat FROM seats WHERE participant = ?";
            for table in ["details", "clients"] {
                db.execute(&format!("DELETE FROM {table} WHERE (attempt, seat) IN ({theirs})"), [id])?;
            }
        }
        for sql in [
            "DELETE FROM shots WHERE (attempt, seat) IN (SELECT attempt, seat FROM seats WHERE participant = ?)",
            "DELETE FROM events WHERE (attempt, seat) IN (SELECT attempt, seat FROM seats WHERE participant = ?)",
            "DELETE FROM replays WHERE attempt IN (SELECT attempt FROM seats WHERE participant = ?)",
            "DELETE FROM answers WHERE participant = ?",
        ] {
            db.execute(sql, [id])?;
        }
        for sql in [
            "UPDATE seats SET participant = ?, measures = '{}', logged = 1 WHERE participant = ?",
            "UPDATE participants SET id = ?, named = 0, token = NULL, consent = NULL, joined_at = NULL, tutored = 0,
                 parted = 'stopped', withdrawn = 1 WHERE id = ?",
        ] {
            db.execute(sql, [&nobody, id])?;
        }
        let erased = serde_json::to_string(&Action::Note { text: ERASED_NOTE.into() })?;
        for &index in &self.notes {
            db.execute("UPDATE actions SET action = ? WHERE number = ?", params![erased, index as i64 + 1])?;
        }
        Ok(db.execute_batch("VACUUM")?)
    }

    /// Whether the session's own name, which stays, gives the participant's id away.
    pub fn named_in_session(&self) -> bool {
        names(&self.session, &self.participant.person.id)
    }
}

impl fmt::Display for Withdrawal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { path, session, participant, rounds, answers, notes, .. } = self;
        let joined = participant.joined_at.as_ref().map(|at| format!(", joined {at}")).unwrap_or_default();
        writeln!(
            f,
            "{} in session {session} (seat {}{joined}), {}",
            participant.person.id,
            participant.person.seat + 1,
            path.display()
        )?;
        writeln!(f, "  their id and consent")?;
        writeln!(f, "  answers: {answers}")?;
        writeln!(f, "  rounds, with their measures, shots and events, and every player's replay: {rounds}")?;
        write!(f, "  notes that name them: {}", notes.len())
    }
}
