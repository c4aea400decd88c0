//! The means and tests of one metric, as tables.

use super::design::{Choice, Role};
use super::grid::Grid;
use super::table::{BAND, Table, Value, row};
use crate::stats::{self, Estimate, TTest, Trend, Undefined};

/// The one table whose file has a fixed set of columns.
pub(super) const ANOVA: &str = "anova";

/// The mean of each cell from all the data, and as its figure shows it.
pub(super) fn means<'a>(grid: &Grid<'a>) -> Table<'a> {
    let factors = &grid.role.factors;
    let rows = (0..grid.role.cell_count()).map(|cell| {
        let choice = grid.role.choice(cell);
        let mean = grid.mean_of_all(cell);
        let shown = grid.mean(&choice);
        let interval = test(mean).ok().map(|test| test.interval);
        let levels = choice.iter().map(|&(factor, level)| factors[factor].levels[level].as_str().into());
        let numbers = row![
            mean.map_or(0, |mean| mean.n),
            mean.map(|mean| mean.mean),
            mean.and_then(|mean| mean.sd),
            mean.and_then(|mean| mean.se()),
            interval.map(|interval| interval.low),
            interval.map(|interval| interval.high),
            shown.map(|mean| mean.n),
            shown.map(|mean| mean.mean),
            shown.and_then(|mean| mean.se),
            shown.and_then(|mean| Some(mean.mean - mean.reach?)),
            shown.and_then(|mean| Some(mean.mean + mean.reach?)),
        ];
        [row![&*grid.metric.key], levels.collect(), numbers].concat()
    });
    let mut columns = vec![("measure", "")];
    columns.extend(factors.iter().map(|factor| (&*factor.name, &*factor.name)));
    columns.extend([("n", "n"), ("mean", "Mean"), ("sd", "SD"), ("se", "SE")]);
    columns.extend([("ci_low", "95% from"), ("ci_high", "to")]);
    let differs = |cell: usize| {
        grid.mean_of_all(cell).map(|it| (it.n, it.mean))
            != grid.mean(&grid.role.choice(cell)).map(|it| (it.n, it.mean))
    };
    let headings = if (0..grid.role.cell_count()).any(differs) {
        ["n in the figure", "Mean there", "SE there"]
    } else {
        [""; 3]
    };
    columns.extend(["figure_n", "figure_mean", "figure_se"].into_iter().zip(headings));
    columns.extend([("figure_low", ""), ("figure_high", "")]);
    Table { name: "means", columns, rows: rows.collect() }
}

/// Each condition's mean and SD of these metrics, over sessions and from all the data. A session has the value that tests take.
pub(super) fn descriptives(grids: &[&Grid]) -> Table<'static> {
    let mut rows = Vec::new();
    for grid in grids {
        for cell in 0..grid.role.cell_count() {
            let Some(mean) = grid.mean_of_all_players(cell) else { continue };
            let choice = grid.role.choice(cell);
            let interval = mean.test().ok().map(|test| test.interval);
            let names = row![
                &*grid.metric.key,
                &*grid.metric.title,
                grid.role.describe(&choice),
                grid.role.title(&choice)
            ];
            let numbers =
                row![mean.n, mean.mean, mean.sd, interval.map(|it| it.low), interval.map(|it| it.high)];
            rows.push([names, numbers].concat());
        }
    }
    let mut columns = vec![
        ("measure", ""),
        ("", BAND),
        ("at", ""),
        ("", "Condition"),
        ("n", "n"),
        ("mean", "M"),
        ("sd", "SD"),
    ];
    columns.extend([("ci_low", "95% from"), ("ci_high", "to")]);
    Table { name: "descriptives", columns, rows }
}

