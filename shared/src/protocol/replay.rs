//! A round as it is kept for replay: for each tick, the commands applied, the state and the events that came of
//! them, and a checksum. Watching needs only the state and events, so it outlives changes to the rules.
//!
//! Stored replays are in this format for good, and with it in those of rows, deltas, events and draw logs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Malformed;
use super::bits::{Reader, Writer};
use super::events::EventCoder;
use super::rows::{ENTITIES, Row, RowId};
use super::snapshot::{Delta, DeltaList};
use crate::content::Content;
use crate::physics::command::{Buttons, Command};
use crate::settings::Settings;
use crate::sim::event::Event;
use crate::sim::{MAX_SEATS, Seat, World};
use crate::time::{LAST_TICK, Tick};

/// Format 1 has no changes of settings. In 1 and 2, a hero that respawns loses `hitscan`. In 1 to 3, scoped shots and
/// blasts hit rivals through walls.
const FORMAT: u32 = 4;
/// Enough to name the first tick that differs, since a difference soon shows in every tick after it.
const CHECKSUM_BITS: u32 = 16;

/// All that a round follows from, besides its content and its commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Each seat's settings.
    pub seats: Vec<Vec<(String, String)>>,
    /// Seeds the waves.
    pub wave_seed: u64,
    /// Seeds weapon spread.
    pub spread_seed: u64,
}

impl Origin {
    /// Each seat's settings.
    pub fn settings(&self) -> Result<Vec<Settings>, String> {
        self.seats.iter().map(|pairs| Settings::from_stored(pairs)).collect()
    }

    /// The world before the first tick of play.
    pub fn world(&self, content: Arc<Content>) -> Result<World, String> {
        World::new(content, &self.settings()?, self.wave_seed, self.spread_seed)
    }
}

/// A stored round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    format: u32,
    /// What it follows from.
    pub origin: Origin,
    /// The first tick of play.
    pub start: Tick,
    /// How many ticks were played.
    pub ticks: Tick,
    stream: ByteBuf,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
}

/// A seat's new settings, as [`Settings::stored_pairs`] has them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Change {
    /// How many ticks had been played.
    after: Tick,
    seat: Seat,
    settings: Vec<(String, String)>,
}

/// Writes a round down as it is played.
#[derive(Debug)]
pub struct Recorder {
    replay: Replay,
    out: Writer,
    commands: Vec<Command>,
    rows: Vec<(RowId, Row)>,
    events: EventCoder,
}

impl Recorder {
    /// With room for a round of this many seconds.
    pub fn new(origin: Origin, seconds: u32) -> Self {
        Self {
            commands: vec![Command::default(); origin.seats.len()],
            replay: Replay {
                format: FORMAT,
                origin,
                start: 0,
                ticks: 0,
                stream: ByteBuf::new(),
                changes: Vec::new(),
            },
            out: Writer::with_capacity(seconds as usize * 4000),
            rows: Vec::with_capacity(128),
            events: EventCoder::stored(),
        }
    }

    /// Adds the tick that `world` has just played, and its entities' rows.
    pub fn push(&mut self, world: &World, commands: &[Command], rows: &[(RowId, Row)]) {
        let out = &mut self.out;
        self.replay.start = world.tick - self.replay.ticks;
        self.replay.ticks += 1;
        for (command, last) in commands.iter().zip(&mut self.commands) {
            if out.flag(Command { aim: last.aim, ..*command } != *last) {
                for byte in [command.held.0, command.pressed.0, command.weapon] {
                    out.bits(byte.into(), 8);
                }
                out.flag(command.present);
                out.flag(command.clamped);
                out.unsigned(command.rewind, 0);
            }
            out.vector(command.aim - last.aim, 4);
            *last = *command;
        }
        let mut list = DeltaList::stored();
        let mut before = self.rows.iter().peekable();
        for next in rows.iter().map(Some).chain([None]) {
            while let Some((id, _)) = before.next_if(|(id, _)| next.is_none_or(|next| *id < next.0)) {
                list.write(&Delta { id: *id, age: 0, change: None }, out);
            }
            let Some((id, row)) = next else { break };
            match before.next_if(|last| last.0 == *id) {
                Some((_, last)) if last == row => {}
                last => list.write(&Delta::between(*id, last.map(|last| (1, &last.1)), row), out),
            }
        }
        list.finish(out);
        self.rows.clear();
        self.rows.extend(rows);
        if out.flag(!world.events.is_empty()) {
            self.events.write(world.tick, &world.events, out);
        }
        out.unsigned(world.progress as u32, 9);
        out.bits(world.checksum() as u32, CHECKSUM_BITS);
    }

    /// Notes that a seat has these settings from the next tick on.
    pub fn retune(&mut self, seat: Seat, settings: &Settings) {
        self.replay.changes.push(Change {
            after: self.replay.ticks,
            seat,
            settings: settings.stored_pairs(),
        });
    }

    /// The bytes to store.
    pub fn finish(mut self) -> Vec<u8> {
        self.replay.stream = self.out.finish().to_vec().into();
        super::encode(&self.replay)
    }
}

/// One tick of a replay.
#[derive(Clone, Debug, Default)]
pub struct Still {
    /// Which.
    pub tick: Tick,
    /// What each hero was told.
    pub commands: Vec<Command>,
    /// Every hero and enemy afterwards, by id.
    pub rows: Vec<(RowId, Row)>,
    /// What happened.
    pub events: Vec<Event>,
    /// The heroes' progress.
    pub progress: i32,
    checksum: u32,
}

