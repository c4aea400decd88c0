//! The reliability of a subscale.

use super::Estimate;

/// Cronbach's alpha, from each respondent's scores. It takes two items, and totals that vary.
pub fn cronbachs_alpha(rows: &[Vec<f64>]) -> Option<f64> {
    let items = rows.first().map(Vec::len).filter(|&items| items > 1)?;
    let variance = |of: &dyn Fn(&Vec<f64>) -> f64| {
        Some(Estimate::of(&rows.iter().map(of).collect::<Vec<_>>())?.sd?.powi(2))
    };
    let of_items = (0..items).map(|item| variance(&|row| row[item])).sum::<Option<f64>>()?;
    let of_totals = variance(&|row| row.iter().sum()).filter(|&variance| variance > 0.0)?;
    Some(items as f64 / (items - 1) as f64 * (1.0 - of_items / of_totals))
}
