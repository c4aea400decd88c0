//! A session's file on disk. It is never changed in place: a change is made to a hidden draft, which then takes
//! the file's name. So whoever reads or copies it, at any moment or after any crash, gets a whole session.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::lock::Lock;
use crate::migrate::{self, FORMAT_VERSION};

/// Tells a session from any other SQLite file: "Snap".
const APPLICATION_ID: u32 = 0x536e_6170;
pub(super) const ENDING: &str = "sqlite";
const DRAFT: &str = "draft";
const MAX_NAME_CHARS: usize = 60;

/// Why a record cannot be read or written. The message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The session's name is no safe file name.
    #[error(
        "`{0}` cannot name a session: use up to {MAX_NAME_CHARS} letters, digits, `-`, `_` or `.`, starting with a letter or digit"
    )]
    BadName(String),
    /// A new session would overwrite this one.
    #[error("{0} already exists, and is never overwritten; choose another name for the session")]
    Exists(PathBuf),
    /// The session cannot be resumed, being over.
    #[error("the session in {0} is finished, and is never run again; choose another name for a new one")]
    Finished(PathBuf),
    /// Another process writes the session.
    #[error("the session in {0} is in use by another server; stop that one first")]
    Held(PathBuf),
    /// The session cannot be resumed, because its plan differs in these ways.
    #[error("the session in {0} began with another plan; resume it with the plan and options that it had:\n  {list}", list = .1.join("\n  "))]
    Changed(PathBuf, Vec<String>),
    /// The file is of this later format.
    #[error("{0} is in the newer format {1}, and this release reads up to {FORMAT_VERSION}; update Snapback")]
    Newer(PathBuf, u32),
    /// The file is no whole session, for this cause.
    #[error(
        "{0} is damaged or is no session file: {1}. Restore it from a copy, or move it out of the folder"
    )]
    Damaged(PathBuf, String),
    /// The system would not let a file or folder be read.
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, String),
    /// The system would not let a file or folder be written.
    #[error(
        "cannot write {0}: {1}. Check that the folder is still there and can be written to, and that the disk has room"
    )]
    Unwritable(PathBuf, String),
    /// What was asked for makes no sense for these records.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub fn unreadable(path: &Path, cause: impl ToString) -> Self {
        Self::Unreadable(path.into(), cause.to_string())
    }

    pub fn unwritable(path: &Path, cause: impl ToString) -> Self {
        Self::Unwritable(path.into(), cause.to_string())
    }

    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged(path.into(), cause.to_string())
    }

    /// The error of a failed query.
    pub(super) fn reading(path: &Path, error: rusqlite::Error) -> Self {
        use ErrorCode::{CannotOpen, DatabaseBusy, OutOfMemory, PermissionDenied, SystemIoFailure};
        let of_the_system = [CannotOpen, DatabaseBusy, OutOfMemory, PermissionDenied, SystemIoFailure];
        match error {
            rusqlite::Error::FromSqlConversionFailure(_, _, cause) => Self::damaged(path, cause),
            _ if error.sqlite_error_code().is_some_and(|code| of_the_system.contains(&code)) => {
                Self::unreadable(path, error)
            }
            _ => Self::damaged(path, error),
        }
    }
}

/// Checks that a session's name makes a safe file name on every system.
pub fn check_session_name(name: &str) -> Result<(), Error> {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let numbered =
        |prefix| stem.strip_prefix(prefix).is_some_and(|n| n.len() == 1 && n.parse::<u8>().is_ok());
    if ["con", "prn", "aux", "nul"].contains(&stem.as_str()) || numbered("com") || numbered("lpt") {
        return Err(Error::Refused(format!(
            "`{name}` cannot name a session: Windows reserves it for a device"
        )));
    }
    let fit = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && name.chars().count() <= MAX_NAME_CHARS;
    fit.then_some(()).ok_or_else(|| Error::BadName(name.into()))
}

/// Where the session of this name is, or would be, in a study's folder.
pub fn session_path(folder: &Path, name: &str) -> Result<PathBuf, Error> {
    check_session_name(name).map(|()| folder.join(format!("{name}.{ENDING}")))
}

