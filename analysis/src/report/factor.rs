//! A plan's factors, found in its resolved conditions, so that the report needs to know no plan.

use std::collections::BTreeSet;

use snapback_shared::settings::{Domain, SETTINGS, Setting, Settings};
use snapback_study::plan::Condition;

use super::design::distinct;
use super::words::{self, PARTNER, Words};

/// The factor that stands for settings which vary together or are not fully crossed.
pub(super) const CONDITION: &str = "condition";
/// The level of that factor which is the same as a round that the plan declares the reference.
pub(super) const HIDDEN_REFERENCE: &str = "hidden reference";

/// Something that the plan varies.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Factor {
    /// A setting's key, `partner_KEY` or [`CONDITION`].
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
    /// The levels as rising numbers, if they are quantities.
    pub numbers: Option<Vec<f64>>,
    /// Whether a session has only one of its levels.
    pub between: bool,
}

/// A setting as one seat meets it: its own value, or that of the other seats.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    setting: &'static Setting,
    partner: bool,
}

/// A variable, with its value for each of a role's seats in each condition.
#[derive(Clone)]
pub(super) struct Column {
    pub variable: Variable,
    pub values: Vec<String>,
}

impl Variable {
    fn name(self) -> String {
        format!("{}{}", if self.partner { PARTNER } else { "" }, self.setting.key)
    }

    pub(super) fn value(self, condition: &[Settings], seat: usize) -> String {
        let seats = condition.iter().enumerate().filter(|(other, _)| (*other != seat) == self.partner);
        let mut values = distinct(seats.map(|(_, settings)| (self.setting.get)(settings)));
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

    /// One of its levels for a sentence, as in "added latency 200 ms".
    pub(super) fn at(&self, level: usize) -> String {
        let wording = &self.wordings[level];
        if self.name == CONDITION { wording.clone() } else { format!("{} {wording}", self.words) }
    }

    /// Whether it is this setting, for the player or for the partner.
    pub(super) fn is(&self, key: &str) -> bool {
        self.name.strip_prefix(PARTNER).unwrap_or(&self.name) == key
    }

    fn of_column(column: &Column, words: Words) -> Self {
        let Column { variable, values } = column;
        let mut levels = distinct(values.iter().cloned());
        let number = |level: &String| level.parse::<f64>().ok();
        let mut numbers = None;
        match (variable.setting.domain)() {
            Domain::Number(_) => {
                levels.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
                let unlimited = variable.setting.is_unlimited_at_zero() && levels[0] == "0";
                numbers = levels.iter().map(number).collect::<Option<_>>().filter(|_| !unlimited);
            }
            Domain::Words(words) => levels.sort_by_key(|level| words.iter().position(|word| word == level)),
            Domain::Name => {}
        }
        let wordings = levels.iter().map(|level| words::value(variable.setting.key, level)).collect();
        let name = variable.name();
        let unit = variable.setting.unit;
        Self {
            settings: vec![name.clone()],
            words: words.name(&name),
            name,
            unit,
            levels,
            wordings,
            numbers,
            between: false,
        }
    }
}

/// The settings that differ anywhere, and the partner's side of those that differ between seats.
pub(super) fn variables(conditions: &[Condition]) -> Vec<Variable> {
    let mut variables = Vec::new();
    for setting in SETTINGS.iter() {
        let values =
            conditions.iter().map(|seats| distinct(seats.iter().map(setting.get))).collect::<Vec<_>>();
        let per_seat = values.iter().any(|values| values.len() > 1);
        if per_seat || distinct(&values).len() > 1 {
            variables.push(Variable { setting, partner: false });
        }
        if per_seat {
            variables.push(Variable { setting, partner: true });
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

/// Each column that is crossed with all the others is a factor. The rest together are one more.
/// Each comes with its level in each row.
pub(super) fn factorise(mut columns: Vec<Column>, words: Words) -> Vec<(Factor, Vec<String>)> {
    let count = |column: &Column| combinations([column].into_iter());
    let presets: Vec<Column> =
        columns.iter().filter(|column| column.variable.setting.key == "network").cloned().collect();
    let follows_preset = |column: &Column| {
        column.variable.setting.traits.in_preset
            && presets.iter().any(|preset| {
                preset.variable.partner == column.variable.partner
                    && combinations([preset, column].into_iter()) == count(preset)
            })
    };
    columns.retain(|column| count(column) > 1 && !follows_preset(column));
    let cells = combinations(columns.iter());
    let (crossed, rest): (Vec<&Column>, Vec<&Column>) = columns.iter().partition(|&column| {
        count(column) * combinations(columns.iter().filter(|&other| !std::ptr::eq(other, column))) == cells
    });
    let mut factors: Vec<_> =
        crossed.iter().map(|column| (Factor::of_column(column, words), column.values.clone())).collect();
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
                numbers: None,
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
    let changed = columns.iter().filter(|it| it.values[at] != (it.variable.setting.get)(&defaults));
    let changed: Vec<_> = changed.map(|it| (it.variable.name(), &it.values[at])).collect();
    let pairs: Vec<_> = changed.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    // A threshold of 0 is no threshold.
    let told = changed.iter().filter(|(key, value)| !(key.contains("threshold_px") && *value == "0"));
    let told = words::joined(told.map(|(key, value)| words.setting(key, value)));
    let or = |text: String, empty: &str| if text.is_empty() { empty.into() } else { text };
    (or(pairs.join(", "), "defaults"), or(told, "the defaults"))
}
