//! What a metric's tests found, as one plain sentence. Each mean in it is one that was tested, and is in a table.

use snapback_study::counted::counted;

use super::design::Choice;
use super::factor::Factor;
use super::grid::Grid;
use super::leading::{self, Test};
use super::model::Fitted;
use super::table::{rounded, three_digits};
use super::words::{joined, with_unit};
use crate::stats::{Effect, Undefined};

/// A difference is called clear below this p.
pub(super) const ALPHA: f64 = 0.05;
const MOST_LINES_TOLD: usize = 3;
/// A difference of less than this share of the mean is lost in the three digits that a sentence gives.
const LEAST_SHARE: f64 = 0.001;

/// A factor's level, and the metric's mean there.
#[derive(Clone, Copy)]
struct LevelMean {
    level: usize,
    mean: f64,
}

/// The sentence.
pub(super) fn sentence(grid: &Grid) -> String {
    if let Some(value) = grid.constant() {
        return format!("It was {} throughout.", amount(grid, value));
    }
    let effects = leading::tests(grid);
    let compared = line_by_line(grid, &effects).or_else(|| factor_by_factor(grid, &effects));
    let model = grid.leading_model();
    let Some(words) = compared.filter(|_| model.is_some() || grid.has_enough_complete()) else {
        return cell_by_cell(grid);
    };
    let (all, _) = grid.player_counts();
    if let Some(fitted) = model {
        format!("By a mixed model of {}, the {words}.", basis(grid, fitted))
    } else if grid.tested_players() < all {
        let sessions = counted(grid.tested_count(), "session");
        format!(
            "Among the {} of {all} players who have every value, in {sessions}, the {words}.",
            grid.tested_players()
        )
    } else {
        format!("The {words}.")
    }
}

/// Whom a model rests on.
fn basis(grid: &Grid, fitted: &Fitted) -> String {
    let (all, _) = grid.player_counts();
    let kept =
        if fitted.people == all { format!("all {all}") } else { format!("{} of the {all}", fitted.people) };
    let fewest = (0..grid.role.cell_count()).map(|cell| fitted.sessions_with(&[cell])).min().unwrap_or(0);
    format!(
        "{kept} players ({} complete, and at least {fewest} sessions in each condition)",
        grid.tested_players()
    )
}

/// The lowest and the highest cell of the figure, where factors cannot be compared as wholes.
fn cell_by_cell(grid: &Grid) -> String {
    let role = grid.role;
    let means = (0..role.cell_count()).filter_map(|cell| Some((cell, grid.mean(&role.choice(cell))?.mean)));
    let by_mean = |(_, a): &(usize, f64), (_, b): &(usize, f64)| a.total_cmp(b);
    let (Some(lowest), Some(highest)) = (means.clone().min_by(by_mean), means.max_by(by_mean)) else {
        return "In every condition, too many targets timed out to tell it.".into();
    };
    let (lowest_cell, lowest_mean) = lowest;
    let (highest_cell, highest_mean) = highest;
    if role.factors.is_empty() {
        return format!("The mean was {}.", amount(grid, lowest_mean));
    }
    let point =
        |(cell, mean): (usize, f64)| format!("{} with {}", amount(grid, mean), role.cell_in_words(cell));
    let range = if lowest_cell == highest_cell {
        format!("was {}", point(lowest))
    } else if read_alike(lowest_mean, highest_mean) {
        format!("was {} wherever there is one", amount(grid, lowest_mean))
    } else {
        format!("ranged from {} to {}", point(lowest), point(highest))
    };
    let every_cell: Vec<usize> = (0..role.cell_count()).collect();
    let why = if grid.reason(Undefined::TooFew, &every_cell) == Undefined::TimeOuts {
        "It is left out where too many targets timed out to tell it"
    } else if !grid.can_use(&every_cell) {
        "Some conditions have no value"
    } else {
        "Too few players have a value in every condition"
    };
    let caution = if grid.has_enough_complete() { "" } else { ", and these means are of different players" };
    format!("The mean {range}. {why}, so there is no ANOVA{caution}.")
}

/// Each line of the figure by its ends, where the lines differ so that their average would mislead.
fn line_by_line(grid: &Grid, effects: &[Effect<Test>]) -> Option<String> {
    let [axis, lines] = grid.role.view[..] else { return None };
    let (along, by) = (&grid.role.factors[axis], &grid.role.factors[lines]);
    let grounds = grounds_of_interaction(grid, effects.iter().find(|effect| effect.factors == [0, 1])?)?;
    if along.numbers.is_none() || by.levels.len() > MOST_LINES_TOLD {
        return None;
    }
    let changes = (0..by.levels.len()).map(|line| {
        let mean = |level| leading::mean(grid, &[(axis, level), (lines, line)]);
        let (first, last) = (mean(0)?, mean(along.levels.len() - 1)?);
        let change = if read_alike(first, last) {
            format!("began and ended at {}", amount(grid, first))
        } else {
            format!("went from {} to {}", amount(grid, first), amount(grid, last))
        };
        Some(format!("{change} with {}", by.at(line)))
    });
    Some(format!(
        "effect of {} depended on {} ({grounds}): between {} and {}, the mean {}",
        along.words,
        by.words,
        along.wordings.first()?,
        along.wordings.last()?,
        joined(changes.collect::<Option<Vec<_>>>()?),
    ))
}

