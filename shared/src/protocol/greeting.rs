//! How a client asks for a seat. The outer form, a version and a byte string, never changes, so that any two
//! releases can tell each other that they differ.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Malformed, VERSION};

/// The longest participant id or join code, in characters.
pub const MAX_NAME_CHARS: usize = 40;
/// The MessagePack marker of a greeting: an array of two.
pub const MARKER: u8 = 0x92;

/// A client's secret, which is how the server knows its seat.
pub type Token = u128;

/// Who plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerKind {
    /// A person.
    Human,
    /// A program.
    Bot,
}

impl PlayerKind {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Bot => "bot",
        }
    }
}

/// What a player's game runs in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ClientKind {
    /// A program of its own.
    #[default]
    Native,
    /// A browser's page.
    Browser,
}

impl ClientKind {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Browser => "browser",
        }
    }
}

/// Who asks for a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The session's join code.
    pub code: String,
    /// A secret that the client chose, and keeps in order to come back.
    pub token: Token,
    /// The id that the experimenter gave; the server makes one up otherwise.
    pub participant: Option<String>,
    /// Who plays.
    pub kind: PlayerKind,
    /// Which agent of a researcher's own, if the bot is one.
    pub agent: Option<AgentId>,
    /// Its author's word that the agent is the one that left a seat, unchanged. Only so can it have that seat back.
    pub resumes_agent: bool,
}

/// What tells a researcher's agent from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AgentId {
    /// What its author calls it.
    pub name: String,
    /// A digest of its code and its data, if that is known.
    pub version: Option<String>,
}

impl AgentId {
    /// Checks that it is as safe to print as a participant id.
    pub fn check(&self) -> Result<(), String> {
        let check = |text: &str, what: &str| {
            check_participant(text).map_err(|cause| cause.replace("a participant id", what))
        };
        check(&self.name, "an agent's name")?;
        self.version.as_deref().map_or(Ok(()), |version| check(version, "an agent's version"))
    }
}

/// Checks a participant id, which must be safe to print and to put in a table.
pub fn check_participant(id: &str) -> Result<(), String> {
    let fit =
        id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && id.starts_with(char::is_alphanumeric);
    if fit && id.chars().count() <= MAX_NAME_CHARS {
        return Ok(());
    }
    Err(format!(
        "a participant id is up to {MAX_NAME_CHARS} letters, digits, `-`, `_` or `.`, and starts with a letter or digit"
    ))
}

/// A client's request, repeated until it is answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// Who asks.
    pub identity: Identity,
    /// What their game runs in.
    pub client: ClientKind,
    /// Counts this client's connections, so that datagrams of an earlier one are told apart.
    pub connection: u32,
    /// Whether it is in some session's record. If so, no other session may seat it, whatever the code.
    pub enrolled: bool,
}

/// Why there is no seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// The join code is not the session's.
    #[error("the join code is wrong; the server prints the right one when it starts")]
    WrongCode,
    /// Every seat is in use.
    #[error("the server is full")]
    Full,
    /// Every seat belongs to someone, though one of them is away.
    #[error(
        "the server is full: its empty seat is kept for the participant who had it. To go back to that seat, give the same --participant id"
    )]
    Reserved,
    /// Another game with that participant id is connected.
    #[error("that participant id is in use in another window, or on another computer; close that one first")]
    InUse,
    /// That participant has left a session for good.
    #[error("that participant id has already taken part")]
    Taken,
    /// The session is of people who came together before, or of another visit.
    #[error(
        "this session is for other people: whoever comes back plays with the partners of their last visit"
    )]
    OtherParty,
    /// They would lose their group and their visit, which are of another plan.
    #[error("that participant id began this study under another plan, or with another --players or --set")]
    OtherPlan,
    /// The plan lets nobody in without an id.
    #[error("this study needs a participant id; give it with --participant")]
    NeedsId,
    /// The participant id is not allowed.
    #[error("the participant id has characters that are not allowed")]
    BadParticipant,
    /// The session takes nobody any more.
    #[error("the session is over")]
    Over,
    /// The rounds of two agents could be taken for one's.
    #[error(transparent)]
    Agent(AgentRefusal),
}

/// Why an agent does not get a seat back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum AgentRefusal {
    /// Nobody has said that it is unchanged.
    #[error(
        "that seat is kept for an agent that had it. If this is the same agent, unchanged, give resume=True and its id as participant=. \
         If it has changed, begin another session"
    )]
    NotResumed,
    /// The record shows that it is another.
    #[error(
        "that seat is kept for an agent with another name or version. If you have changed its code, what it holds or what it reads, \
         begin another session"
    )]
    Differs,
    /// Its participant id holds no seat.
    #[error("there is nothing to resume: no seat is kept for that participant id")]
    NoSeat,
}

/// The server's answer. It is always smaller than the [`Hello`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// This connection has a seat.
    Welcome(u32),
    /// There is no seat.
    Refused(Refusal),
    /// Ask again: a seat may be about to come free.
    Wait,
}

/// A greeting that asks for no seat, and only measures the path: its number, and padding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Probe {
    /// To the server.
    Ping(u16, ByteBuf),
    /// The same, sent back.
    Pong(u16, ByteBuf),
}

/// A greeting that was understood as far as its version.
pub enum Greeting<T> {
    /// From this release's protocol.
    Ours(T),
    /// From another version of the protocol.
    Other(u32),
}

/// Wraps a [`Hello`] or an [`Answer`].
pub fn write(body: &impl Serialize) -> Vec<u8> {
    super::encode(&(VERSION, ByteBuf::from(super::encode(body))))
}

/// Unwraps a [`Hello`] or an [`Answer`].
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<Greeting<T>, Malformed> {
    match super::decode::<(u32, ByteBuf)>(bytes)? {
        (VERSION, body) => super::decode(&body).map(Greeting::Ours),
        (other, _) => Ok(Greeting::Other(other)),
    }
}
