//! Frame times that vary: `frame_jitter_ms` and `frame_trace`.

use crate::random::Stream;
use crate::settings::Settings;
use crate::time::{MS, Micros, SECOND};

/// The longest frame of a trace.
pub const LONGEST_FRAME: Micros = 2 * SECOND;
const SHORTEST_FRAME: Micros = MS / 10;
/// Jittered frames are dealt from a deck of this many, so that even a short round has the mean and the deviation.
const DECK: usize = 60;

/// The deck of frame times for `frame_jitter_ms`, from the shortest. They are evenly spaced quantiles of a log-logistic
/// distribution: none is negative, most are a little short, and a few are long.
pub fn jittered(settings: &Settings) -> Vec<Micros> {
    let mean = SECOND as f64 / f64::from(settings.fps.max(1));
    let deck = |shape: f64| {
        let odds = (0..DECK).map(|place| (place as f64 + 0.5) / ((DECK - place) as f64 - 0.5));
        let times: Vec<f64> = odds.map(|odds| odds.powf(shape)).collect();
        let scale = mean * DECK as f64 / times.iter().sum::<f64>();
        times.into_iter().map(move |time| time * scale)
    };
    let wanted = (settings.frame_jitter_ms * MS as f64).powi(2) * DECK as f64;
    let (mut low, mut high) = (0.0, 2.0);
    for _ in 0..30 {
        let middle = f64::midpoint(low, high);
        if deck(middle).map(|time| (time - mean).powi(2)).sum::<f64>() < wanted {
            low = middle;
        } else {
            high = middle;
        }
    }
    deck(low).map(|time| time.round() as Micros).collect()
}

/// Deals the time of each frame of play.
pub(super) struct FrameTimes {
    /// The trace, or the deck.
    times: Vec<Micros>,
    is_trace: bool,
    /// The frame rate and the jitter that the deck is for.
    made_for: (u32, f64),
    next: usize,
    stream: Stream,
}

impl FrameTimes {
    pub(super) fn new(trace: Option<&[Micros]>, seed: u64) -> Self {
        Self {
            times: trace.unwrap_or_default().to_vec(),
            is_trace: trace.is_some(),
            made_for: (0, 0.0),
            next: 0,
            stream: Stream::new(seed, "frame times", 0),
        }
    }

    /// How long the next frame lasts, if frames vary.
    pub(super) fn next(&mut self, settings: &Settings) -> Option<Micros> {
        if !self.is_trace {
            if settings.frame_jitter_ms == 0.0 {
                return None;
            }
            let wanted = (settings.fps, settings.frame_jitter_ms);
            if std::mem::replace(&mut self.made_for, wanted) != wanted {
                self.times = jittered(settings);
                self.next = 0;
            }
            if self.next == 0 {
                self.stream.shuffle(&mut self.times);
            }
        }
        let time = *self.times.get(self.next)?;
        self.next = (self.next + 1) % self.times.len();
        Some(time.clamp(SHORTEST_FRAME, 2 * LONGEST_FRAME))
    }
}
