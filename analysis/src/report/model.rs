//! A grid's mixed model: who enters it, and its means.

use super::design::{Choice, Role};
use super::factor::Factor;
use super::grid::{Grid, Row, mean_covariates};
use crate::stats::mixed::{self, Combination, Layout, Model, Observation, Session};
use crate::stats::{self, Estimate, Undefined};

/// How exact a fitted mean is, as a share of the range of the values.
const FIT_NOISE: f64 = 1e-4;

/// One session's part in a model.
pub(super) struct Part {
    pub label: String,
    pub session: Session,
    /// Whose each of its observations is.
    pub ids: Vec<String>,
}

/// A model, with what it was fitted to.
pub(super) struct Fitted {
    pub model: Model,
    pub layout: Layout,
    pub parts: Vec<Part>,
    /// How many players have a value in it.
    pub people: usize,
    /// Whether partners always have the same value, which then counts once.
    pub is_shared: bool,
    /// The least and the greatest value.
    range: (f64, f64),
}

impl Fitted {
    pub(super) fn of(grid: &Grid) -> Result<Self, Undefined> {
        let every_cell: Vec<usize> = (0..grid.role.cell_count()).collect();
        if grid.reason(Undefined::TooFew, &every_cell) == Undefined::TimeOuts {
            return Err(Undefined::TimeOuts);
        }
        let mut parts: Vec<Part> = grid.sessions.iter().filter_map(Part::of).collect();
        let people = parts.iter().map(|part| part.ids.chunk_by(PartialEq::eq).count()).sum();
        standardise_covariates(&mut parts);
        let is_shared = partners_always_agree(&parts);
        if is_shared {
            parts.iter_mut().for_each(Part::merge_partners);
        }
        let layout = layout(grid.role);
        let sessions: Vec<Session> = parts.iter().map(|part| part.session.clone()).collect();
        let values = sessions.iter().flat_map(|session| &session.observations).map(|it| it.value);
        let range = (values.clone().fold(f64::INFINITY, f64::min), values.fold(f64::NEG_INFINITY, f64::max));
        Ok(Self {
            range,
            model: Model::fit(&layout, &sessions, grid.metric.rounding())?,
            layout,
            parts,
            people,
            is_shared,
        })
    }

    /// The mean at these levels, in which each cell weighs the same.
    pub(super) fn mean(&self, role: &Role, choice: &Choice) -> Combination {
        let cells = role.cells_with(choice);
        let value = stats::mean(cells.iter().map(|&cell| self.cell_mean(cell))).unwrap_or_default();
        Combination { value, ..self.model.combine(equal_weights(cells, 1.0)) }
    }

    /// A linear model knows no end of a scale, and its allowance for who is missing can carry a mean past one. So a mean is kept
    /// within the values that anyone had.
    fn cell_mean(&self, cell: usize) -> f64 {
        let (least, most) = self.range;
        let mean = self.model.combine([(cell, 1.0)]).value;
        let noise = FIT_NOISE * (most - least);
        if mean < least + noise {
            least
        } else if mean > most - noise {
            most
        } else {
            mean
        }
    }

    /// The mean of some cells, less that of others.
    pub(super) fn difference(&self, cells: Vec<usize>, others: Vec<usize>) -> Combination {
        self.model.combine(equal_weights(cells, 1.0).chain(equal_weights(others, -1.0)))
    }

    /// How many sessions have a value in any of these cells.
    pub(super) fn sessions_with(&self, cells: &[usize]) -> usize {
        let has = |part: &&Part| part.session.observations.iter().any(|it| cells.contains(&it.cell));
        self.parts.iter().filter(has).count()
    }
}

pub(super) fn layout(role: &Role) -> Layout {
    Layout(role.factors.iter().map(factor_of_model).collect())
}

fn equal_weights(cells: Vec<usize>, sum: f64) -> impl Iterator<Item = (usize, f64)> {
    let weight = sum / cells.len() as f64;
    cells.into_iter().map(move |cell| (cell, weight))
}

impl Part {
    /// Unless none of its players has a value, and every covariate.
    fn of(row: &Row) -> Option<Self> {
        let players = row.players.iter().filter(|player| player.covariates.is_some());
        let (mut observations, mut ids) = (Vec::new(), Vec::new());
        for (person, player) in players.clone().enumerate() {
            for (cell, sum) in player.sums.iter().enumerate() {
                if let Some(value) = sum.value() {
                    observations.push(Observation { person, cell, value });
                    ids.push(player.id.to_string());
                }
            }
        }
        (!ids.is_empty()).then_some(Self {
            label: row.label.into(),
            session: Session { observations, covariates: mean_covariates(players) },
            ids,
        })
    }

    /// The first observation in the same cell as this one.
    fn first_like(&self, observation: &Observation) -> usize {
        self.session.observations.iter().take_while(|other| other.cell != observation.cell).count()
    }

    /// Keeps one value for each cell, as if one person had them all.
    fn merge_partners(&mut self) {
        let all = self.session.observations.iter().zip(&self.ids).enumerate();
        let firsts = all.filter(|(index, (observation, _))| self.first_like(observation) == *index);
        let merged =
            firsts.map(|(_, (&observation, id))| (Observation { person: 0, ..observation }, id.clone()));
        (self.session.observations, self.ids) = merged.unzip();
    }
}

/// Whether the measure is the session's, and not each player's, as a round's length is. Partners are then no further evidence.
fn partners_always_agree(parts: &[Part]) -> bool {
    let mut agreements = Vec::new();
    for part in parts {
        let observations = &part.session.observations;
        for (index, observation) in observations.iter().enumerate() {
            let first = part.first_like(observation);
            agreements.extend((first != index).then(|| observations[first].value == observation.value));
        }
    }
    !agreements.is_empty() && agreements.into_iter().all(|agrees| agrees)
}

/// One that is the same in all sessions becomes 0, and the model then has no fit.
fn standardise_covariates(parts: &mut [Part]) {
    for index in 0..parts.first().map_or(0, |part| part.session.covariates.len()) {
        let values: Vec<f64> = parts.iter().map(|part| part.session.covariates[index]).collect();
        let Some(Estimate { mean, sd, .. }) = Estimate::of(&values) else { continue };
        for (part, value) in parts.iter_mut().zip(values) {
            part.session.covariates[index] = sd.filter(|&sd| sd > 0.0).map_or(0.0, |sd| (value - mean) / sd);
        }
    }
}

/// People differ along a quantity; between named levels, along their latencies; and otherwise in how the first compares with the rest.
fn factor_of_model(factor: &Factor) -> mixed::Factor {
    let first_against_rest = || (0..factor.levels.len()).map(|level| f64::from(level > 0)).collect();
    let scores =
        factor.numbers.clone().or_else(|| factor.latencies.clone()).unwrap_or_else(first_against_rest);
    mixed::Factor { scores, between: factor.between, baseline: first_level_in_r(factor) }
}

/// A factor's levels as numbers, if all can be read so. R then takes its column for a quantity.
pub(super) fn levels_as_numbers(factor: &Factor) -> Option<Vec<f64>> {
    factor.levels.iter().map(|level| level.parse().ok()).collect()
}

/// R sorts a factor's levels. With the same baseline, the degrees of freedom are lmerTest's.
fn first_level_in_r(factor: &Factor) -> usize {
    let levels = 0..factor.levels.len();
    let first = match levels_as_numbers(factor) {
        Some(numbers) => levels.min_by(|&a, &b| numbers[a].total_cmp(&numbers[b])),
        None => levels.min_by_key(|&level| factor.levels[level].to_lowercase()),
    };
    first.unwrap_or(0)
}
