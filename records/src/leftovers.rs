//! The pieces of sessions that a folder may hold beside them: damaged copies, and drafts that a crash left.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::index::is_session_file;
use crate::publish::Claim;
use crate::set_aside::original_of_damaged;

/// A file that no command reads, and from which nobody can be erased.
pub(super) struct Leftover {
    pub path: PathBuf,
    /// The session's file that it was made from, which may be gone.
    pub original: PathBuf,
    /// What it is, for a sentence.
    pub kind: &'static str,
}

impl Leftover {
    /// Those in a folder. A running server's draft is none.
    pub(crate) fn all_in(folder: &Path) -> Result<Vec<Self>, Error> {
        let mut found = Vec::new();
        for entry in folder.read_dir().map_err(|error| Error::unreadable(folder, error))? {
            let path = entry.map_err(|error| Error::unreadable(folder, error))?.path();
            if let Some(original) = original_of_damaged(&path) {
                found.push(Self { path, original, kind: "a damaged copy" });
            } else if let Some(original) =
                Claim::original_of(&path).filter(|file| is_session_file(file) && !Claim::is_taken(file))
            {
                found.push(Self { path, original, kind: "a draft that a crash left" });
            }
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }
}

/// Whether a file's bytes have an id anywhere, in either case.
pub(super) fn holds(file: &Path, id: &str) -> Result<bool, Error> {
    let bytes = std::fs::read(file).map_err(|error| Error::unreadable(file, error))?;
    Ok(!id.is_empty() && bytes.windows(id.len()).any(|run| run.eq_ignore_ascii_case(id.as_bytes())))
}
