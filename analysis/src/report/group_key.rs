//! Which rounds may be analysed together.

use std::collections::BTreeSet;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::Person;
use snapback_study::session_kind::{Clients, Players};

use super::variant::VariantKey;
use super::words::joined;

/// What rounds must share of their plans to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Variant(VariantKey),
    /// With an agent, also the whole plan's fingerprint. Nothing else tells two runs of it apart, and it may have changed between them.
    Run(VariantKey, u64),
    /// Under `--merge`, a digest of their factors.
    Factors(u64),
}

/// Who a player played among.
#[derive(Clone, PartialEq, Eq)]
struct Company {
    seats: usize,
    /// Whether both people and bots sat in them.
    mixed: bool,
    /// The makes of the bots in the other seats, if they differ from the player's: an agent's name, or `None` for the built-in one.
    other_makes: BTreeSet<Option<String>>,
}

/// What rounds must share to be in one group.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Key {
    basis: Basis,
    pub kind: PlayerKind,
    /// Whose agent its bots are, if anyone's.
    pub agent: Option<String>,
    /// Whether the answers are made up.
    pub mock: bool,
    /// `None` when these are pooled.
    company: Option<Company>,
    /// `None` when these are pooled, and for bots.
    clients: Option<Clients>,
}

impl Key {
    /// For a seat among these `players`. With no `clients`, those and the company are pooled.
    pub(super) fn new(
        basis: Basis,
        players: &[&Person],
        seat: usize,
        clients: Option<Clients>,
        mock: bool,
    ) -> Self {
        let Person { kind, ref agent, .. } = *players[seat];
        let kinds: Vec<PlayerKind> = players.iter().map(|player| player.kind).collect();
        let other_bots = players.iter().filter(|it| it.kind == PlayerKind::Bot && it.agent != *agent);
        let company = clients.map(|_| Company {
            seats: players.len(),
            mixed: Players::of(&kinds) == Players::Mixed,
            other_makes: other_bots.map(|bot| bot.agent.clone()).collect(),
        });
        Self {
            basis,
            kind,
            agent: agent.clone(),
            mock,
            company,
            clients: clients.filter(|_| kind == PlayerKind::Human),
        }
    }

    /// Who its players are, in a few words.
    pub(super) fn who(&self, only_watches: bool) -> String {
        let is_bots = self.kind == PlayerKind::Bot;
        let (own, other) = if is_bots { ("bots", "people") } else { ("people", "bots") };
        let mut who = match self.company {
            None => format!("{own}, pooled"),
            Some(Company { seats: 1, .. }) if only_watches => format!("{own} watching alone"),
            Some(Company { seats: 1, .. }) => format!("{own} playing alone"),
            Some(Company { seats: 2, mixed: false, .. }) => format!("pairs of {own}"),
            Some(Company { seats: 2, mixed: true, .. }) => {
                format!("{own} with a {} partner", if is_bots { "human" } else { "bot" })
            }
            Some(Company { seats, mixed: false, .. }) => format!("{own} in groups of {seats}"),
            Some(Company { seats, mixed: true, .. }) => format!("{own} among {other}, in groups of {seats}"),
        };
        if let Some(agent) = &self.agent {
            who += &format!(", played by the agent “{agent}”");
        }
        if let Some(company) = self.company.as_ref().filter(|company| !company.other_makes.is_empty()) {
            let make = |agent: &Option<String>| {
                agent.as_ref().map_or("the built-in bot".into(), |it| format!("the agent “{it}”"))
            };
            who += &format!(", beside {}", joined(company.other_makes.iter().map(make)));
        }
        let who = match self.clients {
            Some(Clients::Browser) => who + ", in a browser",
            Some(Clients::Both) => who + ", partly in a browser",
            Some(Clients::Native) | None => who,
        };
        if self.mock { who + ", with made-up answers" } else { who }
    }
}
