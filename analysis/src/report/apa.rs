//! Tests as sentences in the style of the American Psychological Association.

use maud::{Markup, html};

use super::analysis::effect_name;
use super::contrasts::{self, Comparison};
use super::design::Role;
use super::finding::ALPHA;
use super::grid::Grid;
use super::leading::{self, Test};
use super::table::{Table, printed_p, row};
use super::words::joined;
use crate::stats::Interval;

/// A result: what comes before its symbol, the symbol, and what follows.
struct Statistic(&'static str, &'static str, String);

/// A claim, and the statistics that it rests on.
pub(super) struct Sentence {
    /// The effect or the family of contrasts, as other tables name it.
    effect: String,
    claim: String,
    statistics: Vec<Statistic>,
}

impl Sentence {
    fn text(&self) -> String {
        let statistics = self
            .statistics
            .iter()
            .map(|Statistic(before, symbol, after)| format!(", {before}{symbol}{after}"));
        format!("{}{}.", self.claim, statistics.collect::<String>())
    }

    pub(super) fn html(&self) -> Markup {
        html! {
            (self.claim)
            @for Statistic(before, symbol, after) in &self.statistics { ", " (before) i { (symbol) } (after.replace(' ', "\u{a0}")) }
            "."
        }
    }
}

fn two_places(number: f64) -> String {
    format!("{number:.2}").replace("-0.00", "0.00").replace('-', "−")
}

fn degrees_of_freedom(df: f64) -> String {
    two_places(df).trim_end_matches(".00").into()
}

fn p_value(before: &'static str, p: f64) -> Statistic {
    let value = if p > 0.999 { "> .999".into() } else { printed_p(p) };
    Statistic(
        before,
        "p",
        if value.starts_with(['<', '>']) { format!(" {value}") } else { format!(" = {value}") },
    )
}

fn of_effect(grid: &Grid, earlier: &[&Role], factors: &[usize], test: Test) -> Sentence {
    let names = joined(factors.iter().map(|&factor| grid.factor_words(factor)));
    let is_assigned =
        |&factor: &usize| grid.role.factors.get(factor).is_some_and(|it| !it.name.starts_with("q_"));
    let subject = match factors {
        [only] if is_assigned(only) => format!("The main effect of {names} on"),
        [_] => format!("The association of {names} with"),
        _ => format!("The interaction of {names} on"),
    };
    let verdict = if test.chance() < ALPHA { "significant" } else { "not significant" };
    let df = format!("({}, {})", degrees_of_freedom(test.df1), degrees_of_freedom(test.df2));
    let mut statistics =
        vec![Statistic("", "F", format!("{df} = {}", two_places(test.f))), p_value("", test.p)];
    statistics.extend(test.p_holm.map(|p| p_value("Holm-corrected ", p)));
    let size =
        |eta2: f64| Statistic("partial η²", "", format!(" = {}", two_places(eta2).trim_start_matches('0')));
    statistics.extend(test.eta2_partial.map(size));
    Sentence {
        effect: effect_name(grid, earlier, factors),
        claim: format!("{subject} {} was {verdict}", grid.metric.noun()),
        statistics,
    }
}

/// Those of the tests that a grid's finding goes by.
pub(super) fn of_effects(grid: &Grid, earlier: &[&Role]) -> Vec<Sentence> {
    let tests = leading::tests(grid).into_iter();
    tests.filter_map(|effect| Some(of_effect(grid, earlier, &effect.factors, effect.test.ok()?))).collect()
}

fn of_contrasts(grid: &Grid) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for (family, comparisons) in contrasts::families(grid.role) {
        for (comparison, (contrast, p_holm)) in
            comparisons.iter().zip(contrasts::corrected(grid, &comparisons, Comparison::contrast))
        {
            let (Ok(test), Some(difference), Some(p_holm)) = (contrast.test, contrast.difference, p_holm)
            else {
                continue;
            };
            let factor = &grid.role.factors[comparison.factor];
            let (level, baseline) = (factor.at(comparison.level), factor.at(comparison.baseline));
            let verdict = match difference {
                _ if p_holm >= ALPHA => {
                    format!("did not differ significantly between {level} and {baseline}")
                }
                ..0.0 => format!("was lower with {level} than with {baseline}"),
                _ => format!("was higher with {level} than with {baseline}"),
            };
            let opening = if comparison.at.is_empty() {
                "Overall".into()
            } else {
                format!("With {}", grid.role.in_words(&comparison.at))
            };
            let Interval { low, high } = test.interval;
            let mut statistics = vec![
                Statistic("mean difference", "", format!(" = {}", two_places(difference))),
                Statistic("95% CI", "", format!(" [{}, {}]", two_places(low), two_places(high))),
                Statistic("", "t", format!("({}) = {}", degrees_of_freedom(test.df), two_places(test.t))),
                p_value("Holm-corrected ", p_holm),
            ];
            let symbol = if factor.between { "d" } else { "dz" };
            statistics.extend(
                contrast.size.map(|size| Statistic("", symbol, format!(" = {}", two_places(size.dz)))),
            );
            sentences.push(Sentence {
                effect: family.clone(),
                claim: format!("{opening}, {} {verdict}", grid.metric.noun()),
                statistics,
            });
        }
    }
    sentences
}

/// All those of these grids: of their effects, and of their contrasts.
pub(super) fn table(grids: &[&Grid], earlier: &[&Role]) -> Table<'static> {
    let mut rows = Vec::new();
    for grid in grids {
        for (kind, sentences) in [("effect", of_effects(grid, earlier)), ("contrast", of_contrasts(grid))] {
            rows.extend(
                sentences
                    .iter()
                    .map(|sentence| row![&*grid.metric.key, kind, &*sentence.effect, sentence.text()]),
            );
        }
    }
    Table {
        name: "apa",
        columns: ["measure", "kind", "effect", "sentence"].map(|name| (name, "")).into(),
        rows,
    }
}
