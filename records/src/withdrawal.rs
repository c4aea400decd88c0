//! Finds all that a study's folders hold of a participant, and erases it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use snapback_shared::document::unknown;
use snapback_study::entries::comparable_id;

use crate::erasure::Erasure;
use crate::file::folder_of;
use crate::index::files_at;
use crate::leftovers::{Leftover, holds};
use crate::mentions::is_distinctive;
use crate::publish::Claim;
use crate::visits::Visits;
use crate::withdrawn::names;
use crate::{Error, Index, Reader};

/// How far below a study's folder its copies, exports and reports are looked for.
const MAX_DEPTH: usize = 3;
/// A larger file is no copy of a session.
const MAX_SEARCHED_BYTES: u64 = 256 << 20;

/// What erasing one person takes. It displays as what would go.
#[derive(Debug)]
pub struct Withdrawal {
    erasures: Vec<Erasure>,
    /// Every copy of the sessions that they were in.
    copies: Vec<PathBuf>,
    /// Files that go whole, under what they are.
    removals: Vec<(String, Vec<PathBuf>)>,
    /// Every session's file that was read, by its one name.
    searched: BTreeSet<PathBuf>,
}

/// The one name of a file or folder that may have several.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Each file or folder once.
fn distinct(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(real(path))).collect()
}

/// The session files at `places`. One that is named outright brings the copies beside it.
fn files_with_copies(places: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = files_at(places)?;
    for place in places.iter().filter(|place| place.is_file()) {
        let id = Reader::open_as_stored(place)?.header.id;
        files.extend(Index::of_folder(folder_of(place))?.copies_of(&id).map(|copy| copy.path.clone()));
    }
    Ok(distinct(files))
}

/// The folders that these files are in.
fn folders_of(files: &[PathBuf]) -> Vec<PathBuf> {
    distinct(files.iter().map(|file| folder_of(file).into()))
}

fn holds_id(leftover: &Leftover, id: &str) -> Error {
    Error::Refused(format!(
        "{} is {}, and has `{id}` in it. Nobody can be erased from such a file, and no command reads it: delete it, \
         and withdraw again. Nothing was erased",
        leftover.path.display(),
        leftover.kind
    ))
}

/// What to say of an id that no session has. `known` are those that they do have.
fn why_nothing_to_erase(id: &str, known: &BTreeSet<String>, leftovers: &[Leftover]) -> Result<String, Error> {
    let mut refusal =
        format!("nothing to erase: {}", unknown("participant", id, known.iter().map(String::as_str)));
    for leftover in leftovers {
        if holds(&leftover.path, id)? {
            refusal = format!(
                "no session has `{id}`, but {} does: delete that file, which is {} and which no command reads",
                leftover.path.display(),
                leftover.kind
            );
        }
    }
    Ok(refusal)
}

/// Refuses an id that may stand for several people.
fn check_is_one_person(erasures: &[Erasure], id: &str, everywhere: bool) -> Result<(), Error> {
    let own = erasures.iter().filter(|each| each.participant.is_some());
    let sessions: BTreeSet<_> =
        own.map(|each| format!("{} (id {})", each.session, each.session_id)).collect();
    if sessions.len() < 2 {
        return Ok(());
    }
    let list = Vec::from_iter(sessions).join(", ");
    if !is_given_id(erasures) {
        Err(Error::Refused(format!(
            "`{id}` is an id that the server makes up, for a different person in each session; choose one with --session: {list}"
        )))
    } else if !everywhere {
        Err(Error::Refused(format!(
            "`{id}` is in several sessions; choose one with --session or, if it is one person in all, add --all-sessions: {list}"
        )))
    } else {
        Ok(())
    }
}

/// Whether the participant gave the id, so that it means them outside their session too.
fn is_given_id(erasures: &[Erasure]) -> bool {
    erasures.iter().filter_map(|each| each.participant.as_ref()).all(|it| it.person.named)
}

