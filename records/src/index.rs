//! The one index of a study's folder. It reads each file's summary once, and again only if the file has changed, and it
//! alone says which of a session's copies counts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_study::entries::Visit;
use snapback_study::session_kind::SessionKind;

use crate::file::{ENDING, folder_of};
use crate::publish::Stamp;
use crate::visits::Visits;
use crate::{Error, Listing, VisitRecord, withdrawn};

fn is_visible_with(path: &Path, ending: &str) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// Whether a file is named as a session's is.
pub(crate) fn is_session_file(path: &Path) -> bool {
    is_visible_with(path, ENDING)
}

/// The files in a folder that have this ending. A folder that is not there has none.
pub(crate) fn files_in(folder: &Path, ending: &str) -> Result<HashSet<PathBuf>, Error> {
    if !folder.is_dir() {
        return Ok(HashSet::new());
    }
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: HashSet<PathBuf> = entries.map_err(|error| Error::unreadable(folder, error))?;
    files.retain(|path| is_visible_with(path, ending));
    Ok(files)
}

/// The session files in these folders, and those that are named outright. Each folder must have some.
pub(crate) fn files_at(places: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for place in places {
        place.metadata().map_err(|error| Error::unreadable(place, error))?;
        let mut found =
            if place.is_file() { vec![place.clone()] } else { Vec::from_iter(files_in(place, ENDING)?) };
        if found.is_empty() {
            return Err(Error::NoSessions(place.clone()));
        }
        found.sort();
        files.extend(found);
    }
    Ok(files)
}

/// What was found in one file.
#[derive(Debug)]
struct Found {
    /// The file's, before it was read.
    stamp: Option<Stamp>,
    listing: Result<Listing, Error>,
}

impl Found {
    fn read(path: &Path) -> Self {
        Self { stamp: Stamp::of(path), listing: Listing::read(path) }
    }

    /// Nothing that a listing holds changes once its session has finished, but for withdrawals, which the folder lists.
    fn is_current(&self, path: &Path) -> bool {
        match &self.listing {
            Ok(listing) if listing.finished => true,
            // The system may only have run out of something.
            Err(Error::Unreadable(..)) => false,
            _ => self.stamp == Stamp::of(path),
        }
    }
}

/// The sessions of a study.
#[derive(Debug)]
pub struct Index {
    /// The first folder, if it is of several.
    folder: PathBuf,
    files: BTreeMap<PathBuf, Found>,
    /// Those of that folder, from its first refresh.
    visits: Visits,
}

impl Index {
    fn unread(folder: &Path) -> Self {
        Self { folder: folder.into(), files: BTreeMap::new(), visits: Visits::unread(folder) }
    }

    /// Of a folder that a server writes to, which need not exist yet.
    pub fn of_folder(folder: &Path) -> Result<Self, Error> {
        let mut index = Self::unread(folder);
        index.refresh()?;
        Ok(index)
    }

