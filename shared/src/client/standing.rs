//! How a client stands with its server, and why it may give up.

use std::net::SocketAddr;

use crate::net::blockage;
use crate::protocol::VERSION;
use crate::protocol::greeting::Refusal;

/// Why a client has given up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The server has no seat for it.
    #[error(transparent)]
    Refused(Refusal),
    /// The server speaks this other version of the protocol.
    #[error(
        "the server is another version of Snapback (protocol {0}; this is {VERSION}); install the same version on both computers"
    )]
    Version(u32),
    /// Nothing came back.
    #[error(
        "no server answers at {0}; check the address, that `snapback serve` is running, and that the firewall lets UDP through"
    )]
    NoAnswer(SocketAddr),
    /// The server went away, and did not come back.
    #[error("the server stopped before the session's end")]
    ServerGone,
    /// The server sent something that cannot be used.
    #[error("the server sent something that this game cannot use: {0}")]
    Protocol(String),
    /// A player that has no window to be told in did not pass the screening.
    #[error(
        "screened out: this connection is not good enough for the plan; the server's log has what was measured"
    )]
    ScreenedOut,
    /// Long messages do not get through.
    #[error("{}", blockage::ADVICE)]
    Blocked,
    /// In a game that is not recorded, a technique's script failed.
    #[error("{0}")]
    Technique(String),
}

/// How a client stands with its server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Asking for a seat, for the first time.
    Joining,
    /// In its seat.
    Seated,
    /// Asking for its seat again, after a break.
    Rejoining,
    /// Its session is over.
    Closed,
    /// It has given up.
    Failed(Failure),
}
