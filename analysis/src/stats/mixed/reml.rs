//! The restricted likelihood, and its maximum.
//!
//! Its parameters `theta` are the random effects' standard deviations over the residual's. A session's values then have the
//! covariance σ²V, where V = I + Σ θ²K, and K says which of them share an effect. σ² and the fixed effects follow from
//! `theta`, and are profiled out.

use std::cell::RefCell;
use std::collections::BTreeMap;

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use nalgebra::{DMatrix, DVector};

use super::{Layout, RandomEffect, Session};
use crate::stats::Undefined;

const MOST_STEPS: u64 = 400;
/// Of the deviance's gradient, for each degree of freedom: where the search stops, and where it has failed.
const FLAT: f64 = 1e-7;
const STEEP: f64 = 1e-4;
/// A random effect so much larger than the residual means that there is no residual, and no maximum.
const LARGEST_THETA: f64 = 1e3;

/// Sessions in which the same people have the same cells. They share their matrices, so that more of them cost no more.
struct Pattern {
    sessions: f64,
    /// X: a row for each value, and a column for each fixed effect.
    fixed: DMatrix<f64>,
    /// K, for each random effect.
    sharing: Vec<DMatrix<f64>>,
    /// The sessions' mean values, and their sums of squares and products about those.
    mean: DVector<f64>,
    scatter: DMatrix<f64>,
}

impl Pattern {
    fn new(layout: &Layout, random: &[RandomEffect], sessions: &[&Session]) -> Self {
        let Session { observations, covariates } = sessions[0];
        let (rows, cells) = (observations.len(), layout.cell_count());
        let fixed = DMatrix::from_fn(rows, cells + covariates.len(), |row, column| {
            column
                .checked_sub(cells)
                .map_or(f64::from(column == observations[row].cell), |index| covariates[index])
        });
        let sharing = |effect: &RandomEffect| {
            let draws: Vec<_> = observations.iter().map(|it| effect.draw(layout, it)).collect();
            let weights: Vec<f64> = observations.iter().map(|it| effect.weight(layout, it.cell)).collect();
            DMatrix::from_fn(rows, rows, |i, j| f64::from(draws[i] == draws[j]) * weights[i] * weights[j])
        };
        let mut values =
            DMatrix::from_fn(rows, sessions.len(), |row, session| sessions[session].observations[row].value);
        let mean = values.column_mean();
        for mut column in values.column_iter_mut() {
            column -= &mean;
        }
        Self {
            sessions: sessions.len() as f64,
            fixed,
            sharing: random.iter().map(sharing).collect(),
            mean,
            scatter: &values * values.transpose(),
        }
    }

    /// The inverse of V, and the logarithm of its determinant.
    fn precision(&self, theta: &[f64]) -> Option<(DMatrix<f64>, f64)> {
        let mut covariance = DMatrix::<f64>::identity(self.mean.len(), self.mean.len());
        for (sharing, theta) in self.sharing.iter().zip(theta) {
            for (sum, shared) in covariance.as_mut_slice().iter_mut().zip(sharing.as_slice()) {
                *sum += theta * theta * shared;
            }
        }
        invert(covariance)
    }
}

/// The inverse of a positive definite matrix, and the logarithm of its determinant.
fn invert(matrix: DMatrix<f64>) -> Option<(DMatrix<f64>, f64)> {
    let cholesky = matrix.cholesky()?;
    Some((cholesky.inverse(), cholesky.ln_determinant()))
}

/// All that follows from one `theta`.
#[derive(Clone)]
pub(super) struct Point {
    /// Twice the negative logarithm of the likelihood, but for a constant.
    deviance: f64,
    /// Of that, by `theta`.
    pub gradient: DVector<f64>,
    pub fixed_effects: DVector<f64>,
    /// Of those.
    pub covariance: DMatrix<f64>,
}

pub(super) struct Likelihood {
    patterns: Vec<Pattern>,
    /// The values, less the fixed effects.
    pub df: f64,
}

