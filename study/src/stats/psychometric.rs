//! A Weibull psychometric function, fitted by maximum likelihood, with the profile-likelihood interval of its threshold.

/// The shapes that are tried. Few trials cannot tell a steeper function from a step.
const SHAPES: (f64, f64) = (0.5, 20.0);
/// A threshold is sought up to this many times beyond the differences that were tried.
const REACH: f64 = 10.0;
/// The thresholds at which the likelihood is first looked at, since it can have several peaks.
const GRID: usize = 48;
/// Half the 95th percentile of chi-squared with one degree of freedom.
const DROP: f64 = 1.920_729_410_347_062;

/// What is known of a function beforehand, as shares of trials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// Right with no difference.
    pub guess: f64,
    /// Wrong with any difference.
    pub lapse: f64,
    /// Right at the threshold.
    pub criterion: f64,
}

/// The chance of a right answer, as a function of the difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weibull {
    /// Its ends, and the level that defines its threshold.
    pub rates: Rates,
    /// The difference at which it reaches the criterion.
    pub threshold: f64,
    /// Its steepness.
    pub shape: f64,
}

impl Weibull {
    /// The chance of a right answer at a difference.
    pub fn chance(&self, difference: f64) -> f64 {
        let Rates { guess, lapse, criterion } = self.rates;
        let span = 1.0 - guess - lapse;
        let missed = (1.0 - (criterion - guess) / span).powf((difference / self.threshold).powf(self.shape));
        guess + span * (1.0 - missed)
    }
}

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
    /// It.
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
            (high, right) = (right.0, left);
            left = at(high - ratio * (high - low));
        } else {
            (low, left) = (left.0, right);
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

/// The fit to trials at two differences or more, unless the likeliest threshold is out of reach, as when all are right.
pub fn fit(levels: &[Level], rates: Rates) -> Option<Fit> {
    let levels: Vec<&Level> = levels.iter().filter(|level| level.difference > 0.0).collect();
    let [least, .., most] = levels[..] else { return None };
    let is_mixed = levels.iter().any(|it| it.right > 0) && levels.iter().any(|it| it.right < it.trials);
    if !is_mixed || rates.guess >= rates.criterion {
        return None;
    }
    // Threshold and shape are sought by their logarithms.
    let function =
        |threshold: f64, shape: f64| Weibull { rates, threshold: threshold.exp(), shape: shape.exp() };
    let likelihood = |function: Weibull| {
        let own = |level: &&Level| {
            let chance = function.chance(level.difference).max(f64::MIN_POSITIVE);
            f64::from(level.right) * chance.ln() + f64::from(level.trials - level.right) * (1.0 - chance).ln()
        };
        levels.iter().map(own).sum::<f64>()
    };
    let best_shape = |threshold: f64| {
        highest_peak(|shape| likelihood(function(threshold, shape)), (SHAPES.0.ln(), SHAPES.1.ln()), 6)
    };
    let (profile, ends) = (
        |threshold| best_shape(threshold).1,
        ((least.difference / REACH).ln(), (most.difference * REACH).ln()),
    );
    let (threshold, top) = highest_peak(profile, ends, GRID);
    if profile(ends.0).max(profile(ends.1)) > top - 1e-6 {
        return None;
    }
    let bound = |end: f64| {
        let inward = (0..=GRID).map(|step| end + (threshold - end) * step as f64 / GRID as f64);
        let mut inside = inward.into_iter().find(|&at| profile(at) >= top - DROP).filter(|&at| at != end)?;
        let mut outside = inside - (threshold - end) / GRID as f64;
        while (inside - outside).abs() > 1e-5 {
            let middle = (inside + outside) / 2.0;
            *(if profile(middle) >= top - DROP { &mut inside } else { &mut outside }) = middle;
        }
        Some(inside.exp())
    };
    Some(Fit {
        function: function(threshold, best_shape(threshold).0),
        interval: [ends.0, ends.1].map(bound),
    })
}
