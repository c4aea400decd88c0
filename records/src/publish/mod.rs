//! How files come into view. None is ever changed while anyone can see it: it is written under a hidden name, and then
//! takes its real one. So whoever reads or copies it, at any moment, gets the whole of it. What cannot be made again is
//! flushed first, and so is whole after a power cut too.

mod claim;
mod lock;
mod mirror;
mod staging;
mod unshared;

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

pub use claim::Claim;
pub use lock::Lock;
pub(crate) use mirror::{Interference, Mirror};
pub use staging::Staging;

/// A file's length, and when it last changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    length: u64,
    changed: SystemTime,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok()?;
        Some(Self { length: about.len(), changed: about.modified().ok()? })
    }
}

/// Gives a file its real name, in the place of any file that has it.
fn put_in_place(hidden: &Path, path: &Path) -> io::Result<()> {
    // Windows refuses while a reader or a virus scanner has the file open.
    let mut tries_left = if cfg!(windows) { 100 } else { 0 };
    while let Err(error) = fs::rename(hidden, path) {
        if tries_left == 0 {
            return Err(error);
        }
        tries_left -= 1;
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

/// Gives a file the permissions of the one at `path`. Whoever has restricted that means its other versions too.
pub(crate) fn restrict_like(file: &File, path: &Path) {
    if let Ok(about) = path.metadata() {
        drop(file.set_permissions(about.permissions()));
    }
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

/// Flushes a file's new name to the disk. Not every system can, and the change is made, so that is no failure to write.
fn flush_name(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        File::options().write(true).open(path)?.sync_all()
    } else {
        File::open(path.with_file_name("."))?.sync_all()
    }
}
