//! A plan's design as its seats meet it: each role's factors, and the cells in which they cross.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::settings::Settings;
use snapback_study::plan::{Arrangement, Condition, Design, Selection, Span};

use super::factor::{CONDITION, Column, Factor, HIDDEN_REFERENCE, Variable, factorise, variables};
use super::words::{self, Words};

/// More levels than this are hard to tell apart as lines.
const MOST_LINES: usize = 6;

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
    narrowed: Vec<Narrowed>,
}

/// A role as the answers on one occasion meet it.
#[derive(Clone)]
struct Narrowed {
    occasion: Occasion,
    role: Role,
    /// The cell in `role` for each of the whole role's cells that has this occasion.
    cells: BTreeMap<usize, usize>,
}

/// One of a group's roles, and one of that role's cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub role: usize,
    pub cell: usize,
}

/// What a value is about, and the settings with which it is asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Occasion {
    pub span: Span,
    pub selection: Selection,
}

impl Occasion {
    pub(super) fn every(span: Span) -> Self {
        Self { span, selection: Selection::default() }
    }

    pub(super) fn every_round() -> Self {
        Self::every(Span::Round)
    }
}

/// A plan's conditions, which are listed for one kind of session after another.
struct Conditions<'a> {
    all: &'a [Condition],
    arrangement: &'a Arrangement,
}

