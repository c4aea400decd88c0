//! Records: each session is one SQLite file, written an entry at a time.
//!
//! [`Store`] writes one, [`Reader`] reads one, [`survey`] lists a folder's for the server, [`gather`] merges
//! folders for analysis, and [`Withdrawal`] erases a participant.

mod detail;
mod entry;
mod progress;
mod reason;
pub(crate) mod rules;
mod shot;

#[cfg(not(target_family = "wasm"))]
mod copies;
#[cfg(not(target_family = "wasm"))]
mod erasure;
#[cfg(not(target_family = "wasm"))]
mod file;
#[cfg(not(target_family = "wasm"))]
mod folder;
#[cfg(not(target_family = "wasm"))]
mod insert;
#[cfg(not(target_family = "wasm"))]
mod leftovers;
#[cfg(not(target_family = "wasm"))]
mod mentions;
#[cfg(not(target_family = "wasm"))]
mod migrate;
#[cfg(not(target_family = "wasm"))]
mod reader;
#[cfg(not(target_family = "wasm"))]
mod rows;
#[cfg(not(target_family = "wasm"))]
mod select;
#[cfg(not(target_family = "wasm"))]
mod store;
#[cfg(not(target_family = "wasm"))]
mod unpack;
#[cfg(not(target_family = "wasm"))]
mod withdrawal;
#[cfg(not(target_family = "wasm"))]
mod withdrawn;

pub use detail::{Detail, TargetRow};
pub use entry::*;
#[cfg(not(target_family = "wasm"))]
pub use folder::next_assignment;
#[cfg(not(target_family = "wasm"))]
pub(crate) use folder::repeated_ids;
pub use progress::*;
pub use reason::Reason;
pub use rules::RULES_VERSION;
pub use shot::{ShotPhase, ShotResult};
#[cfg(not(target_family = "wasm"))]
pub use {
    file::{Error, check_session_name, session_path},
    folder::{Gathered, Listing, gather, survey},
    migrate::FORMAT_VERSION,
    reader::Reader,
    rows::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, SeatRecord},
    store::Store,
    unpack::stored_traces,
    withdrawal::Withdrawal,
};
