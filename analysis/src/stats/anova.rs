//! Repeated-measures and mixed ANOVA. Each effect is tested on the sessions' scores on its own orthonormal contrasts,
//! which gives its sums of squares and its Greenhouse-Geisser epsilon together, for any number of factors. Groups and
//! covariates are a linear model of those scores, with sums of squares of type III.

use super::linear::{centred, dot, orthonormal, residual};
use super::{ROUNDING, Undefined, f_tail, magnitude};

/// Interactions of more factors are not tested. Each effect has its own error term, so no other test changes.
pub(super) const MOST_FACTORS: usize = 3;

/// A main effect or an interaction.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect<Test = FTest> {
    /// The positions of its factors.
    pub factors: Vec<usize>,
    /// Its test.
    pub test: Result<Test, Undefined>,
}

impl<Test: Copy> Effect<Test> {
    /// The same, with something else for its test.
    pub fn map<Other>(&self, change: impl FnOnce(Test) -> Other) -> Effect<Other> {
        Effect { factors: self.factors.clone(), test: self.test.map(change) }
    }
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
    /// The root mean square of what the effect and its error together add to a cell, in the measure's unit.
    pub spread: f64,
}

impl FTest {
    /// The error's part of [`Self::spread`].
    pub fn noise(&self) -> f64 {
        self.spread * (1.0 - self.eta2_partial).sqrt()
    }
}

/// Tests every effect, main effects first. `levels` counts each factor's levels. Each of `sessions` has a value
/// for every cell, with the last factor changing fastest.
pub fn anova(levels: &[usize], sessions: &[Vec<f64>]) -> Vec<Effect> {
    mixed_anova(levels, sessions, &Between::default())
}

/// What differs between sessions.
#[derive(Clone, Debug, Default)]
pub struct Between {
    /// Each factor's number of levels, and each session's level of it.
    pub factors: Vec<(usize, Vec<usize>)>,
    /// Each covariate's value in each session. Other effects are tested at its mean.
    pub covariates: Vec<Vec<f64>>,
}

/// Each choice of up to `most` of `count` factors, the empty one first.
pub(super) fn subsets(count: usize, most: usize) -> Vec<Vec<usize>> {
    let mut subsets: Vec<Vec<usize>> = vec![Vec::new()];
    for factor in 0..count {
        let smaller = subsets.iter().filter(|subset| subset.len() < most);
        subsets.extend(smaller.map(|subset| [subset, &[factor][..]].concat()).collect::<Vec<_>>());
    }
    subsets
}

/// A term of the model.
struct Term {
    /// The covariates count as further ones after the last.
    factors: Vec<usize>,
    columns: Vec<Vec<f64>>,
}

impl Between {
    /// Each factor's columns sum to zero over its levels, so that every group weighs the same, whatever its size.
    fn columns(&self, factors: &[usize], sessions: usize) -> Vec<Vec<f64>> {
        let mut columns = vec![vec![1.0; sessions]];
        for &factor in factors {
            let (count, levels) = &self.factors[factor];
            let mut products = Vec::new();
            for column in &columns {
                for level in 1..*count {
                    let code = |own: usize| match own {
                        0 => -1.0,
                        _ if own == level => 1.0,
                        _ => 0.0,
                    };
                    products.push(column.iter().zip(levels).map(|(value, &own)| value * code(own)).collect());
                }
            }
            columns = products;
        }
        columns
    }

    fn terms(&self, sessions: usize) -> Vec<Term> {
        let mut terms = Vec::new();
        for factors in subsets(self.factors.len(), usize::MAX) {
            terms.push(Term { columns: self.columns(&factors, sessions), factors });
        }
        for (number, values) in (self.factors.len()..).zip(&self.covariates) {
            terms.push(Term { factors: vec![number], columns: vec![centred(values)] });
        }
        terms
    }
}

/// As [`anova`], with groups of any sizes. In an effect, the factors between sessions are numbered after those within,
/// and the covariates after them.
pub fn mixed_anova(levels: &[usize], sessions: &[Vec<f64>], between: &Between) -> Vec<Effect> {
    let terms = between.terms(sessions.len());
    let scale = magnitude(sessions.iter().flatten());
    let mut effects = Vec::new();
    for Term { factors, columns: own } in terms.iter().filter(|term| term.factors.len() <= MOST_FACTORS) {
        let others = terms.iter().filter(|other| other.factors != *factors).flat_map(|other| &other.columns);
        let model = orthonormal(others.chain(own)).filter(|model| model.len() < sessions.len());
        for within in subsets(levels.len(), MOST_FACTORS - factors.len()) {
            let scores: Vec<_> = sessions.iter().map(|cells| scores(cells, levels, &within)).collect();
            let test = model
                .as_ref()
                .ok_or(Undefined::TooFew)
                .and_then(|model| test(&scores, model, own.len(), levels.iter().product(), scale));
            let factors =
                within.into_iter().chain(factors.iter().map(|factor| factor + levels.len())).collect();
            effects.push(Effect { factors, test });
        }
    }
    effects.sort_by(|a, b| (a.factors.len(), &a.factors).cmp(&(b.factors.len(), &b.factors)));
    // The first is the grand mean.
    effects.split_off(1)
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

/// Tests what the last `columns` of an orthonormal model add to its others. A session has so many `cells`.
fn test(
    scores: &[Vec<f64>],
    model: &[Vec<f64>],
    columns: usize,
    cells: usize,
    scale: f64,
) -> Result<FTest, Undefined> {
    let width = scores[0].len();
    let scores: Vec<Vec<f64>> = (0..width).map(|i| scores.iter().map(|row| row[i]).collect()).collect();
    let errors: Vec<Vec<f64>> = scores.iter().map(|score| residual(score, model)).collect();
    let product = |i: usize, j: usize| dot(&errors[i], &errors[j]);
    let tested = model[model.len() - columns..].iter();
    let effect: f64 = tested.flat_map(|unit| scores.iter().map(move |score| dot(score, unit).powi(2))).sum();
    let error: f64 = (0..width).map(|i| product(i, i)).sum();
    let df1 = (width * columns) as f64;
    let df2 = (width * (model[0].len() - model.len())) as f64;
    if df1 == 0.0 || (error / df2).sqrt() <= ROUNDING * scale {
        return Err(Undefined::NoVariance);
    }
    let squares: f64 = (0..width * width).map(|at| product(at / width, at % width).powi(2)).sum();
    let epsilon = (error * error / (width as f64 * squares)).min(1.0);
    let f = (effect / df1) / (error / df2);
    Ok(FTest {
        df1,
        df2,
        f,
        p: f_tail(f, df1, df2),
        epsilon,
        p_gg: f_tail(f, epsilon * df1, epsilon * df2),
        eta2_partial: effect / (effect + error),
        spread: ((effect + error) / (model[0].len() * cells) as f64).sqrt(),
    })
}
