//! Who may take part, as far as their background answers decide it.

use snapback_shared::protocol::question::Question;

use super::{Details, Flow};
use crate::entries::{Participant, Progress, Survey};

impl Flow {
    /// Whether someone who gives this answer may go on.
    pub fn lets_pass(&self, question: &Question, answer: Option<&str>) -> bool {
        let details = self.details_of(question);
        details.eligible.as_ref().is_none_or(|eligible| eligible.holds(&question.form, answer))
            && (details.tries.is_none() || details.expect.as_deref() == answer)
    }

    /// How often someone may still answer a check of comprehension, if they have got it wrong.
    pub fn tries_left(&self, question: &Question, progress: &Progress, who: &Participant) -> Option<u32> {
        let Details { tries, expect, .. } = self.details_of(question);
        let tries = (*tries)?;
        let latest = progress.answers.to(&who.person.id, Survey::Background)?.get(&question.id)?;
        (latest != expect).then(|| tries.saturating_sub(who.times_answered(&question.id)))
    }

    /// Whether someone's answers have screened them out.
    pub fn screens_out(&self, progress: &Progress, who: &Participant) -> bool {
        let Some(given) = progress.answers.to(&who.person.id, Survey::Background) else { return false };
        self.background.iter().any(|question| {
            let has_failed =
                given.get(&question.id).is_some_and(|answer| !self.lets_pass(question, answer.as_deref()));
            has_failed && self.tries_left(question, progress, who).is_none_or(|left| left == 0)
        })
    }

    /// What someone must answer in order to take part, a phrase for each question.
    pub fn conditions_of_entry(&self) -> Vec<String> {
        let mut phrases = Vec::new();
        for question in &self.background {
            let Details { eligible, tries, .. } = self.details_of(question);
            if let Some(eligible) = eligible {
                phrases.push(format!("answer “{}” with {}", question.text, eligible.describe()));
            }
            if let Some(tries) = tries {
                let within =
                    if *tries == 1 { "at the first try".into() } else { format!("within {tries} tries") };
                phrases.push(format!("get “{}” right {within}", question.text));
            }
        }
        phrases
    }
}
