//! What a metric's figure shows, as one plain sentence.

use super::design::{CONDITION, Factor};
use super::grid::Grid;
use super::table::{p_value, rounded};
use super::words::{self, joined, with_unit};
use crate::counted::counted;
use crate::stats::{self, Effect};

/// A difference is called clear below this p.
const ALPHA: f64 = 0.05;
const MOST_LINES_TOLD: usize = 3;

/// A factor's level, and the metric's mean there.
#[derive(Clone, Copy)]
struct LevelMean {
    level: usize,
    mean: f64,
}

/// The sentence. Its means are those of the sessions that were tested, so that they and the p values agree.
pub fn sentence(grid: &Grid) -> String {
    if let Some(value) = grid.constant() {
        return format!("It was {} throughout.", amount(grid, value));
    }
    let effects = grid.effects();
    let compared = line_by_line(grid, effects).or_else(|| factor_by_factor(grid, effects));
    let Some(words) = compared.filter(|_| grid.full_count() > 0) else {
        return cell_by_cell(grid).unwrap_or_default();
    };
    match (grid.complete_count(), grid.sessions.len()) {
        (used, all) if used < all => {
            format!("In the {} of {all}, the {words}.", counted(used, "complete session"))
        }
        _ => format!("The {words}."),
    }
}

/// The lowest and the highest cell, from all the data, where factors cannot be compared as wholes.
fn cell_by_cell(grid: &Grid) -> Option<String> {
    let role = grid.role;
    let means = (0..role.cell_count()).filter_map(|cell| Some((cell, grid.mean(&role.choice(cell))?.mean)));
    let by_mean = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
    let (lowest, highest) = (means.clone().min_by(by_mean)?, means.max_by(by_mean)?);
    if role.factors.is_empty() {
        return Some(format!("The mean was {}.", amount(grid, lowest.1)));
    }
    let point = |(cell, mean): (usize, f64)| {
        let levels =
            role.choice(cell).into_iter().map(|(factor, level)| level_name(&role.factors[factor], level));
        format!("{} with {}", amount(grid, mean), joined(levels))
    };
    let range = if lowest.0 == highest.0 {
        format!("was {}", point(lowest))
    } else {
        format!("ranged from {} to {}", point(lowest), point(highest))
    };
    Some(format!("The mean {range}; no session has a value in every condition, so there is no ANOVA."))
}

/// Each line of the figure by its ends, where the lines differ so that their average would mislead.
fn line_by_line(grid: &Grid, effects: &[Effect]) -> Option<String> {
    let [axis, lines] = grid.role.view[..] else { return None };
    let (along, by) = (&grid.role.factors[axis], &grid.role.factors[lines]);
    let test = effects.iter().find(|effect| effect.factors == [0, 1])?.test.ok()?;
    if test.p_gg >= ALPHA || along.numbers.is_none() || by.levels.len() > MOST_LINES_TOLD {
        return None;
    }
    let courses = (0..by.levels.len()).map(|line| {
        let mean = |level| Some(amount(grid, stats::mean(grid.sample(&[(axis, level), (lines, line)]))?));
        let (first, last) = (mean(0)?, mean(along.levels.len() - 1)?);
        let course = if first == last {
            format!("began and ended at {first}")
        } else {
            format!("went from {first} to {last}")
        };
        Some(format!("{course} with {}", level_name(by, line)))
    });
    Some(format!(
        "effect of {} depended on {} ({}): between {} and {}, the mean {}",
        words::name(&along.name),
        words::name(&by.name),
        p_value(test.p_gg),
        along.wordings.first()?,
        along.wordings.last()?,
        joined(courses.collect::<Option<Vec<_>>>()?),
    ))
}

/// Each factor's effect, averaged over the others, and then which of them interact.
fn factor_by_factor(grid: &Grid, effects: &[Effect]) -> Option<String> {
    let main = grid.role.view.iter().filter_map(|&factor| {
        main_effect(grid, factor, effects.iter().find(|effect| effect.factors == [factor])?)
    });
    let main = Some(main.collect::<Vec<_>>().join("; it ")).filter(|main| !main.is_empty())?;
    let interactions = effects.iter().filter_map(|effect| interaction(grid, effect));
    Some([format!("mean {main}")].into_iter().chain(interactions).collect::<Vec<_>>().join("; "))
}

fn level_name(factor: &Factor, level: usize) -> String {
    let wording = &factor.wordings[level];
    if factor.name == CONDITION {
        wording.clone()
    } else {
        format!("{} {wording}", words::name(&factor.name))
    }
}

fn amount(grid: &Grid, value: f64) -> String {
    with_unit(&rounded(value), grid.metric.unit)
}

fn main_effect(grid: &Grid, index: usize, effect: &Effect) -> Option<String> {
    let factor = &grid.role.factors[index];
    let at = |level| Some(LevelMean { level, mean: stats::mean(grid.sample(&[(index, level)]))? });
    let means: Vec<LevelMean> = (0..factor.levels.len()).filter_map(at).collect();
    let [first, _, ..] = means[..] else { return None };
    let name = words::name(&factor.name);
    if means.iter().all(|other| rounded(other.mean) == rounded(first.mean)) {
        return Some(format!("was {} whatever the {name}", amount(grid, first.mean)));
    }
    let evidence = match effect.test {
        Ok(test) if test.p_gg >= ALPHA => format!(", which may be chance ({})", p_value(test.p_gg)),
        Ok(test) => format!(" ({})", p_value(test.p_gg)),
        Err(why) => format!(" (not tested: {})", why.brief()),
    };
    Some(pattern(grid, factor, &means)? + &evidence)
}

/// How the means differ between a factor's levels.
fn pattern(grid: &Grid, factor: &Factor, means: &[LevelMean]) -> Option<String> {
    let by_mean = |a: &&LevelMean, b: &&LevelMean| a.mean.total_cmp(&b.mean);
    let (lowest, highest) = (means.iter().min_by(by_mean)?, means.iter().max_by(by_mean)?);
    let name = words::name(&factor.name);
    let point = |at: &LevelMean| {
        let (amount, level) = (amount(grid, at.mean), &factor.wordings[at.level]);
        match factor.numbers {
            Some(_) => format!("{amount} at {level}"),
            None => format!("{amount} with {}", level_name(factor, at.level)),
        }
    };
    let (first, last) = (point(means.first()?), point(means.last()?));
    Some(match factor.numbers {
        Some(_) if means.is_sorted_by(|a, b| a.mean <= b.mean) => {
            format!("rose with {name}, from {first} to {last}")
        }
        Some(_) if means.is_sorted_by(|a, b| a.mean >= b.mean) => {
            format!("fell with {name}, from {first} to {last}")
        }
        Some(_) => {
            format!("varied with {name}, from a low of {} to a high of {}", point(lowest), point(highest))
        }
        None if means.len() == 2 => format!("was {first}, against {last}"),
        None => format!("ranged from {} to {}", point(lowest), point(highest)),
    })
}

fn interaction(grid: &Grid, effect: &Effect) -> Option<String> {
    let test = effect.test.ok().filter(|test| test.p_gg < ALPHA && effect.factors.len() > 1)?;
    let names = joined(effect.factors.iter().map(|&factor| words::name(grid.factor_name(factor))));
    Some(format!("the effects of {names} depended on each other ({})", p_value(test.p_gg)))
}
