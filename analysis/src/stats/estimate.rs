//! A mean over sessions, with its standard error, its interval and its t test against zero.

use statrs::function::beta::inv_beta_reg;

use super::{ROUNDING, Undefined, f_tail, magnitude, mean};

/// A 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// A mean, and how well it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// How many values it rests on.
    pub n: usize,
    /// Their mean.
    pub mean: f64,
    /// Their sample standard deviation, if there are two or more.
    pub sd: Option<f64>,
}

/// A two-sided t test against zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TTest {
    /// The statistic.
    pub t: f64,
    /// Its degrees of freedom.
    pub df: f64,
    /// The p value.
    pub p: f64,
    /// The interval of the mean.
    pub interval: Interval,
}

/// The value below which `share` of `sorted` lies, interpolated as R's `quantile` does by default.
pub fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(below + place.fract() * (above - below))
}

impl Estimate {
    /// The estimate from these values, if there are some.
    pub fn of(values: &[f64]) -> Option<Self> {
        Self::of_derived(values, magnitude(values))
    }

    /// The estimate of `a - b`, from pairs `(a, b)`.
    pub fn of_differences(pairs: &[(f64, f64)]) -> Option<Self> {
        let differences: Vec<f64> = pairs.iter().map(|(a, b)| a - b).collect();
        Self::of_derived(&differences, magnitude(pairs.iter().flat_map(|(a, b)| [a, b])))
    }

    /// For values that carry the rounding error of numbers as large as `scale`.
    pub(super) fn of_derived(values: &[f64], scale: f64) -> Option<Self> {
        let denoise = |value: f64| if value.abs() > ROUNDING * scale { value } else { 0.0 };
        let n = values.len();
        let mean = mean(values.iter().copied())?;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self { n, mean: denoise(mean), sd: (n > 1).then(|| denoise((squares / (n - 1) as f64).sqrt())) })
    }

    /// The standard error of the mean.
    pub fn se(&self) -> Option<f64> {
        self.sd.map(|sd| sd / (self.n as f64).sqrt())
    }

    /// Tests whether the mean is zero.
    pub fn test(&self) -> Result<TTest, Undefined> {
        TTest::of(self.mean, self.se().ok_or(Undefined::TooFew)?, (self.n - 1) as f64)
    }
}

impl TTest {
    pub(super) fn of(mean: f64, se: f64, df: f64) -> Result<Self, Undefined> {
        if se == 0.0 {
            return Err(Undefined::NoVariance);
        }
        let t = mean / se;
        let reach = se * (df / inv_beta_reg(df / 2.0, 0.5, 0.05) - df).sqrt();
        Ok(Self {
            t,
            df,
            p: f_tail(t * t, 1.0, df),
            interval: Interval { low: mean - reach, high: mean + reach },
        })
    }
}
