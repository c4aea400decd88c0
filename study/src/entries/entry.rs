//! What a session hands over to be stored. Each entry is stored whole or not at all, and in order. The session
//! has no calendar, so whoever stores an entry of a live session adds the time.

use serde::{Deserialize, Serialize};
use snapback_shared::protocol::computer::Computer;
use snapback_shared::protocol::greeting::{AgentId, ClientKind, PlayerKind, Token};
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::Settings;
use snapback_shared::sim::{Outcome, Seat};

use super::Detail;
use crate::measures::{Measures, ShotRow};
use crate::plan::{Assignment, Plan, Slot};

/// What is fixed when a session begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Random for a live session; it follows from the plan, the seed, the index and any agent's run for a simulated one.
    pub id: String,
    /// The name that users know it by.
    pub name: String,
    /// The join code, which a resumed session keeps.
    pub code: String,
    /// Seeds weapon spread, the links and a shuffled order. Waves follow from the plan's seed.
    pub seed: u64,
    /// The row of the Williams square that it took, from 1.
    pub row: Option<u32>,
    /// Its rounds in the order to be played, practice first.
    pub schedule: Vec<Slot>,
    /// A rehearsal, which is never analysed.
    pub pilot: bool,
    /// Played in virtual time.
    pub simulated: bool,
}

impl Header {
    /// Of a real session with this group and row, which has no name or join code yet.
    pub fn new(plan: &Plan, id: String, seed: u64, assignment: Assignment) -> Self {
        Self { id, seed, row: assignment.row, schedule: plan.schedule(assignment, seed), ..Self::default() }
    }

    /// If it is simulated, what its name shares with the other sessions of its simulation.
    pub fn simulation(&self) -> Option<&str> {
        self.name.rsplit_once('-').filter(|_| self.simulated).map(|(simulation, _index)| simulation)
    }

    /// The name of the run in which `person` plays, if that is an agent. It may have changed from one run to the next. All of a
    /// simulation is one run, and so is each live seat. `label` is the session's.
    pub fn agent_run(&self, label: &str, person: &Person) -> Option<String> {
        person.agent.as_ref()?;
        Some(self.simulation().map_or_else(|| format!("{label}/{}", person.id), str::to_owned))
    }

    /// How many rounds the session has, practice included.
    pub fn rounds(&self) -> usize {
        self.schedule.len()
    }

    /// The slots that count, in the order to be played.
    pub fn counted_slots(&self) -> impl Iterator<Item = Slot> {
        self.schedule.iter().copied().filter(|slot| !slot.practice)
    }
}

/// Someone who has been given a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// The participant id, unique in the session.
    pub id: String,
    /// Whether the client gave that id; otherwise the server made it up.
    pub named: bool,
    /// The seat.
    pub seat: Seat,
    /// A human or a bot.
    pub kind: PlayerKind,
    /// The secret by which they come back.
    pub token: Token,
    /// Which agent of a researcher's own, if the bot is one.
    pub agent: Option<AgentId>,
}

/// A participant id in the form in which ids are compared: the case of its letters does not count.
pub fn comparable_id(id: &str) -> String {
    id.to_lowercase()
}

/// Whether two participant ids are one.
pub fn same_id(one: &str, other: &str) -> bool {
    comparable_id(one) == comparable_id(other)
}

/// Which survey a question was asked in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Survey {
    /// Before play.
    Background,
    /// After this attempt, about it or about the block that it ended.
    Round(AttemptId),
    /// After the last round.
    Closing,
}

impl Survey {
    /// Its name in plans and records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Background => "background",
            Self::Round(_) => "after_round",
            Self::Closing => "closing",
        }
    }
}

/// One answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Who gave it.
    pub participant: String,
    /// In which survey.
    pub survey: Survey,
    /// The question's id.
    pub question: String,
    /// As given; `None` if an optional question was skipped.
    pub value: Option<String>,
    /// From the question's appearing to the answer.
    pub took_ms: u32,
}

/// An attempt at a round, as its countdown begins. It counts as interrupted until it is [`Ended`].
#[derive(Clone, Debug, PartialEq)]
pub struct Started {
    /// Its number in the session.
    pub id: AttemptId,
    /// Its position in the schedule, from 1.
    pub round: u32,
    /// Which attempt at that position it is, from 1.
    pub attempt: u32,
    /// What that position holds.
    pub slot: Slot,
    /// Every seat, in order.
    pub seats: Vec<SeatStart>,
}

/// One seat, as an attempt begins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeatStart {
    /// Who plays.
    pub participant: String,
    /// What holds for them.
    pub settings: Settings,
    /// What their game runs in.
    pub client: ClientKind,
    /// What it runs on, unless it is a bot's.
    pub computer: Option<Computer>,
}

/// What an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The hero was hit.
    Hit,
    /// It died.
    Death,
    /// It killed something.
    Kill,
    /// Its predicted position was corrected.
    Fixup,
    /// A script or a technique changed the seat's settings.
    Change,
    /// Its screen showed the rival, for the first time in an encounter.
    Sighting,
    /// It was hit while its own screen had it in cover.
    HitInCover,
}

impl EventKind {
    /// Each of them.
    pub const ALL: [Self; 7] =
        [Self::Hit, Self::Death, Self::Kill, Self::Fixup, Self::Change, Self::Sighting, Self::HitInCover];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::Death => "death",
            Self::Kill => "kill",
            Self::Fixup => "fixup",
            Self::Change => "change",
            Self::Sighting => "sighting",
            Self::HitInCover => "hit_in_cover",
        }
    }
}

