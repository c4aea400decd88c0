//! Makes a session fit to deposit. It changes what was read before any table sees it, so that a column that is
//! added later cannot give away an id, an age, free text, a note or a date.

use std::collections::BTreeMap;

use snapback_shared::protocol::question::{Form, Question};

use super::session::Session;
use crate::plan::Disclosure;
use crate::record::{Action, comparable_id};
use crate::threshold::JUDGEMENT;

/// What becomes of the answers to one question.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment<'a> {
    Kept,
    Withheld,
    /// In the bands that begin at these numbers.
    Banded(&'a [f64]),
    /// In bands of ten years.
    Age,
}

/// What the plans and the command line say of each question id. What one plan says holds for all.
#[derive(Default)]
pub(super) struct Policy(BTreeMap<String, Disclosure>);

impl Policy {
    /// Takes in what is said of some questions. The first word on each stands, unless a later one withholds it.
    pub fn add(&mut self, said: &BTreeMap<String, Disclosure>) {
        self.0 = Disclosure::stricter(&self.0, said);
    }

    pub fn treatment(&self, question: &Question) -> Treatment<'_> {
        match (self.0.get(&question.id), &question.form) {
            (Some(Disclosure::Sensitive), _) | (_, Form::Text) => Treatment::Withheld,
            (Some(Disclosure::Bands(starts)), Form::Number { .. }) => Treatment::Banded(starts),
            (None, Form::Number { .. }) if asks_age(question) => Treatment::Age,
            _ => Treatment::Kept,
        }
    }
}

/// Whether a question's id or wording says, in English, that it asks for an age.
fn asks_age(question: &Question) -> bool {
    let words = format!("{} {}", question.id, question.text).to_lowercase();
    words.contains("how old") || words.split(|c: char| !c.is_alphabetic()).any(|word| word == "age")
}

/// Written with "to", since a spreadsheet takes `10-19` for a date.
fn age_band(age: f64) -> String {
    match (age / 10.0) as u32 * 10 {
        ..20 => "under 20".into(),
        60.. => "60 or over".into(),
        decade => format!("{decade} to {}", decade + 9),
    }
}

fn band(value: f64, starts: &[f64]) -> String {
    let begun = starts.partition_point(|&start| start <= value);
    match (starts[..begun].last(), starts.get(begun)) {
        (Some(from), Some(to)) => format!("{from} to under {to}"),
        (Some(from), None) => format!("{from} or over"),
        (None, Some(to)) => format!("under {to}"),
        (None, None) => "any".into(),
    }
}

/// Deals new ids. Someone who gave the same id in several sessions gets the same new one in each.
#[derive(Default)]
pub(super) struct Anonymiser {
    sessions: usize,
    /// By the id, and for a made-up one its session too.
    people: BTreeMap<(String, Option<usize>), String>,
}

impl Anonymiser {
    pub fn scrub(&mut self, session: &mut Session, policy: &Policy) {
        self.sessions += 1;
        (session.label, session.anonymous) = (format!("session{:03}", self.sessions), true);
        let record = &mut session.record;
        (record.started_at, record.finished_at) = (None, None);
        record.actions.retain(|done| !matches!(done.action, Action::Note { .. }));
        record.actions.iter_mut().for_each(|done| done.at = None);

        let mut renamed = BTreeMap::new();
        for who in &mut record.participants {
            let fresh = format!("person{:03}", self.people.len() + 1);
            let old = std::mem::take(&mut who.person.id);
            let id = self
                .people
                .entry((comparable_id(&old), (!who.person.named).then_some(self.sessions)))
                .or_insert(fresh);
            (who.person.id, who.person.named, who.joined_at) = (id.clone(), true, None);
            renamed.insert(old, id.clone());
        }
        let rename = |id: &mut String| *id = renamed.get(id).cloned().unwrap_or_default();
        for attempt in &mut record.attempts {
            attempt.started_at = None;
            attempt.seats.iter_mut().for_each(|seat| rename(&mut seat.participant));
        }
        record.pages.iter_mut().for_each(|read| rename(&mut read.participant));
        let flow = &record.design.flow;
        record.answers.retain_mut(|given| {
            given.at = None;
            rename(&mut given.answer.participant);
            let Some(question) = flow.question(&given.answer.question) else {
                return given.answer.question == JUDGEMENT;
            };
            let (treatment, value) = (policy.treatment(question), &mut given.answer.value);
            let number = value.as_ref().and_then(|text| text.parse().ok());
            match treatment {
                Treatment::Banded(starts) => *value = number.map(|number| band(number, starts)),
                Treatment::Age => *value = number.map(age_band),
                Treatment::Kept | Treatment::Withheld => {}
            }
            treatment != Treatment::Withheld
        });
    }
}
