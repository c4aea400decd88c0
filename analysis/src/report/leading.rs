//! The tests that the findings go by: the mixed model's where that keeps more people, and otherwise the ANOVA's.

use super::analysis::effect_name;
use super::design::{Choice, Role};
use super::grid::Grid;
use super::table::{BAND, Table, Value, p_value, rounded, row};
use super::words::capitalised;
use crate::stats::Effect;

/// One of them. An ANOVA's is corrected for sphericity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Test {
    pub df1: f64,
    pub df2: f64,
    pub f: f64,
    pub p: f64,
    /// An ANOVA's.
    pub eta2_partial: Option<f64>,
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
    let test = |df1, df2, f, p, eta2_partial| Test { df1, df2, f, p, eta2_partial, p_holm: None };
    match (&grid.corrected, grid.leading_model()) {
        (Some(corrected), _) => corrected.clone(),
        (None, Some(fitted)) => fitted
            .model
            .effects
            .iter()
            .map(|effect| effect.map(|it| test(it.df1, it.df2, it.f, it.p, None)))
            .collect(),
        (None, None) => {
            let effects = grid.effects().iter();
            effects
                .map(|effect| {
                    effect.map(|it| {
                        test(it.epsilon * it.df1, it.epsilon * it.df2, it.f, it.p_gg, Some(it.eta2_partial))
                    })
                })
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

/// Those of these grids, as the table of this name. `earlier` are the roles whose results precede theirs.
pub(super) fn table(name: &'static str, grids: &[&Grid], earlier: &[&Role]) -> Table<'static> {
    let mut rows = Vec::new();
    for grid in grids {
        let (kind, kind_in_words) =
            if grid.leading_model().is_some() { ("model", "mixed model") } else { ("anova", "ANOVA") };
        for effect in tests(grid) {
            let test = effect.test.ok();
            let factors: Vec<String> =
                effect.factors.iter().map(|&factor| grid.factor_words(factor)).collect();
            rows.push(row![
                &*grid.metric.key,
                effect_name(grid, earlier, &effect.factors),
                kind,
                format!("{} ({kind_in_words})", grid.metric.title),
                capitalised(&factors.join(" × ")),
                test.map(|test| test.df1),
                test.map(|test| test.df2),
                test.map(|test| test.f),
                test.map(|test| Value::Probability(test.p)),
                test.and_then(|test| test.p_holm).map(Value::Probability),
                effect.test.err().map(|why| why.to_string()),
                test.and_then(|test| test.eta2_partial),
                effect.test.err().map(|why| why.brief()),
            ]);
        }
    }
    let columns = vec![
        ("measure", ""),
        ("effect", ""),
        ("test", ""),
        ("", BAND),
        ("", "Effect"),
        ("df1", "df₁"),
        ("df2", "df₂"),
        ("f", "F"),
        ("p", "p"),
        ("p_holm", "p (Holm)"),
        ("note", ""),
        ("eta2_partial", "Partial η²"),
        ("", "Not tested"),
    ];
    Table { name, columns, rows }
}
