//! How many pictures a second the display takes. No system need be asked: it holds each one back until it can show it.

use std::time::Duration;

/// How long each measurement takes.
const SPAN: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Refresh {
    /// When the last picture was begun, unless it was a repeat, before which the window sleeps.
    last: Option<Duration>,
    gaps: Vec<Duration>,
}

impl Refresh {
    /// Takes the time at which a picture is begun. At the end of each measurement, it returns the rate.
    pub fn note(&mut self, now: Duration, is_new: bool) -> Option<u16> {
        let last = std::mem::replace(&mut self.last, is_new.then_some(now));
        self.gaps.push(now - last?);
        (self.gaps.iter().sum::<Duration>() >= SPAN).then_some(())?;
        let mut gaps = std::mem::take(&mut self.gaps);
        gaps.sort();
        // The middle half leaves out missed frames, and its mean is finer than a browser's clock.
        let middle = &gaps[gaps.len() / 4..gaps.len() - gaps.len() / 4];
        Some((middle.len() as f64 / middle.iter().sum::<Duration>().as_secs_f64()).round() as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
