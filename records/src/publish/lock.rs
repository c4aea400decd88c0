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

    /// Takes it again if someone has removed its file, since others would then think it free.
    pub(super) fn renew(&mut self) {
        if !still_named(&self.file)
            && let Ok(Some(file)) = locked(&self.path)
        {
            self.file = file;
        }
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
        if still_named(&self.file) {
            drop(fs::remove_file(&self.path));
        }
    }
}
