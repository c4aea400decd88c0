//! The power of a two-sided t test, and the least sample that has a given power.

use super::noncentral_t::NoncentralT;

/// No study has more sessions in a group than this.
pub const LARGEST_SAMPLE: u32 = 100_000;

/// A true effect, in standard deviations.
#[derive(Clone, Copy, Debug)]
pub enum TrueEffect {
    /// Cohen's d_z, between two conditions that every session plays.
    Paired(f64),
    /// Cohen's d, between two groups of equal size.
    BetweenGroups(f64),
}

/// The t that a share `alpha` of results exceed in size, when there is no effect.
fn critical_t(df: f64, alpha: f64) -> f64 {
    let (mut low, mut high) = (1e-9_f64, 1e9_f64);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        if super::f_tail(middle * middle, 1.0, df) > alpha {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

impl TrueEffect {
    /// The chance of a p below `alpha`, with `n` sessions in each group. `n` is at least 2.
    pub fn power(self, n: u32, alpha: f64) -> f64 {
        let n = f64::from(n);
        let (df, noncentrality) = match self {
            Self::Paired(dz) => (n - 1.0, dz * n.sqrt()),
            Self::BetweenGroups(d) => (2.0 * n - 2.0, d * (n / 2.0).sqrt()),
        };
        let limit = NoncentralT::at(critical_t(df, alpha), df);
        (2.0 - limit.chance_below(noncentrality) - limit.chance_below(-noncentrality)).clamp(0.0, 1.0)
    }

    /// The fewest sessions in each group that have this power, if [`LARGEST_SAMPLE`] do.
    pub fn least_sample(self, power: f64, alpha: f64) -> Option<u32> {
        let sizes: Vec<u32> = (2..=LARGEST_SAMPLE).collect();
        sizes.get(sizes.partition_point(|&n| self.power(n, alpha) < power)).copied()
    }
}
