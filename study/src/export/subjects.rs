//! The weapons and questions of a study's sessions, each of which gets its columns.

use std::collections::BTreeSet;

use snapback_shared::protocol::question::{Form, Question};

use super::column::{At, Column, column};
use super::public;
use crate::plan::Flow;
use crate::record::{Error, Gathered, Survey};

/// What a study's sessions have among them, which decides the columns.
#[derive(Default)]
pub(super) struct Subjects {
    pub plan_names: BTreeSet<String>,
    /// `human`, `bot` or both.
    pub kinds: BTreeSet<&'static str>,
    /// Each `W` of `shots_W`.
    pub weapons: Vec<String>,
    flows: Vec<Flow>,
    public: bool,
}

impl Subjects {
    pub fn of(sessions: &[Gathered], public: bool) -> Result<Self, Error> {
        let (mut subjects, mut seen) = (Self { public, ..Self::default() }, BTreeSet::new());
        for session in sessions {
            let record = session.open()?;
            subjects.plan_names.insert(record.plan_name.clone());
            subjects.kinds.extend(record.participants.iter().map(|each| each.person.kind.name()));
            if !seen.insert(session.fingerprint) {
                continue;
            }
            for weapon in record.content()?.weapons {
                for name in [weapon.column(true), weapon.column(false)] {
                    if !subjects.weapons.contains(&name) {
                        subjects.weapons.push(name);
                    }
                }
            }
            subjects.flows.push(record.design.flow);
        }
        Ok(subjects)
    }

    /// A `q_ID` column for each question asked after rounds, or for each of the others.
    pub fn question_columns(&self, after_round: bool) -> Vec<Column> {
        let surveys = self.flows.iter().flat_map(Flow::surveys);
        let asked =
            surveys.filter(|(name, _)| (*name == "after_round") == after_round).flat_map(|survey| survey.1);
        let mut columns: Vec<Column> = Vec::new();
        for question in asked.filter(|question| !(self.public && question.form == Form::Text)) {
            let (name, help) = (format!("q_{}", question.id), self.describe(question));
            match columns.iter_mut().find(|column| column.name == name) {
                Some(known) if known.help.contains(&help) => {}
                Some(known) => known.help += &format!(" In another plan: {help}"),
                None => {
                    let id = question.id.clone();
                    columns.push(column(&name, "", &help, move |at| answer_to(at, &id)));
                }
            }
        }
        columns
    }

    fn describe(&self, question: &Question) -> String {
        let form = match &question.form {
            Form::Number { .. } if self.public && public::asks_age(question) => "A band of ages".into(),
            Form::Scale { min, labels } => {
                let point = |(value, label): (i32, &String)| match label.as_str() {
                    "" => value.to_string(),
                    label => format!("{value} = {label}"),
                };
                format!("A scale: {}", (*min..).zip(labels).map(point).collect::<Vec<_>>().join("; "))
            }
            Form::Single(choices) => format!("One of: {}", choices.join("; ")),
            Form::Multiple(choices) => format!("Any of these, parted by semicolons: {}", choices.join("; ")),
            Form::Number { min, max } => format!("A number from {min} to {max}"),
            Form::Text => "Free text".into(),
        };
        let wording = format!("{} {}", question.text, question.help);
        format!("The answer to \"{}\" {form}. Empty if it was skipped or never asked.", wording.trim())
    }
}

/// The participant's answer after the row's attempt or, in a row without one, before or after all rounds.
fn answer_to(at: &At, question: &str) -> Option<String> {
    let (who, attempt) = (&at.who?.person.id, at.attempt.map(|attempt| attempt.id));
    let after = |survey| if let Survey::Round(id) = survey { Some(id) } else { None };
    let mut answers = at.record().answers.iter().map(|given| &given.answer);
    answers
        .find(|own| after(own.survey) == attempt && own.question == question && own.participant == *who)?
        .value
        .clone()
}
