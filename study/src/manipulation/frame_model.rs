//! The frame times that a seat's settings ask for.

use snapback_shared::client::frame_times::jittered;
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, as_ms, percentile};

use super::Range;
use crate::measures::standard_deviation;

/// A frame time that the plan sets may miss by this share.
const FRAME_SLACK: f64 = 0.2;
/// The standard deviation may miss by that share, and by this much besides.
const DEVIATION_SLACK_MS: f64 = 1.5;
/// With no cap, a frame is expected to take no longer than this.
const DISPLAY_MS: f64 = 1000.0 / 60.0;

/// All in ms, with the slack.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameModel {
    pub median: Range,
    pub longest: f64,
    /// The most that half of all responses wait for a frame, and the most that any waits besides.
    pub usual_wait: f64,
    pub further_wait: f64,
    /// Only if the plan has frames vary.
    pub deviation: Option<Range>,
}

/// The frames of a trace that fill a round of this length.
fn looped(times: &[Micros], played_s: f64) -> Vec<Micros> {
    let mut left = (played_s * SECOND as f64) as Micros;
    let fits = |&time: &Micros| {
        let has_room = left > 0;
        left -= time.max(1);
        has_room
    };
    times.iter().copied().cycle().take_while(fits).collect()
}

impl FrameModel {
    /// For a round of this length, whose `frame_trace` is `trace`.
    pub(super) fn new(settings: &Settings, trace: Option<&LinkTrace>, played_s: f64) -> Self {
        match trace {
            Some(LinkTrace::Plain(times)) => Self::varying(looped(times, played_s.max(0.1))),
            _ if settings.frame_jitter_ms > 0.0 => Self::varying(jittered(settings)),
            _ => Self::even(settings.fps),
        }
    }

    fn even(fps: u32) -> Self {
        let capped = (fps > 0).then(|| 1000.0 / f64::from(fps));
        let high = capped.unwrap_or(DISPLAY_MS) * (1.0 + FRAME_SLACK);
        Self {
            median: Range { low: capped.map_or(0.0, |ms| ms * (1.0 - FRAME_SLACK)), high },
            longest: 2.0 * high,
            usual_wait: high,
            further_wait: high,
            deviation: None,
        }
    }

    fn varying(mut times: Vec<Micros>) -> Self {
        let deviation = standard_deviation(times.iter().copied().map(as_ms)).map(|sd| Range {
            low: (sd * (1.0 - FRAME_SLACK) - DEVIATION_SLACK_MS).max(0.0),
            high: sd * (1.0 + FRAME_SLACK) + DEVIATION_SLACK_MS,
        });
        let [lower, upper, longest] = [25, 75, 100].map(|pct| percentile(&mut times, pct).map_or(0.0, as_ms));
        let median = Range { low: lower * (1.0 - FRAME_SLACK), high: upper * (1.0 + FRAME_SLACK) };
        let longest = (longest * (1.0 + FRAME_SLACK)).max(2.0 * median.high);
        // A long frame has more moments in it, so more responses than frames are slow.
        Self { median, longest, usual_wait: longest, further_wait: median.high, deviation }
    }
}
