//! Records: each session is one SQLite file, written an entry at a time.
//!
//! [`Store`] writes one, [`Reader`] reads one, an [`Index`] knows a folder's, [`gather`] merges folders for analysis, and
//! [`Withdrawal`] erases a participant.

mod assignment;
mod copies;
mod erasure;
mod error;
mod file;
mod gather;
mod index;
mod insert;
mod leftovers;
mod listing;
mod mentions;
mod migrate;
pub mod publish;
mod reader;
mod reason;
mod rows;
mod select;
mod set_aside;
mod store;
mod unpack;
mod visits;
mod withdrawal;
mod withdrawn;

pub use assignment::{Dealing, next_assignment};
pub use error::Error;
pub use file::{check_session_name, session_path};
pub use gather::{gather, gather_visits, repeated_ids};
pub use index::Index;
pub use insert::parted;
pub use listing::{Listed, Listing};
pub use migrate::FORMAT_VERSION;
pub use reader::Reader;
pub use reason::Reason;
pub use rows::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, SeatRecord};
pub use store::Store;
pub use unpack::unfinished_session;
pub use visits::VisitRecord;
pub use withdrawal::Withdrawal;
