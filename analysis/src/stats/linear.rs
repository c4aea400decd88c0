//! Least squares, by orthonormal columns.

/// A column that keeps less than this share of its length, once others are taken out, is a mix of those.
const DEPENDENT: f64 = 1e-9;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// What is left of a column once orthonormal ones are taken out.
pub(super) fn residual(column: &[f64], basis: &[Vec<f64>]) -> Vec<f64> {
    let mut rest = column.to_vec();
    for unit in basis {
        let share = dot(&rest, unit);
        for (value, along) in rest.iter_mut().zip(unit) {
            *value -= share * along;
        }
    }
    rest
}

/// Orthonormal columns, of which the first few always span as many of these; `None` if one is a mix of the others.
pub(super) fn orthonormal<'a>(columns: impl IntoIterator<Item = &'a Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    let mut basis = Vec::new();
    for column in columns {
        let rest = residual(column, &basis);
        let length = dot(&rest, &rest).sqrt();
        let is_independent = length > DEPENDENT * dot(column, column).sqrt();
        if !is_independent {
            return None;
        }
        basis.push(rest.iter().map(|value| value / length).collect());
    }
    Some(basis)
}

/// Values less their mean.
pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let mean = super::mean(values.iter().copied()).unwrap_or(0.0);
    values.iter().map(|value| value - mean).collect()
}
