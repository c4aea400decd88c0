//! Makes a session fit to deposit. It changes what was read before any table sees it, so that a column that is
//! added later cannot give away an id, an age, free text, a note or a date.

use std::collections::BTreeMap;

use snapback_shared::protocol::question::{Form, Question};

use super::session::Session;
use crate::record::Action;

/// Whether a question's id or wording says that it asks for an age.
pub(super) fn asks_age(question: &Question) -> bool {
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

/// Deals new ids. Someone who gave the same id in several sessions gets the same new one in each.
#[derive(Default)]
pub(super) struct Anonymiser {
    sessions: usize,
    /// By the id, and for a made-up one its session too.
    people: BTreeMap<(String, Option<usize>), String>,
}

impl Anonymiser {
    pub fn scrub(&mut self, session: &mut Session) {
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
                .entry((old.clone(), (!who.person.named).then_some(self.sessions)))
                .or_insert(fresh);
            (who.person.id, who.person.named, who.joined_at) = (id.clone(), true, None);
            renamed.insert(old, id.clone());
        }
        let rename = |id: &mut String| *id = renamed.get(id).cloned().unwrap_or_default();
        for attempt in &mut record.attempts {
            attempt.started_at = None;
            attempt.seats.iter_mut().for_each(|seat| rename(&mut seat.participant));
        }
        let flow = &record.design.flow;
        record.answers.retain_mut(|given| {
            let Some(question) = flow.question(&given.answer.question) else { return false };
            given.at = None;
            rename(&mut given.answer.participant);
            if matches!(question.form, Form::Number { .. }) && asks_age(question) {
                given.answer.value = given.answer.value.take().and_then(|age| age.parse().ok()).map(age_band);
            }
            question.form != Form::Text
        });
    }
}
