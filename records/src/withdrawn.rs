//! Who has withdrawn. A study's folder lists them, by session id and place in the order of joining, so that an older
//! copy of a session does not bring them back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use snapback_shared::text;

use crate::Error;
use crate::publish::Claim;

const LIST: &str = "withdrawals.txt";
const LIST_HEADING: &str =
    "# Who withdrew: a session's id, and a place in its order of joining. Keep this file with the sessions.";
pub(super) const ERASED_NOTE: &str = "(erased: this note named a participant who withdrew)";

/// The withdrawals that a folder lists, by session id.
pub(super) fn listed(folder: &Path) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
    let path = folder.join(LIST);
    entries(&path, &text_of(&path)?)
}

/// The list, as whatever editor saved it last.
fn text_of(path: &Path) -> Result<String, Error> {
    if !path.exists() {
        return Ok(LIST_HEADING.into());
    }
    text::read_any_encoding(path, text::MAX_FILE_BYTES).map_err(|problem| Error::Refused(problem.to_string()))
}

fn entries(path: &Path, text: &str) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
    let mut entries = BTreeMap::<String, BTreeSet<u32>>::new();
    for (line, written) in (1..).zip(text.lines()) {
        let words: Vec<&str> = written.split('#').next().unwrap_or_default().split_whitespace().collect();
        let entry = match words[..] {
            [] => continue,
            [id, number] => number.parse().ok().map(|number| (id, number)),
            _ => None,
        };
        let Some((id, number)) = entry else {
            let cause = format!("line {line} must be a session's id and a number; put # before any note");
            return Err(Error::unreadable(path, cause));
        };
        entries.entry(id.into()).or_default().insert(number);
    }
    Ok(entries)
}

/// The list is written anew, as UTF-8: bytes that were appended might not be in its encoding, or be cut short.
pub(super) fn add_to_list(folder: &Path, session: &str, number: u32) -> Result<(), Error> {
    let path = folder.join(LIST);
    let claim = Claim::wait_for(&path)?;
    let text = text_of(&path)?;
    if entries(&path, &text)?.get(session).is_some_and(|numbers| numbers.contains(&number)) {
        return Ok(());
    }
    let longer = format!("{}\n{session} {number}\n", text.trim_end());
    claim.replace(longer.as_bytes())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_in_any_encoding_keeps_its_entries_and_comments_when_one_is_added() {
        let saved = "\u{feff}# Geprüft von Jürgen\r\nfirst 2";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [saved.as_bytes(), &little, &big, b"# Gepr\xfcft von J\xfcrgen\r\nfirst 2\r\n"] {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join(LIST), bytes).unwrap();
            add_to_list(folder.path(), "second", 1).unwrap();
            let text = std::fs::read_to_string(folder.path().join(LIST)).unwrap();
            assert_eq!(text, "# Geprüft von Jürgen\nfirst 2\nsecond 1\n");
        }
    }

    #[test]
    fn a_note_that_ends_in_a_number_takes_no_entry_away() {
        let read = |text: &str| entries(Path::new(LIST), text);
        assert_eq!(read("first 2  # asked in 2026").unwrap(), BTreeMap::from([("first".into(), [2].into())]));
        assert!(read("first 2 asked in 2026").is_err());
    }

    #[test]
    fn a_write_that_fails_leaves_the_list_whole() {
        let folder = tempfile::tempdir().unwrap();
        add_to_list(folder.path(), "first", 2).unwrap();
        std::fs::create_dir(folder.path().join(".withdrawals.txt.draft")).unwrap();
        assert!(add_to_list(folder.path(), "second", 1).is_err());
        assert_eq!(listed(folder.path()).unwrap(), BTreeMap::from([("first".into(), [2].into())]));
    }

    #[test]
    fn withdrawals_at_the_same_moment_are_all_listed() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::thread::scope(|scope| {
            for number in 1..=8 {
                scope.spawn(move || add_to_list(folder, "session", number).unwrap());
            }
        });
        assert_eq!(listed(folder).unwrap()["session"].len(), 8);
    }
}
