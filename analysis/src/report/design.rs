//! Finds a plan's factors in its resolved conditions, so that the report needs to know no plan.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::settings::{Domain, SETTINGS, Setting, Settings};
use snapback_study::plan::{Arrangement, Condition, Design, Selection, Span};

use super::words::{self, PARTNER, Words};

/// The factor that stands for settings which vary together or are not fully crossed.
pub(super) const CONDITION: &str = "condition";
/// The level of that factor which is the same as a round that the plan declares the reference.
pub(super) const HIDDEN_REFERENCE: &str = "hidden reference";
/// More levels than this are hard to tell apart as lines.
const MOST_LINES: usize = 6;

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

/// A level for some of a role's factors, as `(factor, level)`.
pub(super) type Choice = [(usize, usize)];

/// Seats that meet the same conditions. Most plans have one role; one that lags only the first seat has two.
#[derive(Clone)]
pub(super) struct Role {
    /// Its seats, from 0.
    pub seats: Vec<usize>,
    /// Its factors, which are fully crossed. Those between sessions come last.
    pub factors: Vec<Factor>,
    /// The factors by their part in a figure: the axis, the lines, the panels, and then those averaged over.
    pub view: Vec<usize>,
    /// All that differs between the plan's conditions or seats.
    variables: Vec<Variable>,
    /// The cell for each combination of their values that one of `seats` meets.
    cells: BTreeMap<Vec<String>, usize>,
    /// The role as the answers to some questions meet it, and the place there of each cell in which they are asked.
    narrowed: Vec<(Occasion, Role, BTreeMap<usize, usize>)>,
}

/// What a value is about, and the settings with which it is asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Occasion(pub Span, pub Selection);

impl Occasion {
    pub(super) fn every_round() -> Self {
        Self(Span::Round, Selection::default())
    }
}

/// A setting as one seat meets it: its own value, or that of the other seats.
#[derive(Clone, Copy)]
struct Variable {
    setting: &'static Setting,
    partner: bool,
}

/// A variable, with its value for each of a role's seats in each condition.
type Column = (Variable, Vec<String>);

impl Variable {
    fn name(self) -> String {
        format!("{}{}", if self.partner { PARTNER } else { "" }, self.setting.key)
    }

