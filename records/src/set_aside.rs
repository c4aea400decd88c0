//! The copies that a server keeps of whatever another program put in the place of its session's file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Reader;
use crate::file::ENDING;
use crate::publish::restrict_like;

/// Ends the name of one that is no whole session.
const DAMAGED: &str = "damaged";

fn set_aside_name(path: &Path, number: u32, ending: &str) -> PathBuf {
    path.with_extension(format!("set-aside-{number}.{ending}"))
}

/// The file that this is a damaged copy of, if it is one.
pub(crate) fn original_of_damaged(path: &Path) -> Option<PathBuf> {
    let number = path.file_stem()?.to_str()?.rsplit('-').next()?.parse().ok()?;
    let file = path.with_extension("").with_extension(ENDING);
    (set_aside_name(&file, number, DAMAGED) == path).then_some(file)
}

/// The copies of a session's file that have been set aside.
pub(crate) fn set_aside_copies(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map_while(|number| {
        [ENDING, DAMAGED]
            .map(|ending| set_aside_name(path, number, ending))
            .into_iter()
            .find(|aside| aside.exists())
    })
}

/// Keeps the bytes that were found at `path` beside it, once. If they are a session they are named as one, so that a
/// withdrawal reaches them and an export notices if they hold anything of their own. Half a file must stop no command.
pub(crate) fn set_aside(path: &Path, found: &[u8]) -> std::io::Result<PathBuf> {
    let mut number = 1;
    for aside in set_aside_copies(path) {
        if fs::read(&aside)? == found {
            return Ok(aside);
        }
        number += 1;
    }
    let [sound, damaged] = [ENDING, DAMAGED].map(|ending| set_aside_name(path, number, ending));
    let write = |mut file: File| {
        restrict_like(&file, path);
        file.write_all(found)
    };
    File::create(&damaged).and_then(write).inspect_err(|_| drop(fs::remove_file(&damaged)))?;
    if Reader::open_as_stored(&damaged).is_err() {
        return Ok(damaged);
    }
    fs::rename(&damaged, &sound).map(|()| sound)
}
