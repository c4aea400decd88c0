//! Contrasts of two levels: paired within sessions, and Welch's between them.

use super::analysis::{cells_of_test, test_of_change};
use super::design::Role;
use super::grid::{Adjusted, Grid};
use super::table::{BAND, Table, Value, row};
use super::words::joined;
use crate::stats::{self, EffectSize, Estimate, TTest, Undefined, groups};

/// A factor with more levels than this has each compared with the first only.
const MOST_LEVELS_FOR_ALL_PAIRS: usize = 6;

/// Which t test a contrast has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Paired,
    Welch,
    /// Between groups, by a regression on the covariates.
    Adjusted,
}

impl Kind {
    /// Its name in the column `test`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Paired => "paired",
            Self::Welch => "welch",
            Self::Adjusted => "adjusted",
        }
    }
}

/// Two levels of one factor, at a level of another or averaged over the others.
pub(super) struct Comparison {
    pub factor: usize,
    pub level: usize,
    pub baseline: usize,
    pub at: Vec<(usize, usize)>,
}

/// What a comparison finds among the players who have its cells.
pub(super) struct Contrast {
    kind: Kind,
    /// The sessions that it rests on.
    pub n: usize,
    /// How many of them have the baseline only, where sessions have one level each.
    pub n_baseline: Option<usize>,
    pub difference: Option<f64>,
    pub test: Result<TTest, Undefined>,
    /// d_z within sessions, and d between them.
    pub size: Option<EffectSize>,
}

impl Comparison {
    fn choices(&self) -> [Vec<(usize, usize)>; 2] {
        [self.level, self.baseline].map(|level| [&self.at, &[(self.factor, level)][..]].concat())
    }

    pub(super) fn contrast(&self, grid: &Grid) -> Contrast {
        let mut found =
            if grid.role.factors[self.factor].between { self.welch(grid) } else { self.paired(grid) };
        let cells = self.choices().map(|choice| grid.role.cells_with(&choice)).concat();
        found.test = found.test.map_err(|why| grid.reason(why, &cells));
        found
    }

    fn paired(&self, grid: &Grid) -> Contrast {
        let pairs: Vec<_> = grid.samples(&self.choices()).iter().map(|means| (means[0], means[1])).collect();
        let estimate = Estimate::of_differences(&pairs);
        let test = test_of_change(grid, estimate, 1.0);
        Contrast {
            kind: Kind::Paired,
            n: pairs.len(),
            n_baseline: None,
            difference: estimate.map(|it| it.mean),
            test,
            size: test.as_ref().ok().map(stats::effect_size),
        }
    }

    fn welch(&self, grid: &Grid) -> Contrast {
        let [level, baseline] = self.choices().map(|choice| grid.samples(&[choice]).concat());
        let both = Estimate::of(&level).zip(Estimate::of(&baseline));
        let mut test =
            both.ok_or(Undefined::TooFew).and_then(|(level, baseline)| groups::welch(level, baseline));
        if test.is_ok() && is_rounding(grid, level.iter().chain(&baseline).copied()) {
            test = Err(Undefined::Rounding);
        }
        Contrast {
            kind: Kind::Welch,
            n: level.len() + baseline.len(),
            n_baseline: Some(baseline.len()),
            difference: both.map(|(level, baseline)| level.mean - baseline.mean),
            test,
            size: both
                .filter(|_| test.is_ok())
                .and_then(|(level, baseline)| groups::cohens_d(level, baseline)),
        }
    }

    /// A contrast between sessions, at the same values of the covariates.
    fn adjusted(&self, grid: &Grid) -> Contrast {
        let [level, baseline] = self.choices().map(|choice| {
            let cells = grid.role.cells_with(&choice);
            let sessions = grid.matched(&cells, Adjusted::Yes).into_iter();
            sessions
                .filter_map(|session| Some((session.mean(&cells)?, session.covariates)))
                .collect::<Vec<_>>()
        });
        let mut found = groups::adjusted(&level, &baseline);
        if found.is_ok() && is_rounding(grid, level.iter().chain(&baseline).map(|(value, _)| *value)) {
            found = Err(Undefined::Rounding);
        }
        Contrast {
            kind: Kind::Adjusted,
            n: level.len() + baseline.len(),
            n_baseline: Some(baseline.len()),
            difference: found.ok().map(|(difference, _)| difference),
            test: found.map(|(_, test)| test),
            size: None,
        }
    }
}

/// Whether sessions' values differ by no more than their rounding.
fn is_rounding(grid: &Grid, values: impl Iterator<Item = f64>) -> bool {
    Estimate::of(&values.collect::<Vec<_>>())
        .and_then(|all| all.sd)
        .is_some_and(|sd| sd <= grid.metric.rounding())
}

