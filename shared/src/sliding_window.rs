//! The latest of a series of times, kept in order of size so that a percentile costs nothing.

use std::collections::VecDeque;

use crate::time::{Micros, nearest_rank};

/// The latest values.
#[derive(Clone, Debug)]
pub struct SlidingWindow {
    /// Oldest first.
    arrivals: VecDeque<Micros>,
    sorted: Vec<Micros>,
}

impl SlidingWindow {
    /// With room for this many.
    pub fn with_capacity(count: usize) -> Self {
        Self { arrivals: VecDeque::with_capacity(count), sorted: Vec::with_capacity(count) }
    }

    /// Adds a value, and drops the oldest so that at most `length` are left.
    pub fn push(&mut self, value: Micros, length: usize) {
        while self.arrivals.len() >= length
            && let Some(oldest) = self.arrivals.pop_front()
        {
            if oldest == value && self.arrivals.len() < length {
                return self.arrivals.push_back(value);
            }
            self.sorted.remove(self.sorted.partition_point(|&other| other <= oldest) - 1);
        }
        self.sorted.insert(self.sorted.partition_point(|&other| other <= value), value);
        self.arrivals.push_back(value);
    }

    /// The values, oldest first.
    pub fn values(&self) -> &VecDeque<Micros> {
        &self.arrivals
    }

    /// As [`crate::time::percentile`].
    pub fn percentile(&self, pct: usize) -> Option<Micros> {
        self.sorted.get(nearest_rank(self.sorted.len(), pct) - 1).copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_sorting_the_latest_afresh(pushes in prop::collection::vec((-3..9i64, 1..12usize), 1..80)) {
            let (mut window, mut latest) = (SlidingWindow::with_capacity(4), Vec::new());
            for (value, length) in pushes {
                window.push(value, length);
                latest.push(value);
                latest.drain(..latest.len().saturating_sub(length));
                let mut sorted = latest.clone();
                sorted.sort();
                let expected = [0, (sorted.len() - 1) / 2, sorted.len() - 1].map(|index| Some(sorted[index]));
                prop_assert_eq!([0, 50, 100].map(|pct| window.percentile(pct)), expected);
            }
        }
    }
}
