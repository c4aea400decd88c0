//! The deltas of a tick, each worked out and coded once. Most viewers of a thing have the same baseline of it, and are sent the same bits.

use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::rows::{FIELDS, Row, RowId, same};
use snapback_shared::protocol::snapshot::{Delta, DeltaList};
use snapback_shared::time::Tick;

/// How many baselines of one row are kept apart, by their ages.
const AGES: usize = 16;

/// The way from one baseline to one row.
pub(super) struct CachedDelta {
    base: Row,
    pub row: Row,
    delta: Delta,
    pub coarseness: i32,
    /// Its change as a list has it, and whether that is the list for large changes. There is none until one is written.
    code: Writer,
    is_coarse: Option<bool>,
}

impl CachedDelta {
    fn unused() -> Self {
        Self {
            base: [0; FIELDS],
            row: [0; FIELDS],
            delta: Delta { id: RowId::MAX, age: 0, change: None },
            coarseness: 0,
            code: Writer::with_capacity(16),
            is_coarse: None,
        }
    }

    /// Adds its change to a list, after its name.
    #[inline]
    pub(super) fn write_change(&mut self, coarse: bool, out: &mut Writer) {
        if self.is_coarse != Some(coarse) {
            self.is_coarse = Some(coarse);
            self.code.clear();
            DeltaList::new(coarse).write_change(&self.delta, &mut self.code);
        }
        out.append(&self.code);
    }
}

#[derive(Default)]
pub(super) struct DeltaCache {
    pub slots: Vec<CachedDelta>,
}

impl DeltaCache {
    /// Makes room for snapshots of so many rows.
    pub(super) fn reserve(&mut self, rows: usize) {
        if self.slots.len() < rows * AGES {
            self.slots.resize_with(rows * AGES, CachedDelta::unused);
        }
    }

    /// The slot that has the way to `row` from a baseline of some age, or from nothing. `place` is the row's own in the snapshot, so
    /// that no other row of it takes that slot.
    #[inline]
    pub(super) fn find(
        &mut self,
        place: usize,
        id: RowId,
        baseline: Option<(Tick, &Row)>,
        row: &Row,
    ) -> usize {
        let (age, base) = baseline.unwrap_or((0, &[0; FIELDS]));
        let slot = place * AGES + age as usize % AGES;
        let cached = &mut self.slots[slot];
        if !(cached.delta.id == id
            && cached.delta.age == age
            && same(&cached.row, row)
            && same(&cached.base, base))
        {
            cached.base = *base;
            cached.row = *row;
            cached.delta = Delta::unforeseen(id, baseline, row);
            cached.coarseness = cached.delta.coarseness();
            cached.is_coarse = None;
        }
        slot
    }
}