    /// Of these folders or files. Each folder must have some session.
    pub(crate) fn of_places(places: &[PathBuf]) -> Result<Self, Error> {
        let mut index = Self::unread(places.first().map_or(Path::new(""), PathBuf::as_path));
        index.update(files_at(places)?)?;
        Ok(index)
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes in what has changed in its folder.
    pub fn refresh(&mut self) -> Result<(), Error> {
        // A server stores a seated visitor after it has made their session, so none is then without theirs.
        self.visits.refresh()?;
        self.update(Vec::from_iter(files_in(&self.folder, ENDING)?))?;
        self.learn_clients_from_visits();
        Ok(())
    }

    /// A session's file says what its people play in only from its first round, and its own bots join it a moment late.
    fn learn_clients_from_visits(&mut self) {
        let listings = self.files.values_mut().filter_map(|found| found.listing.as_mut().ok());
        for listing in listings.filter(|listing| !listing.has_attempts && !listing.finished) {
            let has_left = |id: &str| listing.joined.iter().any(|it| it.id == id && it.exit.is_some());
            let seated = self.visits.seated_in(&listing.header.id);
            let present = seated.filter(|visit| !visit.participant.as_deref().is_some_and(has_left));
            let mut seats: Vec<_> = present.map(|visit| (visit.player, visit.client)).collect();
            if !seats.is_empty() {
                let has_had_people_in_all =
                    self.visits.seated_in(&listing.header.id).count() >= listing.seats;
                if !has_had_people_in_all {
                    seats.push((PlayerKind::Bot, ClientKind::Native));
                }
                listing.kind = SessionKind::of(&seats);
            }
        }
    }

    /// Each of its folder's visits once, the earliest first.
    pub fn visits(&self) -> Vec<&VisitRecord> {
        self.visits.all()
    }

    /// Stores a visit to a series or a session. It is on the disk when this returns. `random` tells it from all others.
    pub fn add_visit(&mut self, visit: &Visit, server: &str, pilot: bool, random: u64) -> Result<(), Error> {
        self.visits.add(visit, server, pilot, random)
    }

    fn update(&mut self, files: Vec<PathBuf>) -> Result<(), Error> {
        let present: HashSet<&PathBuf> = files.iter().collect();
        self.files.retain(|path, found| present.contains(path) && found.is_current(path));
        for path in &files {
            if !self.files.contains_key(path) {
                self.files.insert(path.clone(), Found::read(path));
            }
        }
        self.share_withdrawals(files.iter().map(|file| folder_of(file)).collect())
    }

    /// Tells each copy of a session of the withdrawals that another copy, or one of these folders, knows of.
    fn share_withdrawals(&mut self, folders: HashSet<&Path>) -> Result<(), Error> {
        let mut known = BTreeMap::<String, BTreeSet<u32>>::new();
        for folder in folders {
            for (id, numbers) in withdrawn::listed(folder)? {
                known.entry(id).or_default().extend(numbers);
            }
        }
        for listing in self.listings().filter(|listing| !listing.withdrawn.is_empty()) {
            known.entry(listing.header.id.clone()).or_default().extend(&listing.withdrawn);
        }
        for listing in self.files.values_mut().filter_map(|found| found.listing.as_mut().ok()) {
            if let Some(numbers) = known.get(&listing.header.id) {
                listing.withdrawn.clone_from(numbers);
            }
        }
        Ok(())
    }

    fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.files.values().filter_map(|found| found.listing.as_ref().ok())
    }

    /// Each session's file that could not be read, and why.
    pub fn unread_sessions(&self) -> impl Iterator<Item = (&Path, &Error)> {
        self.files.iter().filter_map(|(path, found)| Some((path.as_path(), found.listing.as_ref().err()?)))
    }

    /// Why each file that could not be read could not.
    pub fn faults(&self) -> impl Iterator<Item = &Error> {
        self.unread_sessions().map(|(_, fault)| fault).chain(self.visits.faults())
    }

    /// Fails, naming each, if any file could not be read.
    pub fn check(&self) -> Result<(), Error> {
        Error::of_all(self.faults().cloned().collect())
    }

    /// Each session's copies, by its id. The first is the one that counts: the fullest; of equals, the one that withdrawals
    /// have reached; and then the one that a server would take up.
    pub(crate) fn copies(&self) -> Vec<Vec<&Listing>> {
        let mut by_id = BTreeMap::<&str, Vec<&Listing>>::new();
        for listing in self.listings() {
            by_id.entry(&listing.header.id).or_default().push(listing);
        }
        let has_own_name =
            |copy: &Listing| copy.path.file_stem().is_some_and(|stem| *stem == *copy.header.name);
        let mut all: Vec<Vec<&Listing>> = by_id.into_values().collect();
        for copies in &mut all {
            copies.sort_by_key(|copy| Reverse((copy.entries, copy.erasures, has_own_name(copy))));
        }
        all
    }

    /// Every copy of the session with this id.
    pub(crate) fn copies_of(&self, id: &str) -> impl Iterator<Item = &Listing> {
        self.listings().filter(move |listing| listing.header.id == id)
    }

    /// Every session that could be read, once.
    pub fn sessions(&self) -> Vec<&Listing> {
        self.copies().into_iter().map(|copies| copies[0]).collect()
    }
}
