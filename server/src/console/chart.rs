//! A seat's measured round trip against the intended one, as inline SVG.

use std::collections::VecDeque;

use maud::{Markup, html};
use snapback_shared::time::{Micros, SECOND};

use super::monitor::{SPAN, Sample};

const LEFT: f64 = 60.0;
const RIGHT: f64 = 500.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 130.0;
/// The spans that a chart widens through as its samples age.
const SPANS: [Micros; 3] = [30 * SECOND, 90 * SECOND, SPAN];

/// The least of 20, 50, 100, 200, 500 and so on that leaves room above `most_ms`.
fn ceiling_ms(most_ms: f64) -> f64 {
    let mut steps = (1..=5).flat_map(|power| [2.0, 5.0, 10.0].map(|step| step * 10_f64.powi(power)));
    steps.find(|&step| step >= most_ms * 1.05).unwrap_or(most_ms)
}

pub(super) fn delay(samples: &VecDeque<Sample>, now: Micros) -> Markup {
    let top_ms = ceiling_ms(
        samples.iter().map(|sample| sample.measured_ms.max(sample.intended_ms)).fold(0.0, f64::max),
    );
    let age = samples.front().map_or(0, |oldest| now - oldest.at);
    let span = SPANS.into_iter().find(|&span| span >= age).unwrap_or(SPAN);
    let x = |age: Micros| RIGHT - (RIGHT - LEFT) * age as f64 / span as f64;
    let y = |ms: f64| BOTTOM - (BOTTOM - TOP) * ms / top_ms;
    let line = |value: fn(&Sample) -> f64| -> String {
        let mut attempt = None;
        let point = |sample: &Sample| {
            let pen = if attempt.replace(sample.attempt) == Some(sample.attempt) { 'L' } else { 'M' };
            format!("{pen}{:.1} {:.1}", x(now - sample.at), y(value(sample)))
        };
        samples.iter().map(point).collect()
    };
    html! {
        svg viewBox="0 0 516 152" role="img" aria-label="Measured and intended round trip over time" {
            @for ms in [0.0, top_ms / 2.0, top_ms] {
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y(ms)) y2=(y(ms)) {}
                text x=(LEFT - 6.0) y=(y(ms) + 4.0) text-anchor="end" { (ms) " ms" }
            }
            @for age in (0..=3).map(|third| span * third / 3) {
                text x=(x(age)) y=(BOTTOM + 17.0) text-anchor="middle" {
                    @if age == 0 { "now" } @else { (age / SECOND) " s ago" }
                }
            }
            path.intended d=(line(|sample| sample.intended_ms)) {}
            path.measured d=(line(|sample| sample.measured_ms)) {}
        }
    }
}