/// The means that the ANOVA and the model test, and the findings quote: of each factor's levels and, if there are just two
/// factors, of each cell.
pub(super) fn marginal_means(grid: &Grid) -> Table<'static> {
    let role = grid.role;
    let mut choices: Vec<_> = (0..role.factors.len()).flat_map(|factor| role.split(Some(factor))).collect();
    if role.factors.len() == 2 {
        choices.extend((0..role.cell_count()).map(|cell| role.choice(cell)));
    }
    let rows = choices.iter().filter_map(|choice| {
        let names: Vec<&str> = choice.iter().map(|&(factor, _)| grid.factor_name(factor)).collect();
        let of_anova = grid.marginal_mean(choice);
        let of_model = grid.model().and_then(|model| Some(model.as_ref().ok()?.mean(role, choice).value));
        of_anova.or(of_model)?;
        Some(row![&*grid.metric.key, names.join(" * "), role.describe(choice), of_anova, of_model])
    });
    let columns =
        vec![("measure", ""), ("effect", ""), ("at", "At"), ("mean", "ANOVA"), ("model_mean", "Mixed model")];
    Table { name: "marginal_means", columns, rows: rows.collect() }
}

/// What a role's ANOVA is called.
pub(super) fn kind_of_anova(role: &Role) -> &'static str {
    if role.within() == 0 {
        "Between-groups ANOVA"
    } else if role.has_groups() {
        "Mixed ANOVA"
    } else {
        "Repeated-measures ANOVA"
    }
}

/// An effect's name. One that an earlier role has too is marked with this role's first seat, as plans mark
/// a seat's own value.
pub(super) fn effect_name(grid: &Grid, earlier: &[&Role], factors: &[usize]) -> String {
    let role = grid.role;
    let names: Vec<&str> = factors.iter().map(|&factor| grid.factor_name(factor)).collect();
    let has = |role: &Role, name: &str| {
        grid.covariates.iter().any(|own| own == name) || role.factors.iter().any(|factor| factor.name == name)
    };
    let has_all = |role: &&Role| names.iter().all(|name| has(role, name));
    let mark = if earlier.iter().any(has_all) { format!("p{}.", role.seats[0] + 1) } else { String::new() };
    names.iter().map(|name| format!("{mark}{name}")).collect::<Vec<_>>().join(" * ")
}

/// The ANOVA, as a table.
pub(super) fn anova(grid: &Grid, earlier: &[&Role]) -> Table<'static> {
    let rows = grid.effects().iter().map(|effect| {
        let test = effect.test.ok();
        row![
            &*grid.metric.key,
            effect_name(grid, earlier, &effect.factors),
            test.map(|test| test.df1),
            test.map(|test| test.df2),
            test.map(|test| test.f),
            test.map(|test| Value::Probability(test.p)),
            test.map(|test| test.epsilon),
            test.map(|test| Value::Probability(test.p_gg)),
            test.map(|test| test.eta2_partial),
            effect.test.err().map(|why| match why {
                Undefined::TooFew if grid.role.has_groups() || !grid.covariates.is_empty() => {
                    "too little data: it takes a complete session in every group, and more than the model has terms".into()
                }
                why => why.to_string(),
            }),
        ]
    });
    Table { rows: rows.collect(), ..empty_anova() }
}

/// The ANOVA table with no rows.
pub(super) fn empty_anova() -> Table<'static> {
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

/// The players who lack cells.
pub(super) fn missing(grid: &Grid) -> Table<'static> {
    let rows = grid.missing().into_iter().map(|(session, participant, cells)| {
        let names: Vec<_> = cells.iter().map(|&cell| grid.role.describe(&grid.role.choice(cell))).collect();
        let names = if cells.len() == grid.role.cell_count() { "all".into() } else { names.join("; ") };
        row![&*grid.metric.key, session, cells.len(), names, participant]
    });
    let columns = vec![
        ("measure", ""),
        ("session", "Session"),
        ("count", "Cells"),
        ("cells", "Missing"),
        ("participant", "Participant"),
    ];
    Table { name: "missing_cells", columns, rows: rows.collect() }
}

/// The test of an estimate that may not exist.
pub(super) fn test(estimate: Option<Estimate>) -> Result<TTest, Undefined> {
    estimate.ok_or(Undefined::TooFew)?.test()
}

