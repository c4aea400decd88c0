//! The mixed models as tables: their tests, and the data and the formula from which lme4 fits them again.

use std::collections::BTreeMap;

use super::analysis::effect_name;
use super::design::{Role, distinct};
use super::grid::Grid;
use super::group::Group;
use super::model::{Fitted, levels_as_numbers};
use super::table::{Table, Value, row};
use crate::stats::mixed::{RandomEffect, Unit};

const SESSION: &str = "session";
const PERSON: &str = "person";

/// The column of a factor's standardised scores, or of a standardised covariate.
pub(super) fn standardised(name: &str) -> String {
    format!("{name}_z")
}

/// A column's name in a formula.
fn quoted(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain { name.into() } else { format!("`{name}`") }
}

fn random_term(role: &Role, effect: &RandomEffect) -> String {
    let unit = if effect.unit == Unit::Person { PERSON } else { SESSION };
    let by = effect.by.iter().map(|&factor| format!(":{}", quoted(&role.factors[factor].name)));
    let slope =
        effect.slope.map(|factor| format!("0 + {}", quoted(&standardised(&role.factors[factor].name))));
    format!("({} | {unit}{})", slope.unwrap_or("1".into()), by.collect::<String>())
}

/// The model as lme4 writes it.
pub(super) fn formula(grid: &Grid, fitted: &Fitted) -> String {
    let factors = grid.role.factors.iter().map(|factor| match levels_as_numbers(factor) {
        Some(_) => format!("factor({})", quoted(&factor.name)),
        None => quoted(&factor.name),
    });
    let mut terms = vec![factors.collect::<Vec<_>>().join(" * ")];
    terms.extend(grid.covariates.iter().map(|name| quoted(&standardised(name))));
    terms.extend(fitted.model.random.iter().map(|effect| random_term(grid.role, effect)));
    format!("{} ~ {}", quoted(&grid.metric.key), terms.join(" + "))
}

/// A grid's tests, or one row that says why it has none. It is empty for a metric that gets no model.
pub(super) fn tests(grid: &Grid, earlier: &[&Role]) -> Table<'static> {
    let key = &*grid.metric.key;
    let rows = match grid.model() {
        None => Vec::new(),
        Some(Err(why)) => vec![[row![key], vec![Value::Empty; 7], row![why.to_string()]].concat()],
        Some(Ok(fitted)) => {
            let rows = fitted.model.effects.iter().map(|effect| {
                let test = effect.test.ok();
                row![
                    key,
                    effect_name(grid, earlier, &effect.factors),
                    test.map(|test| test.df1),
                    test.map(|test| test.df2),
                    test.map(|test| test.f),
                    test.map(|test| Value::Probability(test.p)),
                    fitted.people,
                    formula(grid, fitted),
                    effect.test.err().map(|why| why.to_string()),
                ]
            });
            rows.collect()
        }
    };
    let columns = vec![
        ("measure", ""),
        ("effect", "Effect"),
        ("df1", "df₁"),
        ("df2", "df₂"),
        ("f", "F"),
        ("p", "p"),
        ("people", ""),
        ("formula", ""),
        ("note", "Not tested"),
    ];
    Table { name: "model", columns, rows }
}

/// What the models of one role were fitted to: a row for each person in each cell, and a column for each measure.
#[derive(Default)]
pub(super) struct Data {
    /// Those that say whose a row is and where, and then the measures.
    places: Vec<String>,
    measures: Vec<String>,
    /// By the number of their person, and their cells in the columns of `places`.
    rows: BTreeMap<(usize, Vec<String>), BTreeMap<String, Value>>,
}

impl Data {
    pub(super) fn of(group: &Group, grids: &[Grid]) -> Self {
        let mut data = Self::default();
        // Sessions and people are numbered, since a report is passed around.
        let mut sessions = BTreeMap::<&str, usize>::new();
        let mut people = BTreeMap::<(&str, &str), usize>::new();
        for grid in grids.iter().filter(|grid| group.shows_each_value(grid.metric)) {
            let Some(Ok(fitted)) = grid.model() else { continue };
            data.measures.push(grid.metric.key.clone());
            let sloped = distinct(fitted.model.random.iter().filter_map(|effect| effect.slope));
            for part in &fitted.parts {
                let next = sessions.len() + 1;
                let session = *sessions.entry(&part.label).or_insert(next);
                for (observation, id) in part.session.observations.iter().zip(&part.ids) {
                    let next = people.len() + 1;
                    let person = *people.entry((&part.label, id)).or_insert(next);
                    let mut place =
                        vec![(SESSION.to_string(), Value::from(session)), (PERSON.into(), person.into())];
                    place.extend(levels(grid, fitted, &sloped, observation.cell));
                    let covariates = grid.covariates.iter().zip(&part.session.covariates);
                    place.extend(covariates.map(|(name, &value)| (standardised(name), value.into())));
                    data.row(person, place).insert(grid.metric.key.clone(), observation.value.into());
                }
            }
        }
        data
    }

    fn row(&mut self, person: usize, place: Vec<(String, Value)>) -> &mut BTreeMap<String, Value> {
        for (name, _) in &place {
            if !self.places.contains(name) {
                self.places.push(name.clone());
            }
        }
        let key = place.iter().map(|(name, value)| format!("{name}={}", value.exact())).collect();
        self.rows.entry((person, key)).or_insert_with(|| place.into_iter().collect())
    }

    pub(super) fn table(&self, name: &'static str) -> Table<'_> {
        let names = || self.places.iter().chain(&self.measures);
        let cells =
            |row: &BTreeMap<String, Value>| names().map(|name| row.get(name).cloned().into()).collect();
        Table {
            name,
            columns: names().map(|name| (&**name, "")).collect(),
            rows: self.rows.values().map(cells).collect(),
        }
    }
}

/// A cell's level of each factor, and its score for each of the `sloped` ones.
fn levels(grid: &Grid, fitted: &Fitted, sloped: &[usize], cell: usize) -> Vec<(String, Value)> {
    let factors = &grid.role.factors;
    let level = |(factor, level): (usize, usize)| {
        (factors[factor].name.clone(), factors[factor].levels[level].clone().into())
    };
    let score =
        |&factor: &usize| (standardised(&factors[factor].name), fitted.layout.score(cell, factor).into());
    grid.role.choice(cell).into_iter().map(level).chain(sloped.iter().map(score)).collect()
}