impl Likelihood {
    pub(super) fn new(layout: &Layout, random: &[RandomEffect], sessions: &[Session]) -> Self {
        let mut alike = BTreeMap::<_, Vec<&Session>>::new();
        for session in sessions {
            let places: Vec<_> = session.observations.iter().map(|it| (it.person, it.cell)).collect();
            let covariates: Vec<u64> = session.covariates.iter().map(|value| value.to_bits()).collect();
            alike.entry((places, covariates)).or_default().push(session);
        }
        let patterns: Vec<_> =
            alike.values().map(|sessions| Pattern::new(layout, random, sessions)).collect();
        let values: usize = sessions.iter().map(|session| session.observations.len()).sum();
        Self { df: values as f64 - patterns[0].fixed.ncols() as f64, patterns }
    }

    /// `None` where it does not exist.
    pub(super) fn at(&self, theta: &[f64]) -> Option<Point> {
        let count = self.patterns[0].fixed.ncols();
        let (mut information, mut score) = (DMatrix::zeros(count, count), DVector::zeros(count));
        let mut deviance = 0.0;
        let mut precisions = Vec::new();
        for pattern in &self.patterns {
            let (precision, ln_determinant) = pattern.precision(theta)?;
            let weighted = pattern.sessions * (pattern.fixed.transpose() * &precision);
            information += &weighted * &pattern.fixed;
            score += &weighted * &pattern.mean;
            deviance += pattern.sessions * ln_determinant;
            precisions.push(precision);
        }
        let (unscaled, ln_determinant) = invert(information)?;
        let fixed_effects = &unscaled * score;
        let residual_products = |pattern: &Pattern| {
            let residual = &pattern.mean - &pattern.fixed * &fixed_effects;
            &pattern.scatter + pattern.sessions * &residual * residual.transpose()
        };
        let products: Vec<DMatrix<f64>> = self.patterns.iter().map(residual_products).collect();
        let variance = precisions.iter().zip(&products).map(|(a, b)| a.dot(b)).sum::<f64>() / self.df;
        deviance += ln_determinant + self.df * variance.ln();

        let mut gradient = DVector::zeros(theta.len());
        for ((pattern, precision), products) in self.patterns.iter().zip(&precisions).zip(products) {
            let of_fixed = pattern.sessions * (&pattern.fixed * &unscaled * pattern.fixed.transpose());
            // The deviance's derivative by each element of V.
            let by_element =
                pattern.sessions * precision - precision * (of_fixed + products / variance) * precision;
            for (index, sharing) in pattern.sharing.iter().enumerate() {
                gradient[index] += 2.0 * theta[index] * by_element.dot(sharing);
            }
        }
        deviance.is_finite().then(|| Point {
            deviance,
            gradient,
            fixed_effects,
            covariance: variance * unscaled,
        })
    }

    /// The `theta` at which it is greatest. Since only squares count, a variance of zero is no boundary to the search.
    pub(super) fn maximise(&self) -> Result<Vec<f64>, Undefined> {
        let start = vec![0.7; self.patterns[0].sharing.len()];
        let search = || {
            let solver = LBFGS::new(MoreThuenteLineSearch::new(), 30).with_tolerance_grad(FLAT)?;
            let executor = Executor::new(Objective { likelihood: self, latest: RefCell::default() }, solver);
            let result = executor.configure(|state| state.param(start).max_iters(MOST_STEPS)).run()?;
            Ok::<_, Error>(result.state().get_best_param().cloned())
        };
        let is_maximum = |theta: &Vec<f64>| {
            theta.iter().all(|theta| theta.abs() < LARGEST_THETA)
                && self.at(theta).is_some_and(|point| point.gradient.amax() < STEEP * self.df)
        };
        search().ok().flatten().filter(is_maximum).ok_or(Undefined::NoFit)
    }
}

/// The deviance for each degree of freedom. The optimiser asks for it and its gradient apart, so the latest point is kept.
struct Objective<'a> {
    likelihood: &'a Likelihood,
    latest: RefCell<Option<(Vec<f64>, Point)>>,
}

impl Objective<'_> {
    fn at(&self, theta: &[f64]) -> Result<Point, Error> {
        let known = self.latest.take().filter(|(known, _)| known == theta).map(|(_, point)| point);
        let point = known.or_else(|| self.likelihood.at(theta)).ok_or(Undefined::NoFit)?;
        self.latest.replace(Some((theta.to_vec(), point.clone())));
        Ok(point)
    }
}

impl CostFunction for Objective<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, theta: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(theta)?.deviance / self.likelihood.df)
    }
}

impl Gradient for Objective<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, theta: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(theta)?.gradient.iter().map(|slope| slope / self.likelihood.df).collect())
    }
}