/// n, the mean, its interval, t, df and p.
pub(super) fn test_cells(estimate: Option<Estimate>) -> Vec<Value> {
    cells_of_test(
        estimate.map_or(0, |estimate| estimate.n),
        estimate.map(|estimate| estimate.mean),
        test(estimate).ok(),
    )
}

/// As [`test_cells`], from its parts.
pub(super) fn cells_of_test(n: usize, mean: Option<f64>, test: Option<TTest>) -> Vec<Value> {
    row![
        n,
        mean,
        test.map(|test| test.interval.low),
        test.map(|test| test.interval.high),
        test.map(|test| test.t),
        test.map(|test| test.df),
        test.map(|test| Value::Probability(test.p)),
    ]
}

/// The test of a change in a grid's metric, unless its spread is within the metric's rounding.
/// The estimate is per `span` of the change.
pub(super) fn test_of_change(grid: &Grid, estimate: Option<Estimate>, span: f64) -> Result<TTest, Undefined> {
    let tested = test(estimate)?;
    let (size, sd) = estimate.map_or((0.0, 0.0), |it| (span * it.mean, span * it.sd.unwrap_or(0.0)));
    // Each of the two values that differ was rounded.
    let rounding = 2.0 * grid.metric.rounding();
    if size.hypot(sd) <= rounding {
        Err(Undefined::Rounding)
    } else if sd <= rounding {
        Err(Undefined::NoVariance)
    } else {
        Ok(tested)
    }
}

/// The levels of a factor that can be compared, at some levels of the others.
fn usable_levels(grid: &Grid, factor: usize, at: &Choice) -> Vec<usize> {
    let is_usable = |&level: &usize| !grid.samples(&[[at, &[(factor, level)]].concat()]).is_empty();
    (0..grid.role.factors[factor].levels.len()).filter(is_usable).collect()
}

/// The trend along a numeric factor within sessions, whose values are divided by `per`. It is of the players who
/// have every usable level.
pub(super) fn trend(grid: &Grid, factor: usize, at: &Choice, per: f64) -> Option<Trend> {
    let numbers = grid.role.factors[factor].numbers.as_ref().filter(|_| factor < grid.role.within())?;
    let levels = usable_levels(grid, factor, at);
    let choices: Vec<_> = levels.iter().map(|&level| [at, &[(factor, level)]].concat()).collect();
    let points = |values: Vec<f64>| levels.iter().map(|&level| numbers[level] / per).zip(values).collect();
    stats::trend(&grid.samples(&choices).into_iter().map(points).collect::<Vec<_>>())
}

/// The slope along each numeric factor, at each level of the factor beside it in figures.
pub(super) fn slopes(grid: &Grid) -> Table<'static> {
    let role = grid.role;
    let mut rows = Vec::new();
    for (index, factor) in
        role.factors.iter().enumerate().filter(|(_, factor)| factor.numbers.is_some() && !factor.between)
    {
        let per = if factor.unit == "ms" { 100.0 } else { 1.0 };
        for at in role.split(role.view.iter().copied().find(|&other| other != index)) {
            let trend = trend(grid, index, &at, per);
            let slope = trend.map(|trend| trend.slope);
            let unit = format!("{per} {}", factor.unit);
            // A level that no session has narrows the range, and such slopes must not pass for the others' equals.
            let levels = usable_levels(grid, index, &at);
            let ends = levels.first().copied().zip(levels.last().copied());
            let over =
                ends.map(|(first, last)| format!("{} to {}", factor.levels[first], factor.levels[last]));
            let span = ends
                .zip(factor.numbers.as_ref())
                .map_or(0.0, |((first, last), x)| (x[last] - x[first]) / per);
            let test =
                test_of_change(grid, slope, span).map_err(|why| grid.reason(why, &role.cells_with(&at)));
            let head = row![&*grid.metric.key, &*factor.name, over, role.describe(&at), unit.trim()];
            let middle = cells_of_test(slope.map_or(0, |it| it.n), slope.map(|it| it.mean), test.ok());
            let tail = row![trend.map(|trend| trend.intercept), test.err().map(|why| why.to_string())];
            rows.push([head, middle, tail].concat());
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
