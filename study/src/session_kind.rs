//! The kinds of session that a report keeps apart. The order is balanced within each.

use std::collections::BTreeSet;

use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};

/// Who sits in a session's seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Players {
    /// Only people.
    #[default]
    People,
    /// Only bots.
    Bots,
    /// Some of each.
    Mixed,
}

impl Players {
    /// Of seats with these kinds.
    pub fn of(kinds: &[PlayerKind]) -> Self {
        match (kinds.contains(&PlayerKind::Human), kinds.contains(&PlayerKind::Bot)) {
            (true, true) => Self::Mixed,
            (false, true) => Self::Bots,
            (_, false) => Self::People,
        }
    }
}

/// What a session's people play in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clients {
    /// All in the native game.
    Native,
    /// All in a browser.
    Browser,
    /// Some in each.
    Both,
}

impl Clients {
    /// Of people who use these.
    pub fn of(kinds: &BTreeSet<ClientKind>) -> Self {
        if !kinds.contains(&ClientKind::Browser) {
            Self::Native
        } else if kinds.len() == 1 {
            Self::Browser
        } else {
            Self::Both
        }
    }
}

/// A session's kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SessionKind {
    /// Who plays.
    pub players: Players,
    /// What they play in, once that is known.
    pub clients: Option<Clients>,
}

impl SessionKind {
    /// Of seats with these players, each in their client.
    pub fn of(seats: &[(PlayerKind, ClientKind)]) -> Self {
        let kinds: Vec<PlayerKind> = seats.iter().map(|&(kind, _)| kind).collect();
        let people = seats.iter().filter(|(kind, _)| *kind == PlayerKind::Human);
        Self {
            players: Players::of(&kinds),
            clients: Some(Clients::of(&people.map(|&(_, client)| client).collect())),
        }
    }

    /// Whether the two are one kind, as far as is known.
    pub fn may_be(self, other: Self) -> bool {
        self.players == other.players
            && self.clients.zip(other.clients).is_none_or(|(own, other)| own == other)
    }
}
