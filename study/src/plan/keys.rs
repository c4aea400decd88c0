//! A plan's own keys, and its limits.

use snapback_shared::document::Node;

/// The most seats in a session.
pub const MAX_PLAYERS: usize = 48;
/// The most rounds in a session, practice and repeats included.
pub const MAX_ROUNDS: usize = 1000;

/// The most rows of a square, which blocks of many different sizes could pass.
pub(super) const MAX_ROWS: u32 = 10_000;

/// Keys that stand above a plan's first table.
pub(super) const VALUES: [&str; 12] = [
    "name",
    "players",
    "order",
    "repeat",
    "seed",
    "tutorial",
    "content",
    "language",
    "block_by",
    "max_failed_checks",
    "require_id",
    "visits",
];
pub(super) const TABLES: [&str; 20] = [
    "analysis",
    "traces",
    "keys",
    "screening",
    "completion",
    "script",
    "threshold",
    "between",
    "after_block",
    "page",
    "words",
    "defaults",
    "factors",
    "round",
    "practice",
    "consent",
    "background",
    "after_round",
    "closing",
    "debrief",
];

/// Whether a parsed file has a key that only plans have.
pub fn looks_like_plan(root: &Node) -> bool {
    VALUES.iter().chain(&TABLES).any(|key| root.get(key).is_some())
}
