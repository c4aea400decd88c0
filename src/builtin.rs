//! The levels and sprites that are built into the program.

use include_dir::{Dir, include_dir};
use snapback_shared::content::Source;

static LEVELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels");
static SPRITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sprites");

/// Every built-in content file, in an order that is the same on every system.
pub fn sources() -> Vec<Source> {
    let mut sources = Vec::new();
    for (folder, dir) in [("levels", &LEVELS), ("sprites", &SPRITES)] {
        let files = dir.files().filter(|file| file.path().extension().is_some_and(|ending| ending == "toml"));
        sources.extend(files.map(|file| Source {
            file: format!("{folder}/{}", file.path().display()),
            text: String::from_utf8_lossy(file.contents()).into_owned(),
        }));
    }
    sources.sort_by(|a, b| a.file.cmp(&b.file));
    sources
}
