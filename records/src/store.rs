//! Writes one session. It changes a database in memory and mirrors that to the file. If another program has replaced the file, that
//! one's version is set aside.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{SecondsFormat, Utc};
use rusqlite::{Connection, MAIN_DB};
use snapback_shared::protocol::step::Exit;
use snapback_study::entries::{Action, Entry, Header, Progress};
use snapback_study::plan::Plan;

use crate::error::{Error, Failure};
use crate::file::{self, session_path};
use crate::publish::{Claim, Interference, Mirror};
use crate::set_aside::{set_aside, set_aside_copies};
use crate::{Index, Reader, insert, migrate};

const MAX_DIFFERENCES: usize = 12;

/// A session that is still being written.
#[derive(Debug)]
struct Open {
    db: Connection,
    mirror: Mirror,
}

/// The one writer of a session's file.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    /// Given up when the session finishes.
    open: Option<Open>,
    simulated: bool,
    warnings: Vec<String>,
}

fn now(simulated: bool) -> Option<String> {
    (!simulated).then(|| Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true))
}

impl Store {
    /// Begins a session in `folder`, which is made if need be. An existing file is never overwritten.
    pub fn create(folder: &Path, header: &Header, plan: &Plan) -> Result<Self, Error> {
        let path = session_path(folder, &header.name)?;
        fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))?;
        let claim = Claim::take(&path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::Exists(path));
        }
        let begin = || -> Result<Open, Failure> {
            let mut open = Open { db: file::blank()?, mirror: Mirror::new(claim, Vec::new()) };
            insert::session(&open.db, header, plan, now(header.simulated))?;
            if !header.simulated {
                open.publish()?;
            }
            Ok(open)
        };
        let open = begin().map_err(|cause| Error::unwritable(&path, cause))?;
        Ok(Self { path, open: Some(open), simulated: header.simulated, warnings: Vec::new() })
    }

    /// Takes up an unfinished session of the index's folder.
    fn take_up(index: &Index, path: PathBuf) -> Result<(Self, Reader), Error> {
        let claim = Claim::take(&path)?;
        let reader = Reader::open(&path)?;
        if reader.finished {
            return Err(Error::Finished(path));
        }
        if let Some(fuller) = index.copies_of(&reader.header.id).find(|copy| copy.entries > reader.entries) {
            return Err(Error::Refused(format!(
                "{} holds more of the session than {} does, as when a sync client has put an older file back. Give the \
                 fuller copy that name, or move it out of the folder, and try again",
                fuller.path.display(),
                path.display()
            )));
        }
        let bytes = fs::read(&path).map_err(|error| Error::unreadable(&path, error))?;
        let db = file::in_memory(&bytes).map_err(|error| Error::reading(&path, error))?;
        let mut warnings = Vec::new();
        for aside in set_aside_copies(&path) {
            warnings.push(format!(
                "Another program, such as a sync client, changed this session's file earlier; see {}",
                aside.display()
            ));
        }
        if reader.has_earlier_rules() {
            warnings.push(format!(
                "Snapback {} began this session, under other rules, so a report keeps its rounds apart from new ones. \
                 To finish it with that release, stop this server before anyone joins",
                reader.program_version
            ));
        }
        let open = Some(Open { db, mirror: Mirror::new(claim, bytes) });
        Ok((Self { path, open, simulated: reader.header.simulated, warnings }, reader))
    }

    /// Takes up the session of this name, if the index's folder has one. It refuses a session that is finished, that
    /// another server holds, or that began with a plan that differs.
    pub fn resume(index: &Index, name: &str, plan: &Plan) -> Result<Option<(Self, Header, Progress)>, Error> {
        let path = session_path(index.folder(), name)?;
        if !path.exists() {
            return Ok(None);
        }
        let (mut store, reader) = Self::take_up(index, path)?;
        let mut differences = reader.design.differences(&plan.design());
        if differences.len() > MAX_DIFFERENCES {
            let more = differences.split_off(MAX_DIFFERENCES).len();
            differences.push(format!("and {more} more"));
        }
        if !differences.is_empty() {
            return Err(Error::Changed(store.path, differences));
        }
        let header = reader.header.clone();
        let progress = reader.progress();
        let mut design = reader.design.clone();
        design.flow.take_marks(&plan.flow);
        let are_marks_new = design.flow != reader.design.flow;
        // Windows cannot replace a file that is open.
        drop(reader);
        if are_marks_new {
            store.change(|db| insert::design(db, &design))?;
        }
        Ok(Some((store, header, progress)))
    }

    /// Ends an unfinished session of the index's folder for good, as the experimenter's order would have.
    pub fn abandon(index: &Index, path: &Path) -> Result<(), Error> {
        let (mut store, reader) = Self::take_up(index, path.into())?;
        let mut entries = vec![Entry::Acted(Action::End { left: None })];
        for participant in reader.participants.iter().filter(|participant| participant.exit.is_none()) {
            entries.push(Entry::Parted(participant.person.id.clone(), Exit::Dismissed));
        }
        entries.push(Entry::Finished);
        drop(reader);
        store.write(&entries)
    }

    /// Stores all of `entries` or, on an error, none, so that the same call can be tried again. With none, it only
    /// sees to it that the file is still its own.
    ///
    /// A live session's entries are on the disk when this returns. A simulated session can be played again, so it has no
    /// file until it finishes, and an error is the end of it.
    pub fn write(&mut self, entries: &[Entry]) -> Result<(), Error> {
        if entries.is_empty() {
            return self.reclaim();
        }
        let now = now(self.simulated);
        let finishes = entries.contains(&Entry::Finished);
        let insert = |db: &Connection| {
            if migrate::is_needed_for(entries) {
                migrate::to_latest(db)?;
            }
            insert::entries(db, entries, now.as_deref())
        };
        match &self.open {
            Some(open) if self.simulated && !finishes => {
                insert(&open.db).map_err(|cause| Error::unwritable(&self.path, cause))?;
            }
            _ => self.change(insert)?,
        }
        if finishes {
            self.open = None;
        }
        Ok(())
    }

    /// Changes the database and the file, or neither.
    fn change(&mut self, change: impl FnOnce(&Connection) -> Result<(), Failure>) -> Result<(), Error> {
        if let Some(open) = &mut self.open {
            open.mirror.doubt();
        }
        self.reclaim()?;
        let Some(open) = &mut self.open else { return Err(Error::Finished(self.path.clone())) };
        let Err(cause) = change(&open.db).and_then(|()| open.publish()) else { return Ok(()) };
        // Without the version before, the same entries could be stored twice.
        match file::in_memory(open.mirror.image()) {
            Ok(db) => open.db = db,
            Err(_) => self.open = None,
        }
        Err(Error::unwritable(&self.path, cause))
    }

    /// Puts back what was last stored, if the file holds anything else.
    fn reclaim(&mut self) -> Result<(), Error> {
        let Some(open) = self.open.as_mut().filter(|_| !self.simulated) else { return Ok(()) };
        let failed = |cause: Failure| Error::unwritable(&self.path, cause);
        let other = match open.mirror.interference().map_err(|error| failed(error.into()))? {
            None => return Ok(()),
            Some(Interference::Removed) => "it had been removed".into(),
            Some(Interference::Replaced(found)) => {
                let aside = set_aside(&self.path, &found).map_err(|error| failed(error.into()))?;
                format!("the other copy is kept as {}", aside.display())
            }
        };
        open.publish().map_err(failed)?;
        self.warnings.push(format!(
            "Another program, such as a sync client, changed {}. The server has put its own back, and nothing of this session is lost; {other}",
            self.path.display()
        ));
        Ok(())
    }

    /// Removes the file of a session in which nothing has happened. Returns whether it could.
    pub fn discard(self) -> bool {
        fs::remove_file(&self.path).is_ok()
    }

    /// The session's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the experimenter should be told of the file, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

impl Open {
    fn publish(&mut self) -> Result<(), Failure> {
        Ok(self.mirror.publish(&self.db.serialize(MAIN_DB)?)?)
    }
}
