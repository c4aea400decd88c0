//! Records: each session is one SQLite file, written an entry at a time.
//!
//! [`Store`] writes one, [`Reader`] reads one, [`survey`] lists a folder's for the server, [`gather`] merges
//! folders for analysis, and [`Withdrawal`] erases a participant.

mod entry;
mod file;
mod folder;
mod insert;
mod migrate;
mod progress;
mod reader;
pub(crate) mod rules;
mod select;
mod store;
mod withdrawal;

pub use entry::*;
pub use file::{Error, FORMAT_VERSION, check_session_name, session_path};
pub use folder::{Gathered, Listing, gather, next_row, survey};
pub use progress::*;
pub use reader::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, Reader, SeatRecord};
#[doc(hidden)]
pub use rules::RULES_VERSION;
pub use store::Store;
pub use withdrawal::Withdrawal;
