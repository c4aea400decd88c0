//! A linear mixed model of people within sessions, which needs no cell of anyone. It is fitted by REML, and its tests have
//! Satterthwaite's degrees of freedom, as lme4 and lmerTest have them.
//!
//! Its fixed effects are the mean of each cell and a slope for each covariate.

mod hypothesis;
mod random;
mod reml;
mod satterthwaite;

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::DVector;
pub use random::{RandomEffect, Unit};

use super::anova::{MOST_FACTORS, subsets};
use super::linear::{centred, dot};
use super::{Effect, ROUNDING, TTest, Undefined, magnitude, mean};
use reml::Likelihood;
use satterthwaite::Estimates;

/// A session's covariance matrix is factorised many times, at a cost that grows with the cube of this.
const MOST_VALUES_OF_A_SESSION: usize = 128;

/// One of the crossed factors. Those between sessions come last.
#[derive(Clone, Debug)]
pub struct Factor {
    /// A number for each of its levels, not all the same. People may differ in their slope along these.
    pub scores: Vec<f64>,
    /// Whether a session has only one of them.
    pub between: bool,
    /// The level that the others are compared with. It sways only the degrees of freedom, and those little.
    pub baseline: usize,
}

impl Factor {
    fn levels(&self) -> usize {
        self.scores.len()
    }
}

/// The cells in which factors cross. The last factor changes fastest.
#[derive(Clone, Debug)]
pub struct Layout(pub Vec<Factor>);

impl Layout {
    fn cell_count(&self) -> usize {
        self.0.iter().map(Factor::levels).product()
    }

    fn group_count(&self) -> usize {
        self.0.iter().filter(|factor| factor.between).map(Factor::levels).product()
    }

    fn level(&self, cell: usize, factor: usize) -> usize {
        let stride: usize = self.0[factor + 1..].iter().map(Factor::levels).product();
        cell / stride % self.0[factor].levels()
    }

    /// A factor's score in a cell, standardised over its levels.
    pub fn score(&self, cell: usize, factor: usize) -> f64 {
        let scores = centred(&self.0[factor].scores);
        scores[self.level(cell, factor)] / (dot(&scores, &scores) / scores.len() as f64).sqrt()
    }
}

/// One person's value in one cell.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// Tells them from the others of their session.
    pub person: usize,
    /// See [`Layout`].
    pub cell: usize,
    /// The value.
    pub value: f64,
}

/// What one session gave.
#[derive(Clone, Debug)]
pub struct Session {
    /// At least one.
    pub observations: Vec<Observation>,
    /// Its value of each covariate. The cells' means are those at 0.
    pub covariates: Vec<f64>,
}

/// The test of one effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaldTest {
    /// The effect's degrees of freedom.
    pub df1: f64,
    /// Satterthwaite's.
    pub df2: f64,
    /// The statistic.
    pub f: f64,
    /// The p value.
    pub p: f64,
}

/// A weighted sum of the cells' means.
#[derive(Clone, Copy, Debug)]
pub struct Combination {
    /// Its estimate.
    pub value: f64,
    /// The standard error of that.
    pub se: f64,
    /// Satterthwaite's degrees of freedom.
    pub df: f64,
}

impl Combination {
    /// Tests whether it is zero.
    pub fn test(&self) -> Result<TTest, Undefined> {
        TTest::of(self.value, self.se, self.df)
    }
}

/// A fitted model.
pub struct Model {
    /// Its random effects, which are independent of each other.
    pub random: Vec<RandomEffect>,
    /// Its tests of type III, in the order of the ANOVA's. Factors after the last are the covariates.
    pub effects: Vec<Effect<WaldTest>>,
    estimates: Estimates,
}

impl Model {
    /// Fits it. Values that vary by no more than `rounding` within their cells have no test.
    pub fn fit(layout: &Layout, sessions: &[Session], rounding: f64) -> Result<Self, Undefined> {
        check_size(layout, sessions)?;
        let spread = spread_within_cells(sessions);
        let values = sessions.iter().flat_map(|session| &session.observations).map(|it| &it.value);
        if spread <= ROUNDING * magnitude(values) {
            return Err(Undefined::NoVariance);
        } else if spread <= rounding {
            return Err(Undefined::Rounding);
        }
        let random = random::effects(layout, sessions);
        if random.is_empty() {
            return Err(Undefined::NothingRandom);
        }
        let likelihood = Likelihood::new(layout, &random, sessions);
        let estimates = Estimates::at(&likelihood, &likelihood.maximise()?)?;
        let mut effects = subsets(layout.0.len(), MOST_FACTORS).split_off(1);
        effects.extend((0..sessions[0].covariates.len()).map(|covariate| vec![layout.0.len() + covariate]));
        effects.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let test = |factors: Vec<usize>| Effect {
            test: estimates.test(&hypothesis::of(layout, &factors, estimates.count())),
            factors,
        };
        Ok(Self { random, effects: effects.into_iter().map(test).collect(), estimates })
    }

    /// The sum of these cells' means, each times its weight.
    pub fn combine(&self, weights: impl IntoIterator<Item = (usize, f64)>) -> Combination {
        let mut sum = DVector::zeros(self.estimates.count());
        for (cell, weight) in weights {
            sum[cell] += weight;
        }
        self.estimates.combine(&sum)
    }
}

fn check_size(layout: &Layout, sessions: &[Session]) -> Result<(), Undefined> {
    if sessions.iter().any(|session| session.observations.len() > MOST_VALUES_OF_A_SESSION) {
        return Err(Undefined::TooLarge);
    }
    let mut counts = vec![0; layout.cell_count()];
    for session in sessions {
        for cell in BTreeSet::from_iter(session.observations.iter().map(|it| it.cell)) {
            counts[cell] += 1;
        }
    }
    let terms = layout.group_count() + sessions.first().map_or(0, |session| session.covariates.len());
    let is_enough = sessions.len() >= terms + 2 && counts.iter().all(|&count| count >= 2);
    if is_enough && are_cells_linked(layout, sessions) { Ok(()) } else { Err(Undefined::TooFewForModel) }
}

/// Whether people who have several cells lead from each cell to all others of its group. Without that, a difference between
/// cells is only one between people.
fn are_cells_linked(layout: &Layout, sessions: &[Session]) -> bool {
    let mut islands: Vec<usize> = (0..layout.cell_count()).collect();
    for session in sessions {
        let mut first_cells = BTreeMap::new();
        for &Observation { person, cell, .. } in &session.observations {
            let (from, to) = (islands[cell], islands[*first_cells.entry(person).or_insert(cell)]);
            if from != to {
                islands.iter_mut().filter(|island| **island == from).for_each(|island| *island = to);
            }
        }
    }
    BTreeSet::from_iter(islands).len() == layout.group_count()
}

/// The root mean square of the values' distances from the means of their cells.
fn spread_within_cells(sessions: &[Session]) -> f64 {
    let mut cells = BTreeMap::<usize, Vec<f64>>::new();
    for observation in sessions.iter().flat_map(|session| &session.observations) {
        cells.entry(observation.cell).or_default().push(observation.value);
    }
    let distances = cells.values().flat_map(|values| centred(values));
    mean(distances.map(|distance| distance * distance)).unwrap_or(0.0).sqrt()
}
