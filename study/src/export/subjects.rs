//! The weapons and questions of a study's sessions, each of which gets its columns.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::document::unknown;
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::sim::mode::Mode;

use super::column::{At, Column, column};
use super::public::{Policy, Treatment};
use crate::plan::{Disclosure, Flow};
use crate::record::{Error, Gathered, Survey, comparable_id};

/// Of a longer scale, only the ends and the points with labels are described.
const MOST_POINTS_LISTED: usize = 11;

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
    /// Whether any session has made-up answers.
    pub mock_answers: bool,
    /// Whether any plan has a round on the range, and any a threshold task.
    pub has_targets: bool,
    pub has_trials: bool,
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
            subjects.mock_answers |= record.has_mock_answers();
            for person in record.participants.iter().map(|each| &each.person) {
                if person.named && policy.is_none() {
                    subjects.spellings.entry(comparable_id(&person.id)).or_insert_with(|| person.id.clone());
                }
            }
            policy.iter_mut().for_each(|policy| policy.add(&record.design.flow.disclosure));
            if !seen.insert(session.fingerprint) {
                continue;
            }
            let (content, design) = (record.content()?, &record.design);
            let mut seats = design.conditions.iter().chain(&design.practice).flatten();
            subjects.has_targets |= seats.any(|seat| Mode::of(seat, &content).rules().targets);
            subjects.has_trials |= design.threshold.is_some();
            for weapon in content.weapons {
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
        self.flows.iter().flat_map(Flow::questions)
    }

    pub fn has_pages(&self) -> bool {
        self.flows.iter().any(|flow| !flow.pages.is_empty())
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
            let numeric = matches!(question.form, Form::Number { .. }) && !follows_rounds(survey);
            numeric && self.policy.is_some() && self.treatment(question) == Treatment::Kept
        });
        exact.map(|(_, question)| &*question.id).collect()
    }

    /// A `q_ID` column for each question and subscale that is asked after rounds or blocks, or for each of the others.
    pub fn question_columns(&self, after_round: bool) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        let mut add = |id: String, survey: &str, mut help: String| {
            help += if survey == "after_block" {
                " It is about a block, and stands in that block's last round."
            } else {
                ""
            };
            let name = format!("q_{id}");
            match columns.iter_mut().find(|column| column.name == name) {
                _ if follows_rounds(survey) != after_round => {}
                Some(known) if known.help.contains(&help) => {}
                Some(known) => known.help += &format!(" In another plan: {help}"),
                None => columns.push(column(&name, "", &help, move |at| value_of(at, &id))),
            }
        };
        for (survey, question) in self.questions().filter(|(_, it)| self.treatment(it) != Treatment::Withheld)
        {
            add(question.id.clone(), survey, self.describe(question));
        }
        for flow in &self.flows {
            let kept = |(id, _): &(String, bool)| {
                flow.question(id).is_some_and(|it| self.treatment(it) == Treatment::Kept)
            };
            for subscale in flow.subscales().into_iter().filter(|subscale| subscale.items.iter().all(kept)) {
                add(subscale.name.clone(), subscale.survey, format!("A subscale. {}", subscale.describe()));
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
                let told = |(value, label): &(i32, &String)| {
                    labels.len() <= MOST_POINTS_LISTED
                        || !label.is_empty()
                        || [*min, min + labels.len() as i32 - 1].contains(value)
                };
                format!(
                    "A scale: {}",
                    (*min..).zip(labels).filter(told).map(point).collect::<Vec<_>>().join("; ")
                )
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

fn follows_rounds(survey: &str) -> bool {
    matches!(survey, "after_round" | "after_block")
}

/// An answer, or the subscale of that name.
fn value_of(at: &At, id: &str) -> Option<String> {
    answer_to(at, id).map(String::from).or_else(|| {
        let subscale = at.session.subscales.iter().find(|subscale| subscale.name == id)?;
        Some(subscale.mean(|item| answer_to(at, item))?.to_string())
    })
}

/// The participant's answer after the row's attempt or, in a row without one, before or after all rounds.
fn answer_to<'a>(at: &At<'a>, question: &str) -> Option<&'a str> {
    let (who, attempt) = (&at.who?.person.id, at.attempt.map(|attempt| attempt.id));
    let after = |survey| if let Survey::Round(id) = survey { Some(id) } else { None };
    let mut answers = at.record().answers.iter().map(|given| &given.answer);
    answers
        .find(|own| after(own.survey) == attempt && own.question == question && own.participant == *who)?
        .value
        .as_deref()
}
