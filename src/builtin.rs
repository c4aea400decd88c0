//! The levels, sprites and techniques that are built into the program.

use include_dir::{Dir, include_dir};
use snapback_shared::content::Source;
use snapback_study::plan::is_content_file;

static LEVELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels");
static SPRITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sprites");
static TECHNIQUES: Dir = include_dir!("$CARGO_MANIFEST_DIR/techniques");

/// Every built-in content file, in an order that is the same on every system.
pub fn sources() -> Vec<Source> {
    let mut sources = Vec::new();
    for (folder, dir) in [("levels", &LEVELS), ("sprites", &SPRITES), ("techniques", &TECHNIQUES)] {
        let files = dir.files().filter(|file| is_content_file(file.path()));
        sources.extend(files.map(|file| Source {
            file: format!("{folder}/{}", file.path().display()),
            text: String::from_utf8_lossy(file.contents()).into_owned(),
        }));
    }
    sources.sort_by(|a, b| a.file.cmp(&b.file));
    sources
}
