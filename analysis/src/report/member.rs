//! What a group keeps of each of its participants.

use std::collections::BTreeMap;

use snapback_study::entries::{Person, Survey};

use super::group::PlayerRound;
use super::metric::{Played, Ratio};

/// One answer to one clip.
pub(super) struct Rating {
    /// Its place among the group's metrics.
    pub metric: usize,
    /// The clip's role and cell.
    pub place: (usize, usize),
    pub hidden_reference: bool,
    pub value: f64,
}

/// Which rounds an analysis uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounds {
    All,
    /// Those that passed the manipulation check.
    Unflagged,
}

/// Each metric's sums over one player's rounds in one cell.
#[derive(Default)]
pub(super) struct Sums {
    unflagged: Vec<Ratio>,
    flagged: Vec<Ratio>,
}

impl Sums {
    pub(super) fn of(&self, metric: usize, rounds: Rounds) -> Ratio {
        let mut sum = self.unflagged.get(metric).copied().unwrap_or_default();
        if rounds == Rounds::All {
            sum.add(self.flagged.get(metric).copied().unwrap_or_default());
        }
        sum
    }

    pub(super) fn has_flagged(&self) -> bool {
        !self.flagged.is_empty()
    }
}

/// A participant, with the answers that belong to no round, and the subscales of those.
pub(super) struct Member {
    pub person: Person,
    pub role: usize,
    pub answers: Vec<(Survey, String, String)>,
    /// Their ratings of clips.
    pub ratings: Vec<Rating>,
    /// By cell.
    pub cells: BTreeMap<usize, Sums>,
    /// Each main metric's value, by position.
    pub positions: BTreeMap<u32, Vec<Ratio>>,
}

impl Member {
    pub(super) fn new(turn: &PlayerRound, played: &Played, role: usize) -> Self {
        let answers = turn.reader.answers.iter().map(|given| &given.answer);
        let own = answers.filter(|answer| {
            answer.participant == turn.person.id && !matches!(answer.survey, Survey::Round(_))
        });
        let answers =
            own.filter_map(|answer| Some((answer.survey, answer.question.clone(), answer.value.clone()?)));
        let scores =
            turn.reader.design.flow.subscales().into_iter().filter(|it| it.is_asked_once()).filter_map(
                |it| {
                    let survey = if it.survey == Survey::Closing.name() {
                        Survey::Closing
                    } else {
                        Survey::Background
                    };
                    Some((survey, it.name.clone(), it.mean(|id| played.answer(id))?.to_string()))
                },
            );
        Self {
            person: turn.person.clone(),
            role,
            answers: answers.chain(scores).collect(),
            ratings: Vec::new(),
            cells: BTreeMap::new(),
            positions: BTreeMap::new(),
        }
    }

    /// Takes in each metric's value in one of their rounds.
    pub(super) fn add(&mut self, cell: usize, values: &[Ratio], flagged: bool) {
        let cell = self.cells.entry(cell).or_default();
        let sums = if flagged { &mut cell.flagged } else { &mut cell.unflagged };
        sums.resize(values.len(), Ratio::default());
        for (sum, &value) in sums.iter_mut().zip(values) {
            sum.add(value);
        }
    }

    /// Their answer to a numeric background question.
    pub(super) fn background(&self, id: &str) -> Option<f64> {
        self.answers.iter().find(|answer| answer.0 == Survey::Background && answer.1 == id)?.2.parse().ok()
    }
}
