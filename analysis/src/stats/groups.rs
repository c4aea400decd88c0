//! Contrasts of two groups of sessions, which may differ in size and in spread.

use super::contrast::standardised;
use super::linear::{centred, dot, orthonormal, residual};
use super::{EffectSize, Estimate, Line, ROUNDING, TTest, Undefined, magnitude, mean};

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

/// Each group's mean at the mean of a covariate over all sessions, with one slope for all groups. Each session is its
/// value and its covariate.
pub fn adjusted_means(groups: &[Vec<(f64, f64)>]) -> Option<Vec<f64>> {
    let mut centres = Vec::new();
    let mut deviations = Vec::new();
    for sessions in groups {
        let value = mean(sessions.iter().map(|&(value, _)| value))?;
        let covariate = mean(sessions.iter().map(|&(_, covariate)| covariate))?;
        centres.push((value, covariate));
        deviations.extend(sessions.iter().map(|(y, x)| (x - covariate, y - value)));
    }
    let slope = Line::fit(&deviations).map_or(0.0, |line| line.slope);
    let overall = mean(groups.iter().flatten().map(|&(_, covariate)| covariate))?;
    Some(centres.iter().map(|(value, covariate)| value - slope * (covariate - overall)).collect())
}

/// The first mean less the second at one value of a covariate, with one slope for both groups, and its test. Each
/// session is its value and its covariate.
pub fn adjusted(first: &[(f64, f64)], second: &[(f64, f64)]) -> Result<(f64, TTest), Undefined> {
    let (values, covariate): (Vec<f64>, Vec<f64>) = first.iter().chain(second).copied().unzip();
    let in_first: Vec<f64> = (0..values.len()).map(|session| f64::from(session < first.len())).collect();
    let model = orthonormal([&vec![1.0; values.len()], &centred(&covariate), &in_first]);
    let model = model.filter(|model| model.len() < values.len()).ok_or(Undefined::TooFew)?;
    let errors = residual(&values, &model);
    let df = (values.len() - 3) as f64;
    let reach = dot(&in_first, &model[2]);
    let difference = dot(&values, &model[2]) / reach;
    let sd = (dot(&errors, &errors) / df).sqrt();
    let se = if sd > ROUNDING * magnitude(&values) { sd / reach } else { 0.0 };
    Ok((difference, TTest::of(difference, se, df)?))
}
