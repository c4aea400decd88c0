-- Format 1, to which migrate.rs adds the later ones.
-- Seats count from 1. Times are UTC in RFC 3339, and NULL in a simulated session.
-- Settings and measures are JSON objects, so that a release can add some without changing the format.
CREATE TABLE session (
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    code TEXT NOT NULL,          -- emptied when the session finishes
    seed TEXT NOT NULL,
    square_row INTEGER,
    schedule TEXT NOT NULL,      -- JSON
    pilot INTEGER NOT NULL,
    simulated INTEGER NOT NULL,
    program_version TEXT NOT NULL,
    started_at TEXT,
    finished INTEGER NOT NULL DEFAULT 0,
    finished_at TEXT,
    entries INTEGER NOT NULL DEFAULT 0  -- tells the fuller of two copies
);
CREATE TABLE plan (
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    design TEXT NOT NULL,        -- JSON: the plan as resolved
    content BLOB NOT NULL        -- zlib of MessagePack: each file's name and text
);
CREATE TABLE traces (
    name TEXT PRIMARY KEY,
    delays BLOB NOT NULL         -- zlib of MessagePack: microseconds
);
CREATE TABLE participants (
    number INTEGER PRIMARY KEY,  -- in the order of joining
    id TEXT NOT NULL UNIQUE,
    named INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,
    token TEXT,                  -- erased when the session finishes
    consent TEXT,
    joined_at TEXT,
    tutored INTEGER NOT NULL DEFAULT 0,
    parted TEXT,
    withdrawn INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    practice INTEGER NOT NULL,
    condition INTEGER NOT NULL,
    started_at TEXT,
    outcome TEXT NOT NULL DEFAULT 'interrupted',
    checksum TEXT
);
CREATE TABLE seats (
    attempt INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    participant TEXT NOT NULL,
    settings TEXT NOT NULL,
    measures TEXT NOT NULL DEFAULT '{}',
    logged INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (attempt, seat)
);
CREATE TABLE shots (
    attempt INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    time_s REAL NOT NULL,
    weapon TEXT NOT NULL,
    scoped INTEGER NOT NULL,
    phase TEXT NOT NULL,
    result TEXT NOT NULL,
    target_kind TEXT,
    target_distance_px REAL,
    target_speed_px_s REAL,
    rewind_ms REAL,
    rewind_clamped INTEGER,
    warp_changed INTEGER
);
CREATE TABLE events (
    attempt INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    time_s REAL NOT NULL,
    kind TEXT NOT NULL,
    x_px REAL NOT NULL,
    y_px REAL NOT NULL,
    cause TEXT NOT NULL,
    damage REAL,
    length_px REAL
);
CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    participant TEXT NOT NULL,
    survey TEXT NOT NULL,
    attempt INTEGER,
    question TEXT NOT NULL,
    value TEXT,
    took_ms INTEGER NOT NULL,
    answered_at TEXT
);
CREATE TABLE actions (
    number INTEGER PRIMARY KEY,
    action TEXT NOT NULL,        -- JSON
    done_at TEXT
);
CREATE TABLE replays (
    attempt INTEGER NOT NULL,
    seat INTEGER NOT NULL,       -- 0 for the server's stream, or the seat whose view it is
    data BLOB NOT NULL,          -- zlib
    PRIMARY KEY (attempt, seat)
);
