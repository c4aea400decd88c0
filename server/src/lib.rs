//! Snapback's authoritative server. A [`Session`] is a state machine that does no I/O; a [`Server`] drives one in
//! real time.

mod console;
mod driver;
mod measure;
mod options;
mod peer;
mod round;
mod session;

pub use console::Console;
pub use driver::{Ending, Server};
pub use options::Options;
pub use session::{Order, Session, join_code, status};