impl Still {
    fn apply(&mut self, delta: &Delta) -> Result<(), Malformed> {
        let place = self.rows.binary_search_by_key(&delta.id, |row| row.0);
        match (place, delta.age, delta.change.is_some()) {
            (Ok(index), 0, false) => drop(self.rows.remove(index)),
            (Ok(index), 1, true) => self.rows[index].1 = delta.apply(&self.rows[index].1).ok_or(Malformed)?,
            (Err(index), 0, true) if delta.id >= ENTITIES && self.rows.len() < 1024 => {
                self.rows.insert(index, (delta.id, delta.apply(&Row::default()).ok_or(Malformed)?));
            }
            _ => return Err(Malformed),
        }
        Ok(())
    }
}

impl Replay {
    /// Reads what [`Recorder::finish`] gave.
    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let replay: Self = super::decode(bytes)?;
        let fits = replay.start < LAST_TICK && replay.ticks < LAST_TICK - replay.start;
        let seated = replay.changes.iter().all(|change| change.seat < replay.origin.seats.len());
        let has_seats = (1..=MAX_SEATS).contains(&replay.origin.seats.len());
        if (1..=FORMAT).contains(&replay.format) && fits && seated && has_seats {
            Ok(replay)
        } else {
            Err(Malformed)
        }
    }

    /// Hands each tick to `each`, in order.
    pub fn play(&self, content: &Content, mut each: impl FnMut(&Still)) -> Result<(), Malformed> {
        let mut cursor = Cursor::new(self);
        while cursor.advance(self, content)? {
            each(&cursor.still);
        }
        Ok(())
    }

    /// Plays the round again from its seeds and commands.
    pub fn resimulate(&self, content: &Arc<Content>) -> Result<Rerun, String> {
        let mut world = self.origin.world(content.clone())?;
        world.walls_protect_rivals = self.format >= 4;
        let mut changes = Vec::new();
        for change in &self.changes {
            changes.push((change.after, change.seat, Settings::from_stored(&change.settings)?));
        }
        let mut changes = changes.into_iter().peekable();
        let mut rows = Vec::new();
        let mut first_difference = None;
        let check = |still: &Still| {
            if first_difference.is_none() {
                while let Some((_, seat, settings)) = changes.next_if(|&(after, ..)| after <= world.played) {
                    world.retune(seat, &settings);
                }
                world.step(still.tick, &still.commands);
                if self.format < 3 {
                    world.drop_hitscan_of_respawned();
                }
                super::rows::entity_rows(&world, &mut rows);
                let checksum = world.checksum() as u32 % (1 << CHECKSUM_BITS);
                let same = (checksum, world.progress) == (still.checksum, still.progress)
                    && rows == still.rows
                    && world.events == still.events;
                if !same {
                    first_difference = Some(world.played);
                }
            }
        };
        self.play(content, check).map_err(|_| "the replay is damaged")?;
        Ok(match first_difference {
            Some(tick) => Rerun::DiffersAt(tick),
            None => Rerun::Same { checksum: world.checksum() },
        })
    }
}

/// What playing a round again gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rerun {
    /// Every tick was as recorded.
    Same {
        /// The world's whole checksum at the end.
        checksum: u64,
    },
    /// This tick of play, counted from 1, is the first whose result is not the recorded one.
    DiffersAt(Tick),
}

/// A place in a replay. Each tick is coded against the one before, so a copy of this is the way back to it.
#[derive(Clone, Debug)]
pub struct Cursor {
    /// The tick last read.
    pub still: Still,
    /// How many ticks have been read.
    pub played: Tick,
    bit: usize,
    coder: EventCoder,
    deltas: Vec<Delta>,
}

impl Cursor {
    /// Before the first tick.
    pub fn new(replay: &Replay) -> Self {
        let still =
            Still { commands: vec![Command::default(); replay.origin.seats.len()], ..Still::default() };
        Self { still, played: 0, bit: 0, coder: EventCoder::stored(), deltas: Vec::new() }
    }

    /// Reads the next tick, and returns whether there was one.
    pub fn advance(&mut self, replay: &Replay, content: &Content) -> Result<bool, Malformed> {
        let mut from = Reader::new(&replay.stream);
        let still = &mut self.still;
        from.skip(self.bit)?;
        if self.played == replay.ticks {
            return from.end().map(|()| false);
        }
        still.tick = replay.start + self.played;
        for command in &mut still.commands {
            if from.flag()? {
                command.held = Buttons(from.bits(8)? as u8);
                command.pressed = Buttons(from.bits(8)? as u8);
                command.weapon = from.bits(8)? as u8;
                command.present = from.flag()?;
                command.clamped = from.flag()?;
                command.rewind = from.below(LAST_TICK, 0)?;
            }
            command.aim = from.point(command.aim, 4)?;
        }
        DeltaList::stored().read_all(&mut from, &mut self.deltas)?;
        for delta in self.deltas.drain(..) {
            still.apply(&delta)?;
        }
        still.events.clear();
        if from.flag()? {
            self.coder.read(&mut from, content, |_, event| still.events.push(event))?;
        }
        still.progress = from.below(1001, 9)? as i32;
        still.checksum = from.bits(CHECKSUM_BITS)?;
        self.bit = from.position();
        self.played += 1;
        Ok(true)
    }
}
