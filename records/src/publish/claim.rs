//! The right to change one file, and the hidden files that go with it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Lock, flush, flush_name, put_in_place, restrict_like};
use crate::Error;

/// The file's next version, while it is written.
const DRAFT: &str = "draft";
/// Its version before, for the moment in which the draft takes its name.
const LAST: &str = "last";
const LOCK: &str = "lock";

/// A hidden file beside another.
fn companion(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// The right to change a file. Its lock is on a hidden file, so that readers are never in its way.
#[derive(Debug)]
pub struct Claim {
    pub(super) path: PathBuf,
    pub(super) lock: Lock,
}

impl Claim {
    /// Fails with [`Error::Held`] if another has it.
    pub fn take(path: &Path) -> Result<Self, Error> {
        let lock = Lock::try_take(&companion(path, LOCK)).map_err(|error| Error::unwritable(path, error))?;
        Ok(Self { path: path.into(), lock: lock.ok_or_else(|| Error::Held(path.into()))? })
    }

    /// The claim to a file that is only ever held for a moment.
    pub fn wait_for(path: &Path) -> Result<Self, Error> {
        let lock = Lock::wait_for(&companion(path, LOCK), Duration::from_secs(30));
        let lock = lock.map_err(|error| Error::unwritable(path, error))?;
        Ok(Self { path: path.into(), lock })
    }

    /// Whether it still holds at its path. It does not if its folder has been moved or removed.
    pub fn is_in_place(&self) -> bool {
        self.lock.is_in_place()
    }

    /// Takes it again at its path, if need be. Returns whether it holds there.
    pub fn renew(&mut self) -> bool {
        self.lock.renew()
    }

    /// Whether some process holds the claim to a file.
    pub(crate) fn is_taken(path: &Path) -> bool {
        Lock::is_held(&companion(path, LOCK))
    }

    /// Removes what a process that was killed left beside a file, unless another has the claim now.
    pub fn tidy(path: &Path) {
        if companion(path, LOCK).exists() {
            drop(Self::take(path));
        }
    }

    /// The file that this hidden one is a version of, if it is one.
    pub(crate) fn original_of(hidden: &Path) -> Option<PathBuf> {
        let file = hidden.with_file_name(hidden.file_stem()?.to_str()?.strip_prefix('.')?);
        [DRAFT, LAST].iter().any(|ending| companion(&file, ending) == hidden).then_some(file)
    }

    pub(super) fn draft(&self) -> PathBuf {
        companion(&self.path, DRAFT)
    }

    pub(super) fn last(&self) -> PathBuf {
        companion(&self.path, LAST)
    }

    /// Gives the file new contents, which are on the disk before the old ones go.
    pub fn replace(&self, bytes: &[u8]) -> Result<(), Error> {
        let write = || -> io::Result<()> {
            self.discard();
            let mut draft = File::create_new(self.draft())?;
            restrict_like(&draft, &self.path);
            draft.write_all(bytes)?;
            flush(&draft)?;
            drop(draft);
            put_in_place(&self.draft(), &self.path)
        };
        write().map_err(|error| Error::unwritable(&self.path, error))?;
        drop(flush_name(&self.path));
        Ok(())
    }

    /// Removes the hidden versions.
    pub(super) fn discard(&self) {
        drop(fs::remove_file(self.draft()));
        drop(fs::remove_file(self.last()));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.discard();
    }
}
