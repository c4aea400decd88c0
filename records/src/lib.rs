//! Records: each session is one SQLite file, written an entry at a time.
//!
//! [`Store`] writes one, [`Reader`] reads one, [`survey`] lists a folder's for the server, [`gather`] merges
//! folders for analysis, and [`Withdrawal`] erases a participant.

mod copies;
mod erasure;
mod file;
mod folder;
mod insert;
mod leftovers;
pub mod lock;
mod mentions;
mod migrate;
mod reader;
mod reason;
mod rows;
mod select;
mod store;
mod unpack;
mod withdrawal;
mod withdrawn;

pub use file::{Error, check_session_name, session_path};
pub use folder::{Gathered, Listing, gather, next_assignment, repeated_ids, survey};
pub use migrate::FORMAT_VERSION;
pub use reader::Reader;
pub use reason::Reason;
pub use rows::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, SeatRecord};
pub use store::Store;
pub use unpack::stored_traces;
pub use withdrawal::Withdrawal;
