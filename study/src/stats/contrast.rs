//! What paired contrasts add to a t test: an effect size with its interval, and Holm's correction.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

use super::{Interval, TTest};

/// Bounds the work for an enormous t, where the interval is then good to a few digits only.
const MOST_NODES: f64 = 4000.0;

/// Cohen's d_z: the mean difference over the standard deviation of the differences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectSize {
    /// The estimate.
    pub dz: f64,
    /// Its interval, from the noncentral t distribution.
    pub interval: Interval,
}

/// The effect size of a paired test.
pub fn effect_size(test: &TTest) -> EffectSize {
    let root_n = (test.df + 1.0).sqrt();
    let nodes = spread_nodes(test);
    // The chance of a t no larger than the one observed. It falls as the noncentrality rises.
    let below = |shift: f64| {
        let normal = |z: f64| if z.abs() > 7.0 { f64::from(z > 0.0) } else { erfc(-z / SQRT_2) / 2.0 };
        nodes.iter().map(|(spread, weight)| weight * normal(test.t * spread - shift)).sum::<f64>()
    };
    let bound = |chance: f64| {
        let reach = 4.0 * (1.0 + test.t * test.t / test.df).sqrt();
        let (mut low, mut high) = (test.t - reach, test.t + reach);
        for _ in 0..32 {
            let middle = low.midpoint(high);
            *(if below(middle) > chance { &mut low } else { &mut high }) = middle;
        }
        low.midpoint(high) / root_n
    };
    EffectSize { dz: test.t / root_n, interval: Interval { low: bound(0.975), high: bound(0.025) } }
}

/// Values and weights that integrate over the ratio of a sample's standard deviation to the true one. They are
/// evenly spaced in its logarithm, where the trapezoid rule converges very fast.
fn spread_nodes(test: &TTest) -> Vec<(f64, f64)> {
    let width = (2.0 * test.df).sqrt().recip();
    let (from, to) = (-7.0 * width - 20.0 / test.df, (7.0 * width).min(2.0));
    let step = (0.5 / (width.recip() + test.t.abs() * (1.0 + width))).min(0.15).max((to - from) / MOST_NODES);
    let logs = (0..=((to - from) / step) as usize).map(|node| from + node as f64 * step);
    let nodes: Vec<_> = logs.map(|u| (u.exp(), (test.df * (u - (2.0 * u).exp_m1() / 2.0)).exp())).collect();
    let total: f64 = nodes.iter().map(|(_, weight)| weight).sum();
    nodes.into_iter().map(|(spread, weight)| (spread, weight / total)).collect()
}

/// Holm's adjustment of one family's p values, in the order given.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}
