//! One metric's value in each cell of each session, and the rules for which sessions a mean or a test uses.

use super::design::{Choice, Role};
use super::metric::Metric;
use crate::stats::{self, Estimate};

/// One metric, for one role.
pub struct Grid<'a> {
    pub role: &'a Role,
    pub metric: &'a Metric,
    /// Each session's name and cells.
    pub sessions: Vec<(&'a str, Vec<Option<f64>>)>,
    /// The sessions that have every cell that any session has.
    complete: Vec<usize>,
}

impl<'a> Grid<'a> {
    /// The grid, unless the metric has no value anywhere.
    pub fn new(
        role: &'a Role,
        metric: &'a Metric,
        sessions: Vec<(&'a str, Vec<Option<f64>>)>,
    ) -> Option<Self> {
        let held = |cell: &usize| sessions.iter().any(|(_, cells)| cells[*cell].is_some());
        let held: Vec<usize> = (0..role.cell_count()).filter(held).collect();
        let complete =
            (0..sessions.len()).filter(|&i| held.iter().all(|&cell| sessions[i].1[cell].is_some()));
        let complete = complete.collect();
        (!held.is_empty()).then_some(Self { role, metric, sessions, complete })
    }

    /// The mean at these levels, over every session with any value there.
    pub fn mean(&self, choice: &Choice) -> Option<Estimate> {
        let cells = self.role.cells_with(choice);
        let of_session = |values: &[Option<f64>]| stats::mean(cells.iter().filter_map(|&cell| values[cell]));
        Estimate::of(&self.sessions.iter().filter_map(|(_, values)| of_session(values)).collect::<Vec<_>>())
    }

    /// Each complete session's mean at these levels. It is empty if one of those cells is empty in every session,
    /// since means over different mixes of cells cannot be compared.
    pub fn sample(&self, choice: &Choice) -> Vec<f64> {
        let cells = self.role.cells_with(choice);
        let total =
            |session: usize| cells.iter().map(|&cell| self.sessions[session].1[cell]).sum::<Option<f64>>();
        self.complete.iter().filter_map(|&session| Some(total(session)? / cells.len() as f64)).collect()
    }

    /// Each complete session's values at two choices of levels.
    pub fn pairs(&self, first: &Choice, second: &Choice) -> Vec<(f64, f64)> {
        self.sample(first).into_iter().zip(self.sample(second)).collect()
    }

    /// Its one value, if it has no other in any cell of any session.
    pub fn constant(&self) -> Option<f64> {
        let mut values = self.sessions.iter().flat_map(|(_, cells)| cells).flatten().copied();
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    /// How many sessions the contrasts and slopes use.
    pub fn complete_count(&self) -> usize {
        self.complete.len()
    }

    /// The cells of the sessions that have them all.
    pub fn full_rows(&self) -> Vec<Vec<f64>> {
        self.sessions.iter().filter_map(|(_, cells)| cells.iter().copied().collect()).collect()
    }

    /// Each session that lacks cells, and which.
    pub fn missing(&self) -> Vec<(&'a str, Vec<usize>)> {
        let gaps = |cells: &[Option<f64>]| (0..cells.len()).filter(|&cell| cells[cell].is_none()).collect();
        let all = self.sessions.iter().map(|(name, cells)| (*name, gaps(cells)));
        all.filter(|(_, gaps): &(_, Vec<usize>)| !gaps.is_empty()).collect()
    }
}