/// Each factor's effect, averaged over the others, and then which of them interact.
fn factor_by_factor(grid: &Grid, effects: &[Effect<Test>]) -> Option<String> {
    let main = grid.role.view.iter().filter_map(|&factor| {
        main_effect(grid, factor, effects.iter().find(|effect| effect.factors == [factor])?)
    });
    let main = main.collect::<Vec<_>>().join("; it ");
    if main.is_empty() {
        return None;
    }
    let mut clauses = vec![format!("mean {main}")];
    clauses.extend(effects.iter().filter_map(|effect| interaction(grid, effect)));
    Some(clauses.join("; "))
}

pub(super) fn amount(grid: &Grid, value: f64) -> String {
    with_unit(&rounded(value), grid.metric.unit)
}

/// Whether two means are the same as far as a sentence gives them.
fn read_alike(first: f64, second: f64) -> bool {
    three_digits(first) == three_digits(second)
}

fn main_effect(grid: &Grid, index: usize, effect: &Effect<Test>) -> Option<String> {
    let factor = &grid.role.factors[index];
    let at = |level| Some(LevelMean { level, mean: leading::mean(grid, &[(index, level)])? });
    let means: Vec<LevelMean> = (0..factor.levels.len()).map(at).collect::<Option<_>>()?;
    let first = means.first()?.mean;
    if effect.test == Err(Undefined::Rounding) || means.iter().all(|other| read_alike(other.mean, first)) {
        return Some(format!("was {} whatever the {}", amount(grid, first), factor.words));
    }
    Some(match effect.test {
        Ok(test) if test.chance() < ALPHA => format!("{} ({})", trend(grid, factor, &means)?, test.words()),
        Ok(test) => {
            format!("{}, which may be chance ({})", spread(grid, factor, &means)?, test.words())
        }
        Err(why) => format!("{} (not tested: {})", spread(grid, factor, &means)?, why.brief()),
    })
}

fn point(grid: &Grid, factor: &Factor, at: &LevelMean) -> String {
    format!("{} with {}", amount(grid, at.mean), factor.at(at.level))
}

/// The means of a factor's levels, with no claim of a direction.
fn spread(grid: &Grid, factor: &Factor, means: &[LevelMean]) -> Option<String> {
    if let [first, second] = means {
        return Some(format!("was {}, against {}", point(grid, factor, first), point(grid, factor, second)));
    }
    let by_mean = |a: &&LevelMean, b: &&LevelMean| a.mean.total_cmp(&b.mean);
    let first_like = |end: &LevelMean| means.iter().find(|other| read_alike(other.mean, end.mean));
    let (lowest, highest) =
        (first_like(means.iter().min_by(by_mean)?)?, first_like(means.iter().max_by(by_mean)?)?);
    Some(format!("ranged from {} to {}", point(grid, factor, lowest), point(grid, factor, highest)))
}

/// The same, as a rise or a fall where a numeric factor's means have one throughout.
fn trend(grid: &Grid, factor: &Factor, means: &[LevelMean]) -> Option<String> {
    let verb = match factor.numbers {
        Some(_) if means.is_sorted_by(|a, b| a.mean <= b.mean) => "rose",
        Some(_) if means.is_sorted_by(|a, b| a.mean >= b.mean) => "fell",
        _ => return spread(grid, factor, means),
    };
    let end = |at: &LevelMean| format!("{} at {}", amount(grid, at.mean), factor.wordings[at.level]);
    Some(format!("{verb} with {}, from {} to {}", factor.words, end(means.first()?), end(means.last()?)))
}

fn interaction(grid: &Grid, effect: &Effect<Test>) -> Option<String> {
    let grounds = grounds_of_interaction(grid, effect)?;
    let names = joined(effect.factors.iter().map(|&factor| grid.factor_words(factor)));
    Some(format!("the effects of {names} depended on each other ({grounds})"))
}

/// Why an effect is taken to be an interaction, if it is: by its test, or because every session shows the same one.
fn grounds_of_interaction(grid: &Grid, effect: &Effect<Test>) -> Option<String> {
    match effect.test {
        _ if effect.factors.len() < 2 => None,
        Ok(test) => (test.chance() < ALPHA).then(|| test.words()),
        Err(why @ Undefined::NoVariance) => {
            let mean = leading::mean(grid, &[])?;
            let shows = |difference: &f64| difference.abs() > LEAST_SHARE * mean.abs();
            differences(grid, &effect.factors, &[])?
                .iter()
                .any(shows)
                .then(|| format!("not tested: {}", why.brief()))
        }
        Err(_) => None,
    }
}

/// The differences of differences along these factors, each from its first level, at some levels of others. All are 0 if they do not interact.
fn differences(grid: &Grid, factors: &[usize], at: &Choice) -> Option<Vec<f64>> {
    let Some((&factor, rest)) = factors.split_first() else { return Some(vec![leading::mean(grid, at)?]) };
    // A covariate has no levels.
    let levels = grid.role.factors.get(factor)?.levels.len();
    let at_level = |level: usize| differences(grid, rest, &[at, &[(factor, level)]].concat());
    let first = at_level(0)?;
    let mut all = Vec::new();
    for level in 1..levels {
        all.extend(at_level(level)?.iter().zip(&first).map(|(own, first)| own - first));
    }
    Some(all)
}
