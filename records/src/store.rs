//! Writes one session. It builds on its own copy of what it last stored, and never on the file, which another program
//! may have replaced.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{SecondsFormat, Utc};
use rusqlite::Connection;
use snapback_shared::protocol::message::Parting;
use snapback_study::entries::{Action, Entry, Header, Progress};
use snapback_study::plan::Plan;

use crate::file::{Claim, ENDING, Error, Failure, session_path};
use crate::folder::fuller_copy;
use crate::migrate::Format;
use crate::{Reader, insert};

const MAX_DIFFERENCES: usize = 12;
/// Ends the name of a copy that was set aside and is no whole session.
const DAMAGED: &str = "damaged";

/// What a simulated session has written since its file was last replaced.
#[derive(Debug)]
enum Backlog {
    None,
    Open(Connection),
    Closed,
}

/// A file's length, and when it last changed.
type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let about = path.metadata().ok()?;
    Some((about.len(), about.modified().ok()?))
}

/// The file of a session that is still being written.
#[derive(Debug)]
struct OpenFile {
    claim: Claim,
    /// What was last stored, and the file's stamp when it was last seen to hold that.
    stored: Vec<u8>,
    stamp: Option<Stamp>,
    backlog: Backlog,
}

/// The one writer of a session's file.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    /// Given up when the session finishes.
    file: Option<OpenFile>,
    simulated: bool,
    /// Whether it starts only when someone joins.
    made_ahead: bool,
    warnings: Vec<String>,
}

fn now(simulated: bool) -> Option<String> {
    (!simulated).then(|| Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true))
}

impl Store {
    fn new(path: PathBuf, claim: Claim, stored: Vec<u8>, simulated: bool) -> Self {
        let file = Some(OpenFile { claim, stored, stamp: None, backlog: Backlog::None });
        Self { path, file, simulated, made_ahead: false, warnings: Vec::new() }
    }

    /// Has the session's time of starting be that of its first participant's joining.
    pub fn start_with_first_participant(&mut self) {
        self.made_ahead = true;
    }