/// One thing that befell a seat in a round.
#[derive(Clone, Debug, PartialEq)]
pub struct EventRow {
    /// Whose.
    pub seat: Seat,
    /// Since the start of play.
    pub time_s: f64,
    /// What.
    pub kind: EventKind,
    /// Where, from the level's left edge.
    pub x_px: f64,
    /// Where, from the level's top.
    pub y_px: f64,
    /// For a hit or death: `NAME_touch`, `NAME_bullet` or `fall`. For a kill: the enemy's name, or `weak_point`.
    /// For a fix-up: `distance`, `hit`, `settle` or `reconcile`. For a change: each `KEY=VALUE` that is new.
    pub cause: String,
    /// The health that a hit took.
    pub damage: Option<f64>,
    /// A fix-up's length.
    pub length_px: Option<f64>,
}

/// What the server measured in an attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct Ended {
    /// Which attempt.
    pub id: AttemptId,
    /// How it ended.
    pub outcome: Outcome,
    /// The world's checksum at the end.
    pub checksum: u64,
    /// For each seat.
    pub measures: Vec<Measures>,
    /// For each seat.
    pub details: Vec<Detail>,
    /// Every shot.
    pub shots: Vec<ShotRow>,
    /// Every hit, death and kill.
    pub events: Vec<EventRow>,
    /// The replay, if one was kept, for `snapback_shared::protocol::replay`. The store compresses it.
    pub replay: Option<Vec<u8>>,
}

/// What was measured from one seat's draw log.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    /// Which attempt.
    pub id: AttemptId,
    /// Which seat.
    pub seat: Seat,
    /// To be merged into the seat's.
    pub measures: Measures,
    /// Its fix-ups, its hits in cover or its sightings.
    pub events: Vec<EventRow>,
    /// Its frames and fix-ups as a draw log, if a replay was kept. The store compresses it.
    pub view: Option<Vec<u8>>,
    /// When its screen showed the first frame of play, by its own clock. There is none in virtual time.
    pub play_started_unix_us: Option<i64>,
}

/// Something that the experimenter did, or that befell the session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "action")]
pub enum Action {
    /// No round starts until `Unpause`.
    Pause,
    /// Rounds may start again.
    Unpause,
    /// A round is to be played again.
    Repeat {
        /// Its position.
        round: u32,
        /// The session's latest attempt at the time. Only later ones count.
        after: AttemptId,
    },
    /// A round is not to be played.
    Skip {
        /// Its position.
        round: u32,
    },
    /// A seat was freed for someone else.
    FreeSeat {
        /// Counted from 1.
        seat: usize,
    },
    /// A remark.
    Note {
        /// As typed.
        text: String,
    },
    /// No more rounds are played.
    End {
        /// The seat, from 1, whose being left ended them. Without one, it was the experimenter's order, or an earlier
        /// release did not say.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        left: Option<usize>,
    },
    /// The server was started again on this session.
    Restart,
}

/// What the console warns of in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WarningKind {
    /// The round trip was off target.
    Delay,
    /// The report will flag the round.
    Flagged,
    /// The frame rate was low.
    FrameRate,
}

impl WarningKind {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Delay, Self::Flagged, Self::FrameRate];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Delay => "delay",
            Self::Flagged => "flagged",
            Self::FrameRate => "frame rate",
        }
    }
}

/// What the console said of one seat in one attempt. It is stored so that a restarted server says it too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The round's position, from 1.
    pub round: u32,
    /// Which attempt at it, from 1.
    pub attempt: u32,
    /// Whose.
    pub seat: Seat,
    /// A later warning of the same kind replaces it.
    pub kind: WarningKind,
    /// What was wrong.
    pub words: String,
}

/// One showing of one of a plan's pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageVisit {
    /// Its place among the plan's, from 1.
    pub page: u32,
    /// The position of the round that it comes before, or among whose questions it comes; otherwise 0.
    pub round: u32,
    /// The attempt among whose questions it comes; before a check of comprehension, the wrong answers so far; otherwise 0.
    pub attempt: AttemptId,
}

impl PageVisit {
    /// Whether it is shown once more, after a wrong answer.
    pub fn follows_wrong_answer(self) -> bool {
        self.round == 0 && self.attempt > 0
    }
}

/// A page of instructions that was read, or a break that was taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageRead {
    /// By whom.
    pub participant: String,
    /// Which.
    pub visit: PageVisit,
    /// From the server's sending it to the reply.
    pub took_ms: u32,
}

/// One thing to store.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Someone took a seat, having agreed to this text if there was one.
    Joined(Person, Option<String>),
    /// This participant came back with a new token.
    Rejoined(String, Token),
    /// This participant finished the tutorial.
    Tutored(String),
    /// An answer.
    Answered(Answer),
    /// This participant's part is over.
    Parted(String, Exit),
    /// An attempt began.
    Started(Started),
    /// An attempt ended.
    Ended(Box<Ended>),
    /// A draw log arrived.
    Logged(Box<Logged>),
    /// Something was done.
    Acted(Action),
    /// The session is over, and is never run again.
    Finished,
    /// The console warned.
    Warned(Warning),
    /// Someone went on from a page.
    Read(PageRead),
    /// The header has another row and schedule, since its people turn out to be back for a later visit. No round has begun.
    Dealt {
        /// See [`Header::row`].
        row: Option<u32>,
        /// See [`Header::schedule`].
        schedule: Vec<Slot>,
    },
}
