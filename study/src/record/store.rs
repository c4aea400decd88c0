//! Writes one session.

use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use rusqlite::Connection;

use super::file::{Claim, Error, Failure, session_path};
use super::{Entry, Header, Progress, Reader, insert};
use crate::plan::Plan;

const MAX_DIFFERENCES: usize = 12;

/// What a simulated session has written since its file was last replaced.
#[derive(Debug)]
enum Backlog {
    None,
    Open(Connection),
    Closed,
}

/// The one writer of a session's file.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    /// Given up when the session finishes.
    claim: Option<Claim>,
    simulated: bool,
    backlog: Backlog,
}

impl Store {
    /// Begins a session in `folder`, which is made if need be. An existing file is never overwritten.
    pub fn create(folder: &Path, header: &Header, plan: &Plan) -> Result<Self, Error> {
        let path = session_path(folder, &header.name)?;
        std::fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))?;
        let claim = Claim::take(&path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::Exists(path));
        }
        let mut store = Self { path, claim: None, simulated: header.simulated, backlog: Backlog::None };
        let begun = claim.blank_draft().and_then(|db| insert::session(&db, header, plan, store.now()));
        begun
            .and_then(|()| claim.publish(!header.simulated))
            .map_err(|cause| Error::unwritable(&store.path, cause))?;
        store.claim = Some(claim);
        Ok(store)
    }

    /// Takes up the session of this name, if there is one. It refuses a session that is finished, that another
    /// server holds, or that began with a plan that differs.
    pub fn resume(folder: &Path, name: &str, plan: &Plan) -> Result<Option<(Self, Header, Progress)>, Error> {
        let path = session_path(folder, name)?;
        if !path.exists() {
            return Ok(None);
        }
        let claim = Claim::take(&path)?;
        let reader = Reader::open(&path)?;
        if reader.finished {
            return Err(Error::Finished(path));
        }
        let mut differences = reader.design.differences(&plan.design());
        if differences.len() > MAX_DIFFERENCES {
            let more = differences.split_off(MAX_DIFFERENCES).len();
            differences.push(format!("and {more} more"));
        }
        if !differences.is_empty() {
            return Err(Error::Changed(path, differences));
        }
        let store =
            Self { path, claim: Some(claim), simulated: reader.header.simulated, backlog: Backlog::None };
        Ok(Some((store, reader.header.clone(), reader.progress())))
    }

    /// Stores all of `entries` or, on an error, none, so that the same call can be tried again.
    ///
    /// A live session's entries are on the disk when this returns. A simulated session can be played again, so
    /// its entries reach its file only when it finishes or the store is dropped.
    pub fn write(&mut self, entries: &[Entry]) -> Result<(), Error> {
        if entries.is_empty() {
            return Ok(());
        }
        let (finishes, now) = (entries.contains(&Entry::Finished), self.now());
        let claim = self.claim.as_ref().ok_or_else(|| Error::Finished(self.path.clone()))?;
        let written = if self.simulated && !finishes {
            self.backlog.add(claim, entries)
        } else {
            self.backlog.publish(claim).and_then(|()| {
                let drafted =
                    claim.migrated_draft().and_then(|db| insert::entries(&db, entries, now.as_deref()));
                drafted.and_then(|()| claim.publish(!self.simulated)).inspect_err(|_| claim.discard())
            })
        };
        written.map_err(|cause| Error::unwritable(&self.path, cause))?;
        if finishes {
            self.claim = None;
        }
        Ok(())
    }

    /// The session's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn now(&self) -> Option<String> {
        (!self.simulated).then(|| Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl Backlog {
    fn add(&mut self, claim: &Claim, entries: &[Entry]) -> Result<(), Failure> {
        if let Self::Open(db) = self {
            return insert::entries(db, entries, None);
        }
        self.publish(claim)?;
        *self = Self::Open(claim.migrated_draft()?);
        self.add(claim, entries)
    }

    fn publish(&mut self, claim: &Claim) -> Result<(), Failure> {
        if !matches!(self, Self::None) {
            *self = Self::Closed;
            claim.publish(false)?;
            *self = Self::None;
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(claim) = &self.claim {
            drop(self.backlog.publish(claim));
        }
    }
}
