//! Subscales and attention checks: what follows from answers.

use std::sync::LazyLock;

use snapback_shared::protocol::question::Question;

use super::question::{Details, ends};
use super::{Flow, Span};

/// The mean of some items of one survey, which have one range.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscale {
    pub name: String,
    /// Its survey's key in a plan.
    pub survey: &'static str,
    /// Each item's id, and whether it is reversed.
    pub items: Vec<(String, bool)>,
    pub ends: (f64, f64),
}

impl Subscale {
    /// Whether it comes before or after all rounds.
    pub fn is_asked_once(&self) -> bool {
        matches!(self.survey, "background" | "closing")
    }

    /// Each item as it counts, if all were answered.
    pub fn scores<'a>(&self, answer: impl Fn(&str) -> Option<&'a str>) -> Option<Vec<f64>> {
        let score = |(id, reversed): &(String, bool)| {
            let given: f64 = answer(id)?.parse().ok()?;
            Some(if *reversed { self.ends.0 + self.ends.1 - given } else { given })
        };
        self.items.iter().map(score).collect()
    }

    pub fn mean<'a>(&self, answer: impl Fn(&str) -> Option<&'a str>) -> Option<f64> {
        crate::measures::mean(self.scores(answer)?)
    }

    /// How it is scored, as a sentence.
    pub fn describe(&self) -> String {
        let item =
            |(id, reversed): &(String, bool)| format!("{id}{}", if *reversed { " (reversed)" } else { "" });
        let items: Vec<String> = self.items.iter().map(item).collect();
        format!(
            "The mean of {}, from {} to {}, where all are answered.",
            items.join(", "),
            self.ends.0,
            self.ends.1
        )
    }
}

impl Flow {
    /// What the plan says of a question besides its wording and its form.
    pub fn details_of(&self, question: &Question) -> &Details {
        static PLAIN: LazyLock<Details> = LazyLock::new(Details::default);
        self.details.get(&question.id).unwrap_or(&PLAIN)
    }

    /// The key of the survey that has a question.
    pub fn survey_of(&self, id: &str) -> Option<&'static str> {
        self.questions().find(|(_, question)| question.id == id).map(|(survey, _)| survey)
    }

    /// What a question is about.
    pub fn span_of(&self, id: &str) -> Span {
        match self.survey_of(id) {
            Some("after_round") => Span::Round,
            Some("after_block") => Span::Block,
            _ => Span::Session,
        }
    }

    pub fn subscales(&self) -> Vec<Subscale> {
        let mut subscales: Vec<Subscale> = Vec::new();
        for (survey, question) in self.questions() {
            let details = self.details_of(question);
            let Some((name, ends)) = details.subscale.clone().zip(ends(&question.form)) else { continue };
            let item = (question.id.clone(), details.reverse);
            match subscales.iter_mut().find(|known| known.name == name) {
                Some(known) => known.items.push(item),
                None => subscales.push(Subscale { name, survey, items: vec![item], ends }),
            }
        }
        subscales
    }

    /// Whether an answer passes, if its question is a check of attention or of comprehension. To skip one is to fail it.
    pub fn passes(&self, id: &str, answer: Option<&str>) -> Option<bool> {
        let expected = self.details.get(id)?.expect.as_deref()?;
        Some(answer == Some(expected))
    }

    /// How many of these answers are to attention checks, and how many of those fail.
    pub fn attention_checks<'a>(
        &self,
        answers: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> (usize, usize) {
        let checks = answers
            .filter(|(question, _)| self.details.get(*question).is_some_and(Details::is_attention_check));
        let results = checks.filter_map(|(question, answer)| self.passes(question, answer));
        results.fold((0, 0), |(given, failed), passed| (given + 1, failed + usize::from(!passed)))
    }

    /// Whether the plan's rule excludes someone who failed this many checks.
    pub fn excludes(&self, failed: usize) -> bool {
        self.max_failed_checks.is_some_and(|most| failed > most as usize)
    }
}
