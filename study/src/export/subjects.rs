//! The weapons and questions of a study's sessions, each of which gets its columns.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::document::unknown;
use snapback_shared::protocol::question::{Form, Question};

use super::column::{At, Column, column};
use super::public::{Policy, Treatment};
use crate::plan::{Disclosure, Flow};
use crate::record::{Error, Gathered, Survey};

/// What a study's sessions have among them, which decides the columns.
#[derive(Default)]
pub(super) struct Subjects {
    pub plan_names: BTreeSet<String>,
    /// `human`, `bot` or both.
    pub kinds: BTreeSet<&'static str>,
    /// Each `W` of `shots_W`.
    pub weapons: Vec<String>,
    /// The first spelling of each id that a participant gave, by the id in lower case. Empty in a public export.
    pub spellings: BTreeMap<String, String>,
    flows: Vec<Flow>,
    /// For a public export.
    pub policy: Option<Policy>,
}

impl Subjects {
    pub fn of(sessions: &[Gathered], mut policy: Option<Policy>) -> Result<Self, Error> {
        let (mut subjects, mut seen) = (Self::default(), BTreeSet::new());
        for session in sessions {
            let record = session.open()?;
            subjects.plan_names.insert(record.plan_name.clone());
            subjects.kinds.extend(record.participants.iter().map(|each| each.person.kind.name()));
            for person in record.participants.iter().map(|each| &each.person) {
                if person.named && policy.is_none() {
                    subjects.spellings.entry(person.id.to_lowercase()).or_insert_with(|| person.id.clone());
                }
            }
            policy.iter_mut().for_each(|policy| policy.add(&record.design.flow.disclosure));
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
        Ok(Self { policy, ..subjects })
    }

    fn questions(&self) -> impl Iterator<Item = (&'static str, &Question)> {
        let surveys = self.flows.iter().flat_map(Flow::surveys);
        surveys.flat_map(|(survey, questions)| questions.iter().map(move |question| (survey, question)))
    }

    fn treatment(&self, question: &Question) -> Treatment<'_> {
        self.policy.as_ref().map_or(Treatment::Kept, |policy| policy.treatment(question))
    }

    /// Refuses what the command line says of a question that nobody was asked, or that cannot be treated so.
    pub fn check(&self, said: &BTreeMap<String, Disclosure>) -> Result<(), Error> {
        for (id, how) in said {
            let mut asked = self.questions().filter(|(_, question)| question.id == *id).peekable();
            if asked.peek().is_none() {
                return Err(Error::Refused(unknown("question", id, self.questions().map(|(_, it)| &*it.id))));
            } else if *how != Disclosure::Sensitive
                && asked.any(|(_, it)| !matches!(it.form, Form::Number { .. }))
            {
                return Err(Error::Refused(format!(
                    "`{id}` takes no number, so it has no bands; use --sensitive {id}"
                )));
            }
        }
        Ok(())
    }

    /// The numbers that people gave about themselves, and that a public export keeps as they are.
    pub fn kept_exact(&self) -> BTreeSet<&str> {
        let exact = self.questions().filter(|&(survey, question)| {
            let numeric = matches!(question.form, Form::Number { .. }) && survey != "after_round";
            numeric && self.policy.is_some() && self.treatment(question) == Treatment::Kept
        });
        exact.map(|(_, question)| &*question.id).collect()
    }

    /// A `q_ID` column for each question asked after rounds, or for each of the others.
    pub fn question_columns(&self, after_round: bool) -> Vec<Column> {
        let asked = self.questions().filter(|(survey, _)| (*survey == "after_round") == after_round);
        let mut columns: Vec<Column> = Vec::new();
        for (_, question) in asked.filter(|(_, question)| self.treatment(question) != Treatment::Withheld) {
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
            Form::Number { .. } if self.treatment(question) == Treatment::Age => "A band of ages".into(),
            Form::Number { .. } if self.treatment(question) != Treatment::Kept => "A band of numbers".into(),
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
