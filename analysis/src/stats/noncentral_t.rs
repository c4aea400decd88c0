//! The noncentral t distribution, at one value of t and for any noncentrality.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

/// Bounds the work for an enormous t, where a chance is then good to a few digits only.
const MOST_NODES: f64 = 4000.0;

pub(super) struct NoncentralT {
    t: f64,
    /// Values and weights that integrate over the ratio of a sample's standard deviation to the true one. They are
    /// evenly spaced in its logarithm, where the trapezoid rule converges very fast.
    nodes: Vec<(f64, f64)>,
}

impl NoncentralT {
    pub(super) fn at(t: f64, df: f64) -> Self {
        let width = (2.0 * df).sqrt().recip();
        let (from, to) = (-7.0 * width - 20.0 / df, (7.0 * width).min(2.0));
        let step = (0.5 / (width.recip() + t.abs() * (1.0 + width))).min(0.15).max((to - from) / MOST_NODES);
        let logs = (0..=((to - from) / step) as usize).map(|node| from + node as f64 * step);
        let nodes: Vec<_> = logs.map(|u| (u.exp(), (df * (u - (2.0 * u).exp_m1() / 2.0)).exp())).collect();
        let total: f64 = nodes.iter().map(|(_, weight)| weight).sum();
        Self { t, nodes: nodes.into_iter().map(|(spread, weight)| (spread, weight / total)).collect() }
    }

    /// The chance of a t no larger than its own. It falls as the noncentrality rises.
    pub(super) fn chance_below(&self, noncentrality: f64) -> f64 {
        let normal = |z: f64| if z.abs() > 7.0 { f64::from(z > 0.0) } else { erfc(-z / SQRT_2) / 2.0 };
        self.nodes.iter().map(|(spread, weight)| weight * normal(self.t * spread - noncentrality)).sum()
    }
}
