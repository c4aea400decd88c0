//! A natural cubic spline, fitted by least squares to one value at each of a factor's levels.
//!
//! Its value anywhere is a weighted sum of those values. So it is tested as any contrast of conditions is, with sessions as the unit.

use nalgebra::{DMatrix, DVector};

use super::quantile;

/// Enough for a plateau, a fall and a floor. With no more levels than this, the curve passes through each value.
const MOST_KNOTS: usize = 4;

/// The fit for one set of levels.
pub struct Spline {
    knots: Vec<f64>,
    /// Turns values at the levels into coefficients.
    solver: DMatrix<f64>,
}

/// The basis of Hastie, Tibshirani and Friedman, "The Elements of Statistical Learning", with the knots scaled to lie from 0 to 1.
fn basis(knots: &[f64], x: f64) -> DVector<f64> {
    let last = knots.len() - 1;
    let scaled = |x: f64| (x - knots[0]) / (knots[last] - knots[0]);
    let beyond = |knot: usize| (scaled(x) - scaled(knots[knot])).max(0.0).powi(3);
    let bend = |knot: usize| (beyond(knot) - beyond(last)) / (1.0 - scaled(knots[knot]));
    let bends = (0..last - 1).map(|knot| bend(knot) - bend(last - 1));
    DVector::from_iterator(knots.len(), [1.0, scaled(x)].into_iter().chain(bends))
}

impl Spline {
    /// For rising levels, if there are at least two. Its knots are at evenly spaced quantiles of them.
    pub fn over(levels: &[f64]) -> Option<Self> {
        let gaps = levels.len().min(MOST_KNOTS).checked_sub(1).filter(|&gaps| gaps > 0)?;
        let knots: Vec<f64> =
            (0..=gaps).map(|knot| quantile(levels, knot as f64 / gaps as f64)).collect::<Option<_>>()?;
        let columns: Vec<_> = levels.iter().map(|&level| basis(&knots, level)).collect();
        let transposed = DMatrix::from_columns(&columns);
        Some(Self { solver: (&transposed * transposed.transpose()).try_inverse()? * transposed, knots })
    }

    /// The weight of each level's value in the curve at `x`.
    pub fn weights(&self, x: f64) -> Vec<f64> {
        (self.solver.transpose() * basis(&self.knots, x)).iter().copied().collect()
    }
}
