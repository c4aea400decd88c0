//! What must arrive: content, the session's steps, replies, and the start and end of rounds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Malformed;
use super::computer::Computer;
use super::relay::RelayStart;
use super::step::{Banner, Reply, Step, StepKey};
use crate::content::{Content, MAX_CONTENT_BYTES, Source};
use crate::keys::Bindings;
use crate::language::Language;
use crate::sim::{Outcome, Seat};
use crate::time::Micros;

/// Numbers a session's attempts at rounds, from 1, in the order played.
pub type AttemptId = u32;

/// The longest that a script can hold a frame.
pub const LONGEST_FREEZE_MS: u32 = 2000;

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

/// What a client needs before its first step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    /// The content, from [`pack_content`].
    pub content: ByteBuf,
    /// A study's language. In a game that is not recorded, each player keeps their own.
    pub language: Option<Language>,
    /// The keys that a study starts its participants with.
    pub keys: Bindings,
    /// The frame times of each `frame_trace`, by its name.
    pub frame_traces: BTreeMap<String, Vec<Micros>>,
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
    /// In a clip, the hero that the player watches.
    pub runner: Option<Seat>,
    /// If it is an interval of a threshold trial.
    pub interval: Option<Interval>,
    /// Under lockstep and rollback.
    pub relay: Option<RelayStart>,
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    /// It comes first on each connection.
    Welcome(Box<Welcome>),
    /// The seat's present step.
    Step(StepKey, Step),
    /// What stands above the steps from now on.
    Banner(Option<Banner>),
    /// A round's countdown has begun.
    RoundStart(RoundStart),
    /// The seat's settings have changed to these, by a script or in the playground.
    Retuned(Vec<(String, String)>),
    /// The round is over.
    RoundEnd(Summary),
    /// This attempt's draw log need not be kept any longer.
    LogStored(AttemptId),
    /// The server is stopping before the session's end.
    Stopping,
    /// The next frame is to stay on screen for this many milliseconds.
    Freeze(u32),
    /// In a game that is not recorded, a technique's script has failed, for this cause.
    TechniqueFailed(String),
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
    /// The participant has touched a key or the mouse, at a step that waits for them.
    Active,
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
    /// Whether its page is now hidden, and so draws no frames.
    Hidden(bool),
    /// Its computer, as last measured between rounds.
    Computer(Computer),
    /// Its technique's script has failed in this attempt, for this cause.
    TechniqueFailed(AttemptId, String),
}

/// Content's files, compressed for the wire and the record.
pub fn pack_content(content: &Content) -> Vec<u8> {
    super::compress(&super::encode(&content.sources))
}

/// The files that [`pack_content`] packed.
pub fn unpack_content(packed: &[u8]) -> Result<Vec<Source>, Malformed> {
    super::decode(&super::decompress(packed, MAX_CONTENT_BYTES + (1 << 20))?)
}
