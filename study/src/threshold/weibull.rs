//! The psychometric function: how often an answer is right at each difference.

use super::{LAPSES, Task, Threshold};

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

impl Threshold {
    /// What is known of the function beforehand. A yes/no task's guesses are its false alarms.
    pub fn rates(&self, false_alarms: Option<f64>) -> Rates {
        let guess = if self.task == Task::TwoInterval { 0.5 } else { false_alarms.unwrap_or(0.0) };
        Rates { guess, lapse: LAPSES, criterion: self.criterion_pct() / 100.0 }
    }
}
