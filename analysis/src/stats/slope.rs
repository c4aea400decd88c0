//! Slopes. Each session gets its own least-squares line, and the slopes are then a sample like any other, so
//! rounds of one session never count as independent.

use super::linear::{centred, dot};
use super::{Estimate, magnitude, mean};

/// A straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Its value at zero.
    pub intercept: f64,
    /// Its rise for each unit.
    pub slope: f64,
}

impl Line {
    /// The least-squares line through points `(x, y)`, if they have two different x.
    pub fn fit(points: &[(f64, f64)]) -> Option<Self> {
        if points.iter().all(|point| point.0 == points[0].0) {
            return None;
        }
        let (x, y) = (mean(points.iter().map(|point| point.0))?, mean(points.iter().map(|point| point.1))?);
        let across: f64 = points.iter().map(|point| (point.0 - x).powi(2)).sum();
        let slope = points.iter().map(|point| (point.0 - x) * (point.1 - y)).sum::<f64>() / across;
        Some(Self { intercept: y - slope * x, slope })
    }
}

/// Pearson's correlation of points `(x, y)`, if both vary.
pub fn correlation(points: &[(f64, f64)]) -> Option<f64> {
    let (x, y): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let (x, y) = (centred(&x), centred(&y));
    let lengths = (dot(&x, &x) * dot(&y, &y)).sqrt();
    (lengths > 0.0).then(|| dot(&x, &y) / lengths)
}

/// The sessions' mean line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    /// The mean of their intercepts.
    pub intercept: f64,
    /// Their slopes.
    pub slope: Estimate,
}

/// The trend of each session's points `(x, y)`, if any session has a line.
pub fn trend(sessions: &[Vec<(f64, f64)>]) -> Option<Trend> {
    let lines: Vec<Line> = sessions.iter().filter_map(|points| Line::fit(points)).collect();
    let slopes: Vec<f64> = lines.iter().map(|line| line.slope).collect();
    let points = || sessions.iter().flatten();
    let scale = magnitude(points().map(|point| &point.1)) / magnitude(points().map(|point| &point.0));
    Some(Trend {
        intercept: mean(lines.iter().map(|line| line.intercept))?,
        slope: Estimate::of_derived(&slopes, scale)?,
    })
}
