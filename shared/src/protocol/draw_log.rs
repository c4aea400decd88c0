//! What a client drew in a round. It is uploaded when the round ends, and the server measures from it.

use super::Malformed;
use super::bits::{Reader, Writer};
use super::log_note::{FIRST_CODE, Note, NoteCoder};
use crate::physics::geometry::{FARTHEST, Vec2};
use crate::sim::EntityId;
use crate::time::{LAST_TICK, Micros, Moment, moment_of, tick_time};

/// A log stops growing at this size: over an hour at 240 frames a second.
pub const MAX_LOG_BYTES: usize = 12 << 20;

/// The code of [`Item::Placement`], which leaves room for notes below it.
const PLACEMENT: u32 = 30;

/// One drawn frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// When, after tick 0, by the server's clock.
    pub time: Micros,
    /// The moment at which it showed enemies, bullets and other heroes.
    pub shown: Moment,
    /// Where it showed the player's own hero's feet.
    pub pos: Vec2,
    /// Whether it showed that hero crouching.
    pub crouched: bool,
    /// Which life of that hero it showed; `None` while dead.
    pub life: Option<u32>,
}

/// Why a predicted hero was corrected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupCause {
    /// The received state was `snap_px` away.
    Distance,
    /// Damage happened far from where it was drawn.
    Hit,
    /// An error remained at rest.
    Settle,
    /// Replaying inputs on the server's state gave another place.
    Reconcile,
}

impl FixupCause {
    const ALL: [Self; 4] = [Self::Distance, Self::Hit, Self::Settle, Self::Reconcile];

    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["distance", "hit", "settle", "reconcile"][self as usize]
    }
}

/// A correction of the predicted hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// Where its feet were.
    pub from: Vec2,
    /// Where they were put.
    pub to: Vec2,
    /// Why.
    pub cause: FixupCause,
}

/// One item of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// A frame was drawn.
    Frame(Frame),
    /// The latest frame showed this other hero or enemy here. Only some frames list them.
    Sighting(EntityId, Vec2),
    /// The latest frame was the first to reflect a movement input of this long before.
    Response(Micros),
    /// The hero was corrected, at this time after tick 0.
    Fixup(Micros, Fixup),
    /// A technique had the latest frame show this other hero, enemy or weak point here. Every frame lists them.
    Placement(EntityId, Vec2),
}

/// Anything in a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// Something that was drawn.
    Item(Item),
    /// Something that only the measures need.
    Note(Note),
}

/// Writes a log. Frames are coded against the pace of the two before.
#[derive(Clone, Debug, Default)]
pub struct DrawLog {
    out: Writer,
    last: Frame,
    pace: Frame,
    notes: NoteCoder,
}

impl DrawLog {
    /// With room for a round of this many seconds.
    pub fn new(seconds: u32) -> Self {
        Self { out: Writer::with_capacity(seconds as usize * 1500), ..Self::default() }
    }

    /// Adds an item.
    pub fn push(&mut self, item: Item) {
        if self.out.size() >= MAX_LOG_BYTES {
            return;
        }
        let out = &mut self.out;
        let last = self.last;
        let span = |span: Micros| span.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        match item {
            Item::Frame(frame) => {
                let pace = Frame {
                    time: frame.time - last.time,
                    shown: frame.shown - last.shown,
                    pos: frame.pos - last.pos,
                    ..frame
                };
                out.unsigned(0, 0);
                out.signed(span(pace.time - self.pace.time), 4);
                out.signed(pace.shown - self.pace.shown, 0);
                out.vector(pace.pos - self.pace.pos, 1);
                out.flag(frame.crouched);
                if out.flag(frame.life != last.life) {
                    out.unsigned(frame.life.map_or(0, |life| life + 1), 2);
                }
                self.last = frame;
                self.pace = pace;
            }
            Item::Sighting(id, pos) | Item::Placement(id, pos) => {
                out.unsigned(if matches!(item, Item::Sighting(..)) { 1 } else { PLACEMENT }, 0);
                out.unsigned(id, 6);
                out.vector(pos - last.pos, 11);
            }
            Item::Response(time) => {
                out.unsigned(2, 0);
                out.signed(span(time), 16);
            }
            Item::Fixup(time, fixup) => {
                out.unsigned(3, 0);
                out.signed(span(time - last.time), 14);
                out.vector(fixup.from - last.pos, 6);
                out.vector(fixup.to - fixup.from, 8);
                out.bits(fixup.cause as u32, 2);
            }
        }
    }

    /// Adds a note.
    pub fn note(&mut self, note: Note) {
        if self.out.size() < MAX_LOG_BYTES {
            self.notes.write(note, &mut self.out);
        }
    }

    /// Ends the log.
    pub fn finish(mut self) -> Vec<u8> {
        self.out.unsigned(4, 0);
        self.out.finish().to_vec()
    }

    /// Hands each item of a finished log to `each`.
    pub fn read(bytes: &[u8], mut each: impl FnMut(Item)) -> Result<(), Malformed> {
        Self::read_lines(bytes, |line| {
            if let Line::Item(item) = line {
                each(item);
            }
        })
    }

    /// As [`DrawLog::read`], with the notes too.
    pub fn read_lines(bytes: &[u8], mut each: impl FnMut(Line)) -> Result<(), Malformed> {
        let mut from = Reader::new(bytes);
        let mut last = Frame::default();
        let mut pace = Frame::default();
        let mut notes = NoteCoder::default();
        loop {
            let item = match from.unsigned(0)? {
                0 => {
                    pace.time += Micros::from(from.signed(4)?);
                    pace.shown = pace.shown.saturating_add(from.signed(0)?);
                    pace.pos = from.point(pace.pos, 1)?;
                    last.time += pace.time;
                    last.shown = last.shown.saturating_add(pace.shown);
                    last.pos = (last.pos + pace.pos).limited(FARTHEST);
                    last.crouched = from.flag()?;
                    if from.flag()? {
                        last.life = from.unsigned(2)?.checked_sub(1);
                    }
                    if last.time.abs() > tick_time(LAST_TICK)
                        || !(0..=moment_of(LAST_TICK)).contains(&last.shown)
                    {
                        return Err(Malformed);
                    }
                    Item::Frame(last)
                }
                1 => Item::Sighting(from.unsigned(6)?, from.point(last.pos, 11)?),
                2 => Item::Response(from.signed(16)?.into()),
                3 => {
                    let time = last.time + Micros::from(from.signed(14)?);
                    let start = from.point(last.pos, 6)?;
                    let to = from.point(start, 8)?;
                    let cause = FixupCause::ALL[from.bits(2)? as usize];
                    Item::Fixup(time, Fixup { from: start, to, cause })
                }
                4 => return from.end(),
                PLACEMENT => Item::Placement(from.unsigned(6)?, from.point(last.pos, 11)?),
                code @ FIRST_CODE.. => {
                    each(Line::Note(notes.read(code, &mut from)?));
                    continue;
                }
            };
            each(Line::Item(item));
        }
    }
}
