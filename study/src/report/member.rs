//! What a group keeps of each of its participants.

use super::group::PlayerRound;
use crate::record::{Person, Survey};

/// One answer to one clip.
pub struct Rating {
    /// Its place among the group's metrics.
    pub metric: usize,
    /// The clip's role and cell.
    pub place: (usize, usize),
    pub hidden_reference: bool,
    pub value: f64,
}

/// A participant, with the answers that belong to no round, and the subscales of those.
pub struct Member {
    pub person: Person,
    pub role: usize,
    pub answers: Vec<(Survey, String, String)>,
    /// Their ratings of clips.
    pub ratings: Vec<Rating>,
}

impl Member {
    pub fn new(turn: &PlayerRound, role: usize) -> Self {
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
                    Some((survey, it.name.clone(), it.mean(|id| turn.played.answer(id))?.to_string()))
                },
            );
        Self {
            person: turn.person.clone(),
            role,
            answers: answers.chain(scores).collect(),
            ratings: Vec::new(),
        }
    }

    /// Their answer to a numeric background question.
    pub fn background(&self, id: &str) -> Option<f64> {
        self.answers.iter().find(|answer| answer.0 == Survey::Background && answer.1 == id)?.2.parse().ok()
    }
}
