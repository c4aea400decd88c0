//! The client's copy of the server's rows, with enough of their past for baselines and for interpolation.

use std::collections::VecDeque;

use super::rows::{FIELDS, Row, RowId};
use super::snapshot::{Delta, OLDEST_BASELINE};
use crate::time::Tick;

/// Several times the rows that a real round can have, gone ones included.
const MAX_ROWS: usize = 4096;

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
    /// Oldest first, and never empty.
    pub samples: VecDeque<Sample>,
    /// The tick by which the thing was gone.
    pub gone: Option<Tick>,
}

impl RowHistory {
    /// The newest sample.
    pub fn latest(&self) -> &Sample {
        &self.samples[self.samples.len() - 1]
    }

    /// The newest sample of this tick or an earlier one.
    #[inline(always)]
    fn by(&self, tick: Tick) -> Option<&Sample> {
        // A tick has one sample at most, so it is no further back than this. It is right there if none is missing.
        let back = self.latest().tick.saturating_sub(tick) as usize;
        let guess = &self.samples[(self.samples.len() - 1).saturating_sub(back)];
        if back == 0 || guess.tick == tick {
            return Some(guess);
        }
        self.samples.get(self.samples.partition_point(|it| it.tick <= tick).checked_sub(1)?)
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
    spare: Vec<VecDeque<Sample>>,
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

    /// Whether a snapshot is new, and has all its baselines here.
    pub(crate) fn can_apply(&self, tick: Tick, deltas: &[Delta]) -> bool {
        let mut next = 0;
        let has_baseline =
            |delta: &Delta| self.baseline(tick, delta, self.find_next(delta.id, &mut next).ok()).is_some();
        tick >= self.tick && self.histories.len() < MAX_ROWS && deltas.iter().all(has_baseline)
    }

    /// Takes in a snapshot that [`Replica::can_apply`] allows.
    pub(crate) fn apply(&mut self, tick: Tick, deltas: &[Delta]) {
        if tick > self.tick {
            (self.previous, self.tick) = (self.tick, tick);
        }
        let mut next = 0;
        for delta in deltas {
            let place = self.find_next(delta.id, &mut next);
            let row = self.baseline(tick, delta, place.ok()).and_then(|(age, base)| delta.restore(age, base));
            match (place, row.map(|row| Sample { tick, since: self.previous, row })) {
                (Ok(index), Some(sample)) => {
                    let samples = &mut self.histories[index].samples;
                    samples.pop_back_if(|last| last.tick == tick);
                    samples.push_back(sample);
                    while samples.get(1).is_some_and(|second| second.tick + OLDEST_BASELINE <= tick) {
                        samples.pop_front();
                    }
                }
                (Ok(index), None) => _ = self.histories[index].gone.get_or_insert(tick),
                (Err(index), Some(sample)) => {
                    let mut samples = self
                        .spare
                        .pop()
                        .unwrap_or_else(|| VecDeque::with_capacity(OLDEST_BASELINE as usize + 2));
                    samples.clear();
                    samples.push_back(sample);
                    self.histories.insert(index, RowHistory { id: delta.id, samples, gone: None });
                }
                (Err(_), None) => {}
            }
        }
    }

    /// Drops the things that were gone before `tick`.
    pub(crate) fn forget_gone(&mut self, tick: Tick) {
        let forgotten = self.histories.extract_if(.., |history| history.gone.is_some_and(|gone| gone < tick));
        self.spare.extend(forgotten.map(|history| history.samples));
    }
}
