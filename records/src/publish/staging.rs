//! A set of files that takes the place of an earlier one, as an export or a report does. It is written in a hidden folder
//! and then moved in, so that old and new never mix.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Lock, put_in_place};
use crate::Error;

/// The hidden folder inside a target. It is removed when this is dropped.
pub struct Staging {
    target: PathBuf,
    aside: PathBuf,
    /// Has a second command for the same target wait its turn.
    _lock: Lock,
}

/// The files in a folder and those within, as paths from it.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path()).into_iter().map(|inner| name.join(inner)));
        } else {
            files.push(name);
        }
    }
    files
}

fn aside(target: &Path, kind: &str) -> PathBuf {
    target.join(format!(".{kind}"))
}

fn make_folder_for(path: &Path) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))
}

impl Staging {
    /// For a set of this `kind`, such as `export`, in the folder `target`.
    pub fn begin(target: &Path, kind: &str) -> Result<Self, Error> {
        let lock_file = target.join(format!(".{kind}.lock"));
        let lock = fs::create_dir_all(target).and_then(|()| Lock::wait_for(&lock_file, Duration::MAX));
        let lock = lock.map_err(|error| Error::unwritable(target, error))?;
        let aside = aside(target, kind);
        // A command that was killed leaves one behind.
        drop(fs::remove_dir_all(&aside));
        Ok(Self { target: target.into(), aside, _lock: lock })
    }

    /// The files of a set of this kind that a command left in `target` when it was killed.
    pub fn leftovers(target: &Path, kind: &str) -> Vec<PathBuf> {
        let aside = aside(target, kind);
        files_under(&aside).into_iter().map(|file| aside.join(file)).collect()
    }

    /// Where to write a file of the set, by its path from the target.
    pub fn path(&self, file: &str) -> Result<PathBuf, Error> {
        let path = self.aside.join(file);
        make_folder_for(&path).map(|()| path)
    }

    /// Writes a file, unless it has been written.
    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.path(file)?;
        if path.exists() {
            Ok(())
        } else {
            fs::write(&path, bytes).map_err(|error| Error::unwritable(&path, error))
        }
    }

    /// Removes the `earlier` set's files, and moves the new ones in. The file `marker` shows whose the others are, so it
    /// is the last to go and the first to come.
    pub fn commit(self, earlier: &[PathBuf], marker: &str) -> Result<(), Error> {
        for old in earlier.iter().filter(|old| **old != self.target.join(marker)) {
            fs::remove_file(old).map_err(|error| Error::unwritable(old, error))?;
            // This fails, as it should, while the folder holds anything.
            drop(fs::remove_dir(old.parent().unwrap_or(old)));
        }
        let mut files = files_under(&self.aside);
        files.sort_by_key(|file| file != Path::new(marker));
        for file in files {
            let new = self.target.join(&file);
            make_folder_for(&new)?;
            put_in_place(&self.aside.join(&file), &new).map_err(|error| Error::unwritable(&new, error))?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(&self.aside));
    }
}