    /// Begins a session in `folder`, which is made if need be. An existing file is never overwritten.
    pub fn create(folder: &Path, header: &Header, plan: &Plan) -> Result<Self, Error> {
        let path = session_path(folder, &header.name)?;
        fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))?;
        let claim = Claim::take(&path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::Exists(path));
        }
        let begun =
            claim.blank_draft().and_then(|db| insert::session(&db, header, plan, now(header.simulated)));
        let stored = begun.and_then(|()| claim.publish(!header.simulated));
        let stored = stored.map_err(|cause| Error::unwritable(&path, cause))?;
        Ok(Self::new(path, claim, stored, header.simulated))
    }

    /// Takes up an unfinished session.
    fn open(path: PathBuf) -> Result<(Self, Reader), Error> {
        let claim = Claim::take(&path)?;
        let reader = Reader::open(&path)?;
        if reader.finished {
            return Err(Error::Finished(path));
        }
        if let Some(fuller) = fuller_copy(&reader) {
            return Err(Error::Refused(format!(
                "{} holds more of the session than {} does, as when a sync client has put an older file back. Give the \
                 fuller copy that name, or move it out of the folder, and try again",
                fuller.display(),
                path.display()
            )));
        }
        let stored = fs::read(&path).map_err(|error| Error::unreadable(&path, error))?;
        let mut store = Self::new(path, claim, stored, reader.header.simulated);
        let earlier = set_aside_copies(&store.path).map(|aside| {
            format!(
                "Another program, such as a sync client, changed this session's file earlier; see {}",
                aside.display()
            )
        });
        store.warnings = earlier.collect();
        store.warnings.extend(reader.has_earlier_rules().then(|| {
            format!(
                "Snapback {} began this session, under other rules, so a report keeps its rounds apart from new ones. \
                 To finish it with that release, stop this server before anyone joins",
                reader.program_version
            )
        }));
        Ok((store, reader))
    }

    /// Takes up the session of this name, if there is one. It refuses a session that is finished, that another
    /// server holds, or that began with a plan that differs.
    pub fn resume(folder: &Path, name: &str, plan: &Plan) -> Result<Option<(Self, Header, Progress)>, Error> {
        let path = session_path(folder, name)?;
        if !path.exists() {
            return Ok(None);
        }
        let (mut store, reader) = Self::open(path)?;
        let mut differences = reader.design.differences(&plan.design());
        if differences.len() > MAX_DIFFERENCES {
            let more = differences.split_off(MAX_DIFFERENCES).len();
            differences.push(format!("and {more} more"));
        }
        if !differences.is_empty() {
            return Err(Error::Changed(store.path.clone(), differences));
        }
        let (header, progress, mut design) =
            (reader.header.clone(), reader.progress(), reader.design.clone());
        drop(reader);
        let stored = design.flow.clone();
        design.flow.take_marks(&plan.flow);
        if design.flow != stored {
            store.write(&[])?;
            let (path, simulated) = (&store.path, store.simulated);
            let changed = store
                .file
                .iter_mut()
                .try_for_each(|file| file.publish(simulated, Format::Any, |db| insert::design(db, &design)));
            changed.map_err(|cause| Error::unwritable(path, cause))?;
        }
        Ok(Some((store, header, progress)))
    }

    /// Ends an unfinished session for good, as the experimenter's order would have, and returns how far it came.
    pub fn abandon(path: &Path) -> Result<(Header, Progress), Error> {
        let (mut store, reader) = Self::open(path.into())?;
        let (header, mut progress) = (reader.header.clone(), reader.progress());
        // Windows cannot replace a file that is open.
        drop(reader);
        let mut entries = vec![Entry::Acted(Action::End)];
        let present = progress.participants.iter().filter(|participant| participant.parted.is_none());
        entries.extend(
            present.map(|participant| Entry::Parted(participant.person.id.clone(), Parting::Dismissed)),
        );
        entries.push(Entry::Finished);
        store.write(&entries)?;
        entries.iter().for_each(|entry| progress.apply(entry));
        Ok((header, progress))
    }

    /// Stores all of `entries` or, on an error, none, so that the same call can be tried again. With none, it only
    /// sees to it that the file is still its own.
    ///
    /// A live session's entries are on the disk when this returns. A simulated session can be played again, so
    /// its entries reach its file only when it finishes or the store is dropped.
    pub fn write(&mut self, entries: &[Entry]) -> Result<(), Error> {
        let Some(file) = &mut self.file else {
            return if entries.is_empty() { Ok(()) } else { Err(Error::Finished(self.path.clone())) };
        };
        let failed = |cause| Error::unwritable(&self.path, cause);
        if !self.simulated && (!entries.is_empty() || file.stamp.is_none() || file.stamp != stamp(&self.path))
        {
            file.reclaim(&self.path, &mut self.warnings).map_err(failed)?;
        }
        let finishes = entries.contains(&Entry::Finished);
        if entries.is_empty() {
            return Ok(());
        } else if self.simulated && !finishes {
            return file.defer(entries).map_err(failed);
        }
        file.publish_backlog().map_err(failed)?;
        let now = now(self.simulated);
        let store = |db: &_| {
            if self.made_ahead {
                insert::start_if_empty(db, now.as_deref())?;
            }
            insert::entries(db, entries, now.as_deref())
        };
        file.publish(self.simulated, Format::for_entries(entries), store).map_err(failed)?;
        if finishes {
            self.file = None;
        }
        Ok(())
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

fn set_aside_name(path: &Path, number: u32, ending: &str) -> PathBuf {
    path.with_extension(format!("set-aside-{number}.{ending}"))
}

/// The file that this is a damaged copy of, if it is one.
pub(super) fn set_aside_from(path: &Path) -> Option<PathBuf> {
    let number = path.file_stem()?.to_str()?.rsplit('-').next()?.parse().ok()?;
    let file = path.with_extension("").with_extension(ENDING);
    (set_aside_name(&file, number, DAMAGED) == path).then_some(file)
}

/// The copies of a session's file that have been set aside.
fn set_aside_copies(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map_while(|number| {
        [ENDING, DAMAGED]
            .map(|ending| set_aside_name(path, number, ending))
            .into_iter()
            .find(|aside| aside.exists())
    })
}

/// Keeps the bytes that were found at `path` beside it, once. If they are a session they are named as one, so that a
/// withdrawal reaches them and an export notices if they hold anything of their own. Half a file must stop no command.
fn set_aside(path: &Path, found: &[u8]) -> std::io::Result<PathBuf> {
    let mut number = 1;
    for aside in set_aside_copies(path) {
        if fs::read(&aside)? == found {
            return Ok(aside);
        }
        number += 1;
    }
    let [sound, damaged] = [ENDING, DAMAGED].map(|ending| set_aside_name(path, number, ending));
    fs::write(&damaged, found).inspect_err(|_| drop(fs::remove_file(&damaged)))?;
    if Reader::open_as_stored(&damaged).is_err() {
        return Ok(damaged);
    }
    fs::rename(&damaged, &sound).map(|()| sound)
}

impl OpenFile {
    /// Puts back what was last stored, if the file holds anything else.
    fn reclaim(&mut self, path: &Path, warnings: &mut Vec<String>) -> Result<(), Failure> {
        let seen = stamp(path);
        let other = match fs::read(path) {
            Ok(found) if found == self.stored => {
                self.stamp = seen;
                return Ok(());
            }
            Ok(found) => format!("the other copy is kept as {}", set_aside(path, &found)?.display()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => "it had been removed".into(),
            Err(error) => return Err(error.into()),
        };
        drop(self.claim.draft(&self.stored)?);
        self.claim.publish(true)?;
        warnings.push(format!(
            "Another program, such as a sync client, changed {}. The server has put its own back, and nothing is lost; {other}",
            path.display()
        ));
        Ok(())
    }

    fn publish(
        &mut self,
        simulated: bool,
        format: Format,
        change: impl FnOnce(&Connection) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let drafted = self.claim.draft(&self.stored).and_then(|db| {
            format.apply(&db)?;
            change(&db)
        });
        self.stored =
            drafted.and_then(|()| self.claim.publish(!simulated)).inspect_err(|_| self.claim.discard())?;
        Ok(())
    }

    fn defer(&mut self, entries: &[Entry]) -> Result<(), Failure> {
        if let Backlog::Open(db) = &self.backlog {
            return insert::entries(db, entries, None);
        }
        self.publish_backlog()?;
        self.backlog = Backlog::Open(self.claim.migrated_draft(&self.stored)?);
        self.defer(entries)
    }

    fn publish_backlog(&mut self) -> Result<(), Failure> {
        if !matches!(self.backlog, Backlog::None) {
            self.backlog = Backlog::Closed;
            self.stored = self.claim.publish(false)?;
            self.backlog = Backlog::None;
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        drop(self.file.as_mut().map(OpenFile::publish_backlog));
    }
}
