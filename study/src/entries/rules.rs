//! The version of the rules, the bots and the measures. Each attempt stores the one that made it, and data of
//! different versions is never pooled unasked.

/// It rises with any change to what a player experiences, to how bots play, or to what a measure means.
pub const RULES_VERSION: u32 = 3;

/// The release that brought each version.
const RELEASES: [&str; RULES_VERSION as usize] = ["0.1.0", "0.2.0", "0.3.0"];

/// How each version differs from the one before, from version 2 on.
const CHANGES: [&str; RULES_VERSION as usize - 1] = [
    "version 1 timed inputs for a link's slowest moments, which added lasting delay wherever the link varied; its round \
     trips left out datagrams that were overtaken; it counted phantom hits by other criteria, and others' position \
     error across lives; its bots knew true velocities and did not learn their lead; its \
     `equalize` padded too much under heavy jitter; and its datagrams were larger",
    "version 2 recorded a draw as a win for both, and the range's shots between targets as misses; it let a key or a click \
     of play answer a trial; its heroes lost `hitscan` when they respawned, and turned pink when hurt; its tutorial was the \
     same for every plan, and had no pit or bullet; its `latency_is_total` could add too little; and its scoped shots and blasts hit \
     rivals through walls",
];

/// How the rules differ between two versions, in words.
pub fn differences(older: u32, newer: u32) -> String {
    let change = |version: u32| {
        let known = version.checked_sub(1).and_then(|index| CHANGES.get(index as usize));
        known.copied().unwrap_or("one of the versions is unknown to this release")
    };
    let end = newer.min(older.saturating_add(CHANGES.len() as u32 + 1));
    (older..end).map(change).collect::<Vec<_>>().join("; ")
}

/// The release that made a round. A session stores only the one that began it, and a later one may have resumed it.
pub fn release(began_by: &str, rules_version: u32) -> String {
    let numbers =
        |release: &str| release.split('.').map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>();
    match rules_version.checked_sub(1).and_then(|index| RELEASES.get(index as usize)) {
        Some(first) if numbers(began_by) < numbers(first) => format!("{first} or later"),
        _ => began_by.into(),
    }
}
