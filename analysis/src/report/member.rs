//! What a group keeps of each of its participants.

use std::collections::BTreeMap;

use snapback_records::{AttemptRecord, Reader};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{Person, Survey, comparable_id};
use snapback_study::measures::ShotRow;

use super::design::Place;
use super::metric::Ratio;
use crate::threshold::Estimate;

/// What tells one player from all others. An id that a person gave is theirs in every session, in any case of its letters. A bot's
/// is so only in a plan with visits.
pub(super) fn identity(session: &str, reader: &Reader, person: &Person) -> String {
    if person.named && (person.kind == PlayerKind::Human || reader.design.arrangement.visit_count() > 1) {
        comparable_id(&person.id)
    } else {
        format!("{session}/{}", person.id)
    }
}

/// One seat's part in one round that counts.
pub(super) struct PlayerRound<'a> {
    pub label: &'a str,
    /// See [`Member::unit`].
    pub unit: &'a str,
    pub plan_id: &'a str,
    pub reader: &'a Reader,
    pub attempt: &'a AttemptRecord,
    pub seat: usize,
    pub person: &'a Person,
    pub shots: &'a [ShotRow],
    pub snap_backs: usize,
    /// In a threshold task, the track that it is an interval of.
    pub track: Option<&'a Estimate>,
}

impl<'a> PlayerRound<'a> {
    /// Question ids and the answers given: after this round, and before and after all.
    pub(super) fn answers(&self) -> Vec<(&'a str, &'a str)> {
        let own = self.reader.answers.iter().map(|given| &given.answer).filter(|answer| {
            let is_of_another_round = matches!(answer.survey, Survey::Round(id) if id != self.attempt.id);
            !is_of_another_round && answer.participant == self.person.id
        });
        own.filter_map(|answer| Some((&*answer.question, answer.value.as_deref()?))).collect()
    }
}

/// An answer, or the score of a subscale, from before or after all rounds.
#[derive(Clone)]
pub(super) struct SurveyAnswer {
    pub survey: Survey,
    /// The question's id, or the subscale's name.
    pub id: String,
    pub value: String,
}

/// One answer to one clip.
pub(super) struct Rating {
    /// Its place among the group's metrics.
    pub metric: usize,
    /// The clip's.
    pub place: Place,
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
    /// See [`identity`].
    pub identity: String,
    /// The unit of analysis that they are in: their session or, with visits, the first that they played in.
    pub unit: String,
    /// From 0.
    pub visit: usize,
    pub role: usize,
    pub answers: Vec<SurveyAnswer>,
    /// Their ratings of clips.
    pub ratings: Vec<Rating>,
    /// By cell.
    pub cells: BTreeMap<usize, Sums>,
    /// Each main metric's value, by position.
    pub positions: BTreeMap<u32, Vec<Ratio>>,
}

impl SurveyAnswer {
    /// All of someone's in a session.
    pub(super) fn all(reader: &Reader, participant: &str) -> Vec<Self> {
        let mut answers = Vec::new();
        for answer in reader.answers.iter().map(|given| &given.answer) {
            if answer.participant == participant
                && !matches!(answer.survey, Survey::Round(_))
                && let Some(value) = answer.value.clone()
            {
                answers.push(Self { survey: answer.survey, id: answer.question.clone(), value });
            }
        }
        for subscale in reader.design.flow.subscales() {
            if subscale.is_asked_once()
                && let Some(score) = subscale.mean(|id| Some(&*answers.iter().find(|it| it.id == id)?.value))
            {
                let survey = if subscale.survey == Survey::Closing.name() {
                    Survey::Closing
                } else {
                    Survey::Background
                };
                answers.push(Self { survey, id: subscale.name, value: score.to_string() });
            }
        }
        answers
    }
}

impl Member {
    pub(super) fn new(player_round: &PlayerRound, role: usize) -> Self {
        let answers = SurveyAnswer::all(player_round.reader, &player_round.person.id);
        Self {
            person: player_round.person.clone(),
            identity: identity(player_round.label, player_round.reader, player_round.person),
            unit: player_round.unit.into(),
            visit: player_round.reader.design.assignment_of(&player_round.reader.header).visit,
            role,
            answers,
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

    /// Their answer to the background question with this column, `q_ID`.
    pub(super) fn background(&self, column: &str) -> Option<&str> {
        let id = column.strip_prefix("q_")?;
        Some(&self.answers.iter().rfind(|it| it.survey == Survey::Background && it.id == id)?.value)
    }
}
