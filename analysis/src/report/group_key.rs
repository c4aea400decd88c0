//! Which rounds may be analysed together.

use std::collections::BTreeSet;

use snapback_shared::protocol::greeting::{AgentId, PlayerKind};
use snapback_study::entries::Person;
use snapback_study::session_kind::{Clients, Players};

use super::runs::Run;
use super::variant::VariantKey;
use super::words::joined;

/// What rounds must share of their plans to be in one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Variant(VariantKey),
    /// Under `--merge`, a digest of their factors.
    Factors(u64),
}

/// Who a player played among.
#[derive(Clone, PartialEq, Eq)]
struct Company {
    seats: usize,
    /// Whether both people and bots sat in them.
    mixed: bool,
    /// The makes of the bots in the other seats, if they differ from the player's: an agent, or `None` for the built-in one.
    other_makes: BTreeSet<Option<AgentId>>,
}

/// What rounds must share to be in one group.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Key {
    basis: Basis,
    pub kind: PlayerKind,
    /// Which agent its bots are, if any. It has no version when those are merged.
    pub agent: Option<AgentId>,
    pub run: Run,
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
        run: Run,
        players: &[&Person],
        seat: usize,
        clients: Option<Clients>,
        mock: bool,
    ) -> Self {
        let agent_of = |player: &Person| {
            let mut agent = player.agent.clone()?;
            if matches!(basis, Basis::Factors(_)) {
                agent.version = None;
            }
            Some(agent)
        };
        let kind = players[seat].kind;
        let agent = agent_of(players[seat]);
        let kinds: Vec<PlayerKind> = players.iter().map(|player| player.kind).collect();
        let bots = players.iter().filter(|it| it.kind == PlayerKind::Bot);
        let company = clients.map(|_| Company {
            seats: players.len(),
            mixed: Players::of(&kinds) == Players::Mixed,
            other_makes: bots.map(|bot| agent_of(bot)).filter(|make| *make != agent).collect(),
        });
        let clients = clients.filter(|_| kind == PlayerKind::Human);
        Self { basis, kind, agent, run, mock, company, clients }
    }

    /// Whether they differ in their run, and in nothing else.
    pub(super) fn is_another_run_of(&self, other: &Self) -> bool {
        self.run != other.run && *other == Self { run: other.run.clone(), ..self.clone() }
    }

    /// Whether the agent of this name played in it, or beside those who did.
    pub(super) fn has_agent(&self, name: &str) -> bool {
        let beside = self.company.iter().flat_map(|company| &company.other_makes).flatten();
        self.agent.iter().chain(beside).any(|agent| agent.name == name)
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
            who += &format!(", played by {}", in_words(agent));
        }
        if let Some(company) = self.company.as_ref().filter(|company| !company.other_makes.is_empty()) {
            let make = |agent: &Option<AgentId>| agent.as_ref().map_or("the built-in bot".into(), in_words);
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

fn in_words(AgentId { name, version }: &AgentId) -> String {
    match version {
        Some(version) => format!("the agent “{name}” in its version {version}"),
        None => format!("the agent “{name}”"),
    }
}
