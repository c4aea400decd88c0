//! What a datagram carries besides message chunks: inputs on the way up, and snapshots or the time on the way down.

use super::Malformed;
use super::bits::{Reader, Writer};
use super::input::Inputs;
use super::snapshot::{Delta, DeltaList, Header};
use crate::time::{Micros, Tick};

/// Writes a client's body.
pub fn write_upward(inputs: Option<&Inputs>, out: &mut Writer) {
    out.flag(inputs.is_some());
    if let Some(inputs) = inputs {
        inputs.write(out);
    }
}

/// Reads a client's body, at a server that is near `tick`.
pub fn read_upward(from: &mut Reader, tick: Tick) -> Result<Option<Inputs>, Malformed> {
    from.flag()?.then(|| Inputs::read(from, tick)).transpose()
}

/// A server's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downward {
    /// Nothing.
    Empty,
    /// The server's clock. It is only sent on a clean link.
    Time(Micros),
    /// A snapshot, or part of one. A [`DeltaList`] follows.
    Snapshot(Header),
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
            _ => Err(Malformed),
        }
    }
}
