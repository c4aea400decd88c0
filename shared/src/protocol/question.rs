//! Survey questions and their answers.

use serde::{Deserialize, Serialize};

/// The longest free-text answer, in characters.
pub const MAX_TEXT_CHARS: usize = 2000;

/// What form an answer takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// One whole number from `min`, with a label, perhaps empty, for each point.
    Scale {
        /// The first point's value.
        min: i32,
        /// A label for each point.
        labels: Vec<String>,
    },
    /// One of these.
    Single(Vec<String>),
    /// Any of these.
    Multiple(Vec<String>),
    /// A number in a range.
    Number {
        /// The least.
        min: f64,
        /// The most.
        max: f64,
    },
    /// Free text.
    Text,
}

impl Form {
    /// Whether a recorded answer is this choice, or has it among several.
    pub fn has_chosen(&self, answer: &str, choice: &str) -> bool {
        answer == choice
            || matches!(self, Self::Multiple(_)) && format!("; {answer}; ").contains(&format!("; {choice}; "))
    }
}

/// A question, as the plan words it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Its name in the export.
    pub id: String,
    /// What is asked.
    pub text: String,
    /// A line of explanation, or nothing.
    pub help: String,
    /// What form the answer takes.
    pub form: Form,
    /// Whether it cannot be skipped.
    pub required: bool,
}

/// What a participant gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    /// Nothing, to an optional question.
    Skipped,
    /// The positions of the chosen points or choices, in rising order.
    Chosen(Vec<usize>),
    /// A number.
    Number(f64),
    /// Free text, as typed.
    Text(String),
}

impl Question {
    /// The answer as it is recorded (`None` if skipped), or why this question cannot take it.
    /// Several choices are joined by `; `.
    pub fn accept(&self, response: &Response) -> Result<Option<String>, String> {
        let fits = |chosen: &[usize], choices: &[String], most: usize| {
            (1..=most).contains(&chosen.len())
                && chosen.is_sorted_by(|a, b| a < b)
                && chosen.iter().all(|&i| i < choices.len())
        };
        let named = |chosen: &[usize], choices: &[String]| {
            chosen.iter().map(|&i| choices[i].as_str()).collect::<Vec<_>>().join("; ")
        };
        Ok(Some(match (&self.form, response) {
            (_, Response::Skipped) if !self.required => return Ok(None),
            (Form::Scale { min, labels }, Response::Chosen(chosen)) if fits(chosen, labels, 1) => {
                (i64::from(*min) + chosen[0] as i64).to_string()
            }
            (Form::Single(choices), Response::Chosen(chosen)) if fits(chosen, choices, 1) => {
                named(chosen, choices)
            }
            (Form::Multiple(choices), Response::Chosen(chosen)) if fits(chosen, choices, choices.len()) => {
                named(chosen, choices)
            }
            (Form::Number { min, max }, Response::Number(number)) if (min..=max).contains(&number) => {
                (number + 0.0).to_string()
            }
            (Form::Number { min, max }, _) => {
                return Err(format!("Please give a number from {min} to {max}."));
            }
            (Form::Text, Response::Text(text)) if text.chars().count() > MAX_TEXT_CHARS => {
                return Err(format!("Please keep to {MAX_TEXT_CHARS} characters."));
            }
            (Form::Text, Response::Text(text)) if !text.trim().is_empty() => text.clone(),
            _ => return Err("Please answer this question.".into()),
        }))
    }
}
