//! The power of a two-sided t test or an F test, and the least sample that has a given power.

use statrs::function::gamma::ln_gamma;

use super::f_tail;
use super::noncentral_t::NoncentralT;

/// No study has more sessions in a group than this.
pub const LARGEST_SAMPLE: u32 = 100_000;

/// A true effect.
#[derive(Clone, Copy, Debug)]
pub enum TrueEffect {
    /// Cohen's d_z, between two conditions that every session plays.
    Paired(f64),
    /// Cohen's d, between two groups of equal size.
    BetweenGroups(f64),
    /// Partial eta squared, of a main effect or an interaction.
    OfAnova(f64, Shape),
}

/// The design of an effect in the ANOVA, whose groups are of equal size.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The degrees of freedom of its factors within sessions, or 1 if it has none.
    pub within: u32,
    /// Likewise between them.
    pub between: u32,
    /// How many groups of sessions the plan has.
    pub groups: u32,
}

/// The F that a share `alpha` of results exceed, when there is no effect.
fn critical_f(df1: f64, df2: f64, alpha: f64) -> f64 {
    let (mut low, mut high) = (1e-18_f64, 1e18_f64);
    for _ in 0..64 {
        let middle = (low * high).sqrt();
        if f_tail(middle, df1, df2) > alpha {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// A noncentral F is a Poisson mixture of central ones, each with two more degrees of freedom above the line.
fn power_of_f(df1: f64, df2: f64, noncentrality: f64, alpha: f64) -> f64 {
    let (limit, mean) = (critical_f(df1, df2, alpha), noncentrality / 2.0);
    let reach = 10.0 * mean.sqrt() + 20.0;
    let term = |count: u64| {
        let count = count as f64;
        let weight = (count * mean.ln() - mean - ln_gamma(count + 1.0)).exp();
        let df = df1 + 2.0 * count;
        weight * f_tail(limit * df1 / df, df, df2)
    };
    ((mean - reach).max(0.0) as u64..(mean + reach) as u64).map(term).sum::<f64>().min(1.0)
}

impl TrueEffect {
    /// The chance of a p below `alpha`, with `n` sessions in each group. `n` is at least 2.
    pub fn power(self, n: u32, alpha: f64) -> f64 {
        let n = f64::from(n);
        let (df, noncentrality) = match self {
            Self::Paired(dz) => (n - 1.0, dz * n.sqrt()),
            Self::BetweenGroups(d) => (2.0 * n - 2.0, d * (n / 2.0).sqrt()),
            Self::OfAnova(eta2, shape) => {
                let [within, between, groups] = [shape.within, shape.between, shape.groups].map(f64::from);
                let noncentrality = within * groups * n * eta2 / (1.0 - eta2);
                return power_of_f(within * between, within * groups * (n - 1.0), noncentrality, alpha);
            }
        };
        let limit = NoncentralT::at(critical_f(1.0, df, alpha).sqrt(), df);
        (2.0 - limit.chance_below(noncentrality) - limit.chance_below(-noncentrality)).clamp(0.0, 1.0)
    }

    /// The fewest sessions in each group that have this power, if [`LARGEST_SAMPLE`] do.
    pub fn least_sample(self, power: f64, alpha: f64) -> Option<u32> {
        let is_enough = |n: u32| self.power(n, alpha) >= power;
        let enough = (1..).map(|doublings| 1 << doublings).find(|&n| n >= LARGEST_SAMPLE || is_enough(n))?;
        let sizes: Vec<u32> = (2..=enough.min(LARGEST_SAMPLE)).collect();
        sizes.get(sizes.partition_point(|&n| !is_enough(n))).copied()
    }
}
