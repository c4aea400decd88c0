//! Records: each session is one SQLite file, written an entry at a time.
//!
//! [`Store`] writes one, [`Reader`] reads one, [`survey`] lists a folder's for the server, [`gather`] merges
//! folders for analysis, and [`Withdrawal`] erases a participant.

mod copies;
mod detail;
mod entry;
mod file;
mod folder;
mod insert;
mod migrate;
mod progress;
mod reader;
mod rows;
pub(crate) mod rules;
mod select;
mod shot;
mod store;
mod unpack;
mod withdrawal;
mod withdrawn;

#[doc(hidden)]
pub use detail::{Detail, TargetRow};
pub use entry::*;
pub use file::{Error, check_session_name, session_path};
#[doc(hidden)]
pub use folder::next_assignment;
pub(crate) use folder::repeated_ids;
pub use folder::{Gathered, Listing, gather, next_row, survey};
pub use migrate::FORMAT_VERSION;
pub use progress::*;
pub use reader::Reader;
pub use rows::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, SeatRecord};
#[doc(hidden)]
pub use rules::RULES_VERSION;
#[doc(hidden)]
pub use shot::{ShotPhase, ShotResult};
pub use store::Store;
pub use withdrawal::Withdrawal;
