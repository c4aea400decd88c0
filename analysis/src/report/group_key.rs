//! Which rounds may be analysed together.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::session_kind::{Clients, Players};

use super::variant::VariantKey;

/// What rounds must share of their plans to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Variant(VariantKey),
    /// Under `--merge`, a digest of their factors.
    Factors(u64),
}

/// Who a player played among.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Company {
    seats: usize,
    /// Whether both people and bots sat in them.
    mixed: bool,
}

/// What rounds must share to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    basis: Basis,
    pub kind: PlayerKind,
    /// Whether the answers are made up.
    pub mock: bool,
    /// `None` when these are pooled.
    company: Option<Company>,
    /// `None` when these are pooled, and for bots.
    clients: Option<Clients>,
}

impl Key {
    /// For a seat among players of these `kinds`. With no `clients`, those and the company are pooled.
    pub(super) fn new(
        basis: Basis,
        kinds: &[PlayerKind],
        seat: usize,
        clients: Option<Clients>,
        mock: bool,
    ) -> Self {
        let kind = kinds[seat];
        let mixed = Players::of(kinds) == Players::Mixed;
        let company = clients.map(|_| Company { seats: kinds.len(), mixed });
        Self { basis, kind, mock, company, clients: clients.filter(|_| kind == PlayerKind::Human) }
    }

    /// Who its players are, in a few words.
    pub(super) fn who(&self, only_watches: bool) -> String {
        let is_bots = self.kind == PlayerKind::Bot;
        let (own, other) = if is_bots { ("bots", "people") } else { ("people", "bots") };
        let who = match self.company {
            None => format!("{own}, pooled"),
            Some(Company { seats: 1, .. }) if only_watches => format!("{own} watching alone"),
            Some(Company { seats: 1, .. }) => format!("{own} playing alone"),
            Some(Company { seats: 2, mixed: false }) => format!("pairs of {own}"),
            Some(Company { seats: 2, mixed: true }) => {
                format!("{own} with a {} partner", if is_bots { "human" } else { "bot" })
            }
            Some(Company { seats, mixed: false }) => format!("{own} in groups of {seats}"),
            Some(Company { seats, mixed: true }) => format!("{own} among {other}, in groups of {seats}"),
        };
        let who = match self.clients {
            Some(Clients::Browser) => who + ", in a browser",
            Some(Clients::Both) => who + ", partly in a browser",
            Some(Clients::Native) | None => who,
        };
        if self.mock { who + ", with made-up answers" } else { who }
    }
}
