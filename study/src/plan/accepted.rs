//! The answers to one question that let something happen: a follow-up, a page, or the rest of the session.

use snapback_shared::document::{self, Node, Problem, Value, unknown};
use snapback_shared::protocol::question::Form;

use super::declaration::{Key, Takes, names};
use super::question::{ANY_NUMBER, ends};

const RANGE_KEYS: [Key; 2] = [
    Key::new("min", ANY_NUMBER, "The lowest answer that counts."),
    Key::new("max", ANY_NUMBER, "The highest answer that counts."),
];
/// An answer, a list of them, or a range.
pub(super) const ANSWERS: Takes = Takes::TableOr(|| RANGE_KEYS.to_vec(), &Takes::List(&Takes::Text));

/// Some of the answers that a question can have. A skipped question has none of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Accepted {
    /// Any of these, as they are recorded.
    Among(Vec<String>),
    /// A number from `min` to `max`, both included.
    Within { min: Option<f64>, max: Option<f64> },
}

/// One answer that a plan writes, as it would be recorded.
pub(super) fn answer(node: &Node, form: &Form) -> Result<String, Problem> {
    match (form, ends(form)) {
        (Form::Scale { .. }, Some((min, max))) => Ok(node.int(min as i32..=max as i32)?.to_string()),
        (_, Some((min, max))) => Ok(node.read(|text| document::number(text, min..=max))?.to_string()),
        (Form::Single(choices) | Form::Multiple(choices), _) => {
            let text = node.text()?.trim();
            let found = choices.iter().find(|choice| *choice == text).cloned();
            found.ok_or_else(|| node.problem(unknown("choice", text, choices.iter().map(|choice| &**choice))))
        }
        _ => Err(node.complaint("cannot go by free text")),
    }
}

impl Accepted {
    /// From an answer, a list of them, or a table with `min` or `max`.
    pub(super) fn read(node: &Node, form: &Form) -> Result<Self, Problem> {
        if !matches!(node.value, Value::Table(_)) {
            let answers: Vec<String> =
                node.items().iter().map(|item| answer(item, form)).collect::<Result<_, _>>()?;
            return if answers.is_empty() {
                Err(node.complaint("must list at least one answer"))
            } else {
                Ok(Self::Among(answers))
            };
        }
        let (least, most) = ends(form)
            .ok_or_else(|| node.complaint("has a range, but the answer is no number; list the choices"))?;
        node.only(&names(&RANGE_KEYS))?;
        let min = node.optional("min", |end| end.read(|text| document::number(text, least..=most)))?;
        let max =
            node.optional("max", |end| end.read(|text| document::number(text, min.unwrap_or(least)..=most)))?;
        if min.is_none_or(|min| min == least) && max.is_none_or(|max| max == most) {
            return Err(node.complaint(format!(
                "holds for every answer, since the question takes only {least} to {most}; widen its `min` or `max`"
            )));
        }
        Ok(Self::Within { min, max })
    }

    /// Whether a recorded answer to a question of this form is one of them.
    pub fn holds(&self, form: &Form, answer: Option<&str>) -> bool {
        answer.is_some_and(|answer| match self {
            Self::Among(answers) => answers.iter().any(|choice| form.has_chosen(answer, choice)),
            Self::Within { min, max } => answer.parse::<f64>().is_ok_and(|number| {
                min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)
            }),
        })
    }

    /// Them, for a sentence.
    pub fn describe(&self) -> String {
        match self {
            Self::Among(answers) => {
                answers.iter().map(|answer| format!("“{answer}”")).collect::<Vec<_>>().join(" or ")
            }
            Self::Within { min: Some(min), max: Some(max) } => format!("{min} to {max}"),
            Self::Within { min: Some(min), max: None } => format!("at least {min}"),
            Self::Within { min: None, max } => format!("at most {}", max.unwrap_or(f64::INFINITY)),
        }
    }
}
