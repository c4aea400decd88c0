//! Where the sessions of earlier releases are kept.

use std::path::{Path, PathBuf};

/// A file or folder in `tests/fixtures`.
pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}
