//! How many pictures a second the display takes. No system need be asked: it holds each one back until it can show it.

use std::collections::VecDeque;
use std::time::Duration;

/// How long each measurement takes.
const SPAN: Duration = Duration::from_millis(500);
/// The rate is the median of so many, so that a busy moment is not taken for a slow display.
const MEASUREMENTS: usize = 15;

#[derive(Default)]
pub(crate) struct Refresh {
    /// When the last picture was begun, unless it was a repeat, before which the window sleeps.
    last: Option<Duration>,
    gaps: Vec<Duration>,
    rates: VecDeque<u16>,
}

impl Refresh {
    /// Takes the time at which a picture is begun. At the end of each measurement, it returns the rate.
    pub(crate) fn note(&mut self, now: Duration, is_new: bool) -> Option<u16> {
        let last = std::mem::replace(&mut self.last, is_new.then_some(now));
        self.gaps.push(now - last?);
        if self.gaps.iter().sum::<Duration>() < SPAN {
            return None;
        }
        let mut gaps = std::mem::take(&mut self.gaps);
        gaps.sort();
        // The middle half leaves out missed frames, and its mean is finer than a browser's clock.
        let middle = &gaps[gaps.len() / 4..gaps.len() - gaps.len() / 4];
        let rate_hz = middle.len() as f64 / middle.iter().sum::<Duration>().as_secs_f64();
        self.rates.truncate(MEASUREMENTS - 1);
        self.rates.push_front(rate_hz.round() as u16);
        let mut rates = Vec::from(self.rates.clone());
        rates.sort();
        Some(rates[rates.len() / 2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_second_does_not_change_the_rate() {
        let mut refresh = Refresh::default();
        let times_ms = (0..3000).step_by(10).chain((3000..4100).step_by(40));
        assert_eq!(times_ms.filter_map(|ms| refresh.note(Duration::from_millis(ms), true)).last(), Some(100));
    }

    #[test]
    fn missed_frames_and_repeated_pictures_do_not_change_the_rate() {
        for hz in [60, 144] {
            let mut refresh = Refresh::default();
            // Every ninth refresh is missed, and every seventh picture is a repeat that sleeps through the next.
            let shown = (0..10 * u64::from(hz)).filter(|count| count % 9 != 0 && count % 7 != 1);
            let time = |count: u64| Duration::from_micros(count * 1_000_000 / u64::from(hz));
            let rates: Vec<_> = shown.filter_map(|count| refresh.note(time(count), count % 7 != 0)).collect();
            assert!(rates.len() > 10 && rates.iter().all(|&rate| rate == hz), "{rates:?}");
        }
    }
}