impl Withdrawal {
    /// Finds a participant in every file at `places`, or in those of one `session`, given by name or id. An id
    /// can stand for different people in different sessions, so several are taken only if `everywhere`, and
    /// never for an id that a server made up.
    pub fn find(
        places: &[PathBuf],
        id: &str,
        session: Option<&str>,
        everywhere: bool,
    ) -> Result<Self, Error> {
        let study_of =
            |place: &PathBuf| if place.is_file() { folder_of(place).into() } else { place.clone() };
        let visits = distinct(places.iter().map(study_of))
            .iter()
            .map(|study| Visits::of_folder(study))
            .collect::<Result<Vec<_>, _>>()?;
        let visits_of = |sessions| visits.iter().flat_map(|it| it.files_of(id, sessions)).collect::<Vec<_>>();
        let mut withdrawal = match Self::find_in_sessions(places, id, session, everywhere) {
            // They came, and had no seat.
            Err(Error::NoSessions(_) | Error::NobodyToErase(_))
                if session.is_none() && !visits_of(None).is_empty() =>
            {
                Self::of(Vec::new(), true)?
            }
            found => found?,
        };
        let sessions: BTreeSet<String> = withdrawal.own().map(|each| each.session_id.clone()).collect();
        let files = visits_of(session.map(|_| &sessions));
        if !files.is_empty() {
            withdrawal.also_remove(
                "their visits to the waiting room, and so their row of the roster".into(),
                files,
            );
        }
        Ok(withdrawal)
    }

    fn find_in_sessions(
        places: &[PathBuf],
        id: &str,
        session: Option<&str>,
        everywhere: bool,
    ) -> Result<Self, Error> {
        let files = files_with_copies(places)?;
        let mut erasures = Vec::new();
        let mut sessions = BTreeSet::new();
        let mut ids = BTreeSet::new();
        for path in &files {
            let reader = Reader::open_as_stored(path)?;
            sessions.insert(reader.header.name.clone());
            if session.is_none_or(|wanted| wanted == reader.header.name || wanted == reader.header.id) {
                let present = reader.participants.iter().filter(|each| !each.withdrawn);
                ids.extend(present.clone().map(|each| each.person.id.clone()));
                let alike = present.filter(|each| comparable_id(&each.person.id) == comparable_id(id));
                // A stored session can have two people whose ids differ only in case.
                erasures.push(Erasure::of(&reader, id, alike.min_by_key(|each| each.person.id != id)));
            }
        }
        if let Some(wanted) = session
            && erasures.is_empty()
        {
            return Err(Error::Refused(unknown("session", wanted, sessions.iter().map(String::as_str))));
        }
        let mut leftovers = Vec::new();
        for folder in folders_of(&files) {
            leftovers.extend(Leftover::all_in(&folder)?);
        }
        if erasures.iter().all(|each| each.participant.is_none()) {
            return Err(Error::NobodyToErase(why_nothing_to_erase(id, &ids, &leftovers)?));
        }
        check_is_one_person(&erasures, id, everywhere)?;
        let is_studywide = session.is_none() && is_given_id(&erasures) && is_distinctive(id);
        let mut withdrawal = Self::of(erasures, is_studywide)?;
        withdrawal.searched = files.iter().map(|file| real(file)).collect();
        for leftover in leftovers {
            if withdrawal.is_piece_of_theirs(&leftover)? {
                let what = format!("{}, {} of their session", leftover.path.display(), leftover.kind);
                withdrawal.also_remove(what, vec![leftover.path]);
            } else if is_studywide && holds(&leftover.path, id)? {
                // It may be all that is left of another session, so the choice is the researcher's.
                return Err(holds_id(&leftover, id));
            }
        }
        Ok(withdrawal)
    }

    /// Keeps what changes their own sessions and, if their id means them in the whole study, the others too.
    fn of(mut erasures: Vec<Erasure>, is_studywide: bool) -> Result<Self, Error> {
        let own = erasures.iter().filter(|each| each.participant.is_some());
        let own: BTreeSet<String> = own.map(|each| each.session_id.clone()).collect();
        let is_given = is_given_id(&erasures);
        let mut copies = Vec::new();
        for erasure in erasures.iter_mut().filter(|each| own.contains(&each.session_id)) {
            copies.push(erasure.path.clone());
            if is_given {
                erasure.rename_session();
            }
            if let Some(taken) = erasure.new_path.as_ref().filter(|path| path.exists()) {
                return Err(Error::Refused(format!(
                    "{} has their id in its name, and would become {}, which exists. Give the first another name, and withdraw again",
                    erasure.path.display(),
                    taken.display()
                )));
            }
        }
        erasures.retain(|each| !each.is_empty() && (is_studywide || own.contains(&each.session_id)));
        Ok(Self { erasures, copies, removals: Vec::new(), searched: BTreeSet::new() })
    }

