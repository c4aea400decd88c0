//! Repeated-measures ANOVA. Each effect is tested on the sessions' scores on its own orthonormal contrasts, which
//! gives its sums of squares and its Greenhouse-Geisser epsilon together, for any number of factors.

use super::{ROUNDING, Undefined, f_tail, magnitude};

/// Interactions of more factors are not tested. Each effect has its own error term, so no other test changes.
const MOST_FACTORS: usize = 3;

/// A main effect or an interaction.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The positions of its factors.
    pub factors: Vec<usize>,
    /// Its test.
    pub test: Result<FTest, Undefined>,
}

/// The test of one effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FTest {
    /// The effect's degrees of freedom, uncorrected.
    pub df1: f64,
    /// The error's degrees of freedom, uncorrected.
    pub df2: f64,
    /// The statistic.
    pub f: f64,
    /// The p value if sphericity holds.
    pub p: f64,
    /// The Greenhouse-Geisser estimate of sphericity.
    pub epsilon: f64,
    /// The p value with both degrees of freedom multiplied by `epsilon`.
    pub p_gg: f64,
    /// Partial eta squared.
    pub eta2_partial: f64,
}

/// Tests every effect, main effects first. `levels` counts each factor's levels. Each of `sessions` has a value
/// for every cell, with the last factor changing fastest.
pub fn anova(levels: &[usize], sessions: &[Vec<f64>]) -> Vec<Effect> {
    let mut effects: Vec<Vec<usize>> = vec![Vec::new()];
    for factor in 0..levels.len() {
        let smaller = effects.iter().filter(|effect| effect.len() < MOST_FACTORS);
        effects.extend(smaller.map(|effect| [effect, &[factor][..]].concat()).collect::<Vec<_>>());
    }
    effects.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let scale = magnitude(sessions.iter().flatten());
    let tested = effects.into_iter().skip(1).map(|factors| {
        let scores: Vec<_> = sessions.iter().map(|cells| scores(cells, levels, &factors)).collect();
        Effect { test: test(scores, scale), factors }
    });
    tested.collect()
}

/// One session's scores: normalised Helmert contrasts along the effect's factors, and sums along the others.
fn scores(cells: &[f64], levels: &[usize], effect: &[usize]) -> Vec<f64> {
    let mut values = cells.to_vec();
    // Each pass consumes the fastest axis and puts its result back as the slowest.
    for (factor, &count) in levels.iter().enumerate().rev() {
        let runs = || values.chunks_exact(count);
        let helmert = |run: &[f64], k: usize| {
            (run[..k].iter().sum::<f64>() - k as f64 * run[k]) / ((k * (k + 1)) as f64).sqrt()
        };
        values = if effect.contains(&factor) {
            (1..count).flat_map(|k| runs().map(move |run| helmert(run, k))).collect()
        } else {
            runs().map(|run| run.iter().sum::<f64>() / (count as f64).sqrt()).collect()
        };
    }
    values
}

fn test(mut scores: Vec<Vec<f64>>, scale: f64) -> Result<FTest, Undefined> {
    let [first, _, ..] = &scores[..] else { return Err(Undefined::TooFew) };
    let (n, width) = (scores.len() as f64, first.len());
    let means: Vec<f64> = (0..width).map(|i| scores.iter().map(|row| row[i]).sum::<f64>() / n).collect();
    for row in &mut scores {
        row.iter_mut().zip(&means).for_each(|(score, mean)| *score -= mean);
    }
    let product = |i: usize, j: usize| scores.iter().map(|row| row[i] * row[j]).sum::<f64>();
    let effect = n * means.iter().map(|mean| mean * mean).sum::<f64>();
    let error: f64 = (0..width).map(|i| product(i, i)).sum();
    let (df1, df2) = (width as f64, width as f64 * (n - 1.0));
    if width == 0 || (error / df2).sqrt() <= ROUNDING * scale {
        return Err(Undefined::NoVariance);
    }
    let squares: f64 = (0..width * width).map(|at| product(at / width, at % width).powi(2)).sum();
    let epsilon = (error * error / (df1 * squares)).min(1.0);
    let f = (effect / df1) / (error / df2);
    Ok(FTest {
        df1,
        df2,
        f,
        p: f_tail(f, df1, df2),
        epsilon,
        p_gg: f_tail(f, epsilon * df1, epsilon * df2),
        eta2_partial: effect / (effect + error),
    })
}
