//! What it means that a factor, or an interaction, has no effect.

use nalgebra::DMatrix;

use super::Layout;

/// Rows of weights for the model's `count` fixed effects, whose sums are all zero if the effect is. Each level is compared
/// with its baseline, and the other factors' levels weigh the same.
pub(super) fn of(layout: &Layout, effect: &[usize], count: usize) -> DMatrix<f64> {
    if let Some(covariate) = effect[0].checked_sub(layout.0.len()) {
        return DMatrix::from_fn(1, count, |_, column| f64::from(column == layout.cell_count() + covariate));
    }
    let mut rows = DMatrix::identity(1, 1);
    for (index, factor) in layout.0.iter().enumerate() {
        let own = if effect.contains(&index) {
            let others: Vec<usize> = (0..factor.levels()).filter(|&level| level != factor.baseline).collect();
            DMatrix::from_fn(others.len(), factor.levels(), |row, level| {
                f64::from(level == others[row]) - f64::from(level == factor.baseline)
            })
        } else {
            DMatrix::from_element(1, factor.levels(), 1.0 / factor.levels() as f64)
        };
        rows = rows.kronecker(&own);
    }
    rows.resize_horizontally(count, 0.0)
}
