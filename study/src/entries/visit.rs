//! What a host hands over to be stored of those who come to it, so that everyone is accounted for and can be paid, whether or not
//! they get a seat.

use snapback_shared::protocol::greeting::{ClientKind, PlayerKind, Token};
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_shared::random::Digest;

/// Knows a game again, but cannot be used to take its seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TokenDigest(pub u64);

impl TokenDigest {
    /// Stored visits have these, so the formula must stay.
    pub fn of(token: Token) -> Self {
        Self(Digest::default().with(token as u64).with((token >> 64) as u64).value())
    }
}

/// How someone's part ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Farewell {
    /// The way of ending.
    pub exit: Exit,
    /// Why they got no seat, if that is how.
    pub cause: Option<Cause>,
}

impl From<Exit> for Farewell {
    fn from(exit: Exit) -> Self {
        Self { exit, cause: None }
    }
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VisitKind {
    /// They came into the waiting room, or consented there.
    Came,
    /// They got a seat in the session with this id.
    Seated(String),
    /// Their part ended with no seat.
    Unseated(Farewell),
    /// They took their seat, or were shown their code, by their id alone.
    SecondComputer,
}

/// One thing that happened to one visitor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Of their game's token.
    pub token: TokenDigest,
    /// Their id, once they have consented or are owed a payment.
    pub participant: Option<String>,
    /// A human or a bot.
    pub player: PlayerKind,
    /// What their game runs in.
    pub client: ClientKind,
    /// How long they had been in the lobby.
    pub waited_s: u32,
    /// What happened.
    pub kind: VisitKind,
}
