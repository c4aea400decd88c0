//! What must arrive: content, the session's steps, replies, and the start and end of rounds.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Malformed;
use super::computer::Computer;
use super::greeting::ClientKind;
use super::layout::Layout;
use super::question::{Question, Response};
use crate::content::{Content, MAX_CONTENT_BYTES, Source};
use crate::keys::Bindings;
use crate::language::Language;
use crate::sim::mode::Mode;
use crate::sim::{Outcome, Seat};
use crate::time::Micros;

/// Tells one showing of a step from every other, so that a reply that is sent twice counts once.
pub type StepKey = u64;
/// Numbers a session's attempts at rounds, from 1, in the order played.
pub type AttemptId = u32;

/// The longest that a script can hold a frame.
pub const LONGEST_FREEZE_MS: u32 = 2000;

/// Which round of a session. It says nothing of the condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoundLabel {
    /// Whether it is one of the practice rounds.
    pub practice: bool,
    /// Counted from 1 among the practice rounds, or among the others.
    pub number: u32,
    /// How many of those there are.
    pub of: u32,
    /// What is to be done in it.
    pub activity: Mode,
}

/// How a round went for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// How it ended.
    pub outcome: Outcome,
    /// How long it took.
    pub played_s: u32,
    /// The player's kills.
    pub kills: u32,
    /// The player's deaths.
    pub deaths: u32,
}

/// What a seat is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// Another player, who is here but not ready.
    Partner,
    /// A seat that is empty, or whose player has lost the connection.
    Absent,
    /// The experimenter, who has paused the session.
    Paused,
    /// The server, which cannot write its record.
    Storage,
}

/// Where a participant is in the session. The server decides; a client shows it and replies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Takes [`Reply::Continue`] to agree; stopping declines.
    Consent(String),
    /// Takes [`Reply::Answer`].
    Question {
        /// Which survey it is part of, in words.
        heading: String,
        /// Counted from 1.
        number: u32,
        /// How many questions the survey has.
        of: u32,
        /// The question.
        question: Question,
    },
    /// Played offline. Takes [`Reply::Continue`] once it is done.
    Tutorial,
    /// Takes [`Reply::Continue`] for Ready.
    Lobby(RoundLabel),
    /// Nothing to do for now.
    Waiting(Wait),
    /// A round is on.
    Playing,
    /// The last page. Takes [`Reply::Continue`].
    Debrief(String),
    /// The session is over for this participant.
    Done(Parting),
}

/// Why a participant's session is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parting {
    /// It ran to its end, or the experimenter ended it.
    Finished,
    /// They did not consent, and nothing about them is stored.
    Declined,
    /// They chose to stop.
    Stopped,
    /// The experimenter freed their seat.
    Dismissed,
}

/// A participant's reply to a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// Agreed, done, ready or read.
    Continue,
    /// An answer, and the milliseconds that it took.
    Answer(Response, u32),
    /// An answer to each item of the step's layout, with the milliseconds from the page's appearing to its choice.
    Answers(Vec<(Response, u32)>),
}

/// The start of a round's countdown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundStart {
    /// Which attempt this is.
    pub attempt: AttemptId,
    /// The receiver's seat.
    pub seat: Seat,
    /// The seat's settings, where they are not the defaults.
    pub settings: Vec<(String, String)>,
    /// When tick 0 is due, by the server's clock.
    pub epoch: Micros,
    /// Whether the player may change settings. Never so in a study.
    pub playground: bool,
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    /// The session's content, from [`pack_content`].
    Content(ByteBuf),
    /// The seat's present step.
    Step(StepKey, Step),
    /// A round's countdown has begun.
    RoundStart(RoundStart),
    /// In the round that has just begun, the player watches this hero.
    Runner(Seat),
    /// The seat's settings have changed to these, by a script or in the playground.
    Retuned(Vec<(String, String)>),
    /// The round is over.
    RoundEnd(Summary),
    /// This attempt's draw log need not be kept any longer.
    LogStored(AttemptId),
    /// The server is stopping before the session's end.
    Stopping,
    /// The seat's present step, where it has a layout.
    LaidOut(StepKey, Step, Layout),
    /// The language of a study. It comes before the content.
    Language(Language),
    /// The next frame is to stay on screen for this many milliseconds.
    Freeze(u32),
    /// The round that has just begun is an interval of a threshold trial.
    Interval(Interval),
    /// The keys that a study starts its participants with, unless they are the usual ones.
    Keys(Bindings),
}

/// One of a trial's intervals. It is shown for exactly its `duration_s`, at a time that no setting changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    /// Counted from 1.
    pub number: u32,
    /// How many the trial has.
    pub of: u32,
    /// How long after tick 0 it appears.
    pub onset_us: u32,
}

/// From a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToServer {
    /// A reply to the step with this key.
    Reply(StepKey, Reply),
    /// What the client drew in an attempt.
    Log(AttemptId, ByteBuf),
    /// Changes a setting of the playground.
    Tune(String, String),
    /// The participant declines, or stops taking part.
    Stop,
    /// The client is closing. Its seat is kept for it.
    Leave,
    /// While it is being screened, the frames that it drew in the last second.
    FrameRate(u32),
    /// What the client runs in, unless it is native. It comes first on each connection.
    RunsIn(ClientKind),
    /// Whether its page is now hidden, and so draws no frames.
    Hidden(bool),
    /// Its computer, as last measured between rounds.
    Computer(Computer),
}

/// Content's files, compressed for the wire and the record.
pub fn pack_content(content: &Content) -> Vec<u8> {
    super::compress(&super::encode(&content.sources))
}

/// The files that [`pack_content`] packed.
pub fn unpack_content(packed: &[u8]) -> Result<Vec<Source>, Malformed> {
    super::decode(&super::decompress(packed, MAX_CONTENT_BYTES + (1 << 20))?)
}
