//! What can go wrong with a record.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::file::{ENDING, MAX_NAME_CHARS};
use crate::migrate::FORMAT_VERSION;

/// Why a write failed, in the system's or SQLite's words.
pub(crate) type Failure = Box<dyn std::error::Error>;

/// Why a record cannot be read or written. The message names the file, the cause and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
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
    /// A folder that was named has no session's file.
    #[error("{0} holds no sessions (.{ENDING} files); name the folder that was given as --out")]
    NoSessions(PathBuf),
    /// No session has the participant who is to be erased.
    #[error("{0}")]
    NobodyToErase(String),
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

    /// Fails with all of these, if there are any.
    pub(crate) fn of_all(mut faults: Vec<Self>) -> Result<(), Self> {
        if faults.len() > 1 {
            return Err(Self::Refused(faults.iter().map(Self::to_string).collect::<Vec<_>>().join("\n")));
        }
        faults.pop().map_or(Ok(()), Err)
    }

    /// The error of a failed query.
    pub(crate) fn reading(path: &Path, error: rusqlite::Error) -> Self {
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
