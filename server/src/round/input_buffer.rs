//! `input_buffer_ms`: how early one seat's inputs should arrive, and what its client is told of how early they do.
//!
//! `auto` covers what makes inputs late all the time, and never a spike or a step. Two measures tell these apart.
//! A step, however high, is no *excursion* from the median of the inputs around it. And a spike, however long, is
//! only one *rise* from the input before. Jitter and loss make many of both, so the lesser of the two is used.

use snapback_shared::settings::Settings;
use snapback_shared::sliding_window::SlidingWindow;
use snapback_shared::time::{Micros, TICK_HZ, Tick, percentile};

/// An input is compared with this many, centred on itself.
const AROUND: usize = 9;
/// How many inputs are remembered, and how often the buffer is worked out from them.
const MEMORY: usize = 5 * TICK_HZ as usize;
const REVIEW_EVERY: u32 = 10;
/// The share of excursions or rises that is covered.
const COVERED_PCT: usize = 96;

pub(super) struct InputBuffer {
    /// How late the last few inputs were.
    recent: SlidingWindow,
    excursions: SlidingWindow,
    rises: SlidingWindow,
    newest: Tick,
    observed: u32,
    jitter: Micros,
    /// How early each input since the last report was, and its tick.
    unreported: Vec<(Micros, Tick)>,
}

impl Default for InputBuffer {
    fn default() -> Self {
        Self {
            recent: SlidingWindow::with_capacity(AROUND),
            excursions: SlidingWindow::with_capacity(MEMORY),
            rises: SlidingWindow::with_capacity(MEMORY),
            newest: 0,
            observed: 0,
            jitter: 0,
            unreported: Vec::with_capacity(MEMORY),
        }
    }
}

impl InputBuffer {
    /// Learns that the input for `tick` first arrived `early` before it. One that was overtaken is passed over: no
    /// tick waits for it, and where a spike ends it would make a single fall look like many rises.
    pub(super) fn observe(&mut self, tick: Tick, early: Micros) {
        if tick < self.newest {
            return;
        }
        self.newest = tick;
        if self.unreported.len() < MEMORY {
            self.unreported.push((early, tick));
        }
        self.recent.push(-early, AROUND);
        let around = self.recent.values();
        if around.len() < AROUND {
            return;
        }
        let (before, middle) = (around[AROUND / 2 - 1], around[AROUND / 2]);
        self.excursions.push(middle - self.recent.percentile(50).unwrap_or(middle), MEMORY);
        self.rises.push(middle - before, MEMORY);
        self.observed += 1;
        if self.observed.is_multiple_of(REVIEW_EVERY) {
            let covering = |changes: &SlidingWindow| changes.percentile(COVERED_PCT).unwrap_or(0);
            self.jitter = covering(&self.excursions).min(covering(&self.rises)).max(0);
        }
    }

    /// The median input since the last report, and how much earlier it was than the buffer asks.
    pub(super) fn report(&mut self, settings: &Settings) -> Option<(Tick, Micros)> {
        // Of two in the middle, each is taken as often as the other.
        let (early, tick) = percentile(&mut self.unreported, 50 + self.newest as usize % 2)?;
        self.unreported.clear();
        Some((tick, early - settings.input_buffer(self.jitter)))
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::random::Stream;
    use snapback_shared::time::MS;

    use super::*;

    fn jitter_ms(mut delay_ms: impl FnMut(Tick) -> i32) -> Micros {
        let mut buffer = InputBuffer::default();
        for tick in 0..900 {
            buffer.observe(tick, -Micros::from(delay_ms(tick)) * MS);
        }
        buffer.jitter / MS
    }

    #[test]
    fn steady_jitter_and_loss_are_covered() {
        let mut stream = Stream::new(1, "test", 0);
        assert!((17..=24).contains(&jitter_ms(|_| stream.between(-20, 20))));
        // A lost input comes with the next, a tick later.
        assert_eq!(jitter_ms(|tick| if tick % 10 == 0 { 17 } else { 0 }), 17);
    }

    #[test]
    fn spikes_and_steps_are_not_even_when_they_come_every_second() {
        assert_eq!(jitter_ms(|tick| if tick % 60 < 15 { 150 } else { 0 }), 0);
        assert_eq!(jitter_ms(|tick| (150 - 17 * (tick % 60) as i32).max(0)), 0);
        assert_eq!(jitter_ms(|tick| 40 * (tick / 60) as i32), 0);
    }
}
