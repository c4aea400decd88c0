//! What a client's log holds besides what was drawn. Notes serve only the measures, and are not kept with a replay.

use super::Malformed;
use super::bits::{Reader, Writer};
use crate::time::{MS, Micros, Tick};

/// A gap in frames or datagrams is an outage if it is this much longer than it should be.
pub const LEAST_OUTAGE: Micros = 50 * MS;
/// The log's codes below this are for what was drawn, and for its end. So is one far above the notes'.
pub(super) const FIRST_CODE: u32 = 5;

/// One note. Times are after tick 0, by the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The first copy of the server's datagram of this number arrived, at this time to the millisecond.
    Arrival(u32, Micros),
    /// From the next frame on, the own hero is drawn this many ticks ahead of the rest of the world.
    Lead(i32),
    /// The next sighting is of a hero in this life.
    Life(u32),
    /// The next response is to a key that went down or up at most this long before a frame read it.
    Unread(Micros),
    /// Frames were due and none was drawn, from one time to another, to the millisecond.
    Stall(Micros, Micros),
    /// From the next frame on, a rival is in sight, or none is. It is noted under `sight = line`.
    Sight(bool),
    /// The next frame is the first to show that the own hero was hurt in this tick.
    Hurt(Tick),
    /// The world that is drawn is a guess, as under rollback or with `speculate`.
    Guessing,
    /// So many ticks were played again.
    Rollback(Tick),
    /// Under lockstep and rollback, the time of the round in which the game stood still, to the millisecond.
    Waited(Micros),
    /// In a stream, how many of the round's frames were never shown.
    Missed(u32),
    /// When the first frame of play reached the screen, in microseconds since 1970 by the client's own clock.
    PlayShown(i64),
    /// What a technique did to the round's frames.
    Placed(Placed),
    /// A browser gave the page a key that went down or up.
    Key,
    /// The browser presented a frame that had read a key, this long after that frame began, to the millisecond.
    Presented(Micros),
}

/// What a technique did to a round's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    /// Whether it placed the own hero.
    pub own_hero: bool,
    /// Whether it placed the others.
    pub others: bool,
    /// Whether there was a predicted hero beneath the one that it placed.
    pub predicts: bool,
    /// The frames of play in which it moved anything.
    pub frames: u32,
}

/// A time since 1970 is written in two halves of this many bits, which last for a thousand years.
const DATE_BITS: u32 = 28;

/// Codes notes. Arrivals, which are many, are coded against the pace of the two before.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NoteCoder {
    number: u32,
    time_ms: i32,
    gap_ms: i32,
}

fn whole_ms(time: Micros) -> i32 {
    (time / MS).clamp(-1 << 28, 1 << 28) as i32
}

fn write_number(code: u32, number: u32, out: &mut Writer) {
    out.unsigned(FIRST_CODE + code, 0);
    out.unsigned(number, 3);
}

impl NoteCoder {
    pub(super) fn write(&mut self, note: Note, out: &mut Writer) {
        match note {
            Note::Arrival(number, time) => {
                let gap_ms = whole_ms(time) - self.time_ms;
                out.unsigned(FIRST_CODE, 0);
                out.signed(number.wrapping_sub(self.number).wrapping_sub(1) as i32, 0);
                out.signed(gap_ms - self.gap_ms, 1);
                *self = Self { number, time_ms: whole_ms(time), gap_ms };
            }
            Note::Lead(ticks) => {
                out.unsigned(FIRST_CODE + 1, 0);
                out.signed(ticks, 3);
            }
            Note::Life(life) => {
                out.unsigned(FIRST_CODE + 2, 0);
                out.unsigned(life, 1);
            }
            Note::Unread(span) => {
                out.unsigned(FIRST_CODE + 3, 0);
                out.unsigned(span.clamp(0, 1 << 30) as u32, 14);
            }
            Note::Stall(from, to) => {
                out.unsigned(FIRST_CODE + 4, 0);
                out.signed(whole_ms(from), 16);
                out.signed(whole_ms(to), 16);
            }
            Note::Sight(is_seen) => write_number(5, is_seen.into(), out),
            Note::Hurt(tick) => write_number(6, tick, out),
            Note::Guessing => out.unsigned(FIRST_CODE + 7, 0),
            Note::Rollback(ticks) => write_number(8, ticks, out),
            Note::Waited(span) => write_number(9, whole_ms(span + MS / 2).max(0) as u32, out),
            Note::Missed(frames) => write_number(10, frames, out),
            Note::PlayShown(unix_us) => {
                out.unsigned(FIRST_CODE + 11, 0);
                for half in [unix_us >> DATE_BITS, unix_us] {
                    out.bits(half as u32 % (1 << DATE_BITS), DATE_BITS);
                }
            }
            Note::Placed(placed) => {
                write_number(12, placed.frames, out);
                for flag in [placed.own_hero, placed.others, placed.predicts] {
                    out.flag(flag);
                }
            }
            Note::Key => out.unsigned(FIRST_CODE + 13, 0),
            Note::Presented(span) => write_number(14, whole_ms(span + MS / 2).max(0) as u32, out),
        }
    }

    /// Reads the note whose code has just been read.
    pub(super) fn read(&mut self, code: u32, from: &mut Reader) -> Result<Note, Malformed> {
        let time = |ms: i32| Micros::from(ms) * MS;
        Ok(match code - FIRST_CODE {
            0 => {
                self.number = self.number.wrapping_add_signed(from.signed(0)?).wrapping_add(1);
                self.gap_ms = self.gap_ms.saturating_add(from.signed(1)?);
                self.time_ms = self.time_ms.saturating_add(self.gap_ms);
                Note::Arrival(self.number, time(self.time_ms))
            }
            1 => Note::Lead(from.signed(3)?),
            2 => Note::Life(from.unsigned(1)?),
            3 => Note::Unread(from.unsigned(14)?.into()),
            4 => Note::Stall(time(from.signed(16)?), time(from.signed(16)?)),
            5 => Note::Sight(from.unsigned(3)? > 0),
            6 => Note::Hurt(from.unsigned(3)?),
            7 => Note::Guessing,
            8 => Note::Rollback(from.below(1 << 12, 3)?),
            9 => Note::Waited(Micros::from(from.unsigned(3)?) * MS),
            10 => Note::Missed(from.unsigned(3)?),
            11 => Note::PlayShown(
                i64::from(from.bits(DATE_BITS)?) << DATE_BITS | i64::from(from.bits(DATE_BITS)?),
            ),
            12 => Note::Placed(Placed {
                frames: from.unsigned(3)?,
                own_hero: from.flag()?,
                others: from.flag()?,
                predicts: from.flag()?,
            }),
            13 => Note::Key,
            14 => Note::Presented(Micros::from(from.unsigned(3)?) * MS),
            _ => return Err(Malformed),
        })
    }
}
