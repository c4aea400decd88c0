//! Keeps two processes from working on one thing at once. The system frees a lock when its process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How often a lock that is held is tried again.
const RETRY: Duration = Duration::from_millis(20);

/// A lock on a file of its own, which goes when the lock does. Where the file system has no locks, as on some
/// clusters, it is always given: the work must still be possible there.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    file: File,
}

/// Whether a lock file still has its name: its last holder removes it, perhaps just after we opened it.
fn still_named(_file: &File) -> bool {
    #[cfg(unix)]
    return _file.metadata().is_ok_and(|about| std::os::unix::fs::MetadataExt::nlink(&about) > 0);
    #[cfg(not(unix))]
    true
}

/// Whether an open file is the one at a path. Windows lets no folder move while a file in it is open.
fn is_at(_file: &File, path: &Path) -> bool {
    #[cfg(unix)]
    return _file.metadata().ok().zip(path.metadata().ok()).is_some_and(|(open, named)| {
        use std::os::unix::fs::MetadataExt;
        (open.dev(), open.ino()) == (named.dev(), named.ino())
    });
    #[cfg(not(unix))]
    path.exists()
}

/// The file at `path`, locked, unless another has it.
fn locked(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).write(true).truncate(false).open(path)?;
    let taken = match file.try_lock() {
        Ok(()) => still_named(&file),
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => true,
    };
    Ok(taken.then_some(file))
}

impl Lock {
    /// The lock, unless it is held.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        Ok(locked(path)?.map(|file| Self { path: path.into(), file }))
    }

    /// Whether its file is still at its path.
    pub(super) fn is_in_place(&self) -> bool {
        is_at(&self.file, &self.path)
    }

    /// Whether its file is now somewhere else, as when its folder has been renamed.
    pub(super) fn has_moved(&self) -> bool {
        still_named(&self.file) && !self.is_in_place()
    }

    /// Takes it again if its file has gone from its path, since others would then think it free. Returns whether it holds it there.
    pub(super) fn renew(&mut self) -> bool {
        if !self.is_in_place()
            && let Ok(Some(file)) = locked(&self.path)
        {
            self.file = file;
        }
        self.is_in_place()
    }

    /// The lock, as soon as it is free, if that is within `patience`.
    pub fn wait_for(path: &Path, patience: Duration) -> io::Result<Self> {
        let began = Instant::now();
        loop {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            } else if began.elapsed() > patience {
                let cause = format!("another program is holding {}", path.display());
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            std::thread::sleep(RETRY);
        }
    }

    /// Whether some process holds it.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() {
            drop(fs::remove_file(&self.path));
        }
    }
}
