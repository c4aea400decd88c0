//! A client's input for one server tick, and the datagram that repeats the last few.

use super::Malformed;
use super::bits::{Reader, Writer};
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{FARTHEST, UNITS, Vec2};
use crate::time::Tick;

/// The buttons whose presses are counted, in the order of [`Input::presses`].
pub const COUNTED: [Buttons; 4] = [Buttons::JUMP, Buttons::FIRE, Buttons::RELOAD, Buttons::SWITCH];
/// [`Buttons::JUMP`]'s place in [`COUNTED`].
pub const JUMPS: usize = 0;
/// [`Buttons::FIRE`]'s place in [`COUNTED`].
pub const FIRES: usize = 1;
/// [`Buttons::SWITCH`]'s place in [`COUNTED`].
pub const SWITCHES: usize = 3;
/// Press counters wrap at this.
pub const COUNTER_WRAP: u8 = 32;
/// Lives and attempts are told apart by their remainder after this.
pub const LABEL_WRAP: u32 = 16;
/// The most inputs in a datagram.
pub const REPEATS: usize = 4;
const COUNTER_BITS: u32 = COUNTER_WRAP.ilog2();
const TICK_BITS: u32 = 12;
const LONGEST_LOOK_BACK: u32 = 1024;

/// How many reports on its inputs a client needs to have found its timing: a quarter of a second's, and at least two.
pub fn reports_to_settle(update_hz: u32) -> u32 {
    (update_hz / 4).max(2)
}

/// What a player did for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// Buttons that are down.
    pub held: Buttons,
    /// Presses so far. Being totals, they survive any loss of datagrams.
    pub presses: [u8; COUNTED.len()],
    /// The weapon that the latest switch asked for.
    pub weapon: u8,
    /// The life that it is for, modulo [`LABEL_WRAP`].
    pub life: u8,
    /// The point aimed at, in whole pixels of the world or, in a stream, of the view.
    pub aim: Vec2,
    /// How many ticks before this input's own tick the world stood that the player was looking at.
    pub look_back: Tick,
}

impl Input {
    /// What a hero in `life` is told by it, with these of its presses.
    pub fn command(&self, pressed: Buttons, life: u32) -> Command {
        if u32::from(self.life) != life % LABEL_WRAP {
            return Command::default();
        }
        Command {
            held: self.held,
            pressed,
            aim: self.aim,
            weapon: self.weapon,
            present: true,
            ..Command::default()
        }
    }

    /// Writes some, each against the one before.
    #[inline]
    pub(super) fn write_all(inputs: &[Self], out: &mut Writer) {
        let mut before: Option<&Self> = None;
        for input in inputs {
            let buttons = |input: &Self| (input.held, input.presses, input.weapon, input.life);
            if before.is_none_or(|before| out.flag(buttons(before) != buttons(input))) {
                out.bits(input.held.0.into(), Buttons::HOLDABLE.0.count_ones());
                let join = |bits: u32, &count: &u8| bits << COUNTER_BITS | u32::from(count % COUNTER_WRAP);
                out.bits(input.presses.iter().rev().fold(0, join), COUNTER_BITS * COUNTED.len() as u32);
                out.unsigned(input.weapon.into(), 0);
                out.bits(input.life.into(), LABEL_WRAP.ilog2());
            }
            let look_back = |input: &Self| input.look_back.min(LONGEST_LOOK_BACK) as i32;
            let base = before.copied().unwrap_or_default();
            out.vector((input.aim - base.aim) / UNITS, if before.is_some() { 2 } else { 11 });
            out.signed(look_back(input) - look_back(&base), if before.is_some() { 0 } else { 4 });
            before = Some(input);
        }
    }

    /// Reads as many as there is room for.
    #[inline(always)]
    pub(super) fn read_all(from: &mut Reader, inputs: &mut [Self]) -> Result<(), Malformed> {
        let mut input = Self::default();
        for (index, place) in inputs.iter_mut().enumerate() {
            if index == 0 || from.flag()? {
                input.held = Buttons(from.bits(Buttons::HOLDABLE.0.count_ones())? as u8);
                let counters = from.bits(COUNTER_BITS * COUNTED.len() as u32)?;
                input.presses = std::array::from_fn(|index| {
                    (counters >> (COUNTER_BITS * index as u32)) as u8 % COUNTER_WRAP
                });
                input.weapon = from.below(8, 0)? as u8;
                input.life = from.bits(LABEL_WRAP.ilog2())? as u8;
            }
            input.aim =
                (from.point(input.aim / UNITS, if index > 0 { 2 } else { 11 })? * UNITS).limited(FARTHEST);
            let change = from.signed(if index > 0 { 0 } else { 4 })?;
            input.look_back = input.look_back.saturating_add_signed(change).min(LONGEST_LOOK_BACK);
            *place = input;
        }
        Ok(())
    }
}

/// The inputs in one datagram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// The attempt that they are for, modulo [`LABEL_WRAP`].
    pub attempt: u32,
    /// Whether the client has found its lead.
    pub settled: bool,
    /// Now and then, the frames drawn in the last second, for the experimenter's console.
    pub fps: Option<u32>,
    /// The tick of the first input. Each further one is for the tick before.
    pub newest: Tick,
    /// How many of `inputs` count, from 1.
    pub count: usize,
    /// Newest first.
    pub inputs: [Input; REPEATS],
}

impl Inputs {
    /// Each input and its tick, oldest first.
    pub fn oldest_first(&self) -> impl Iterator<Item = (Tick, &Input)> {
        let inputs = self.inputs[..self.count].iter().enumerate().rev();
        inputs.filter_map(|(back, input)| Some((self.newest.checked_sub(back as Tick)?, input)))
    }

    /// Writes them.
    pub fn write(&self, out: &mut Writer) {
        out.bits(self.attempt, LABEL_WRAP.ilog2());
        out.flag(self.settled);
        out.flag(self.fps.is_some());
        if let Some(fps) = self.fps {
            out.unsigned(fps, 6);
        }
        out.bits(self.newest, TICK_BITS);
        out.bits(self.count as u32 - 1, REPEATS.ilog2());
        Input::write_all(&self.inputs[..self.count], out);
    }

    /// Reads them, at a server that is near `tick`.
    pub fn read(reader: &mut Reader, tick: Tick) -> Result<Self, Malformed> {
        // A copy can stay in registers.
        let mut from = reader.clone();
        let mut read = Self {
            attempt: from.bits(LABEL_WRAP.ilog2())?,
            settled: from.flag()?,
            fps: from.flag()?.then(|| from.unsigned(6)).transpose()?,
            newest: super::widen(from.bits(TICK_BITS)?, TICK_BITS, tick),
            count: from.bits(REPEATS.ilog2())? as usize + 1,
            ..Self::default()
        };
        Input::read_all(&mut from, &mut read.inputs[..read.count])?;
        *reader = from;
        Ok(read)
    }
}