    fn value(self, condition: &[Settings], seat: usize) -> String {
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

    fn of_column((variable, values): &Column, words: Words) -> Self {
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
        let (name, unit) = (variable.name(), variable.setting.unit);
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

impl Role {
    /// The roles of a design, each also narrowed for these `occasions`.
    pub(super) fn of(design: &Design, occasions: &[Occasion]) -> Vec<Self> {
        let mut roles = Self::all(&design.conditions, &design.arrangement, occasions);
        for role in &mut roles {
            let seat = role.seats[0];
            let reference = design.conditions.iter().find(|seats| is_hidden_reference(design, &seats[seat]));
            let cell = reference.and_then(|seats| role.cell(seat, seats));
            for (factor, level) in cell.map(|cell| role.choice(cell)).unwrap_or_default() {
                if role.factors[factor].name == CONDITION {
                    role.call_hidden_reference(&role.factors[factor].levels[level].clone());
                }
            }
        }
        roles
    }

    fn call_hidden_reference(&mut self, level: &str) {
        for factor in self.factors.iter_mut().filter(|factor| factor.name == CONDITION) {
            if let Some(index) = factor.levels.iter().position(|own| own == level) {
                factor.levels[index] = HIDDEN_REFERENCE.into();
                factor.wordings[index] = format!("the {HIDDEN_REFERENCE}");
            }
        }
        for (_, narrowed, _) in &mut self.narrowed {
            narrowed.call_hidden_reference(level);
        }
    }

    fn all(conditions: &[Condition], arrangement: &Arrangement, occasions: &[Occasion]) -> Vec<Self> {
        let words = Words::of(conditions);
        let (variables, size) =
            (variables(conditions), (conditions.len() / arrangement.group_count()).max(1));
        let block_of = |index: usize| {
            index / size * size + arrangement.blocks.get(index % size).map_or(0, |&it| it as usize)
        };
        // Seats have one role if they meet the same values, in the same groups and blocks.
        let met = |seat: usize| {
            let mut blocks = BTreeMap::<usize, BTreeSet<Vec<String>>>::new();
            for (index, condition) in conditions.iter().enumerate() {
                let values = variables.iter().map(|variable| variable.value(condition, seat)).collect();
                blocks.entry(block_of(index)).or_default().insert(values);
            }
            blocks.into_iter().map(|(block, values)| (block / size, values)).collect::<BTreeSet<_>>()
        };
        let by_seat: Vec<_> = (0..conditions.first().map_or(0, Vec::len)).map(met).collect();
        let roles = distinct(&by_seat).into_iter().map(|met| {
            let seats: Vec<usize> = (0..by_seat.len()).filter(|&seat| by_seat[seat] == *met).collect();
            let column = |&variable: &Variable| {
                let of_seat = |&seat| conditions.iter().map(move |condition| variable.value(condition, seat));
                (variable, seats.iter().flat_map(of_seat).collect())
            };
            let columns: Vec<Column> = variables.iter().map(column).collect();
            let sessions: Vec<usize> =
                (0..seats.len() * conditions.len()).map(|row| row % conditions.len() / size).collect();
            let (mut role, cells) = Self::new(seats.clone(), columns.clone(), &sessions, words);
            for occasion @ Occasion(span, selection) in
                occasions.iter().filter(|&it| *it != Occasion::every_round())
            {
                let admitted = |&row: &usize| {
                    selection.admits(&conditions[row % conditions.len()][seats[row / conditions.len()]])
                };
                let rows: Vec<usize> = (0..cells.len()).filter(admitted).collect();
                let span_of = |&row: &usize| match span {
                    Span::Round | Span::Practice => row,
                    Span::Block => block_of(row % conditions.len()),
                    Span::Session => sessions[row],
                };
                let spans: Vec<usize> = rows.iter().map(span_of).collect();
                let kept = columns.iter().map(|(variable, values)| (*variable, pick(values, &rows)));
                let steady = kept.filter(|column| is_steady(&column.1, &spans)).collect();
                let (narrow, places) = Self::new(seats.clone(), steady, &pick(&sessions, &rows), words);
                role.narrowed.push((
                    occasion.clone(),
                    narrow,
                    pick(&cells, &rows).into_iter().zip(places).collect(),
                ));
            }
            role
        });
        roles.collect()
    }

    /// The role, and the cell of each row of its columns. `sessions` has each row's group of sessions.
    fn new(seats: Vec<usize>, columns: Vec<Column>, sessions: &[usize], words: Words) -> (Self, Vec<usize>) {
        let variables = columns.iter().map(|column| column.0).collect();
        let mut factors = factorise(columns.clone(), words);
        factors.iter_mut().for_each(|(factor, values)| factor.between = is_steady(values, sessions));
        factors.sort_by_key(|(factor, _)| factor.between);
        let cell = |at: usize| {
            factors.iter().fold(0, |cell, (factor, values)| {
                cell * factor.levels.len()
                    + factor.levels.iter().take_while(|&level| *level != values[at]).count()
            })
        };
        let values = |at: usize| columns.iter().map(|column| column.1[at].clone()).collect();
        let places: Vec<usize> = (0..sessions.len()).map(cell).collect();
        let cells = (0..sessions.len()).map(values).zip(places.iter().copied()).collect();
        let factors: Vec<Factor> = factors.into_iter().map(|(factor, _)| factor).collect();
        (Self { seats, view: view(&factors), factors, variables, cells, narrowed: Vec::new() }, places)
    }

    /// The role with only the factors that vary between occasions, and not within one.
    pub(super) fn on(&self, occasion: &Occasion) -> &Self {
        self.narrowed.iter().find(|it| it.0 == *occasion).map_or(self, |it| &it.1)
    }

    /// A cell's place in that role, if it has one.
    pub(super) fn cell_on(&self, occasion: &Occasion, cell: usize) -> Option<usize> {
        self.narrowed.iter().find(|it| it.0 == *occasion).map_or(Some(cell), |it| it.2.get(&cell).copied())
    }

    /// How many of its factors vary within a session.
    pub(super) fn within(&self) -> usize {
        self.factors.iter().filter(|factor| !factor.between).count()
    }

    pub(super) fn has_groups(&self) -> bool {
        self.within() < self.factors.len()
    }

    /// How many combinations its factors between sessions have.
    pub(super) fn group_count(&self) -> usize {
        self.factors[self.within()..].iter().map(|factor| factor.levels.len()).product()
    }

    /// Which of those a cell has. The last factors change fastest, so a group has every so-manyth cell.
    pub(super) fn group_of(&self, cell: usize) -> usize {
        cell % self.group_count()
    }

    /// The cell that a seat is in when a round has these settings, if the seat has this role and the plan such a cell.
    pub(super) fn cell(&self, seat: usize, round: &[Settings]) -> Option<usize> {
        if !self.seats.contains(&seat) {
            return None;
        }
        let values: Vec<String> = self.variables.iter().map(|variable| variable.value(round, seat)).collect();
        self.cells.get(&values).copied()
    }

    /// The cell that has the levels of a cell of `other`, a role with the same factors.
    pub(super) fn cell_like(&self, other: &Self, cell: usize) -> Option<usize> {
        other.choice(cell).into_iter().try_fold(0, |cell, (factor, level)| {
            let levels = &self.factors.get(factor)?.levels;
            Some(
                cell * levels.len()
                    + levels.iter().position(|own| *own == other.factors[factor].levels[level])?,
            )
        })
    }

    /// How many cells there are. The last factor changes fastest.
    pub(super) fn cell_count(&self) -> usize {
        self.factors.iter().map(|factor| factor.levels.len()).product()
    }

    fn level(&self, cell: usize, factor: usize) -> usize {
        let stride: usize = self.factors[factor + 1..].iter().map(|later| later.levels.len()).product();
        cell / stride % self.factors[factor].levels.len()
    }

    /// A cell's level of every factor.
    pub(super) fn choice(&self, cell: usize) -> Vec<(usize, usize)> {
        (0..self.factors.len()).map(|factor| (factor, self.level(cell, factor))).collect()
    }

    /// A cell in words, or `all` if there is no other.
    pub(super) fn cell_name(&self, cell: usize) -> String {
        if self.factors.is_empty() { "all".into() } else { self.describe(&self.choice(cell)) }
    }

    /// A cell for a sentence, as in "added latency 200 ms and prediction off".
    pub(super) fn cell_in_words(&self, cell: usize) -> String {
        words::joined(self.choice(cell).into_iter().map(|(factor, level)| self.factors[factor].at(level)))
    }

    /// The cells that have these levels.
    pub(super) fn cells_with(&self, choice: &Choice) -> Vec<usize> {
        let has = |cell: &usize| choice.iter().all(|&(factor, level)| self.level(*cell, factor) == level);
        (0..self.cell_count()).filter(has).collect()
    }

    /// One choice for each level of a factor, or a single empty one if there is no factor.
    pub(super) fn split(&self, factor: Option<usize>) -> Vec<Vec<(usize, usize)>> {
        factor.map_or(vec![Vec::new()], |factor| {
            (0..self.factors[factor].levels.len()).map(|level| vec![(factor, level)]).collect()
        })
    }

    /// A choice in words.
    pub(super) fn describe(&self, choice: &Choice) -> String {
        let words = choice.iter().map(|&(factor, level)| match &self.factors[factor] {
            factor if factor.name == CONDITION => factor.levels[level].clone(),
            factor => format!("{} = {}", factor.name, factor.levels[level]),
        });
        words.collect::<Vec<_>>().join(", ")
    }
}

/// Whether a round is the same as one that the plan declares the reference, but does not say so.
pub(super) fn is_hidden_reference(design: &Design, settings: &Settings) -> bool {
    let declared = Settings { reference: true, ..settings.clone() };
    let mut seats = design.practice.iter().chain(&design.conditions).flatten();
    !settings.reference && seats.any(|seat| *seat == declared)
}

fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

/// Whether rows in the same span have the same value.
fn is_steady(values: &[String], spans: &[usize]) -> bool {
    BTreeSet::from_iter(spans.iter().zip(values)).len() == BTreeSet::from_iter(spans).len()
}

/// The different items, in the order in which they first appear.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// The settings that differ anywhere, and the partner's side of those that differ between seats.
fn variables(conditions: &[Condition]) -> Vec<Variable> {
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
    let rows = columns.clone().next().map_or(1, |column| column.1.len());
    let row = |at: usize| columns.clone().map(|column| &column.1[at]).collect::<Vec<_>>();
    (0..rows).map(row).collect::<BTreeSet<_>>().len()
}

/// Each column that is crossed with all the others is a factor. The rest together are one more.
fn factorise(mut columns: Vec<Column>, words: Words) -> Vec<(Factor, Vec<String>)> {
    let count = |column: &Column| combinations([column].into_iter());
    let presets: Vec<Column> =
        columns.iter().filter(|column| column.0.setting.key == "network").cloned().collect();
    let follows_preset = |column: &Column| {
        column.0.setting.traits.in_preset
            && presets.iter().any(|preset| {
                preset.0.partner == column.0.partner
                    && combinations([preset, column].into_iter()) == count(preset)
            })
    };
    columns.retain(|column| count(column) > 1 && !follows_preset(column));
    let cells = combinations(columns.iter());
    let (crossed, rest): (Vec<&Column>, Vec<&Column>) = columns.iter().partition(|&column| {
        count(column) * combinations(columns.iter().filter(|&other| !std::ptr::eq(other, column))) == cells
    });
    let mut factors: Vec<_> =
        crossed.iter().map(|column| (Factor::of_column(column, words), column.1.clone())).collect();
    if let Some(first) = rest.first() {
        let (labels, wordings): (Vec<_>, Vec<_>) =
            (0..first.1.len()).map(|at| label(&rest, at, words)).unzip();
        let (levels, wordings) = distinct(labels.iter().cloned().zip(wordings)).into_iter().unzip();
        let settings = rest.iter().map(|column| column.0.name()).collect();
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
    let changed = columns.iter().filter(|(variable, values)| values[at] != (variable.setting.get)(&defaults));
    let changed: Vec<_> = changed.map(|(variable, values)| (variable.name(), &values[at])).collect();
    let pairs: Vec<_> = changed.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    // A threshold of 0 is no threshold.
    let told = changed.iter().filter(|(key, value)| !(key.contains("threshold_px") && *value == "0"));
    let told = words::joined(told.map(|(key, value)| words.setting(key, value)));
    let or = |text: String, empty: &str| if text.is_empty() { empty.into() } else { text };
    (or(pairs.join(", "), "defaults"), or(told, "the defaults"))
}

fn view(factors: &[Factor]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..factors.len()).collect();
    order.sort_by_key(|&index| {
        let Factor { levels, numbers, between, .. } = &factors[index];
        let needs_the_axis = numbers.is_none() && levels.len() > MOST_LINES;
        let latency =
            numbers.is_some() && ["latency_ms", "local_delay_ms"].iter().any(|key| factors[index].is(key));
        let line = numbers.is_some() && levels.len() > 2;
        std::cmp::Reverse((needs_the_axis, !between || line, latency, numbers.is_some(), levels.len()))
    });
    if let Some(rest) = order.get_mut(1..) {
        rest.sort_by_key(|&index| {
            (
                factors[index].levels.len() > MOST_LINES,
                !factors[index].between,
                !factors[index].is("prediction"),
            )
        });
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each round is its seats, parted by `|`, and each seat is its `key=value` pairs.
    fn roles(rounds: &[String]) -> Vec<Role> {
        let seat = |text: &str| {
            let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
            Settings::from_pairs(&pairs.map(|(key, value)| (key.into(), value.into())).collect::<Vec<_>>())
                .unwrap()
        };
        Role::all(
            &rounds.iter().map(|round| round.split('|').map(seat).collect()).collect::<Vec<_>>(),
            &Arrangement::default(),
            &[],
        )
    }

    fn cross(first: &[&str], second: &[&str]) -> Vec<String> {
        first.iter().flat_map(|a| second.iter().map(move |b| format!("{a} {b}"))).collect()
    }

    fn names(role: &Role) -> Vec<&str> {
        role.factors.iter().map(|factor| factor.name.as_str()).collect()
    }

    #[test]
    fn rounds_listed_in_any_order_give_sorted_crossed_factors() {
        let roles =
            roles(&cross(&["prediction=snap", "prediction=off"], &["latency_ms=1000", "latency_ms=200"]));
        assert_eq!(names(&roles[0]), ["latency_ms", "prediction"]);
        assert_eq!(roles[0].factors[0].numbers, Some(vec![200.0, 1000.0]));
        let played = Settings {
            latency_ms: 1000,
            prediction: snapback_shared::settings::Prediction::Snap,
            ..Settings::default()
        };
        let first = roles[0].choice(roles[0].cell(0, &[played]).unwrap());
        assert_eq!(roles[0].describe(&first), "latency_ms = 1000, prediction = snap");
    }

    #[test]
    fn settings_that_are_not_crossed_are_one_factor_beside_those_that_are() {
        let listed = ["", "prediction=smooth", "prediction=smooth conceal=true"];
        let roles = roles(&cross(&listed, &["latency_ms=0", "latency_ms=200"]));
        assert_eq!(names(&roles[0]), ["latency_ms", CONDITION]);
        let labels = ["defaults", "prediction = smooth", "prediction = smooth, conceal = true"];
        assert_eq!(roles[0].factors[1].levels, labels);
    }

    #[test]
    fn a_network_preset_stands_for_the_figures_that_it_sets() {
        let presets = ["network=4g", "network=satellite", "network=fibre"];
        assert_eq!(names(&roles(&cross(&presets, &["", "prediction=snap"]))[0]), ["network", "prediction"]);
    }

    #[test]
    fn a_frame_cap_of_none_is_not_the_lowest_cap() {
        assert_eq!(roles(&cross(&["fps=0", "fps=15", "fps=30"], &[""]))[0].factors[0].numbers, None);
    }

    #[test]
    fn one_lagged_seat_in_a_crowd_makes_two_roles() {
        let roles = roles(&cross(&["latency_ms=80", "latency_ms=160"], &[&"|".repeat(47)]));
        assert_eq!((roles.len(), roles[1].seats.len()), (2, 47));
        assert_eq!((names(&roles[0]), names(&roles[1])), (vec!["latency_ms"], vec!["partner_latency_ms"]));
    }
}
