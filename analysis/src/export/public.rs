//! Makes a session fit to deposit. It changes what was read before any table sees it, so that a column that is
//! added later cannot give away an id, a withheld answer, a note, a date, a code or a path.

use std::collections::BTreeMap;

use snapback_records::{Error, Listing, Reader};
use snapback_study::entries::{Action, comparable_id};
use snapback_study::threshold::JUDGEMENT;

use super::Options;
use super::policy::{Handling, Policy, band, gives_away};
use super::redaction::{PAGE, Redaction, Secrets};
use super::session::Session;

/// What a public export does to each of a study's sessions.
pub(super) struct Publication {
    policy: Policy,
    redaction: Redaction,
    /// The new ids dealt so far, by the old one and, for a made-up one, its session's place.
    people: BTreeMap<(String, Option<usize>), String>,
}

impl Publication {
    pub(super) fn of(sessions: &[Listing], options: &Options) -> Result<Self, Error> {
        let mut flows = Vec::new();
        for session in sessions {
            let flow = session.open()?.design.flow;
            if !flows.contains(&flow) {
                flows.push(flow);
            }
        }
        let policy = Policy::new(&options.disclosure, &options.publish, &flows)?;
        let mut secrets = Secrets::default();
        for session in sessions {
            let Reader { plan_text, design, .. } = session.open()?;
            let handlings = policy.handlings(&design.flow);
            secrets.add(&plan_text, &design, |id| !matches!(handlings[id], Handling::Withheld(_)));
        }
        Ok(Self { policy, redaction: Redaction::of(secrets), people: BTreeMap::new() })
    }

    /// Changes the session at this place among those that the publication is of.
    pub(super) fn scrub(&mut self, session: &mut Session, place: usize) -> Result<(), Error> {
        session.label = format!("session{:03}", place + 1);
        session.anonymous = true;
        session.handlings = self.policy.handlings(&session.record.design.flow);
        withhold_answers(session);
        remove_dates_and_notes(&mut session.record);
        let renamed = self.deal_ids(&session.record, place);
        rename(&mut session.record, &renamed);
        self.redact_plan(&mut session.record)
    }

    /// New ids, by the old. Someone who gave the same id in several sessions gets the same new one in each.
    fn deal_ids(&mut self, record: &Reader, place: usize) -> BTreeMap<String, String> {
        let mut renamed = BTreeMap::new();
        for person in record.participants.iter().map(|who| &who.person) {
            let identity = (comparable_id(&person.id), (!person.named).then_some(place));
            let fresh = format!("person{:03}", self.people.len() + 1);
            renamed.insert(person.id.clone(), self.people.entry(identity).or_insert(fresh).clone());
        }
        renamed
    }

    fn redact_plan(&self, record: &mut Reader) -> Result<(), Error> {
        let design = self.redaction.design(&record.design);
        record.design = design.map_err(|error| Error::unreadable(&record.path, error))?;
        record.plan_text = self.redaction.plan_text(&record.plan_text);
        record.plan_name = self.redaction.text(&record.plan_name);
        for seat in record.attempts.iter_mut().flat_map(|attempt| &mut attempt.seats) {
            seat.settings.trace = self.redaction.text(&seat.settings.trace);
            seat.settings.frame_trace = self.redaction.text(&seat.settings.frame_trace);
        }
        for consent in record.participants.iter_mut().filter_map(|who| who.consent.as_mut()) {
            *consent = PAGE.into();
        }
        Ok(())
    }
}

fn withhold_answers(session: &mut Session) {
    let Reader { pages, design, .. } = &mut session.record;
    pages.retain(|read| {
        let page = design.flow.pages.get((read.visit.page as usize).wrapping_sub(1));
        page.is_some_and(|page| !gives_away(&page.selection, &session.handlings))
    });
    session.record.answers.retain_mut(|given| {
        let answer = &mut given.answer;
        match session.handlings.get(&answer.question) {
            Some(Handling::Kept) => true,
            Some(Handling::Banded(starts)) => {
                let number = answer.value.as_ref().and_then(|text| text.parse().ok());
                answer.value = number.map(|number| band(number, starts));
                true
            }
            Some(Handling::Withheld(_)) => false,
            None => answer.question == JUDGEMENT,
        }
    });
}

fn remove_dates_and_notes(record: &mut Reader) {
    record.started_at = None;
    record.finished_at = None;
    record.actions.retain(|done| !matches!(done.action, Action::Note { .. }));
    for done in &mut record.actions {
        done.at = None;
    }
    for who in &mut record.participants {
        who.joined_at = None;
    }
    for attempt in &mut record.attempts {
        attempt.started_at = None;
        for seat in &mut attempt.seats {
            seat.play_started_unix_us = None;
        }
    }
    for given in &mut record.answers {
        given.at = None;
    }
}

fn rename(record: &mut Reader, renamed: &BTreeMap<String, String>) {
    let rename = |id: &mut String| *id = renamed.get(id).cloned().unwrap_or_default();
    for who in &mut record.participants {
        rename(&mut who.person.id);
        who.person.named = true;
    }
    for seat in record.attempts.iter_mut().flat_map(|attempt| &mut attempt.seats) {
        rename(&mut seat.participant);
    }
    for read in &mut record.pages {
        rename(&mut read.participant);
    }
    for given in &mut record.answers {
        rename(&mut given.answer.participant);
    }
}
