//! What a datagram carries besides message chunks: inputs on the way up, and snapshots, others' inputs or the time on the way down.

use super::Malformed;
use super::bits::{Reader, Writer};
use super::input::Inputs;
use super::relay::{Relayed, Report};
use super::snapshot::{Delta, DeltaList, Header};
use crate::time::{Micros, Tick};

/// A client's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Upward {
    /// Nothing.
    Empty,
    /// Inputs for the server's world.
    Inputs(Inputs),
    /// Under lockstep and rollback.
    Report(Report),
}

impl Upward {
    /// Writes it.
    pub fn write(&self, out: &mut Writer) {
        out.flag(matches!(self, Self::Inputs(_)));
        match self {
            Self::Inputs(inputs) => inputs.write(out),
            Self::Empty => _ = out.flag(false),
            Self::Report(report) => {
                out.flag(true);
                report.write(out);
            }
        }
    }

    /// Reads it, at a server that is near `tick`.
    pub fn read(from: &mut Reader, tick: Tick) -> Result<Self, Malformed> {
        if from.flag()? {
            Inputs::read(from, tick).map(Self::Inputs)
        } else if from.flag()? {
            Report::read(from).map(Self::Report)
        } else {
            Ok(Self::Empty)
        }
    }
}

/// A server's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Downward {
    /// Nothing.
    Empty,
    /// The server's clock. It is only sent on a clean link.
    Time(Micros),
    /// A snapshot, or part of one. A [`DeltaList`] follows.
    Snapshot(Header),
    /// Under lockstep and rollback.
    Relayed(Relayed),
}

impl Downward {
    /// Writes it.
    pub fn write(&self, out: &mut Writer) {
        match self {
            Self::Snapshot(header) => {
                out.unsigned(0, 0);
                header.write(out);
            }
            Self::Empty => out.unsigned(1, 0),
            Self::Time(time) => {
                out.unsigned(2, 0);
                out.bits(*time as u32, 32);
                out.bits((*time >> 32) as u32, 16);
            }
            Self::Relayed(relayed) => {
                out.unsigned(3, 0);
                relayed.write(out);
            }
        }
    }

    /// Reads it, and replaces `deltas` with a snapshot's.
    pub fn read(from: &mut Reader, deltas: &mut Vec<Delta>) -> Result<Self, Malformed> {
        match from.unsigned(0)? {
            0 => {
                let header = Header::read(from)?;
                DeltaList::read(from, header.coarse, deltas).map(|()| Self::Snapshot(header))
            }
            1 => Ok(Self::Empty),
            2 => Ok(Self::Time(Micros::from(from.bits(32)?) | Micros::from(from.bits(16)?) << 32)),
            3 => Relayed::read(from).map(Self::Relayed),
            _ => Err(Malformed),
        }
    }
}