    fn own(&self) -> impl Iterator<Item = &Erasure> {
        self.erasures.iter().filter(|each| each.participant.is_some())
    }

    /// Whether it was made from one of their sessions, even if that has been renamed since.
    fn is_piece_of_theirs(&self, leftover: &Leftover) -> Result<bool, Error> {
        if leftover.original.exists() && self.copies.iter().any(|copy| real(copy) == real(&leftover.original))
        {
            return Ok(true);
        }
        for erasure in self.own() {
            if holds(&leftover.path, &erasure.session_id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The folders of their sessions and those within that are not hidden, where results may lie.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders_where(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    }

    /// The folders of their sessions, and those within that are `wanted`.
    fn folders_where(&self, wanted: impl Fn(&fs::DirEntry) -> bool) -> Vec<PathBuf> {
        let mut level = folders_of(&self.copies);
        let mut folders = level.clone();
        for _ in 0..MAX_DEPTH {
            let entries = level.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
            let inner =
                entries.filter(|entry| wanted(entry) && entry.file_type().is_ok_and(|kind| kind.is_dir()));
            level = inner.map(|entry| entry.path()).collect();
            folders.extend(level.iter().cloned());
        }
        folders.sort();
        distinct(folders)
    }

    /// Whether one of these files of text has both their id and their session's name.
    pub fn is_named_in(&self, files: &[PathBuf]) -> bool {
        let mut texts = files.iter().filter_map(|file| fs::read_to_string(file).ok());
        texts.any(|text| self.own().any(|each| names(&text, &each.id) && names(&text, &each.session)))
    }

    /// The files in their sessions' folders and within those whose bytes have their id, unless that is too short to tell.
    pub fn files_with_id(&self) -> Vec<PathBuf> {
        let Some(id) = self.own().map(|each| &each.id).find(|id| is_distinctive(id)) else {
            return Vec::new();
        };
        // Sync clients keep old versions in hidden folders.
        let folders = self.folders_where(|_| true);
        let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let is_searched = |entry: &fs::DirEntry| {
            entry.metadata().is_ok_and(|it| it.is_file() && it.len() < MAX_SEARCHED_BYTES)
        };
        let mut files: Vec<PathBuf> = entries.filter(is_searched).map(|entry| entry.path()).collect();
        // The sessions have been searched by their rows, where `p12` is not a part of `p123`.
        files.retain(|file| !self.searched.contains(&real(file)) && holds(file, id).unwrap_or(false));
        files.sort();
        files
    }

    /// Adds files that go whole. `what` says what they are.
    pub fn also_remove(&mut self, what: String, files: Vec<PathBuf>) {
        self.removals.push((what, files));
    }

    /// The sessions whose names have the id as a number, and stay.
    pub fn names_kept(&self) -> BTreeSet<&str> {
        self.erasures.iter().filter(|each| each.keeps_id_in_name()).map(|each| &*each.session).collect()
    }

    /// Erases it all, or nothing if a server holds one of the sessions.
    pub fn erase(&self) -> Result<(), Error> {
        let mut claims = Vec::new();
        for erasure in &self.erasures {
            claims.push(Claim::take(&real(&erasure.path))?);
        }
        // Their own sessions come last, so that the same command can finish what a failure cut short.
        for file in self.removals.iter().flat_map(|(_, files)| files) {
            if let Err(error) = fs::remove_file(file)
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(Error::Refused(format!(
                    "cannot remove {}: {error}. Delete it, and withdraw again",
                    file.display()
                )));
            }
        }
        let mut claimed: Vec<_> = self.erasures.iter().zip(&claims).collect();
        claimed.sort_by_key(|(erasure, _)| erasure.participant.is_some());
        for (erasure, claim) in claimed {
            erasure.apply(claim)?;
        }
        Ok(())
    }
}

impl fmt::Display for Withdrawal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for erasure in &self.erasures {
            write!(f, "{erasure}")?;
        }
        for (what, _) in &self.removals {
            writeln!(f, "all of {what}")?;
        }
        Ok(())
    }
}
