//! The tests that the findings go by: the mixed model's where that keeps more people, and otherwise the ANOVA's.

use super::design::Choice;
use super::grid::Grid;
use super::table::{p_value, rounded};
use crate::stats::Effect;

/// One of them. An ANOVA's is corrected for sphericity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Test {
    pub df1: f64,
    pub df2: f64,
    pub f: f64,
    pub p: f64,
    /// That of a primary outcome, corrected for the tests of all of them.
    pub p_holm: Option<f64>,
}

impl Test {
    /// The p that decides.
    pub(super) fn chance(self) -> f64 {
        self.p_holm.unwrap_or(self.p)
    }

    /// For a sentence. That of a primary outcome is whole, as the APA has it.
    pub(super) fn words(self) -> String {
        let Some(p_holm) = self.p_holm else { return p_value(self.p) };
        let statistic = format!("F({}, {}) = {:.2}", rounded(self.df1), rounded(self.df2), self.f);
        format!("{}, corrected {}", statistic.replace(' ', "\u{a0}"), p_value(p_holm))
    }
}

/// Those of a grid's effects.
pub(super) fn tests(grid: &Grid) -> Vec<Effect<Test>> {
    let test = |df1, df2, f, p| Test { df1, df2, f, p, p_holm: None };
    match (&grid.corrected, grid.leading_model()) {
        (Some(corrected), _) => corrected.clone(),
        (None, Some(fitted)) => fitted
            .model
            .effects
            .iter()
            .map(|effect| effect.map(|it| test(it.df1, it.df2, it.f, it.p)))
            .collect(),
        (None, None) => {
            let effects = grid.effects().iter();
            effects
                .map(|effect| effect.map(|it| test(it.epsilon * it.df1, it.epsilon * it.df2, it.f, it.p_gg)))
                .collect()
        }
    }
}

/// The mean at these levels that they test.
pub(super) fn mean(grid: &Grid, choice: &Choice) -> Option<f64> {
    match grid.leading_model() {
        Some(fitted) => Some(fitted.mean(grid.role, choice).value),
        None => grid.marginal_mean(choice),
    }
}

/// Whether any of them exists.
pub(super) fn is_tested(grid: &Grid) -> bool {
    tests(grid).iter().any(|effect| effect.test.is_ok())
}
