//! Erases a participant from a study. The folder keeps a list of who withdrew, by session id and place in the
//! order of joining, so that an older copy of a session does not bring them back.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use snapback_shared::document::unknown;
use snapback_shared::protocol::message::Parting;
use snapback_shared::text;

use super::file::{Claim, Error, Failure};
use super::folder::files_at;
use super::{Action, ParticipantRecord, Reader};
use crate::measures::Measures;

const LIST: &str = "withdrawals.txt";
const LIST_HEADING: &str =
    "# Who withdrew: a session's id, and a place in its order of joining. Keep this file with the sessions.";
const ERASED_NOTE: &str = "(erased: this note named a participant who withdrew)";

/// The withdrawals that a folder lists, by session id.
pub(super) fn listed(folder: &Path) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
    let (path, mut listed) = (folder.join(LIST), BTreeMap::<_, BTreeSet<_>>::new());
    if !path.exists() {
        return Ok(listed);
    }
    let text = text::read(&path).map_err(|problem| Error::Refused(problem.to_string()))?;
    for (line, written) in (1..).zip(text.lines().map(str::trim)) {
        match written.rsplit_once(' ').map(|(id, number)| (id, number.parse())) {
            _ if written.is_empty() || written.starts_with('#') => {}
            Some((id, Ok(number))) => drop(listed.entry(id.trim().into()).or_default().insert(number)),
            _ => {
                return Err(Error::unreadable(
                    &path,
                    format!("line {line} must be a session's id and a number"),
                ));
            }
        }
    }
    Ok(listed)
}

fn add_to_list(folder: &Path, session: &str, number: u32) -> Result<(), Error> {
    if listed(folder)?.get(session).is_some_and(|numbers| numbers.contains(&number)) {
        return Ok(());
    }
    let path = folder.join(LIST);
    // The line before may have lost its ending in an editor.
    let above = if path.exists() { "" } else { LIST_HEADING };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| {
        file.write_all(format!("{above}\n{session} {number}\n").as_bytes()).and(file.sync_all())
    })
    .map_err(|error| Error::unwritable(&path, error))
}

/// No real id has brackets.
fn placeholder(number: u32) -> String {
    format!("(withdrawn {number})")
}

/// Whether `text` has `id` as a word of its own.
fn names(text: &str, id: &str) -> bool {
    let (text, id) = (text.to_lowercase(), id.to_lowercase());
    text.match_indices(&id).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}

impl Reader {
    /// Makes these participants look as they would had this copy been erased too.
    pub(super) fn hide(&mut self, numbers: &BTreeSet<u32>) {
        for record in
            self.participants.iter_mut().filter(|each| numbers.contains(&each.number) && !each.withdrawn)
        {
            let id = std::mem::replace(&mut record.person.id, placeholder(record.number));
            (record.person.named, record.person.token, record.tutored) = (false, 0, false);
            (record.consent, record.joined_at) = (None, None);
            (record.parted, record.withdrawn) = (Some(Parting::Stopped), true);
            self.answers.retain(|given| given.answer.participant != id);
            let seats = self.attempts.iter_mut().flat_map(|attempt| &mut attempt.seats);
            for seat in seats.filter(|seat| seat.participant == id) {
                (seat.participant, seat.measures) = (placeholder(record.number), Measures::default());
                (seat.logged, seat.withdrawn) = (true, true);
            }
            for done in &mut self.actions {
                if matches!(&done.action, Action::Note { text } if names(text, &id)) {
                    done.action = Action::Note { text: ERASED_NOTE.into() };
                }
            }
        }
    }
}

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
                found.extend(present.filter(|each| each.person.id == id).map(|each| Self::of(&reader, each)));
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
            let erased = claim.draft().and_then(|db| each.erase_from(&db)).and_then(|()| claim.publish(true));
            erased.map_err(|cause| Error::unwritable(&each.path, cause))?;
        }
        Ok(())
    }

    fn erase_from(&self, db: &Connection) -> Result<(), Failure> {
        let (id, nobody) = (&self.participant.person.id, placeholder(self.participant.number));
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
