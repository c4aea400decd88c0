//! Snapshots on the wire. Each row is a difference from one that this client has acknowledged, so every
//! datagram stands alone, and a row that the client already has is not sent.

use super::Malformed;
use super::bits::{Reader, Writer};
use super::input::LABEL_WRAP;
use super::rows::{BUSY_FIELDS, FIELDS, Row, RowId, moves, natural_change};
use crate::time::{LAST_TICK, Micros, Tick};

/// A row older than this is never a baseline, so a client need not keep it.
pub const OLDEST_BASELINE: Tick = 255;
/// No row takes more bytes than this.
pub const MAX_ROW_BYTES: usize = 9 * (FIELDS + 2);
const EARLINESS_STEP: Micros = 100;
/// The order of a field's code, and those of position and velocity where baselines are old.
const ORDER: u32 = 3;
const COARSE_ORDERS: [u32; 4] = [7, 7, 6, 6];

/// What a snapshot's datagram says before its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The attempt, modulo [`LABEL_WRAP`].
    pub attempt: u32,
    /// The tick that it shows.
    pub tick: Tick,
    /// In the first datagram of a tick, which has the player's own rows: the newest input that the server has used.
    pub applied: Option<Tick>,
    /// A numbered input, and how much sooner it arrived than the input buffer asks; negative if later.
    pub earliness: Option<(Tick, Micros)>,
    /// Whether its list is in the code for large changes of motion.
    pub coarse: bool,
}

impl Header {
    /// Writes it.
    pub fn write(&self, out: &mut Writer) {
        out.bits(self.attempt, LABEL_WRAP.ilog2());
        out.unsigned(self.tick, 13);
        out.flag(self.coarse);
        if let (true, Some(applied)) = (out.flag(self.applied.is_some()), self.applied) {
            out.unsigned(self.tick - applied, 0);
        }
        if let (true, Some((input, early))) = (out.flag(self.earliness.is_some()), self.earliness) {
            out.signed(input as i32 - self.tick as i32, 0);
            out.signed(early.div_euclid(EARLINESS_STEP) as i32, 6);
        }
    }

    /// Reads it.
    pub fn read(from: &mut Reader) -> Result<Self, Malformed> {
        let (attempt, tick) = (from.bits(LABEL_WRAP.ilog2())?, from.below(LAST_TICK, 13)?);
        let mut header = Self { attempt, tick, applied: None, earliness: None, coarse: from.flag()? };
        if from.flag()? {
            header.applied = Some(tick - from.below(tick + 1, 0)?);
        }
        if from.flag()? {
            let input = tick.checked_add_signed(from.signed(0)?).ok_or(Malformed)?;
            header.earliness = Some((input, Micros::from(from.signed(6)?) * EARLINESS_STEP));
        }
        Ok(header)
    }
}

/// One row's change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delta {
    /// Which row.
    pub id: RowId,
    /// Its baseline is the newest row that the reader has of at least this many ticks ago; 0 if it has none.
    pub age: Tick,
    /// The difference from what the baseline leads one to expect; `None` if the thing is gone.
    pub change: Option<Row>,
}

/// How far a thing moved in `age` ticks, if its velocity changed evenly from `before` to `after`.
fn drift(before: i32, after: i32, age: Tick) -> i32 {
    let (before, after, age) = (i64::from(before), i64::from(after), i64::from(age));
    (((before + after) * age + after - before) / 2) as i32
}

impl Delta {
    /// The change that leads to `row` from a baseline of some age, or from nothing.
    pub fn between(id: RowId, baseline: Option<(Tick, &Row)>, row: &Row) -> Self {
        let (age, base) = baseline.unwrap_or((0, &[0; FIELDS]));
        let mut change: Row = std::array::from_fn(|index| row[index].wrapping_sub(base[index]));
        for axis in (0..2).filter(|_| moves(id) && age > 0) {
            change[axis] = change[axis].wrapping_sub(drift(base[axis + 2], row[axis + 2], age));
        }
        Self { id, age, change: Some(change) }
    }

    /// As [`Delta::between`], less what the rules lead one to expect. Replays must outlive the rules, and do without.
    pub fn unforeseen(id: RowId, baseline: Option<(Tick, &Row)>, row: &Row) -> Self {
        let delta = Self::between(id, baseline, row);
        baseline.map_or(delta, |(age, base)| delta.with(natural_change(id, base, age), i32::wrapping_sub))
    }

    /// The row that [`Delta::unforeseen`] was given, from its baseline and that one's real age.
    pub fn restore(&self, age: Tick, base: &Row) -> Option<Row> {
        Self { age, ..*self }.with(natural_change(self.id, base, age), i32::wrapping_add).apply(base)
    }

