//! An effect that is planted in made-up answers, to see that an analysis finds it.

use snapback_shared::document::{self, unknown};
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::settings::{NAME, Property, Settings};
use snapback_study::plan::Plan;

/// Answers that rise evenly from a factor's first level to its last.
#[derive(Clone)]
pub struct MockEffect {
    /// A question's id, or a subscale's name.
    id: String,
    factor: Property,
    /// In the report's order.
    levels: Vec<String>,
    /// In standard deviations of an answer.
    size: f64,
}

impl MockEffect {
    /// From `ID:FACTOR=D`.
    pub fn read(text: &str, plan: &Plan) -> Result<Self, String> {
        let parts = text.split_once(':').and_then(|(id, rest)| Some((id.trim(), rest.split_once('=')?)));
        let (id, (factor, size)) = parts.ok_or("write it as ID:FACTOR=D, as in fun:latency_ms=-0.8")?;
        let size = document::number(size, -4.0..=4.0).map_err(|cause| format!("its size {cause}"))?;
        let factor = match factor.trim() {
            "condition" => NAME.into(),
            column if column.starts_with("label_") || column.starts_with("param_") => {
                column.replacen('_', ".", 1)
            }
            key => key.to_string(),
        };
        let factor = Property::named(&factor)?;
        let mut levels = Vec::new();
        for level in plan.conditions.iter().flatten().map(|seat| factor.value(seat)) {
            if !levels.contains(&level) {
                levels.push(level);
            }
        }
        if levels.len() < 2 {
            return Err(format!("`{}` is no factor of this plan: it has one value", factor.key()));
        }
        factor.sort(&mut levels);
        Ok(Self { id: outcome(id, plan)?, factor, levels, size })
    }

    /// The same for two effects that are the same.
    pub(crate) fn describe(&self) -> String {
        format!("{}:{}={}", self.id, self.factor.key(), self.size)
    }

    /// By how many standard deviations it moves the answer to a question after a round with these settings.
    pub(crate) fn shift(&self, plan: &Plan, question: &Question, seat: &Settings) -> f64 {
        let details = plan.flow.details_of(question);
        let sign = match &details.subscale {
            _ if question.id == self.id => 1.0,
            Some(subscale) if *subscale == self.id && details.reverse => -1.0,
            Some(subscale) if *subscale == self.id => 1.0,
            _ => 0.0,
        };
        let level = self.levels.iter().position(|level| *level == self.factor.value(seat));
        level.map_or(0.0, |level| sign * self.size * (level as f64 / (self.levels.len() - 1) as f64 - 0.5))
    }
}

/// The id of a rating, a number or a subscale that is asked after play. It may be written as the report has it.
fn outcome(written: &str, plan: &Plan) -> Result<String, String> {
    let mut known = Vec::new();
    for (survey, question) in plan.flow.questions() {
        let details = plan.flow.details_of(question);
        let is_quantity = matches!(question.form, Form::Scale { .. } | Form::Number { .. });
        if survey != "background" && is_quantity && details.expect.is_none() {
            known.push(question.id.clone());
            known.extend(details.subscale.clone());
        }
    }
    let found = known.iter().find(|id| *id == written || written.strip_prefix("q_") == Some(id));
    found.cloned().ok_or_else(|| unknown("rating or subscale", written, known.iter().map(String::as_str)))
}