impl Conditions<'_> {
    fn per_session(&self) -> usize {
        (self.all.len() / self.arrangement.kind_count()).max(1)
    }

    fn kind_of(&self, condition: usize) -> usize {
        condition / self.per_session()
    }

    fn group_of(&self, condition: usize) -> usize {
        self.kind_of(condition) / self.arrangement.visit_count()
    }

    /// No two kinds of session have a block of the same number.
    fn block_of(&self, condition: usize) -> usize {
        let in_session =
            self.arrangement.blocks.get(condition % self.per_session()).map_or(0, |&it| it as usize);
        self.kind_of(condition) * self.per_session() + in_session
    }

    /// Each role's seats: those that meet the same values, in the same groups and blocks.
    fn seats_of_roles(&self, variables: &[Variable]) -> Vec<Vec<usize>> {
        let met = |seat: usize| {
            let mut blocks = BTreeMap::<usize, BTreeSet<Vec<String>>>::new();
            for (index, condition) in self.all.iter().enumerate() {
                let values = variables.iter().map(|variable| variable.value(condition, seat)).collect();
                blocks.entry(self.block_of(index)).or_default().insert(values);
            }
            blocks
                .into_iter()
                .map(|(block, values)| (block / self.per_session(), values))
                .collect::<BTreeSet<_>>()
        };
        let by_seat: Vec<_> = (0..self.all.first().map_or(0, Vec::len)).map(met).collect();
        let seats_that_meet = |met| (0..by_seat.len()).filter(|&seat| &by_seat[seat] == met).collect();
        distinct(&by_seat).into_iter().map(seats_that_meet).collect()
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
                if role.factors[factor].name == CONDITION && role.factors[factor].definitions.is_empty() {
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
        for narrowed in &mut self.narrowed {
            narrowed.role.call_hidden_reference(level);
        }
    }

    fn all(conditions: &[Condition], arrangement: &Arrangement, occasions: &[Occasion]) -> Vec<Self> {
        let variables = variables(conditions);
        let conditions = Conditions { all: conditions, arrangement };
        let seats = conditions.seats_of_roles(&variables);
        seats.iter().map(|seats| Self::of_seats(seats, &conditions, &variables, occasions)).collect()
    }

    fn of_seats(
        seats: &[usize],
        conditions: &Conditions,
        variables: &[Variable],
        occasions: &[Occasion],
    ) -> Self {
        let words = Words::of(conditions.all);
        // There is a row for each seat in each condition.
        let rows = 0..seats.len() * conditions.all.len();
        let seat_of = |row: usize| seats[row / conditions.all.len()];
        let condition_of = |row: usize| row % conditions.all.len();
        let column = |variable: &Variable| {
            let value = |row| variable.value(&conditions.all[condition_of(row)], seat_of(row));
            Column { variable: variable.clone(), values: rows.clone().map(value).collect() }
        };
        let columns: Vec<Column> = variables.iter().map(column).collect();
        let groups: Vec<usize> = rows.clone().map(|row| conditions.group_of(condition_of(row))).collect();
        let (mut role, cells) = Self::new(seats.to_vec(), columns.clone(), &groups, words);
        for occasion in occasions.iter().filter(|&it| *it != Occasion::every_round()) {
            let is_asked =
                |&row: &usize| occasion.selection.admits(&conditions.all[condition_of(row)][seat_of(row)]);
            let asked: Vec<usize> = rows.clone().filter(is_asked).collect();
            let span_of = |&row: &usize| match occasion.span {
                Span::Round | Span::Practice => row,
                Span::Block => conditions.block_of(condition_of(row)),
                Span::Session => conditions.kind_of(condition_of(row)),
            };
            let spans: Vec<usize> = asked.iter().map(span_of).collect();
            let kept = columns
                .iter()
                .map(|it| Column { variable: it.variable.clone(), values: pick(&it.values, &asked) });
            let steady = kept.filter(|column| is_steady(&column.values, &spans)).collect();
            let (narrow, narrow_cells) = Self::new(seats.to_vec(), steady, &pick(&groups, &asked), words);
            let cells = pick(&cells, &asked).into_iter().zip(narrow_cells).collect();
            role.narrowed.push(Narrowed { occasion: occasion.clone(), role: narrow, cells });
        }
        role
    }

    /// The role, and the cell of each row of its columns. `sessions` has each row's group of sessions.
    fn new(seats: Vec<usize>, columns: Vec<Column>, sessions: &[usize], words: Words) -> (Self, Vec<usize>) {
        let variables = columns.iter().map(|column| column.variable.clone()).collect();
        let mut factors = factorise(columns.clone(), words);
        for (factor, values) in &mut factors {
            factor.between = is_steady(values, sessions);
            factor.take_latencies(values, &columns);
        }
        factors.sort_by_key(|(factor, _)| factor.between);
        let cell = |at: usize| {
            let mut cell = 0;
            for (factor, values) in &factors {
                let level = factor.levels.iter().take_while(|&level| *level != values[at]).count();
                cell = cell * factor.levels.len() + level;
            }
            cell
        };
        let values = |at: usize| columns.iter().map(|column| column.values[at].clone()).collect();
        let places: Vec<usize> = (0..sessions.len()).map(cell).collect();
        let cells = (0..sessions.len()).map(values).zip(places.iter().copied()).collect();
        let factors: Vec<Factor> = factors.into_iter().map(|(factor, _)| factor).collect();
        (Self { seats, view: view(&factors), factors, variables, cells, narrowed: Vec::new() }, places)
    }

    /// The same with these further factors between sessions. Each of its cells becomes a run of them.
    pub(super) fn split_by(&self, further: &[Factor]) -> Self {
        let mut role = self.clone();
        role.factors.extend_from_slice(further);
        role.view = view(&role.factors);
        for narrowed in &mut role.narrowed {
            narrowed.role = narrowed.role.split_by(further);
        }
        role
    }

    /// The role with only the factors that vary between occasions, and not within one.
    pub(super) fn on(&self, occasion: &Occasion) -> &Self {
        self.narrowed_for(occasion).map_or(self, |narrowed| &narrowed.role)
    }

    fn narrowed_for(&self, occasion: &Occasion) -> Option<&Narrowed> {
        self.narrowed.iter().find(|narrowed| narrowed.occasion == *occasion)
    }

    /// A cell's place in that role, if it has one.
    pub(super) fn cell_on(&self, occasion: &Occasion, cell: usize) -> Option<usize> {
        self.narrowed_for(occasion).map_or(Some(cell), |narrowed| narrowed.cells.get(&cell).copied())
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
        let mut own_cell = 0;
        for (factor, level) in other.choice(cell) {
            let levels = &self.factors.get(factor)?.levels;
            let own_level = levels.iter().position(|own| *own == other.factors[factor].levels[level])?;
            own_cell = own_cell * levels.len() + own_level;
        }
        Some(own_cell)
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
        self.in_words(&self.choice(cell))
    }

    /// Likewise, a choice.
    pub(super) fn in_words(&self, choice: &Choice) -> String {
        words::joined(choice.iter().map(|&(factor, level)| self.factors[factor].at(level)))
    }

    /// The same as the title of a panel, or a table's row.
    pub(super) fn title(&self, choice: &Choice) -> String {
        let parts: Vec<String> =
            choice.iter().map(|&(factor, level)| self.factors[factor].at(level)).collect();
        words::capitalised(&parts.join(", ").replace(['“', '”'], ""))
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

    /// A choice as a plan writes it.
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
    let declared =
        |seat: &Settings| Settings { reference: true, labels: seat.labels.clone(), ..settings.clone() };
    let mut seats = design.practice.iter().chain(&design.conditions).flatten();
    !settings.reference && seats.any(|seat| seat.reference && *seat == declared(seat))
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