    fn with(self, other: Row, combine: impl Fn(i32, i32) -> i32) -> Self {
        let combined = |change: Row| std::array::from_fn(|index| combine(change[index], other[index]));
        Self { change: self.change.map(combined), ..self }
    }

    /// Above 0 if the code for large changes suits it, and below 0 if the other does.
    pub fn coarseness(&self) -> i32 {
        let motion = self.change.iter().flat_map(|change| &change[..COARSE_ORDERS.len()]);
        motion.filter(|&&field| field != 0).map(|field| if field.unsigned_abs() > 14 { 1 } else { -1 }).sum()
    }

    /// The row, from a baseline that is exactly `age` old; `None` if the thing is gone.
    pub fn apply(&self, base: &Row) -> Option<Row> {
        let change = self.change?;
        let mut row: Row = std::array::from_fn(|index| base[index].wrapping_add(change[index]));
        for axis in (0..2).filter(|_| moves(self.id) && self.age > 0) {
            row[axis] = row[axis].wrapping_add(drift(base[axis + 2], row[axis + 2], self.age));
        }
        Some(row)
    }
}

/// Writes or reads a list of deltas in order of id. Each is coded against the one before.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeltaList {
    next_id: RowId,
    age: Tick,
    coarse: bool,
}

impl DeltaList {
    /// An empty list, in the code for large changes of motion or for small ones.
    pub fn new(coarse: bool) -> Self {
        Self { coarse, ..Self::default() }
    }

    fn order(&self, field: usize) -> u32 {
        COARSE_ORDERS.get(field).filter(|_| self.coarse).map_or(ORDER, |&order| order)
    }

    /// Adds one.
    pub fn write(&mut self, delta: &Delta, out: &mut Writer) {
        out.unsigned(delta.id - self.next_id + 1, 1);
        self.next_id = delta.id + 1;
        let usual = delta.change.is_some() && delta.age == self.age;
        if !out.flag(usual) && out.flag(delta.change.is_some()) {
            out.signed(delta.age as i32 - self.age as i32, 2);
            self.age = delta.age;
        }
        let Some(change) = &delta.change else { return };
        let (busy, calm) = change.split_at(BUSY_FIELDS);
        let calm = if out.flag(calm.iter().any(|&field| field != 0)) { calm } else { &[] };
        for (index, &field) in busy.iter().chain(calm).enumerate() {
            if out.flag(field != 0) {
                out.signed(field - i32::from(field > 0), self.order(index));
            }
        }
    }

    /// Ends the list.
    pub fn finish(self, out: &mut Writer) {
        out.unsigned(0, 1);
    }

    /// Replaces `deltas` with a whole list.
    pub fn read(from: &mut Reader, coarse: bool, deltas: &mut Vec<Delta>) -> Result<(), Malformed> {
        let mut list = Self::new(coarse);
        deltas.clear();
        while let Some(gap) = from.below(1 << 24, 1)?.checked_sub(1) {
            let id = list.next_id.checked_add(gap).filter(|&id| id < 1 << 24).ok_or(Malformed)?;
            list.next_id = id + 1;
            if !from.flag()? {
                if !from.flag()? {
                    deltas.push(Delta { id, age: 0, change: None });
                    continue;
                }
                let age = list.age.checked_add_signed(from.signed(2)?);
                list.age = age.filter(|&age| age <= OLDEST_BASELINE).ok_or(Malformed)?;
            }
            let mut change = [0; FIELDS];
            let fields = if from.flag()? { FIELDS } else { BUSY_FIELDS };
            for (index, field) in change[..fields].iter_mut().enumerate() {
                if from.flag()? {
                    let folded = from.signed(list.order(index))?;
                    *field = folded.wrapping_add(i32::from(folded >= 0));
                }
            }
            deltas.push(Delta { id, age: list.age, change: Some(change) });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_row_is_rebuilt_from_any_baseline(base: Row, row: Row, age in 1..=OLDEST_BASELINE, id in 0..100u32, coarse: bool) {
            let (mut out, mut list) = (Writer::default(), DeltaList::new(coarse));
            list.write(&Delta::unforeseen(id, Some((age, &base)), &row), &mut out);
            prop_assert!(out.size() <= MAX_ROW_BYTES);
            list.write(&Delta { id: id + 7, age: 0, change: None }, &mut out);
            list.finish(&mut out);
            let mut deltas = Vec::new();
            DeltaList::read(&mut Reader::new(out.finish()), coarse, &mut deltas).unwrap();
            prop_assert_eq!((deltas[0].id, deltas[0].restore(age, &base)), (id, Some(row)));
            prop_assert_eq!((deltas[1].id, deltas[1].apply(&base)), (id + 7, None));
        }
    }
}
