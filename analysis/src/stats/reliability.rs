//! The reliability of a subscale.

use super::linear::{centred, dot};
use super::{ROUNDING, magnitude};

/// Cronbach's alpha from the covariances within conditions, each of which has its respondents' scores. It takes two
/// items, and totals that vary within some condition.
pub fn cronbachs_alpha(conditions: &[&[Vec<f64>]]) -> Option<f64> {
    let rows = || conditions.iter().copied().flatten();
    let items = rows().next().map(Vec::len).filter(|&items| items > 1)?;
    let squares = |of: &dyn Fn(&Vec<f64>) -> f64| {
        let deviations = conditions.iter().map(|rows| centred(&rows.iter().map(of).collect::<Vec<_>>()));
        deviations.map(|deviations| dot(&deviations, &deviations)).sum::<f64>()
    };
    let of_items: f64 = (0..items).map(|item| squares(&|row| row[item])).sum();
    let of_totals = squares(&|row| row.iter().sum());
    let varies = of_totals.sqrt() > ROUNDING * magnitude(rows().flatten());
    varies.then(|| items as f64 / (items - 1) as f64 * (1.0 - of_items / of_totals))
}
