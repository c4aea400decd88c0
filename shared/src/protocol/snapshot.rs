//! Snapshots on the wire. Each row is a difference from one that this client has acknowledged, so every
//! datagram stands alone, and a row that the client already has is not sent.

use super::Malformed;
use super::bits::{Reader, Writer};
use super::forecast::{drift, has_landed, travel};
use super::input::LABEL_WRAP;
use super::rows::{BUSY_FIELDS, ENTITIES, FIELDS, Row, RowId, moves, natural_change};
use crate::time::{LAST_TICK, Micros, Tick};

/// A row older than this is never a baseline, so a client need not keep it.
pub const OLDEST_BASELINE: Tick = 255;
/// No row takes more bytes than this.
pub const MAX_ROW_BYTES: usize = 9 * (FIELDS + 2);
const EARLINESS_STEP: Micros = 100;
/// An input that is this near its time, in steps, has the shorter code.
const PUNCTUAL: std::ops::Range<i32> = -14..14;
/// The order of each field's code, and the same where baselines are old, so that motion has changed more.
const FINE_ORDERS: [u32; FIELDS] = [3; FIELDS];
const COARSE_ORDERS: [u32; FIELDS] = [7, 7, 6, 6, 3, 3, 3, 3, 3, 3, 3, 3];
/// The fields of position and velocity.
const MOTION_FIELDS: usize = 4;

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
        let earliness = self.earliness.map(|(input, early)| (input, early.div_euclid(EARLINESS_STEP) as i32));
        // As a rule the tick's own input has been applied, and it came about on time.
        let usual = earliness.filter(|(input, steps)| {
            (self.applied, *input) == (Some(self.tick), self.tick) && PUNCTUAL.contains(steps)
        });
        out.flag(usual.is_some());
        if let Some((_, steps)) = usual {
            return out.signed(steps, 2);
        }
        out.flag(self.applied.is_some());
        if let Some(applied) = self.applied {
            out.unsigned(self.tick - applied, 0);
        }
        out.flag(earliness.is_some());
        if let Some((input, steps)) = earliness {
            out.signed(input as i32 - self.tick as i32, 0);
            out.signed(steps, 6);
        }
    }

    /// Reads it.
    pub fn read(from: &mut Reader) -> Result<Self, Malformed> {
        let attempt = from.bits(LABEL_WRAP.ilog2())?;
        let tick = from.below(LAST_TICK, 13)?;
        let mut header = Self { attempt, tick, applied: None, earliness: None, coarse: from.flag()? };
        if from.flag()? {
            let early = Micros::from(from.signed(2)?) * EARLINESS_STEP;
            return Ok(Self { applied: Some(tick), earliness: Some((tick, early)), ..header });
        }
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

impl Delta {
    /// The change that leads to `row` from a baseline of some age, or from nothing.
    pub fn between(id: RowId, baseline: Option<(Tick, &Row)>, row: &Row) -> Self {
        let (age, base) = baseline.unwrap_or((0, &[0; FIELDS]));
        let mut change: Row = std::array::from_fn(|index| row[index].wrapping_sub(base[index]));
        if moves(id) && age > 0 {
            for axis in 0..2 {
                change[axis] = change[axis].wrapping_sub(drift(base[axis + 2], row[axis + 2], age));
            }
        }
        Self { id, age, change: Some(change) }
    }

    /// As [`Delta::between`], less what the rules lead one to expect. Replays must outlive the rules, and do without.
    #[inline]
    pub fn unforeseen(id: RowId, baseline: Option<(Tick, &Row)>, row: &Row) -> Self {
        let Some((age, base)) = baseline else { return Self { id, age: 0, change: Some(*row) } };
        let natural = natural_change(id, base, age);
        let mut change: Row =
            std::array::from_fn(|index| row[index].wrapping_sub(base[index]).wrapping_sub(natural[index]));
        if moves(id) && age > 0 {
            if has_landed(id, base, row) {
                change[3] = row[3];
            }
            let [across, down] = travel(id, base, row, age);
            (change[0], change[1]) = (change[0].wrapping_sub(across), change[1].wrapping_sub(down));
        }
        Self { id, age, change: Some(change) }
    }

    /// Becomes the row that [`Delta::unforeseen`] was given, as a delta from nothing. It takes its baseline and that one's real age.
    #[inline]
    pub fn restore(&mut self, age: Tick, base: &Row) {
        self.age = 0;
        let Some(row) = &mut self.change else { return };
        let unforeseen_fall = row[3];
        let natural = natural_change(self.id, base, age);
        for index in 0..FIELDS {
            row[index] = row[index].wrapping_add(base[index]).wrapping_add(natural[index]);
        }
        if moves(self.id) && age > 0 {
            if has_landed(self.id, base, row) {
                row[3] = unforeseen_fall;
            }
            let [across, down] = travel(self.id, base, row, age);
            (row[0], row[1]) = (row[0].wrapping_add(across), row[1].wrapping_add(down));
        }
    }

    /// Above 0 if the code for large changes suits it, and below 0 if the other does.
    #[inline]
    pub fn coarseness(&self) -> i32 {
        let vote = |field: &i32| match field.unsigned_abs() {
            0 => 0,
            1..=14 => -1,
            _ => 1,
        };
        self.change.as_ref().map_or(0, |change| change[..MOTION_FIELDS].iter().map(vote).sum())
    }

    /// The row, from a baseline that is exactly `age` old; `None` if the thing is gone.
    pub fn apply(&self, base: &Row) -> Option<Row> {
        let change = self.change?;
        let mut row: Row = std::array::from_fn(|index| base[index].wrapping_add(change[index]));
        if moves(self.id) && self.age > 0 {
            for axis in 0..2 {
                row[axis] = row[axis].wrapping_add(drift(base[axis + 2], row[axis + 2], self.age));
            }
        }
        Some(row)
    }
}

fn all_zero(fields: &[i32]) -> bool {
    fields.iter().fold(0, |bits, field| bits | field) == 0
}

/// Writes or reads a list of deltas in order of id. Each is coded against the one before.
#[derive(Clone, Copy, Debug)]
pub struct DeltaList {
    next_id: RowId,
    age: Tick,
    coarse: bool,
}

impl Default for DeltaList {
    fn default() -> Self {
        Self::new(false)
    }
}

impl DeltaList {
    /// An empty list, in the code for large changes of motion or for small ones.
    pub fn new(coarse: bool) -> Self {
        Self { next_id: 0, age: 1, coarse }
    }

    /// An empty list as replays have it.
    pub(super) fn stored() -> Self {
        Self { next_id: 0, age: 0, coarse: false }
    }

    fn orders(&self) -> &'static [u32; FIELDS] {
        if self.coarse { &COARSE_ORDERS } else { &FINE_ORDERS }
    }

    /// Adds one.
    pub fn write(&mut self, delta: &Delta, out: &mut Writer) {
        self.write_name(delta.id, delta.change.is_some().then_some(delta.age), out);
        self.write_change(delta, out);
    }

    /// Begins to add one, with its id and its age. A thing that is gone has no age.
    #[inline]
    pub fn write_name(&mut self, id: RowId, age: Option<Tick>, out: &mut Writer) {
        out.unsigned(id - self.next_id + 1, 1);
        self.next_id = id + 1;
        if out.flag(age == Some(self.age)) {
            return;
        }
        out.flag(age.is_some());
        if let Some(age) = age {
            out.signed(age as i32 - self.age as i32, 2);
            self.age = age;
        }
    }

    /// Adds the rest of it, which does not depend on those before.
    pub fn write_change(&self, delta: &Delta, out: &mut Writer) {
        let Some(change) = &delta.change else { return };
        // A player's own rows are sent in every tick in which they change, and mostly do so as foretold.
        if delta.id < ENTITIES && out.flag(all_zero(change)) {
            return;
        }
        let fields = if out.flag(!all_zero(&change[BUSY_FIELDS..])) { FIELDS } else { BUSY_FIELDS };
        // Each field has a flag for whether it is other than 0.
        let mut zeros = 0;
        for (&field, &order) in change[..fields].iter().zip(self.orders()) {
            if field == 0 {
                zeros += 1;
            } else {
                out.signed_after(1 << zeros, zeros + 1, field - i32::from(field > 0), order);
                zeros = 0;
            }
        }
        out.bits(0, zeros);
    }

    /// Ends the list.
    pub fn finish(self, out: &mut Writer) {
        out.unsigned(0, 1);
    }

    /// Replaces `deltas` with a whole list.
    pub fn read(from: &mut Reader, coarse: bool, deltas: &mut Vec<Delta>) -> Result<(), Malformed> {
        Self::new(coarse).read_all(from, deltas)
    }

    pub(super) fn read_all(mut self, reader: &mut Reader, deltas: &mut Vec<Delta>) -> Result<(), Malformed> {
        // A copy can stay in registers.
        let mut from = reader.clone();
        deltas.clear();
        while let Some(gap) = from.below(1 << 24, 1)?.checked_sub(1) {
            let id = self.next_id.checked_add(gap).filter(|&id| id < 1 << 24).ok_or(Malformed)?;
            self.next_id = id + 1;
            if !from.flag()? {
                if !from.flag()? {
                    deltas.push(Delta { id, age: 0, change: None });
                    continue;
                }
                let age = self.age.checked_add_signed(from.signed(2)?);
                self.age = age.filter(|&age| age <= OLDEST_BASELINE).ok_or(Malformed)?;
            }
            let mut change = [0; FIELDS];
            if id >= ENTITIES || !from.flag()? {
                let fields = if from.flag()? { FIELDS } else { BUSY_FIELDS };
                let orders = &self.orders()[..fields];
                let mut index = 0;
                while let Some((zeros, folded)) = from.signed_after_zeros(&orders[index..])? {
                    change[index + zeros] = folded.wrapping_add(i32::from(folded >= 0));
                    index += zeros + 1;
                }
            }
            deltas.push(Delta { id, age: self.age, change: Some(change) });
        }
        *reader = from;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_header_comes_back(tick in 9..LAST_TICK, late in 0..2u32, ahead in 0..2u32, steps in -20..20i64, given: [bool; 3]) {
            let (applied, earliness) = (given[0].then_some(tick - late), given[1].then_some((tick + ahead, 100 * steps)));
            let (header, mut out) = (Header { attempt: 3, tick, applied, earliness, coarse: given[2] }, Writer::default());
            header.write(&mut out);
            prop_assert_eq!(Header::read(&mut Reader::new(out.finish())), Ok(header));
        }

        #[test]
        fn any_row_is_rebuilt_from_any_baseline(base: Row, row: Row, age in 1..=OLDEST_BASELINE, id in 0..100u32, coarse: bool) {
            let (mut out, mut list) = (Writer::default(), DeltaList::new(coarse));
            list.write(&Delta::unforeseen(id, Some((age, &base)), &row), &mut out);
            prop_assert!(out.size() <= MAX_ROW_BYTES);
            list.write(&Delta { id: id + 7, age: 0, change: None }, &mut out);
            list.finish(&mut out);
            let mut deltas = Vec::new();
            DeltaList::read(&mut Reader::new(out.finish()), coarse, &mut deltas).unwrap();
            deltas[0].restore(age, &base);
            prop_assert_eq!(deltas[0], Delta { id, age: 0, change: Some(row) });
            prop_assert_eq!((deltas[1].id, deltas[1].apply(&base)), (id + 7, None));
        }
    }
}
