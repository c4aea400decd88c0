//! A Weibull psychometric function, fitted by maximum likelihood, with an interval for its threshold.

use snapback_study::threshold::{Rates, Weibull};

/// The shapes that are tried. Few trials cannot tell a steeper function from a step.
const SHAPES: (f64, f64) = (0.5, 20.0);
/// A threshold is sought up to this many times beyond the differences that were tried.
const REACH: f64 = 10.0;
/// The thresholds at which the likelihood is first looked at, since it can have several peaks.
const GRID: usize = 48;
/// Half the 97th percentile of chi-squared with one degree of freedom. With the hundred or so trials of a track, the 95th
/// gives intervals that hold the truth in only 92% of tracks.
const DROP: f64 = 2.354_646_123_442_551;

/// The thresholds and the shapes over which the likelihood is summed for a credible interval.
const POSTERIOR_THRESHOLDS: usize = 400;
const POSTERIOR_SHAPES: usize = 16;

/// The trials at one difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// From the reference; never negative.
    pub difference: f64,
    /// How many were answered rightly,
    pub right: u32,
    /// out of these.
    pub trials: u32,
}

impl Level {
    /// Trials, each as its difference and whether it was right, by rising difference.
    pub fn tally(trials: impl IntoIterator<Item = (f64, bool)>) -> Vec<Self> {
        let mut trials: Vec<_> = trials.into_iter().collect();
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let level = |same: &[(f64, bool)]| Self {
            difference: same[0].0,
            right: same.iter().filter(|trial| trial.1).count() as u32,
            trials: same.len() as u32,
        };
        trials.chunk_by(|a, b| a.0 == b.0).map(level).collect()
    }
}

/// The likeliest function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The function itself.
    pub function: Weibull,
    /// The ends of its threshold's 95% interval. One that the data does not bound is `None`.
    pub interval: [Option<f64>; 2],
}

/// Where a function with one peak between two ends has it, and its value there, by golden sections.
fn peak(function: impl Fn(f64) -> f64, (mut low, mut high): (f64, f64)) -> (f64, f64) {
    let ratio = (5.0_f64.sqrt() - 1.0) / 2.0;
    let at = |x: f64| (x, function(x));
    let (mut left, mut right) = (at(high - ratio * (high - low)), at(low + ratio * (high - low)));
    while high - low > 1e-5 {
        if left.1 >= right.1 {
            high = right.0;
            right = left;
            left = at(high - ratio * (high - low));
        } else {
            low = left.0;
            left = right;
            right = at(low + ratio * (high - low));
        }
    }
    left
}

/// As [`peak`], for a function that may have several: around the highest of so many even steps.
fn highest_peak(function: impl Fn(f64) -> f64, (low, high): (f64, f64), steps: usize) -> (f64, f64) {
    let step = (high - low) / steps as f64;
    let points = (0..=steps).map(|index| low + step * index as f64).map(|x| (x, function(x)));
    let best = points.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(low, |best| best.0);
    peak(function, ((best - step).max(low), (best + step).min(high)))
}

/// The log-likelihood of some trials, over the logarithms of the threshold and the shape.
struct Likelihood {
    /// Those with a difference.
    levels: Vec<Level>,
    rates: Rates,
    /// The least and the greatest threshold that are tried.
    ends: (f64, f64),
}

impl Likelihood {
    /// It takes two differences, and both right and wrong answers.
    fn of(levels: &[Level], rates: Rates) -> Option<Self> {
        let levels: Vec<Level> = levels.iter().copied().filter(|level| level.difference > 0.0).collect();
        let [least, .., most] = levels[..] else { return None };
        let is_mixed = levels.iter().any(|it| it.right > 0) && levels.iter().any(|it| it.right < it.trials);
        let ends = ((least.difference / REACH).ln(), (most.difference * REACH).ln());
        (is_mixed && rates.guess < rates.criterion).then_some(Self { levels, rates, ends })
    }

