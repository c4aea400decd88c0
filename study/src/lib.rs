//! What a study is: its plan, the procedure that follows from that, what is measured, and the entries of a session.
//! It reads a plan's files, and no others.

pub mod adaptation;
pub mod counted;
pub mod entries;
pub mod manipulation;
pub mod measures;
mod outline;
pub mod plan;
pub mod procedure;
pub mod script;
pub mod session_kind;
pub mod table;
pub mod threshold;
