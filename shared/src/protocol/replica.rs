//! The client's copy of the server's rows, with enough of their past for baselines and for interpolation.

use super::rows::{FIELDS, Row, RowId};
use super::snapshot::{Delta, OLDEST_BASELINE};
use crate::time::Tick;

/// Several times the rows that a real round can have, gone ones included.
const MAX_ROWS: usize = 4096;
/// Room for a row's samples, with some to spare so that old ones are cleared away only now and then.
const SAMPLES: usize = OLDEST_BASELINE as usize * 3 / 2;

/// A row as it was at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The tick.
    pub tick: Tick,
    /// The tick of the snapshot before, which would have had this row if it had changed by then.
    pub since: Tick,
    /// The row.
    pub row: Row,
}

/// One row's recent past.
#[derive(Clone, Debug)]
pub struct RowHistory {
    /// Which row.
    pub id: RowId,
    /// The tick by which the thing was gone.
    pub gone: Option<Tick>,
    stored: Vec<Sample>,
    /// How many of those are too old to count.
    expired: usize,
}

impl RowHistory {
    /// Oldest first, and never empty.
    #[inline]
    pub fn samples(&self) -> &[Sample] {
        &self.stored[self.expired..]
    }

    /// The newest sample.
    #[inline]
    pub fn latest(&self) -> &Sample {
        &self.stored[self.stored.len() - 1]
    }

    /// The newest sample of this tick or an earlier one.
    #[inline]
    fn by(&self, tick: Tick) -> Option<&Sample> {
        let latest = self.latest();
        if latest.tick <= tick {
            return Some(latest);
        }
        // A tick has one sample at most, so it is no further back than this. It is right there if none is missing.
        let samples = self.samples();
        let recent = &samples[(samples.len() - 1).saturating_sub((latest.tick - tick) as usize)..];
        if recent[0].tick == tick {
            return recent.first();
        }
        recent.get(recent.partition_point(|it| it.tick <= tick).checked_sub(1)?)
    }

    #[inline]
    fn push(&mut self, sample: Sample) {
        self.stored.pop_if(|last| last.tick == sample.tick);
        if self.stored.len() == SAMPLES {
            self.stored.drain(..std::mem::take(&mut self.expired));
        }
        self.stored.push(sample);
        while self.stored.get(self.expired + 1).is_some_and(|next| next.tick + OLDEST_BASELINE <= sample.tick)
        {
            self.expired += 1;
        }
    }
}

/// Every row that the client knows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replica {
    /// By id.
    pub histories: Vec<RowHistory>,
    /// The newest snapshot's tick.
    pub tick: Tick,
    previous: Tick,
    /// The earliest tick by which any of them was gone.
    first_gone: Option<Tick>,
    spare: Vec<Vec<Sample>>,
}

impl Replica {
    fn find(&self, id: RowId) -> Result<usize, usize> {
        self.histories.binary_search_by_key(&id, |history| history.id)
    }

    /// A row's newest state.
    pub(crate) fn latest(&self, id: RowId) -> Option<&Row> {
        // The status and a player's own rows come first, with no gaps.
        self.find_next(id, &mut (id as usize)).ok().map(|index| &self.histories[index].latest().row)
    }

    /// As [`Replica::find`], for rows that are asked for in order: `next` is just past the one before.
    fn find_next(&self, id: RowId, next: &mut usize) -> Result<usize, usize> {
        let is_next = self.histories.get(*next).is_some_and(|history| history.id == id);
        let place = if is_next { Ok(*next) } else { self.find(id) };
        *next = place.map_or_else(|index| index, |index| index + 1);
        place
    }

    /// The baseline of a delta whose row is at `index`, and how old that really is.
    #[inline(always)]
    fn baseline(&self, tick: Tick, delta: &Delta, index: Option<usize>) -> Option<(Tick, &Row)> {
        match delta.age {
            0 => Some((0, &[0; FIELDS])),
            age => {
                let sample = self.histories[index?].by(tick.checked_sub(age)?)?;
                let real_age = tick - sample.tick;
                (real_age <= OLDEST_BASELINE).then_some((real_age, &sample.row))
            }
        }
    }

    /// Turns a snapshot's deltas into whole rows, which are deltas from nothing. Returns whether the snapshot is new, and had all
    /// its baselines here.
    pub(crate) fn restore(&self, tick: Tick, deltas: &mut [Delta]) -> bool {
        if tick < self.tick || self.histories.len() >= MAX_ROWS {
            return false;
        }
        let mut next = 0;
        for delta in deltas {
            let index = self.find_next(delta.id, &mut next).ok();
            let Some((age, base)) = self.baseline(tick, delta, index) else { return false };
            delta.restore(age, base);
        }
        true
    }

    /// Takes in a snapshot that has been [restored](Replica::restore).
    pub(crate) fn apply(&mut self, tick: Tick, rows: &[Delta]) {
        if tick > self.tick {
            (self.previous, self.tick) = (self.tick, tick);
        }
        let since = self.previous;
        let mut next = 0;
        for Delta { id, change, .. } in rows {
            match (self.find_next(*id, &mut next), change) {
                (Ok(index), Some(row)) => self.histories[index].push(Sample { tick, since, row: *row }),
                (Ok(index), None) => {
                    self.histories[index].gone.get_or_insert(tick);
                    self.first_gone.get_or_insert(tick);
                }
                (Err(index), Some(row)) => {
                    let mut stored = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(SAMPLES));
                    stored.clear();
                    stored.push(Sample { tick, since, row: *row });
                    self.histories.insert(index, RowHistory { id: *id, gone: None, stored, expired: 0 });
                }
                (Err(_), None) => {}
            }
        }
    }

    /// Drops the things that were gone before `tick`.
    pub(crate) fn forget_gone(&mut self, tick: Tick) {
        if self.first_gone.is_none_or(|gone| gone >= tick) {
            return;
        }
        let forgotten = self.histories.extract_if(.., |history| history.gone.is_some_and(|gone| gone < tick));
        self.spare.extend(forgotten.map(|history| history.stored));
        self.first_gone = self.histories.iter().filter_map(|history| history.gone).min();
    }
}
