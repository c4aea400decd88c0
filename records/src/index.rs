//! The one index of a study's folder. It reads each file's summary once, and again only if the file has changed, and it
//! alone says which of a session's copies counts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::file::{ENDING, folder_of};
use crate::publish::Stamp;
use crate::{Error, Listing, withdrawn};

/// Whether a file is named as a session's is.
pub(crate) fn is_session_file(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
}

/// The session files in a folder.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::unreadable(folder, error))?;
    files.retain(|path| is_session_file(path));
    Ok(files)
}

/// The session files in these folders, and those that are named outright. Each folder must have some.
pub(crate) fn files_at(places: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for place in places {
        let mut found = if place.is_file() { vec![place.clone()] } else { files_in(place)? };
        if found.is_empty() {
            return Err(Error::Refused(format!(
                "{} holds no sessions (.{ENDING} files); name the folder that was given as --out",
                place.display()
            )));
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
}

impl Index {
    /// Of a folder that a server writes to, which need not exist yet.
    pub fn of_folder(folder: &Path) -> Result<Self, Error> {
        let mut index = Self { folder: folder.into(), files: BTreeMap::new() };
        index.refresh()?;
        Ok(index)
    }

    /// Of these folders or files. Each folder must have some session.
    pub(crate) fn of_places(places: &[PathBuf]) -> Result<Self, Error> {
        let mut index = Self { folder: places.first().cloned().unwrap_or_default(), files: BTreeMap::new() };
        index.update(files_at(places)?)?;
        Ok(index)
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes in what has changed in its folder.
    pub fn refresh(&mut self) -> Result<(), Error> {
        let files = if self.folder.is_dir() { files_in(&self.folder)? } else { Vec::new() };
        self.update(files)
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

    /// Why each file that could not be read could not.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Error> {
        self.files.values().filter_map(|found| found.listing.as_ref().err())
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
