//! The version of the rules, the bots and the measures. Each attempt stores the one that made it, and data of
//! different versions is never pooled unasked.

/// It rises with any change to what a player experiences, to how bots play, or to what a measure means.
pub const RULES_VERSION: u32 = 2;

/// How each version differs from the one before, from version 2 on.
const CHANGES: [&str; RULES_VERSION as usize - 1] = [
    "version 1 timed inputs for a link's slowest moments, which added lasting delay wherever the link varied; its round \
     trips left out datagrams that were overtaken; it counted phantom hits by other criteria, and others' position \
     error across lives; its bots knew true velocities and did not learn their lead; and its \
     datagrams were larger",
];

/// How the rules differ between two versions, in words.
pub(crate) fn differences(older: u32, newer: u32) -> String {
    let change = |version: u32| {
        let known = version.checked_sub(1).and_then(|index| CHANGES.get(index as usize));
        known.copied().unwrap_or("one of the versions is unknown to this release")
    };
    (older..newer.min(older.saturating_add(CHANGES.len() as u32 + 1)))
        .map(change)
        .collect::<Vec<_>>()
        .join("; ")
}
