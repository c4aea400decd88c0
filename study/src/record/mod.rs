//! Records: each session is one SQLite file, written an entry at a time.

mod entry;
mod progress;

pub use entry::*;
pub use progress::*;
