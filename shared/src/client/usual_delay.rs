//! A link's usual delay, by which inputs are timed and others are played out. Whatever lasts for less than a second
//! and a half is a spike, and does not raise it. A fall lowers it within a fifth of a second, since to keep to the
//! old delay would add lag that the link no longer has.

use std::collections::VecDeque;

use crate::sliding_window::SlidingWindow;
use crate::time::{Micros, TICK_HZ, tick_time};

/// The median is of this many seconds' samples, and so it moves after half as many.
const WINDOW_S: usize = 3;
const MOST_SAMPLES: usize = WINDOW_S * TICK_HZ as usize;
/// A run of samples is this part of a second's, and at least three.
const RUNS_A_SECOND: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct UsualDelay {
    delays: SlidingWindow,
    /// For each of those, what the delay surely stayed under in the run that ends with it.
    ceilings: VecDeque<Micros>,
    /// The median or, if that is lower, the lowest recent ceiling.
    level: Micros,
    /// Samples until the level is worked out afresh.
    until_review: usize,
}

impl Default for UsualDelay {
    fn default() -> Self {
        Self {
            delays: SlidingWindow::with_capacity(MOST_SAMPLES),
            ceilings: VecDeque::with_capacity(MOST_SAMPLES),
            level: 0,
            until_review: 0,
        }
    }
}

impl UsualDelay {
    /// Takes one of `hz` samples a second, and returns the usual delay. The samples may all be off by a constant.
    pub(super) fn observe(&mut self, delay: Micros, hz: u32) -> Micros {
        let window = (WINDOW_S * hz as usize).clamp(9, MOST_SAMPLES);
        let run = (hz as usize / RUNS_A_SECOND).max(3);
        self.delays.push(delay, window);
        let count = self.delays.values().len();
        let latest = self.delays.values().range(count.saturating_sub(run)..);
        let (least, most) = latest.fold((delay, delay), |(least, most), &it| (least.min(it), most.max(it)));
        // Widened by the run's own spread, so that a run of luck on a jittery link is not taken for a change.
        let spread = most - least;
        let (floor, ceiling) =
            if count >= run { (least - spread, most + spread) } else { (Micros::MIN, Micros::MAX) };
        while self.ceilings.len() >= count {
            self.ceilings.pop_front();
        }
        self.ceilings.push_back(ceiling);
        if self.until_review == 0 {
            self.level = self.review(window / 2);
            self.until_review = if count < 2 * run { 0 } else { run / 2 };
        } else {
            self.until_review -= 1;
        }
        self.level = self.level.min(ceiling);
        // A small rise is followed at once, for an input that just misses its tick waits a whole one.
        if (self.level..self.level + tick_time(1)).contains(&floor) { floor } else { self.level }
    }

    fn review(&self, recent: usize) -> Micros {
        let median = self.delays.percentile(50).unwrap_or(self.level);
        self.ceilings.range(self.ceilings.len().saturating_sub(recent)..).copied().fold(median, Micros::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::time::MS;

    /// The usual delay in ms after each of a series of delays in ms, at 60 Hz.
    fn follow(delays: impl Iterator<Item = Micros>) -> Vec<Micros> {
        let mut usual = UsualDelay::default();
        delays.map(|ms| usual.observe(ms * MS, 60) / MS).collect()
    }

    #[test]
    fn spikes_do_not_move_it_even_if_they_fill_most_of_the_time() {
        for (every, lasting) in [(300, 15), (300, 60), (60, 40)] {
            let usual = follow((0..1200).map(|tick| if tick % every >= every - lasting { 200 } else { 25 }));
            assert!(usual.iter().all(|&ms| ms == 25), "{every}, {lasting}");
        }
    }

    #[test]
    fn a_step_up_is_followed_once_it_has_lasted_and_a_step_down_at_once() {
        let usual = follow((0..900).map(|tick| if (300..600).contains(&tick) { 100 } else { 20 }));
        assert_eq!([usual[385], usual[410], usual[599], usual[612]], [20, 100, 100, 20]);
        assert!(usual[612..].iter().all(|&ms| ms == 20));
        let small = follow((0..400).map(|tick| if tick < 300 { 20 } else { 26 }));
        assert_eq!(small[312], 26);
    }

    #[test]
    fn under_steady_jitter_it_stays_near_the_median() {
        let mut stream = Stream::new(1, "test", 0);
        let usual = follow((0..6000).map(|_| stream.between(50, 150).into()));
        assert!(usual[180..].iter().all(|ms| (85..=115).contains(ms)));
    }
}
