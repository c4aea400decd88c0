//! A session's file: its name, and opening it as a database.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::error::{Error, Failure};
use crate::migrate::{self, FORMAT_VERSION};

/// Tells a session from any other SQLite file: "Snap".
const APPLICATION_ID: u32 = 0x536e_6170;
pub(crate) const ENDING: &str = "sqlite";
pub(crate) const MAX_NAME_CHARS: usize = 60;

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
    if fit { Ok(()) } else { Err(Error::BadName(name.into())) }
}

/// Where the session of this name is, or would be, in a study's folder.
pub fn session_path(folder: &Path, name: &str) -> Result<PathBuf, Error> {
    check_session_name(name).map(|()| folder.join(format!("{name}.{ENDING}")))
}

/// The folder that a file is in.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The format of a session's file, having checked that it is one, and is not cut short.
fn format_of_file(path: &Path) -> Result<u32, Error> {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| {
        (&file).take(100).read_to_end(&mut head)?;
        Ok(file.metadata()?.len())
    });
    let length = read.map_err(|error| Error::unreadable(path, error))?;
    if head.len() < 100 || !head.starts_with(b"SQLite format 3\0") {
        let cause = if head.is_empty() { "it is empty" } else { "it is no SQLite database" };
        return Err(Error::damaged(path, cause));
    }
    let word = |at: usize| u32::from_be_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]);
    let format = word(60);
    let application = word(68);
    match (application, format) {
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
    Ok(format)
}

/// Opens a session to read, in this release's format. An older file is migrated in a copy in memory.
pub(crate) fn open(path: &Path) -> Result<Connection, Error> {
    if format_of_file(path)? < FORMAT_VERSION {
        let bytes = fs::read(path).map_err(|error| Error::unreadable(path, error))?;
        let migrated = in_memory(&bytes).and_then(|db| migrate::to_latest(&db).map(|()| db));
        return migrated.map_err(|error| Error::reading(path, error));
    }
    // A file that never changes while anyone has it open needs no locks, and some file systems have none.
    let without_locks = if cfg!(windows) { "win32-none" } else { "unix-none" };
    // An absolute path cannot be taken for a `file:` address.
    let absolute = std::path::absolute(path).map_err(|error| Error::unreadable(path, error))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags_and_vfs(absolute, flags, without_locks)
        .map_err(|error| Error::unreadable(path, error))
}

/// Reads every page of an open session, to see that it is whole.
pub(crate) fn check(db: &Connection, path: &Path) -> Result<(), Error> {
    let verdict = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    match verdict.map_err(|error| Error::reading(path, error))?.as_str() {
        "ok" => Ok(()),
        fault => Err(Error::damaged(path, fault.lines().last().unwrap_or_default())),
    }
}

/// A session's bytes as a database in memory, in which whatever is deleted is overwritten.
pub(crate) fn in_memory(bytes: &[u8]) -> rusqlite::Result<Connection> {
    let mut db = Connection::open_in_memory()?;
    db.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), false)?;
    db.execute_batch("PRAGMA secure_delete = ON")?;
    Ok(db)
}

/// A database in memory with a session's empty tables.
pub(crate) fn blank() -> Result<Connection, Failure> {
    let mut db = Connection::open_in_memory()?;
    let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;");
    db.execute_batch(&format!("BEGIN; {marks} {} COMMIT;", include_str!("schema.sql")))?;
    migrate::to_latest(&db)?;
    // Only a database that was made from bytes gives them back without a copy.
    Ok(in_memory(&db.serialize(MAIN_DB)?)?)
}
