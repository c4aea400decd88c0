//! Contrasts of two groups of sessions, which may differ in size and in spread.

use super::contrast::standardised;
use super::linear::{centred, dot, orthonormal, residual};
use super::{EffectSize, Estimate, ROUNDING, TTest, Undefined, magnitude, mean};

/// Welch's test of the first mean less the second.
pub fn welch(first: Estimate, second: Estimate) -> Result<TTest, Undefined> {
    let (a, b) = first.se().zip(second.se()).map(|(a, b)| (a * a, b * b)).ok_or(Undefined::TooFew)?;
    let df = (a + b).powi(2) / (a * a / (first.n - 1) as f64 + b * b / (second.n - 1) as f64);
    TTest::of(first.mean - second.mean, (a + b).sqrt(), df)
}

/// Cohen's d, over the pooled SD, in the field `dz`.
pub fn cohens_d(first: Estimate, second: Estimate) -> Option<EffectSize> {
    let squares = |group: Estimate| Some(group.sd?.powi(2) * (group.n - 1) as f64);
    let n = (first.n * second.n) as f64 / (first.n + second.n) as f64;
    let df = (first.n + second.n - 2) as f64;
    let se = ((squares(first)? + squares(second)?) / df / n).sqrt();
    Some(standardised(&TTest::of(first.mean - second.mean, se, df).ok()?, n.sqrt()))
}

/// A session's value, and its value of each covariate.
pub type Adjustable = (f64, Vec<f64>);

/// Each covariate's values in these sessions, less their mean.
fn centred_covariates(sessions: &[&Adjustable]) -> Vec<Vec<f64>> {
    let count = sessions.first().map_or(0, |(_, covariates)| covariates.len());
    let column =
        |index: usize| sessions.iter().map(|(_, covariates)| covariates[index]).collect::<Vec<f64>>();
    (0..count).map(|index| centred(&column(index))).collect()
}

/// Each group's mean at the covariates' means over all sessions, with the same slopes for all groups.
pub fn adjusted_means(groups: &[Vec<Adjustable>]) -> Option<Vec<f64>> {
    let sessions: Vec<&Adjustable> = groups.iter().flatten().collect();
    let values: Vec<f64> = sessions.iter().map(|(value, _)| *value).collect();
    let covariates = centred_covariates(&sessions);
    if covariates.is_empty() {
        return groups.iter().map(|own| mean(own.iter().map(|(value, _)| *value))).collect();
    }
    let is_in = |group: usize| -> Vec<f64> {
        groups
            .iter()
            .enumerate()
            .flat_map(|(index, own)| vec![f64::from(index == group); own.len()])
            .collect()
    };
    let members: Vec<Vec<f64>> = (0..groups.len()).map(is_in).collect();
    // A column's coefficient is that of what is left of it once all the others are taken out.
    let coefficient = |group: usize| {
        let others =
            members.iter().enumerate().filter(|&(index, _)| index != group).map(|(_, column)| column);
        let own = orthonormal(others.chain(&covariates).chain([&members[group]]))?.pop()?;
        Some(dot(&values, &own) / dot(&members[group], &own))
    };
    (0..groups.len()).map(coefficient).collect()
}

/// The first mean less the second at the same values of the covariates, with the same slopes for both groups, and its test.
pub fn adjusted(first: &[Adjustable], second: &[Adjustable]) -> Result<(f64, TTest), Undefined> {
    let sessions: Vec<&Adjustable> = first.iter().chain(second).collect();
    let values: Vec<f64> = sessions.iter().map(|(value, _)| *value).collect();
    let in_first: Vec<f64> = (0..values.len()).map(|session| f64::from(session < first.len())).collect();
    let (ones, covariates) = (vec![1.0; values.len()], centred_covariates(&sessions));
    let model = orthonormal([&ones].into_iter().chain(&covariates).chain([&in_first]));
    let model = model.filter(|model| model.len() < values.len()).ok_or(Undefined::TooFew)?;
    let errors = residual(&values, &model);
    let df = (values.len() - model.len()) as f64;
    let own = &model[model.len() - 1];
    let reach = dot(&in_first, own);
    let difference = dot(&values, own) / reach;
    let sd = (dot(&errors, &errors) / df).sqrt();
    let se = if sd > ROUNDING * magnitude(&values) { sd / reach } else { 0.0 };
    Ok((difference, TTest::of(difference, se, df)?))
}
