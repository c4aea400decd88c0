//! What paired contrasts add to a t test: an effect size with its interval, and Holm's correction.

use super::noncentral_t::NoncentralT;
use super::{Interval, TTest};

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
    standardised(test, (test.df + 1.0).sqrt())
}

/// The effect whose t is `root_n` times its size.
pub(super) fn standardised(test: &TTest, root_n: f64) -> EffectSize {
    let at_t = NoncentralT::at(test.t, test.df);
    let bound = |chance: f64| {
        let reach = 4.0 * (1.0 + test.t * test.t / test.df).sqrt();
        let (mut low, mut high) = (test.t - reach, test.t + reach);
        for _ in 0..32 {
            let middle = low.midpoint(high);
            if at_t.chance_below(middle) > chance {
                low = middle;
            } else {
                high = middle;
            }
        }
        low.midpoint(high) / root_n
    };
    EffectSize { dz: test.t / root_n, interval: Interval { low: bound(0.975), high: bound(0.025) } }
}

/// Holm's adjustment of one family's p values, in the order given.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let mut adjusted = vec![0.0; p.len()];
    let mut floor = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}