/// The families within which Holm's correction applies: each factor's levels on average, and each of the first
/// two factors at every level of the other. Likewise each factor between sessions with each other one.
pub(super) fn families(role: &Role) -> Vec<(String, Vec<Comparison>)> {
    let family = |factor: usize, within: Option<usize>| {
        let count = role.factors[factor].levels.len();
        let baselines = if within.is_none() && count <= MOST_LEVELS_FOR_ALL_PAIRS { count } else { 1 };
        let mut comparisons = Vec::new();
        for at in role.split(within) {
            let pairs =
                (0..baselines).flat_map(|baseline| (baseline + 1..count).map(move |level| (level, baseline)));
            comparisons.extend(pairs.map(|(level, baseline)| Comparison {
                factor,
                level,
                baseline,
                at: at.clone(),
            }));
        }
        let within = within.map(|within| format!(" at each {}", role.factors[within].name));
        (role.factors[factor].name.clone() + &within.unwrap_or_default(), comparisons)
    };
    let mut families: Vec<_> = (0..role.factors.len()).map(|factor| family(factor, None)).collect();
    let first_two = role.view.first_chunk().map(|&[axis, lines]| [lines, axis]);
    let with_groups =
        (role.within()..role.factors.len()).flat_map(|group| (0..group).map(move |other| [group, other]));
    let others = with_groups.filter(|&[a, b]| ![Some([a, b]), Some([b, a])].contains(&first_two));
    for [one, other] in first_two.into_iter().chain(others) {
        families.extend([family(one, Some(other)), family(other, Some(one))]);
    }
    families
}

/// An effect size and the ends of its interval.
fn size_cells(size: Option<EffectSize>) -> Vec<Value> {
    row![size.map(|it| it.dz), size.map(|it| it.interval.low), size.map(|it| it.interval.high)]
}

/// What each comparison of a family finds, with its p after Holm's correction.
pub(super) fn corrected(
    grid: &Grid,
    comparisons: &[Comparison],
    find: fn(&Comparison, &Grid) -> Contrast,
) -> Vec<(Contrast, Option<f64>)> {
    let found: Vec<Contrast> = comparisons.iter().map(|comparison| find(comparison, grid)).collect();
    let chances: Vec<f64> = found.iter().filter_map(|contrast| Some(contrast.test.ok()?.p)).collect();
    let mut corrected = stats::holm(&chances).into_iter();
    let with_p = |contrast: Contrast| {
        let p_holm = if contrast.test.is_ok() { corrected.next() } else { None };
        (contrast, p_holm)
    };
    found.into_iter().map(with_p).collect()
}

/// One family's rows.
fn rows(
    grid: &Grid,
    family: &str,
    comparisons: &[Comparison],
    find: fn(&Comparison, &Grid) -> Contrast,
) -> Vec<Vec<Value>> {
    let mut rows = Vec::new();
    for (comparison, (contrast, p_holm)) in comparisons.iter().zip(corrected(grid, comparisons, find)) {
        let Contrast { kind, n, n_baseline, difference, test, size } = contrast;
        let factor = &grid.role.factors[comparison.factor];
        let (level, baseline) = (&*factor.levels[comparison.level], &*factor.levels[comparison.baseline]);
        let (dz, d) = if factor.between { (None, size) } else { (size, None) };
        let mut row = row![&*grid.metric.key, family, grid.role.describe(&comparison.at), level, baseline];
        row.extend(cells_of_test(n, difference, test.ok()));
        row.push(p_holm.map(Value::Probability).into());
        row.extend(size_cells(dz));
        row.push(test.err().map(|why| why.to_string()).into());
        if grid.role.has_groups() {
            row.extend(size_cells(d));
            row.push(n_baseline.into());
        }
        row.push(test.ok().map(|_| kind.name()).into());
        rows.push(row);
    }
    rows
}

pub(super) fn table(grid: &Grid) -> Table<'static> {
    let mut all = Vec::new();
    let mut columns = CONTRAST_COLUMNS.to_vec();
    for (family, comparisons) in families(grid.role) {
        all.extend(rows(grid, &family, &comparisons, Comparison::contrast));
        let between = comparisons.iter().all(|comparison| grid.role.factors[comparison.factor].between);
        if between && !grid.covariates.is_empty() {
            all.extend(rows(
                grid,
                &format!("{family}, adjusted for {}", joined(grid.covariates)),
                &comparisons,
                Comparison::adjusted,
            ));
        }
    }
    if grid.role.has_groups() {
        columns.extend([("d", "d"), ("d_low", "95% from"), ("d_high", "to"), ("n_baseline", "")]);
    }
    columns.push(("test", if grid.role.has_groups() { "Test" } else { "" }));
    Table { name: "contrasts", columns, rows: all }
}

const CONTRAST_COLUMNS: &[(&str, &str)] = &[
    ("measure", ""),
    ("family", BAND),
    ("at", "At"),
    ("level", "Level"),
    ("baseline", "Minus"),
    ("n", "n"),
    ("difference", "Difference"),
    ("ci_low", "95% from"),
    ("ci_high", "to"),
    ("t", "t"),
    ("df", ""),
    ("p", ""),
    ("p_holm", "p (Holm)"),
    ("dz", "dz"),
    ("dz_low", "95% from"),
    ("dz_high", "to"),
    ("note", "Not tested"),
];
