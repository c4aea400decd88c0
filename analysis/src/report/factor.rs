//! A plan's factors, found in its resolved conditions, so that the report needs to know no plan.

use std::collections::BTreeSet;

use snapback_shared::settings::{Domain, NAME, Property, Settings};
use snapback_study::plan::Condition;

use super::design::distinct;
use super::words::{self, PARTNER, Words};
use crate::stats;

/// The factor that stands for settings which vary together or are not fully crossed.
pub(super) const CONDITION: &str = "condition";
/// The level of that factor which is the same as a round that the plan declares the reference.
pub(super) const HIDDEN_REFERENCE: &str = "hidden reference";

/// Something that the plan varies.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Factor {
    /// A setting's key, `label_NAME`, `param_KEY`, `visit`, `q_ID`, `partner_KEY` or [`CONDITION`].
    pub name: String,
    /// Its name for a sentence.
    pub words: String,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// The settings that it stands for, named as factors are.
    pub settings: Vec<String>,
    /// Its levels. The first is the baseline.
    pub levels: Vec<String>,
    /// Its levels for a sentence.
    pub wordings: Vec<String>,
    /// If its levels are the plan's names for its rounds, what each stands for, in words.
    pub definitions: Vec<String>,
    /// The levels as rising numbers, if they are quantities.
    pub numbers: Option<Vec<f64>>,
    /// The mean latency at each level, if that differs between them.
    pub latencies: Option<Vec<f64>>,
    /// Whether a session has only one of its levels.
    pub between: bool,
}

/// A setting or a label as one seat meets it: its own value, or that of the other seats.
#[derive(Clone)]
pub(super) struct Variable {
    property: Property,
    partner: bool,
}

/// A variable, with its value for each of a role's seats in each condition.
#[derive(Clone)]
pub(super) struct Column {
    pub variable: Variable,
    pub values: Vec<String>,
}

impl Variable {
    fn name(&self) -> String {
        format!("{}{}", if self.partner { PARTNER } else { "" }, self.property.column())
    }

    pub(super) fn value(&self, condition: &[Settings], seat: usize) -> String {
        let seats = condition.iter().enumerate().filter(|(other, _)| (*other != seat) == self.partner);
        let mut values = distinct(seats.map(|(_, settings)| self.property.value(settings)));
        values.sort();
        values.join(" / ")
    }
}

impl Factor {
    /// Its name for an axis or a legend.
    pub(super) fn label(&self) -> String {
        let words = words::capitalised(&self.words);
        if self.unit.is_empty() { words } else { format!("{words} ({})", self.unit) }
    }

    /// Its levels beside that label.
    pub(super) fn captions(&self) -> Vec<String> {
        if self.numbers.is_some() {
            return self.levels.clone();
        }
        self.wordings.iter().map(|words| words.replace(['“', '”'], "")).collect()
    }

    /// That of the answers to a background question, whose column has this name.
    pub(super) fn of_answers(name: &str, levels: Vec<String>) -> Self {
        Self {
            name: name.into(),
            words: words::of_answer(name),
            unit: "",
            settings: vec![name.into()],
            wordings: levels.iter().map(|level| format!("“{level}”")).collect(),
            levels,
            definitions: Vec::new(),
            numbers: None,
            latencies: None,
            between: true,
        }
    }

    /// One of its levels for a sentence, as in "added latency 200 ms".
    pub(super) fn at(&self, level: usize) -> String {
        let wording = &self.wordings[level];
        if self.name == CONDITION { wording.clone() } else { format!("{} {wording}", self.words) }
    }

    /// Whether it is this setting, for the player or for the partner.
    pub(super) fn is(&self, key: &str) -> bool {
        self.name.strip_prefix(PARTNER).unwrap_or(&self.name) == key
    }

    /// Finds the latency of each level. `values` has the level in each row of the columns.
    pub(super) fn take_latencies(&mut self, values: &[String], columns: &[Column]) {
        let Some(latency) = columns.iter().find(|column| column.variable.name() == "latency_ms") else {
            return;
        };
        let at = |level: &String| {
            let rows = values.iter().zip(&latency.values).filter(|(own, _)| *own == level);
            stats::mean(rows.filter_map(|(_, ms)| ms.parse().ok()))
        };
        self.latencies =
            self.levels.iter().map(at).collect::<Option<Vec<f64>>>().filter(|all| distinct(all).len() > 1);
    }

    fn of_column(column: &Column, words: Words) -> Self {
        let Column { variable, values } = column;
        let mut levels = distinct(values.iter().cloned());
        variable.property.sort(&mut levels);
        let setting = variable.property.setting();
        let is_quantity = variable.property.is_param()
            || setting.is_some_and(|setting| {
                matches!((setting.domain)(), Domain::Number(_))
                    && !(setting.is_unlimited_at_zero() && levels[0] == "0")
            });
        let numbers =
            levels.iter().map(|level| level.parse().ok()).collect::<Option<_>>().filter(|_| is_quantity);
        let wordings = levels.iter().map(|level| words::value(variable.property.key(), level)).collect();
        let name = variable.name();
        let unit = setting.map_or("", |setting| setting.unit);
        Self {
            settings: vec![name.clone()],
            words: words.name(&name),
            name,
            unit,
            levels,
            wordings,
            definitions: Vec::new(),
            numbers,
            latencies: None,
            between: false,
        }
    }

