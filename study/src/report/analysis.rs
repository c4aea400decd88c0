//! The means and tests of one metric, as tables.

use super::design::{Choice, Role};
use super::grid::Grid;
use super::table::{BAND, Table, Value, row};
use crate::stats::{self, Effect, Estimate, TTest, Trend, Undefined};

/// The one table whose file has a fixed set of columns.
pub const ANOVA: &str = "anova";
/// A factor with more levels than this has each compared with the first only.
const MOST_LEVELS_FOR_ALL_PAIRS: usize = 6;

/// The mean of each cell, from all the data.
pub fn means<'a>(grid: &Grid<'a>) -> Table<'a> {
    let factors = &grid.role.factors;
    let rows = (0..grid.role.cell_count()).map(|cell| {
        let choice = grid.role.choice(cell);
        let mean = grid.mean(&choice);
        let interval = test(mean).ok().map(|test| test.interval);
        let levels = choice.iter().map(|&(factor, level)| factors[factor].levels[level].as_str().into());
        let figures = row![
            mean.map_or(0, |mean| mean.n),
            mean.map(|mean| mean.mean),
            mean.and_then(|mean| mean.sd),
            mean.and_then(|mean| mean.se()),
            interval.map(|interval| interval.low),
            interval.map(|interval| interval.high),
        ];
        [row![&*grid.metric.key], levels.collect(), figures].concat()
    });
    let mut columns = vec![("measure", "")];
    columns.extend(factors.iter().map(|factor| (&*factor.name, &*factor.name)));
    columns.extend([("n", "n"), ("mean", "Mean"), ("sd", "SD"), ("se", "SE")]);
    columns.extend([("ci_low", "95% from"), ("ci_high", "to")]);
    Table { name: "means", columns, rows: rows.collect() }
}

/// The ANOVA of the sessions that have every cell.
pub fn effects(grid: &Grid) -> Vec<Effect> {
    let levels: Vec<usize> = grid.role.factors.iter().map(|factor| factor.levels.len()).collect();
    stats::anova(&levels, &grid.full_rows())
}

/// An effect's name. One that an earlier role has too is marked with this role's first seat, as plans mark
/// a seat's own value.
pub fn effect_name(role: &Role, earlier: &[&Role], effect: &Effect) -> String {
    let names: Vec<&str> = effect.factors.iter().map(|&factor| role.factors[factor].name.as_str()).collect();
    let has_all =
        |role: &&Role| names.iter().all(|name| role.factors.iter().any(|factor| factor.name == *name));
    let mark = if earlier.iter().any(has_all) { format!("p{}.", role.seats[0] + 1) } else { String::new() };
    names.iter().map(|name| format!("{mark}{name}")).collect::<Vec<_>>().join(" * ")
}

/// The ANOVA, as a table.
pub fn anova(grid: &Grid, earlier: &[&Role]) -> Table<'static> {
    let rows = effects(grid).into_iter().map(|effect| {
        let test = effect.test.ok();
        row![
            &*grid.metric.key,
            effect_name(grid.role, earlier, &effect),
            test.map(|test| test.df1),
            test.map(|test| test.df2),
            test.map(|test| test.f),
            test.map(|test| Value::Chance(test.p)),
            test.map(|test| test.epsilon),
            test.map(|test| Value::Chance(test.p_gg)),
            test.map(|test| test.eta2_partial),
            effect.test.err().map(|why| why.to_string()),
        ]
    });
    Table { rows: rows.collect(), ..empty_anova() }
}

/// The ANOVA table with no rows.
pub fn empty_anova() -> Table<'static> {
    let columns = vec![
        ("measure", ""),
        ("effect", "Effect"),
        ("df1", "df₁"),
        ("df2", "df₂"),
        ("f", "F"),
        ("p", "p"),
        ("epsilon", "ε"),
        ("p_gg", "p (GG)"),
        ("eta2_partial", "Partial η²"),
        ("", "Not tested"),
    ];
    Table { name: ANOVA, columns, rows: Vec::new() }
}

/// The sessions that lack cells.
pub fn missing(grid: &Grid) -> Table<'static> {
    let rows = grid.missing().into_iter().map(|(session, cells)| {
        let names: Vec<_> = cells.iter().map(|&cell| grid.role.describe(&grid.role.choice(cell))).collect();
        let names = if cells.len() == grid.role.cell_count() { "all".into() } else { names.join("; ") };
        row![&*grid.metric.key, session, cells.len(), names]
    });
    let columns = vec![("measure", ""), ("session", "Session"), ("count", "Cells"), ("cells", "Missing")];
    Table { name: "missing_cells", columns, rows: rows.collect() }
}

/// Two levels of one factor, at a level of another or averaged over the others.
pub struct Comparison {
    pub factor: usize,
    pub level: usize,
    pub baseline: usize,
    pub at: Vec<(usize, usize)>,
}

impl Comparison {
    /// The complete sessions' mean difference.
    pub fn estimate(&self, grid: &Grid) -> Option<Estimate> {
        let with = |level: usize| [&self.at, &[(self.factor, level)][..]].concat();
        Estimate::of_differences(&grid.pairs(&with(self.level), &with(self.baseline)))
    }
}