    fn function(&self, threshold: f64, shape: f64) -> Weibull {
        Weibull { rates: self.rates, threshold: threshold.exp(), shape: shape.exp() }
    }

    fn at(&self, threshold: f64, shape: f64) -> f64 {
        let function = self.function(threshold, shape);
        let own = |level: &Level| {
            let chance = function.chance(level.difference).max(f64::MIN_POSITIVE);
            f64::from(level.right) * chance.ln() + f64::from(level.trials - level.right) * (1.0 - chance).ln()
        };
        self.levels.iter().map(own).sum()
    }

    /// The likeliest shape for a threshold, and the likelihood there.
    fn best_shape(&self, threshold: f64) -> (f64, f64) {
        highest_peak(|shape| self.at(threshold, shape), (SHAPES.0.ln(), SHAPES.1.ln()), 6)
    }

    fn profile(&self, threshold: f64) -> f64 {
        self.best_shape(threshold).1
    }

    /// The likeliest function, unless its threshold is out of reach.
    fn likeliest(&self) -> Option<Weibull> {
        let (threshold, top) = highest_peak(|threshold| self.profile(threshold), self.ends, GRID);
        let at_an_end = self.profile(self.ends.0).max(self.profile(self.ends.1)) > top - 1e-6;
        (!at_an_end).then(|| self.function(threshold, self.best_shape(threshold).0))
    }

    /// The profile-likelihood interval around the likeliest threshold.
    fn profile_interval(&self, threshold: f64) -> [Option<f64>; 2] {
        let least = self.profile(threshold) - DROP;
        let bound = |end: f64| {
            let mut inward = (0..=GRID).map(|step| end + (threshold - end) * step as f64 / GRID as f64);
            let mut inside = inward.find(|&at| self.profile(at) >= least).filter(|&at| at != end)?;
            let mut outside = inside - (threshold - end) / GRID as f64;
            while (inside - outside).abs() > 1e-5 {
                let middle = inside.midpoint(outside);
                if self.profile(middle) >= least {
                    inside = middle;
                } else {
                    outside = middle;
                }
            }
            Some(inside.exp())
        };
        [self.ends.0, self.ends.1].map(bound)
    }

    /// The central 95% of the threshold's posterior, with priors that are flat in both logarithms.
    fn credible_interval(&self, likeliest: Weibull) -> [Option<f64>; 2] {
        let spaced = |(low, high): (f64, f64), count: usize| {
            (0..count).map(move |index| low + (high - low) * (index as f64 + 0.5) / count as f64)
        };
        let top = self.at(likeliest.threshold.ln(), likeliest.shape.ln());
        let mut below = Vec::new();
        let mut total = 0.0;
        for threshold in spaced(self.ends, POSTERIOR_THRESHOLDS) {
            let shapes = spaced((SHAPES.0.ln(), SHAPES.1.ln()), POSTERIOR_SHAPES);
            total += shapes.map(|shape| (self.at(threshold, shape) - top).exp()).sum::<f64>();
            below.push((threshold.exp(), total));
        }
        [0.025, 0.975].map(|share| Some(below.iter().find(|(_, mass)| *mass >= share * total)?.0))
    }
}

/// The fit to trials whose values were set beforehand, with a profile-likelihood interval. There is none if the
/// likeliest threshold is out of reach, as when all answers are right.
pub fn fit(levels: &[Level], rates: Rates) -> Option<Fit> {
    let likelihood = Likelihood::of(levels, rates)?;
    let function = likelihood.likeliest()?;
    Some(Fit { function, interval: likelihood.profile_interval(function.threshold.ln()) })
}

/// The fit to a staircase's trials, with a credible interval. A staircase's values follow its answers, which makes
/// the likeliest function too steep and a profile-likelihood interval too narrow.
pub fn fit_staircase(levels: &[Level], rates: Rates) -> Option<Fit> {
    let likelihood = Likelihood::of(levels, rates)?;
    let function = likelihood.likeliest()?;
    Some(Fit { function, interval: likelihood.credible_interval(function) })
}
