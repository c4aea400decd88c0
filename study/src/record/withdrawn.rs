//! Who has withdrawn. A study's folder lists them, by session id and place in the order of joining, so that an older
//! copy of a session does not bring them back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use snapback_shared::text;

use super::file::{Error, flush};

const LIST: &str = "withdrawals.txt";
const LIST_HEADING: &str =
    "# Who withdrew: a session's id, and a place in its order of joining. Keep this file with the sessions.";
pub(super) const ERASED_NOTE: &str = "(erased: this note named a participant who withdrew)";

/// The withdrawals that a folder lists, by session id.
pub(super) fn listed(folder: &Path) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
    let (path, mut listed) = (folder.join(LIST), BTreeMap::<_, BTreeSet<_>>::new());
    if !path.exists() {
        return Ok(listed);
    }
    let text = text::read(&path).map_err(|problem| Error::Refused(problem.to_string()))?;
    for (line, written) in (1..).zip(text.lines().map(str::trim)) {
        match written.rsplit_once(' ').map(|(id, number)| (id, number.parse())) {
            _ if written.is_empty() || written.starts_with('#') => {}
            Some((id, Ok(number))) => drop(listed.entry(id.trim().into()).or_default().insert(number)),
            _ => {
                return Err(Error::unreadable(
                    &path,
                    format!("line {line} must be a session's id and a number"),
                ));
            }
        }
    }
    Ok(listed)
}

pub(super) fn add_to_list(folder: &Path, session: &str, number: u32) -> Result<(), Error> {
    if listed(folder)?.get(session).is_some_and(|numbers| numbers.contains(&number)) {
        return Ok(());
    }
    let path = folder.join(LIST);
    // The line before may have lost its ending in an editor.
    let above = if path.exists() { "" } else { LIST_HEADING };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| {
        file.write_all(format!("{above}\n{session} {number}\n").as_bytes()).and(flush(&file))
    })
    .map_err(|error| Error::unwritable(&path, error))
}

/// No real id has brackets.
pub(super) fn placeholder(number: u32) -> String {
    format!("(withdrawn {number})")
}

/// Whether `text` has `id` as a word of its own.
pub(super) fn names(text: &str, id: &str) -> bool {
    let (text, id) = (text.to_lowercase(), id.to_lowercase());
    text.match_indices(&id).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}