/// The families within which Holm's correction applies: each factor's levels on average, and each of the first
/// two factors at every level of the other.
pub fn families(role: &Role) -> Vec<(String, Vec<Comparison>)> {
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
    if let [axis, lines, ..] = role.view[..] {
        families.extend([family(lines, Some(axis)), family(axis, Some(lines))]);
    }
    families
}

/// The test of an estimate that may not exist.
pub fn test(estimate: Option<Estimate>) -> Result<TTest, Undefined> {
    estimate.ok_or(Undefined::TooFew)?.test()
}

/// n, the mean, its interval, t, df and p.
pub fn test_cells(estimate: Option<Estimate>) -> Vec<Value> {
    let test = test(estimate).ok();
    row![
        estimate.map_or(0, |estimate| estimate.n),
        estimate.map(|estimate| estimate.mean),
        test.map(|test| test.interval.low),
        test.map(|test| test.interval.high),
        test.map(|test| test.t),
        test.map(|test| test.df),
        test.map(|test| Value::Chance(test.p)),
    ]
}

/// Paired contrasts.
pub fn contrasts(grid: &Grid) -> Table<'static> {
    let mut rows = Vec::new();
    for (family, comparisons) in families(grid.role) {
        let estimates: Vec<_> = comparisons.iter().map(|comparison| comparison.estimate(grid)).collect();
        let chances: Vec<f64> =
            estimates.iter().filter_map(|&estimate| Some(test(estimate).ok()?.p)).collect();
        let mut adjusted = stats::holm(&chances).into_iter();
        for (comparison, estimate) in comparisons.iter().zip(estimates) {
            let (test, levels) = (test(estimate), &grid.role.factors[comparison.factor].levels);
            let size = test.as_ref().ok().map(stats::effect_size);
            let (level, baseline) = (&*levels[comparison.level], &*levels[comparison.baseline]);
            let head = row![&*grid.metric.key, &*family, grid.role.describe(&comparison.at), level, baseline];
            let tail = row![
                test.ok().and_then(|_| adjusted.next()).map(Value::Chance),
                size.map(|size| size.dz),
                size.map(|size| size.interval.low),
                size.map(|size| size.interval.high),
                test.err().map(|why| why.to_string()),
            ];
            rows.push([head, test_cells(estimate), tail].concat());
        }
    }
    Table { name: "contrasts", columns: CONTRAST_COLUMNS.into(), rows }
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

/// The complete sessions' trend along a numeric factor, whose values are divided by `per`.
pub fn trend(grid: &Grid, factor: usize, at: &Choice, per: f64) -> Option<Trend> {
    let mut sessions: Vec<Vec<(f64, f64)>> = Vec::new();
    for (level, x) in grid.role.factors[factor].numbers.as_ref()?.iter().enumerate() {
        let sample = grid.sample(&[at, &[(factor, level)]].concat());
        sessions.resize(sessions.len().max(sample.len()), Vec::new());
        sessions.iter_mut().zip(sample).for_each(|(points, y)| points.push((x / per, y)));
    }
    stats::trend(&sessions)
}

/// The slope along each numeric factor, at each level of the factor beside it in figures.
pub fn slopes(grid: &Grid) -> Table<'static> {
    let (role, mut rows) = (grid.role, Vec::new());
    for (index, factor) in role.factors.iter().enumerate().filter(|(_, factor)| factor.numbers.is_some()) {
        let per = if factor.unit == "ms" { 100.0 } else { 1.0 };
        for at in role.split(role.view.iter().copied().find(|&other| other != index)) {
            let trend = trend(grid, index, &at, per);
            let slope = trend.map(|trend| trend.slope);
            let unit = format!("{per} {}", factor.unit);
            // A level that no session has narrows the range, and such slopes must not pass for the others' equals.
            let held = |&level: &usize| !grid.sample(&[&at[..], &[(index, level)]].concat()).is_empty();
            let held: Vec<&str> =
                (0..factor.levels.len()).filter(held).map(|level| &*factor.levels[level]).collect();
            let over = held.first().zip(held.last()).map(|(first, last)| format!("{first} to {last}"));
            let head = row![&*grid.metric.key, &*factor.name, over, role.describe(&at), unit.trim()];
            let tail = row![trend.map(|trend| trend.intercept), test(slope).err().map(|why| why.to_string())];
            rows.push([head, test_cells(slope), tail].concat());
        }
    }
    let columns = vec![
        ("measure", ""),
        ("factor", "Against"),
        ("over", "Over"),
        ("at", "At"),
        ("per", "Per"),
        ("n", "n"),
        ("slope", "Slope"),
        ("ci_low", "95% from"),
        ("ci_high", "to"),
        ("t", "t"),
        ("df", ""),
        ("p", "p"),
        ("intercept", "Intercept"),
        ("note", "Not tested"),
    ];
    Table { name: "slopes", columns, rows }
}
