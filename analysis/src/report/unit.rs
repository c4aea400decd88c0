//! The unit of analysis: a session or, in a plan with visits, all the sessions of the same people.

use std::collections::BTreeMap;

use snapback_records::{Listing, Reader};
use snapback_study::entries::{Survey, comparable_id};

use super::member::{Member, SurveyAnswer, identity};

/// The session in which each person first played each plan.
pub(super) struct FirstVisits<'a>(BTreeMap<(u64, bool, String), &'a Listing>);

impl<'a> FirstVisits<'a> {
    pub(super) fn of(sessions: &'a [Listing]) -> Self {
        let mut firsts = BTreeMap::new();
        for session in sessions {
            for person in session.people().filter(|person| person.named && person.has_played) {
                let first = firsts.entry(Self::key(session, &person.id)).or_insert(session);
                if session.assignment.visit < first.assignment.visit {
                    *first = session;
                }
            }
        }
        Self(firsts)
    }

    fn key(session: &Listing, id: &str) -> (u64, bool, String) {
        (session.fingerprint, session.header.pilot, comparable_id(id))
    }

    /// The name of the unit that someone in a session belongs to.
    pub(super) fn unit(&self, session: &'a Listing, id: &str) -> &'a str {
        let earlier = self
            .0
            .get(&Self::key(session, id))
            .filter(|first| first.assignment.visit < session.assignment.visit);
        &earlier.unwrap_or(&session).label
    }
}

/// The background answers of first visits, by the session and the person. They hold for later visits, even if the first does not count.
#[derive(Default)]
pub(super) struct Backgrounds(BTreeMap<(String, String), Vec<SurveyAnswer>>);

impl Backgrounds {
    pub(super) fn add(&mut self, label: &str, reader: &Reader) {
        for who in reader.participants.iter().filter(|_| reader.design.arrangement.visit_count() > 1) {
            let mut answers = SurveyAnswer::all(reader, &who.person.id);
            answers.retain(|answer| answer.survey == Survey::Background);
            self.0.insert((label.into(), identity(label, reader, &who.person)), answers);
        }
    }

    /// Gives someone at a later visit those of their first.
    pub(super) fn hand_on(&self, member: &mut Member) {
        if member.visit > 0 && member.answers.iter().all(|answer| answer.survey != Survey::Background) {
            let first = self.0.get(&(member.unit.clone(), member.identity.clone()));
            member.answers.extend(first.into_iter().flatten().cloned());
        }
    }
}

/// One person, as each of their visits has them, the first one first.
pub(super) struct Visitor<'a>(pub Vec<&'a Member>);

impl<'a> Visitor<'a> {
    pub(super) fn id(&self) -> &'a str {
        &self.0[0].person.id
    }

    /// Their first answer to the background question with this column.
    pub(super) fn background(&self, column: &str) -> Option<&'a str> {
        self.0.iter().find_map(|member| member.background(column))
    }
}

/// The people whose values tests take as one.
pub(super) struct Unit<'a> {
    pub label: &'a str,
    pub people: Vec<Visitor<'a>>,
}

impl<'a> Unit<'a> {
    /// Those of these members.
    pub(super) fn all(members: impl Iterator<Item = &'a Member>) -> Vec<Self> {
        let mut by_label = BTreeMap::<&str, Vec<Visitor>>::new();
        for member in members {
            let people = by_label.entry(&member.unit).or_default();
            match people.iter_mut().find(|known| known.0[0].identity == member.identity) {
                Some(Visitor(visits)) => {
                    visits.insert(visits.partition_point(|it| it.visit < member.visit), member)
                }
                None => people.push(Visitor(vec![member])),
            }
        }
        by_label.into_iter().map(|(label, people)| Self { label, people }).collect()
    }
}
