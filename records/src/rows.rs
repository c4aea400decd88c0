//! What is read back of a session's participants, attempts, answers and actions.

use snapback_shared::protocol::computer::Computer;
use snapback_shared::protocol::greeting::ClientKind;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::Settings;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Action, Answer, Person};
use snapback_study::measures::Measures;
use snapback_study::plan::Slot;

use crate::Reason;

/// Someone who took a seat.
#[derive(Clone, Debug, PartialEq)]
pub struct ParticipantRecord {
    /// Their place in the order of joining, from 1.
    pub number: u32,
    /// Who they are. The token is 0 once the session is finished.
    pub person: Person,
    /// The text that they agreed to, at `joined_at`.
    pub consent: Option<String>,
    /// When they took the seat.
    pub joined_at: Option<String>,
    /// Whether they finished the tutorial.
    pub tutored: bool,
    /// How their part ended, if it has.
    pub exit: Option<Exit>,
    /// Whether they have withdrawn. Only the seat and kind are then theirs; the id is a placeholder.
    pub withdrawn: bool,
}

/// One seat in one attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct SeatRecord {
    /// Who played: see [`Reader::participant`](crate::Reader::participant).
    pub participant: String,
    /// The settings that held for this seat.
    pub settings: Settings,
    /// What their game ran in.
    pub client: ClientKind,
    /// What it ran on, unless it was a bot's.
    pub computer: Option<Computer>,
    /// The server's measures, merged with those from the draw log. Empty if the attempt never ended.
    pub measures: Measures,
    /// Whether the draw log arrived.
    pub logged: bool,
    /// When its screen showed the first frame of play, by its own clock.
    pub play_started_unix_us: Option<i64>,
    /// Whether the participant has withdrawn. Leave such a seat out: it is here only for its settings.
    pub withdrawn: bool,
}

/// One attempt at a round.
#[derive(Clone, Debug, PartialEq)]
pub struct AttemptRecord {
    /// Its number in the session.
    pub id: AttemptId,
    /// Its position in the schedule, from 1, practice included.
    pub round: u32,
    /// Which attempt at that position it is, from 1.
    pub attempt: u32,
    /// What that position holds.
    pub slot: Slot,
    /// The version of the rules, the bots and the measures that made it.
    pub rules_version: u32,
    /// When its countdown began.
    pub started_at: Option<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// The world's checksum at the end; `None` if the server died first.
    pub checksum: Option<u64>,
    /// Why the record itself leaves it out of the analysis: as a pilot, as practice, as interrupted or as replaced.
    pub excluded_why: Option<Reason>,
    /// Every seat, in order.
    pub seats: Vec<SeatRecord>,
}

impl AttemptRecord {
    /// Whether it counts in the analysis.
    pub fn analysed(&self) -> bool {
        self.excluded_why.is_none()
    }
}

/// An answer, and when it was given.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerRecord {
    /// The answer.
    pub answer: Answer,
    /// When.
    pub at: Option<String>,
}

/// An action, and when it was done.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionRecord {
    /// The action.
    pub action: Action,
    /// When.
    pub at: Option<String>,
}
