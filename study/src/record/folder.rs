//! A study is a folder of sessions. This lists one for the server, and merges several for analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file::{Claim, ENDING, Error};
use super::{Header, Progress, Reader, withdrawn};
use crate::plan::{Order, Plan};

/// One session of a folder.
#[derive(Clone, Debug)]
pub struct Listing {
    /// What was fixed when it began.
    pub header: Header,
    /// How far it has come.
    pub progress: Progress,
    /// Its plan's.
    pub fingerprint: u64,
    /// Its file.
    pub path: PathBuf,
}

/// The session files in a folder, by name.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::unreadable(folder, error))?;
    files.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
    });
    files.sort();
    Ok(files)
}

/// The session files in these folders, and those that are named outright. Each folder must have some.
pub(super) fn files_at(places: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for place in places {
        let found = if place.is_file() { vec![place.clone()] } else { files_in(place)? };
        if found.is_empty() {
            return Err(Error::Refused(format!(
                "{} holds no sessions (.{ENDING} files); name the folder that was given as --out",
                place.display()
            )));
        }
        files.extend(found);
    }
    Ok(files)
}

/// Every session in a folder, by file name; none if there is no such folder.
pub fn survey(folder: &Path) -> Result<Vec<Listing>, Error> {
    let list = |path: PathBuf| {
        let reader = Reader::open(&path)?;
        Ok(Listing {
            progress: reader.progress(),
            fingerprint: reader.design.fingerprint(),
            header: reader.header,
            path,
        })
    };
    if folder.is_dir() { files_in(folder)?.into_iter().map(list).collect() } else { Ok(Vec::new()) }
}

impl Listing {
    /// Whether it uses up its row of the square. A server that was stopped before anybody came does not.
    fn takes_row(&self) -> bool {
        let abandoned = || self.progress.participants.is_empty() && !Claim::is_taken(&self.path);
        !(self.header.pilot
            || self.header.simulated
            || self.progress.ended_early(self.header.rounds())
            || abandoned())
    }
}

/// The row for a new session: the first of the least used by the same plan, among those dealt to station I of N.
/// `None` unless the order is `latin`.
pub fn next_row(sessions: &[Listing], plan: &Plan, station: (u32, u32)) -> Option<u32> {
    if plan.order != Order::Latin {
        return None;
    }
    let fingerprint = plan.fingerprint();
    let comparable =
        sessions.iter().filter(|session| session.fingerprint == fingerprint && session.takes_row());
    // By id, so that a copy of a session does not count again.
    let taken: BTreeMap<&str, Option<u32>> =
        comparable.map(|each| (each.header.id.as_str(), each.header.row)).collect();
    let dealt =
        (1 + station.0.saturating_sub(1) % plan.rows()..=plan.rows()).step_by(station.1.max(1) as usize);
    dealt.min_by_key(|&row| taken.values().filter(|&&used| used == Some(row)).count())
}

/// One session of a study, not yet opened, so that a study of any size takes little memory.
#[derive(Clone, Debug)]
pub struct Gathered {
    /// Its name in tables: its own, with the start of its id added if another session has the same.
    pub label: String,
    /// What was fixed when it began.
    pub header: Header,
    /// Its plan's.
    pub fingerprint: u64,
    /// Its fullest copy.
    pub path: PathBuf,
    entries: u32,
    withdrawn: BTreeSet<u32>,
}

impl Gathered {
    /// Opens it, without the participants that any copy or folder knows to have withdrawn.
    pub fn open(&self) -> Result<Reader, Error> {
        let mut reader = Reader::open_as_stored(&self.path)?;
        reader.hide(&self.withdrawn);
        Ok(reader)
    }
}

/// The sessions in these folders or files, by label. One that appears twice counts once. Any file that is
/// damaged or of a newer format makes this fail, and all of them are named.
pub fn gather(places: &[PathBuf]) -> Result<Vec<Gathered>, Error> {
    let files = files_at(places)?;
    let mut withdrawn = BTreeMap::<String, BTreeSet<u32>>::new();
    for folder in files.iter().filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        for (id, numbers) in withdrawn::listed(folder)? {
            withdrawn.entry(id).or_default().extend(numbers);
        }
    }
    let (mut by_id, mut faults) = (BTreeMap::<String, Gathered>::new(), Vec::new());
    for path in files {
        let Ok(reader) = Reader::open_as_stored(&path).map_err(|fault| faults.push(fault)) else { continue };
        let Reader { header, entries, design, participants, .. } = reader;
        let gone = participants.iter().filter(|each| each.withdrawn).map(|each| each.number);
        withdrawn.entry(header.id.clone()).or_default().extend(gone);
        if by_id.get(&header.id).is_none_or(|other| other.entries < entries) {
            let (label, fingerprint) = (header.name.clone(), design.fingerprint());
            let session = Gathered { label, header, fingerprint, path, entries, withdrawn: BTreeSet::new() };
            by_id.insert(session.header.id.clone(), session);
        }
    }
    if faults.len() > 1 {
        return Err(Error::Refused(faults.iter().map(Error::to_string).collect::<Vec<_>>().join("\n")));
    }
    faults.pop().map_or(Ok(()), Err)?;
    let mut sessions: Vec<Gathered> = by_id.into_values().collect();
    sessions
        .iter_mut()
        .for_each(|each| each.withdrawn = withdrawn.remove(&each.header.id).unwrap_or_default());
    for id_chars in [6, usize::MAX] {
        sessions.sort_by(|a, b| a.label.cmp(&b.label));
        for namesakes in sessions.chunk_by_mut(|a, b| a.label == b.label).filter(|same| same.len() > 1) {
            for Gathered { label, header, .. } in namesakes {
                *label = format!("{}~{}", header.name, header.id.chars().take(id_chars).collect::<String>());
            }
        }
    }
    Ok(sessions)
}
