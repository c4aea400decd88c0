//! Brings a session of an earlier format up to this release's. That happens in memory, and a file that is only read is never
//! changed.

use rusqlite::Connection;
use snapback_study::entries::Entry;

/// The version of the file's layout that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 5;

/// What makes each format of the one before, from format 2 on. A new file is made by the same steps.
const STEPS: [&str; FORMAT_VERSION as usize - 1] = [
    "
    ALTER TABLE attempts ADD COLUMN rules_version INTEGER NOT NULL DEFAULT 1;
    CREATE TABLE measured_traces (
        name TEXT PRIMARY KEY,
        measurement BLOB NOT NULL    -- zlib of MessagePack: probes or delivery times
    );
    CREATE TABLE warnings (
        round INTEGER NOT NULL,
        attempt INTEGER NOT NULL,    -- at that round
        seat INTEGER NOT NULL,
        kind TEXT NOT NULL,
        words TEXT NOT NULL
    );
",
    "
    CREATE TABLE pages (
        participant TEXT NOT NULL,
        page INTEGER NOT NULL,       -- among the plan's, from 1
        round INTEGER NOT NULL,      -- 0 if it goes with none
        attempt INTEGER NOT NULL,    -- the id of the one among whose questions it came, or 0
        took_ms INTEGER NOT NULL
    );
    CREATE TABLE details (
        attempt INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        data BLOB NOT NULL,          -- zlib of MessagePack: round trips, aim points, a script's firings, targets and adaptations
        PRIMARY KEY (attempt, seat)
    );
    CREATE TABLE clients (
        attempt INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        kind TEXT NOT NULL,          -- native or browser
        system TEXT,                 -- null for a bot, as is the next
        display_hz INTEGER,
        PRIMARY KEY (attempt, seat)
    );
",
    "
    ALTER TABLE participants ADD COLUMN agent TEXT;
    ALTER TABLE clients ADD COLUMN play_started_unix_us INTEGER;
",
    "
    ALTER TABLE participants ADD COLUMN agent_version TEXT;
",
];

/// The format of an open session.
fn format_of(db: &Connection) -> rusqlite::Result<u32> {
    db.query_row("PRAGMA user_version", [], |row| row.get(0))
}

/// Migrates a session in memory.
pub(super) fn to_latest(db: &Connection) -> rusqlite::Result<()> {
    for (format, step) in (2..).zip(STEPS).skip((format_of(db)? as usize).saturating_sub(1)) {
        db.execute_batch(&format!("BEGIN; {step} PRAGMA user_version = {format}; COMMIT;"))?;
    }
    Ok(())
}

/// Whether these entries need this release's format. A session that is only taken up or abandoned stays open to the release
/// that began it.
pub(crate) fn is_needed_for(entries: &[Entry]) -> bool {
    !entries.iter().all(|entry| matches!(entry, Entry::Acted(_) | Entry::Parted(..) | Entry::Finished))
}
