//! Tests of the fixed effects. Their degrees of freedom say how well each one's variance is itself known.
//!
//! The method is that of Kuznetsova, Brockhoff and Christensen, "lmerTest Package: Tests in Linear Mixed Effects Models".

use nalgebra::{DMatrix, DVector};

use super::reml::Likelihood;
use super::{Combination, WaldTest};
use crate::stats::{Undefined, f_tail};

/// The step of numerical derivatives. A parameter that is smaller than this is at zero, and has no part in them.
const STEP: f64 = 1e-4;
/// In a direction in which the deviance curves less than this, the data says nothing of the parameters.
const LEAST_CURVATURE: f64 = 1e-6;

/// The fixed effects, and how well they are known.
pub(super) struct Estimates {
    values: DVector<f64>,
    covariance: DMatrix<f64>,
    /// The derivative of that by each parameter.
    derivatives: Vec<DMatrix<f64>>,
    /// The parameters' own covariance.
    uncertainty: DMatrix<f64>,
    /// Those of the residual variance, once the parameters are given.
    df: f64,
}

impl Estimates {
    /// At the likelihood's maximum.
    pub(super) fn at(likelihood: &Likelihood, theta: &[f64]) -> Result<Self, Undefined> {
        let free: Vec<usize> = (0..theta.len()).filter(|&index| theta[index].abs() > STEP).collect();
        let mut curvature = DMatrix::zeros(free.len(), free.len());
        let mut derivatives = Vec::new();
        for (column, &index) in free.iter().enumerate() {
            let step = STEP * theta[index].abs().max(1.0);
            let moved = |by: f64| {
                let mut theta = theta.to_vec();
                theta[index] += by;
                likelihood.at(&theta).ok_or(Undefined::NoFit)
            };
            let (above, below) = (moved(step)?, moved(-step)?);
            curvature
                .set_column(column, &((above.gradient - below.gradient).select_rows(&free) / (2.0 * step)));
            derivatives.push((above.covariance - below.covariance) / (2.0 * step));
        }
        let point = likelihood.at(theta).ok_or(Undefined::NoFit)?;
        Ok(Self {
            values: point.fixed_effects,
            covariance: point.covariance,
            derivatives,
            uncertainty: 2.0 * inverse_where_curved(curvature),
            df: likelihood.df,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn combine(&self, weights: &DVector<f64>) -> Combination {
        let form = |matrix: &DMatrix<f64>| weights.dot(&(matrix * weights));
        let variance = form(&self.covariance);
        let gradient = DVector::from_iterator(self.derivatives.len(), self.derivatives.iter().map(form));
        let its_variance =
            gradient.dot(&(&self.uncertainty * &gradient)) + 2.0 * variance * variance / self.df;
        Combination {
            value: weights.dot(&self.values),
            se: variance.sqrt(),
            df: 2.0 * variance * variance / its_variance,
        }
    }

    /// Tests whether all of a hypothesis' rows sum to zero, by turning them into independent ones.
    pub(super) fn test(&self, hypothesis: &DMatrix<f64>) -> Result<WaldTest, Undefined> {
        let axes = (hypothesis * &self.covariance * hypothesis.transpose()).symmetric_eigen().eigenvectors;
        let parts: Vec<Combination> =
            axes.column_iter().map(|axis| self.combine(&(hypothesis.transpose() * axis))).collect();
        let df1 = parts.len() as f64;
        let f = parts.iter().map(|part| (part.value / part.se).powi(2)).sum::<f64>() / df1;
        let df2 = match &parts[..] {
            [only] => only.df,
            _ if parts.iter().any(|part| part.df <= 2.0) => 2.0,
            // Those at which F has the expectation that its parts give it.
            _ => {
                let expected: f64 = parts.iter().map(|part| part.df / (part.df - 2.0)).sum();
                2.0 * expected / (expected - df1)
            }
        };
        let p = f_tail(f, df1, df2);
        if p.is_finite() { Ok(WaldTest { df1, df2, f, p }) } else { Err(Undefined::NoFit) }
    }
}

fn inverse_where_curved(curvature: DMatrix<f64>) -> DMatrix<f64> {
    if curvature.is_empty() {
        return curvature;
    }
    let mut eigen = curvature.symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = if *value > LEAST_CURVATURE { value.recip() } else { 0.0 });
    eigen.recompose()
}