/// A hidden file beside a session's.
fn companion(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// The file that this is the draft of, if it is one.
pub(super) fn drafted_file(path: &Path) -> Option<PathBuf> {
    let file = path.with_file_name(path.file_stem()?.to_str()?.strip_prefix('.')?);
    let is_session = file.extension()?.eq_ignore_ascii_case(ENDING);
    (is_session && companion(&file, DRAFT) == path).then_some(file)
}

/// Connects without SQLite's own locks. A file that never changes in place needs none, and some file systems have none.
fn connect(path: &Path, access: OpenFlags) -> Result<Connection, Failure> {
    let without_locks = if cfg!(windows) { "win32-none" } else { "unix-none" };
    // An absolute path cannot be taken for a `file:` address.
    let (path, flags) = (std::path::absolute(path)?, access | OpenFlags::SQLITE_OPEN_NO_MUTEX);
    Ok(Connection::open_with_flags_and_vfs(path, flags, without_locks)?)
}

/// Opens a session to read, having checked that it is one, and whole.
pub(super) fn open(path: &Path) -> Result<Connection, Error> {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| {
        (&file).take(100).read_to_end(&mut head)?;
        Ok(file.metadata()?.len())
    });
    let length = read.map_err(|error| Error::unreadable(path, error))?;
    if head.len() < 100 || !head.starts_with(b"SQLite format 3\0") {
        return Err(Error::damaged(
            path,
            if head.is_empty() { "it is empty" } else { "it is no SQLite database" },
        ));
    }
    let word = |at: usize| u32::from_be_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]);
    match (word(68), word(60)) {
        (APPLICATION_ID, 1..=FORMAT_VERSION) => {}
        (APPLICATION_ID, 0) => return Err(Error::damaged(path, "it has no format version")),
        (APPLICATION_ID, newer) => return Err(Error::Newer(path.into(), newer)),
        _ => return Err(Error::damaged(path, "it is another program's database")),
    }
    // SQLite would read the rest of a last page that is cut short as zeros.
    let page_bytes = match word(16) >> 16 {
        1 => 1 << 16,
        bytes => u64::from(bytes),
    };
    let whole = page_bytes * u64::from(word(28));
    if length < whole {
        return Err(Error::damaged(path, format!("it is cut short, at {length} of {whole} bytes")));
    }
    let db =
        connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(|error| Error::unreadable(path, error))?;
    let verdict = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    match verdict.map_err(|error| Error::reading(path, error))?.as_str() {
        "ok" => Ok(db),
        fault => Err(Error::damaged(path, fault.lines().last().unwrap_or_default())),
    }
}

/// Why a write failed, in the system's or SQLite's words.
pub(super) type Failure = Box<dyn std::error::Error>;

/// The right to change a session's file. Its lock is on a hidden file, so that readers are never in its way.
#[derive(Debug)]
pub(super) struct Claim {
    path: PathBuf,
    _lock: Lock,
}

/// Flushes a file to its disk, where the file system can.
fn flush(file: &File) -> io::Result<()> {
    /// What macOS says of a file on an SMB share.
    const NOT_SUPPORTED: Option<i32> = Some(45);
    file.sync_all().or_else(|error| {
        let cannot = error.kind() == io::ErrorKind::Unsupported
            || cfg!(target_os = "macos") && error.raw_os_error() == NOT_SUPPORTED;
        if cannot { Ok(()) } else { Err(error) }
    })
}

impl Claim {
    pub fn take(path: &Path) -> Result<Self, Error> {
        let lock =
            Lock::try_take(&companion(path, "lock")).map_err(|error| Error::unwritable(path, error))?;
        Ok(Self { path: path.into(), _lock: lock.ok_or_else(|| Error::Held(path.into()))? })
    }

    /// The claim to a file that is only ever held for a moment.
    pub fn wait_for(path: &Path) -> Result<Self, Error> {
        let lock =
            Lock::wait_for(&companion(path, "lock")).map_err(|error| Error::unwritable(path, error))?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// Gives a file of text new contents, which are on disk before the old ones go.
    pub fn replace(&self, text: &str) -> Result<(), Failure> {
        fs::write(companion(&self.path, "draft"), text)?;
        self.publish(true).map(drop)
    }

    /// Whether some process holds the claim to a session.
    pub fn is_taken(path: &Path) -> bool {
        Lock::is_held(&companion(path, "lock"))
    }

    fn open_draft(&self) -> Result<Connection, Failure> {
        let db = connect(&companion(&self.path, DRAFT), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // A draft that a crash cuts short is thrown away, so it needs no journal on disk.
        db.execute_batch(
            "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON",
        )?;
        Ok(db)
    }

    /// A draft with empty tables.
    pub fn blank_draft(&self) -> Result<Connection, Failure> {
        File::create(companion(&self.path, DRAFT))?;
        let db = self.open_draft()?;
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;");
        db.execute_batch(&format!("BEGIN; {marks} {} COMMIT;", include_str!("schema.sql")))?;
        migrate::to_latest(&db)?;
        Ok(db)
    }

    /// A draft that starts as these bytes of a session.
    pub fn draft(&self, bytes: &[u8]) -> Result<Connection, Failure> {
        fs::write(companion(&self.path, DRAFT), bytes)?;
        self.open_draft()
    }

    /// As [`Claim::draft`], in this release's format.
    pub fn migrated_draft(&self, bytes: &[u8]) -> Result<Connection, Failure> {
        let db = self.draft(bytes)?;
        migrate::to_latest(&db)?;
        Ok(db)
    }

    /// Makes the draft, which must be closed, the session's file. If `durable`, it survives a power cut too.
    /// Returns what the file now holds.
    pub fn publish(&self, durable: bool) -> Result<Vec<u8>, Failure> {
        let draft = companion(&self.path, DRAFT);
        let bytes = fs::read(&draft)?;
        if durable {
            flush(&File::options().write(true).open(&draft)?)?;
        }
        // Windows refuses while a reader or a virus scanner has the file open.
        let mut tries_left = if cfg!(windows) { 100 } else { 0 };
        while let Err(error) = fs::rename(&draft, &self.path) {
            if tries_left == 0 {
                return Err(error.into());
            }
            tries_left -= 1;
            std::thread::sleep(Duration::from_millis(20));
        }
        if durable && let Ok(folder) = File::open(self.path.with_file_name(".")) {
            // Not every system can flush a folder, and the change is made: to fail now would have it made twice.
            drop(folder.sync_all());
        }
        Ok(bytes)
    }

    /// Removes the draft, to give a full disk its room back.
    pub fn discard(&self) {
        drop(fs::remove_file(companion(&self.path, DRAFT)));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.discard();
    }
}
