//! The bodies of datagrams under lockstep and rollback: a client's report, and what the server relays.

use serde::{Deserialize, Serialize};

use super::Malformed;
use super::bits::{Reader, Writer};
use super::input::{Input, LABEL_WRAP};
use super::input_log::{LONGEST_RUN, Run};
use super::replay::Origin;
use crate::settings::MOST_PEERS;
use crate::time::{LAST_TICK, Micros, TICK_HZ, Tick};

/// The most ticks for which `auto` holds an input.
pub const LONGEST_INPUT_DELAY: Tick = 10 * TICK_HZ;
const STALL_STEP: Micros = 100;
const SEATS: u32 = MOST_PEERS as u32;

/// What a client needs to run a round's world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelayStart {
    /// What the world follows from.
    pub origin: Origin,
    /// What `input_delay_ms = auto` stands for.
    pub auto_delay: Tick,
}

/// What goes both ways.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exchange {
    /// The attempt, modulo [`LABEL_WRAP`].
    pub attempt: u32,
    /// For each seat, the tick up to which the sender has all its inputs.
    pub complete: Vec<Tick>,
    /// Inputs.
    pub runs: Vec<Run>,
    /// How far a client has fallen behind the round's clock by waiting. The server tells how far it should, to be level with the rest.
    pub stalled: Micros,
}

/// From a client.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Its own inputs, and its receipts.
    pub exchange: Exchange,
    /// The latest tick that it has played.
    pub played: Tick,
    /// Whether it will play no further one.
    pub is_finished: bool,
    /// How many ticks of play its confirmed world has had, and that world's checksum.
    pub checksum: (Tick, u32),
    /// Now and then, the frames drawn in the last second.
    pub fps: Option<u32>,
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relayed {
    /// The others' inputs, and the server's receipts.
    pub exchange: Exchange,
    /// The first tick of play, once it is fixed.
    pub start: Option<Tick>,
    /// What `input_delay_ms = auto` stands for now.
    pub auto_delay: Tick,
}

fn read_tick(from: &mut Reader) -> Result<Tick, Malformed> {
    from.below(LAST_TICK, 10)
}

impl Exchange {
    fn write(&self, out: &mut Writer) {
        out.bits(self.attempt, LABEL_WRAP.ilog2());
        out.unsigned((self.stalled / STALL_STEP) as u32, 4);
        out.unsigned(self.complete.len() as u32, 1);
        for &tick in &self.complete {
            out.unsigned(tick, 10);
        }
        out.unsigned(self.runs.len() as u32, 1);
        for run in &self.runs {
            out.unsigned(run.seat as u32, 1);
            out.unsigned(run.first, 10);
            out.unsigned(run.inputs.len() as u32, 3);
            Input::write_all(&run.inputs, out);
        }
    }

    fn read(from: &mut Reader) -> Result<Self, Malformed> {
        let attempt = from.bits(LABEL_WRAP.ilog2())?;
        let stalled = Micros::from(from.unsigned(4)?) * STALL_STEP;
        let complete = (0..from.below(SEATS + 1, 1)?).map(|_| read_tick(from)).collect::<Result<_, _>>()?;
        let mut runs = Vec::new();
        for _ in 0..from.below(2 * SEATS + 1, 1)? {
            let (seat, first) = (from.below(SEATS, 1)? as usize, read_tick(from)?);
            let mut inputs = vec![Input::default(); from.below(LONGEST_RUN + 1, 3)? as usize];
            Input::read_all(from, &mut inputs)?;
            runs.push(Run { seat, first, inputs });
        }
        Ok(Self { attempt, complete, runs, stalled })
    }
}

impl Report {
    pub(super) fn write(&self, out: &mut Writer) {
        self.exchange.write(out);
        out.unsigned(self.played, 10);
        out.flag(self.is_finished);
        out.unsigned(self.checksum.0, 10);
        out.bits(self.checksum.1, u32::BITS);
        out.unsigned(self.fps.map_or(0, |fps| fps + 1), 0);
    }

    pub(super) fn read(from: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self {
            exchange: Exchange::read(from)?,
            played: read_tick(from)?,
            is_finished: from.flag()?,
            checksum: (read_tick(from)?, from.bits(u32::BITS)?),
            fps: from.unsigned(0)?.checked_sub(1),
        })
    }
}

impl Relayed {
    pub(super) fn write(&self, out: &mut Writer) {
        self.exchange.write(out);
        out.unsigned(self.start.unwrap_or(0), 10);
        out.unsigned(self.auto_delay, 3);
    }

    pub(super) fn read(from: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self {
            exchange: Exchange::read(from)?,
            start: Some(read_tick(from)?).filter(|&tick| tick > 0),
            auto_delay: from.below(LONGEST_INPUT_DELAY + 1, 3)?,
        })
    }
}