    /// The rounds' names, which stand for the columns that follow from them.
    fn of_names(names: &Column, followers: &[&Column], words: Words) -> Self {
        let plain = Self::of_column(names, words);
        let first_row = |level: &String| names.values.iter().take_while(|name| *name != level).count();
        Self {
            name: CONDITION.into(),
            words: CONDITION.into(),
            settings: followers.iter().map(|column| column.variable.name()).collect(),
            wordings: plain.levels.iter().map(|level| format!("“{level}”")).collect(),
            definitions: plain
                .levels
                .iter()
                .map(|level| label(followers, first_row(level), words).1)
                .collect(),
            ..plain
        }
    }
}

/// The settings that differ anywhere, and the partner's side of those that differ between seats.
pub(super) fn variables(conditions: &[Condition]) -> Vec<Variable> {
    let mut variables = Vec::new();
    for property in Property::all(conditions.iter().flatten()) {
        let values = conditions
            .iter()
            .map(|seats| distinct(seats.iter().map(|seat| property.value(seat))))
            .collect::<Vec<_>>();
        let per_seat = values.iter().any(|values| values.len() > 1);
        if per_seat || distinct(&values).len() > 1 {
            variables.push(Variable { property: property.clone(), partner: false });
        }
        if per_seat {
            variables.push(Variable { property, partner: true });
        }
    }
    variables
}

/// How many different rows these columns have.
fn combinations<'a>(columns: impl Iterator<Item = &'a Column> + Clone) -> usize {
    let rows = columns.clone().next().map_or(1, |column| column.values.len());
    let row = |at: usize| columns.clone().map(|column| &column.values[at]).collect::<Vec<_>>();
    (0..rows).map(row).collect::<BTreeSet<_>>().len()
}

/// Each column that is crossed with all the others is a factor. The rest together are one more, as are those that
/// follow from the rounds' names.
/// Each comes with its level in each row.
pub(super) fn factorise(mut columns: Vec<Column>, words: Words) -> Vec<(Factor, Vec<String>)> {
    let count = |column: &Column| combinations([column].into_iter());
    let presets: Vec<Column> =
        columns.iter().filter(|column| column.variable.property.key() == "network").cloned().collect();
    let follows_preset = |column: &Column| {
        column.variable.property.setting().is_some_and(|setting| setting.traits.in_preset)
            && presets.iter().any(|preset| {
                preset.variable.partner == column.variable.partner
                    && combinations([preset, column].into_iter()) == count(preset)
            })
    };
    columns.retain(|column| count(column) > 1 && !follows_preset(column));
    let is_names = |column: &Column| column.variable.property.key() == NAME;
    let names = columns.iter().find(|column| is_names(column)).cloned();
    let follows_name = |column: &mut Column| {
        !is_names(column)
            && names.as_ref().is_some_and(|names| combinations([names, &*column].into_iter()) == count(names))
    };
    let followers: Vec<Column> = columns.extract_if(.., follows_name).collect();
    let of_column = |column: &Column| {
        if is_names(column) {
            Factor::of_names(column, &Vec::from_iter(&followers), words)
        } else {
            Factor::of_column(column, words)
        }
    };
    let cells = combinations(columns.iter());
    let (crossed, rest): (Vec<&Column>, Vec<&Column>) = columns.iter().partition(|&column| {
        count(column) * combinations(columns.iter().filter(|&other| !std::ptr::eq(other, column))) == cells
    });
    let mut factors: Vec<_> =
        crossed.iter().map(|column| (of_column(column), column.values.clone())).collect();
    if let Some(first) = rest.first() {
        let (labels, wordings): (Vec<_>, Vec<_>) =
            (0..first.values.len()).map(|at| label(&rest, at, words)).unzip();
        let (levels, wordings) = distinct(labels.iter().cloned().zip(wordings)).into_iter().unzip();
        let settings = rest.iter().map(|column| column.variable.name()).collect();
        factors.push((
            Factor {
                name: CONDITION.into(),
                words: CONDITION.into(),
                settings,
                unit: "",
                levels,
                wordings,
                definitions: Vec::new(),
                numbers: None,
                latencies: None,
                between: false,
            },
            labels,
        ));
    }
    factors
}

/// Names a condition by the values in which it departs from the defaults: as a plan writes them, and in words.
fn label(columns: &[&Column], at: usize, words: Words) -> (String, String) {
    let defaults = Settings::default();
    let changed = columns.iter().filter(|it| it.values[at] != it.variable.property.value(&defaults));
    let changed: Vec<_> = changed.map(|it| (it.variable.name(), &it.values[at])).collect();
    let pairs: Vec<_> = changed.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    // A threshold of 0 is no threshold.
    let told = changed.iter().filter(|(key, value)| !(key.contains("threshold_px") && *value == "0"));
    let told = words::joined(told.map(|(key, value)| words.setting(key, value)));
    let or = |text: String, empty: &str| if text.is_empty() { empty.into() } else { text };
    (or(pairs.join(", "), "defaults"), or(told, "the defaults"))
}
