//! Which questions and pages someone's earlier answers call for.

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::question::Question;

use super::{Procedure, Seated};
use crate::entries::Survey;
use crate::plan::Selection;

impl Procedure {
    /// Whether someone has given the answers that a selection asks for. Those about a round are the ones `after` this attempt.
    pub(super) fn is_called_for(&self, selection: &Selection, who: &Seated, after: AttemptId) -> bool {
        let flow = &self.plan.flow;
        selection.ask_if.iter().all(|(id, accepted)| {
            let survey = match flow.survey_of(id) {
                Some("background") => Survey::Background,
                Some("closing") => Survey::Closing,
                _ => Survey::Round(after),
            };
            let answer = who
                .progress
                .answers
                .to(&who.holder.person.id, survey)
                .and_then(|given| given.get(id)?.as_deref());
            flow.question(id).is_some_and(|question| accepted.holds(&question.form, answer))
        })
    }

    /// Takes out the follow-ups that are not called for, and returns how many of them may still come to be.
    pub(super) fn drop_follow_ups(
        &self,
        asked: &mut Vec<&Question>,
        who: &Seated,
        after: AttemptId,
        is_open: impl Fn(&Question) -> bool,
    ) -> usize {
        let mut awaited: Vec<String> = Vec::new();
        let mut undecided = 0;
        asked.retain(|question| {
            let selection = &self.plan.flow.details_of(question).selection;
            let is_undecided = selection.ask_if.keys().any(|id| awaited.contains(id));
            let is_asked = !is_undecided && self.is_called_for(selection, who, after);
            if is_undecided || is_asked && is_open(question) {
                awaited.push(question.id.clone());
            }
            undecided += usize::from(is_undecided);
            is_asked
        });
        undecided
    }
}
