//! Reads sessions one at a time, and assigns each seat's rounds to its group or to the list of what is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use snapback_records::{AttemptRecord, Error, Listing, Reader, gather, repeated_ids};
use snapback_shared::protocol::draw_log::FixupCause;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{EventKind, Person};
use snapback_study::plan::plan_id;
use snapback_study::session_kind::Clients;

use super::background::Background;
use super::group::Group;
use super::group_key::{Basis, Key};
use super::member::{PlayerRound, identity};
use super::omission::{Omission, Why};
use super::participant_flow::{Arrivals, ParticipantFlow};
use super::runs::{self, Run, Take, Takes};
use super::unit::{Backgrounds, FirstVisits};
use super::variant::{VariantKey, digest_of_factors};
use super::{Options, mixture};
use crate::sample::{Sample, Sampler};

/// All who played under one key, whether or not they count. Pilots are not among them.
#[derive(Default)]
pub(super) struct Attendance {
    pub sessions: BTreeSet<String>,
    /// By [`identity`].
    pub people: BTreeSet<String>,
}

/// All that the report knows.
#[derive(Default)]
pub(super) struct Study {
    pub sessions: usize,
    /// People before bots, and then the larger first.
    pub groups: Vec<Group>,
    pub omissions: Vec<Omission>,
    attendance: Vec<(Key, Attendance)>,
    /// Each id that was given more than once, with where.
    pub repeated_ids: Vec<String>,
    /// What the researcher should be told of their list of exclusions.
    pub notes: Vec<String>,
    /// Why some runs of one design are in different groups.
    pub runs_apart: Vec<String>,
    /// The agents whose runs are pooled.
    pub unchanged: Vec<String>,
    pub pooled: bool,
    pub merged: bool,
    /// The background answers that were asked for in the tests.
    pub background: Background,
    pub flow: ParticipantFlow,
}

impl Study {
    pub(super) fn read(folders: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let sessions = gather(folders)?;
        let mut sampler = Sampler::new(&sessions, &options.sample)?;
        let first_visits = FirstVisits::of(&sessions);
        let mut arrivals = Arrivals::to(folders)?;
        let mut study = Self {
            sessions: sessions.iter().filter(|session| !session.is_empty()).count(),
            repeated_ids: if options.sample.reused_ids { Vec::new() } else { repeated_ids(&sessions) },
            unchanged: options.unchanged.clone(),
            pooled: options.pool,
            merged: options.merge,
            ..Self::default()
        };
        let mut backgrounds = Backgrounds::default();
        let mut takes = Takes::default();
        let mut agents = BTreeSet::new();
        for session in &sessions {
            let (reader, sample) = sampler.open(session)?;
            let source = OpenSession::new(session, takes.of(session, &reader), &reader, &sample, options);
            study.omissions.extend(Omission::all(&source));
            study.take_attendance(&source);
            study.assign(&source, &plan_id(session.fingerprint), &|id| first_visits.unit(session, id))?;
            arrivals.add(session, &source);
            backgrounds.add(&session.label, &reader);
            agents
                .extend(reader.participants.iter().flat_map(|it| &it.person.agent).map(|it| it.name.clone()));
        }
        runs::check_names(&options.unchanged, &agents)?;
        study.notes = sampler.finish()?;
        study.groups.retain(|group| !group.sessions.is_empty());
        study.groups.sort_by_key(|group| (group.is_bots(), std::cmp::Reverse(group.sessions.len())));
        study.runs_apart = runs::tell_apart(&mut study.groups);
        study.flow = arrivals.flow();
        study.background = Background::asked_for(options, &study.groups)?;
        for group in &mut study.groups {
            mixture::check_nobody_twice(group)?;
            for member in group.sessions.iter_mut().flat_map(|session| &mut session.members) {
                backgrounds.hand_on(member);
            }
            group.test_with(&study.background);
        }
        Ok(study)
    }

    /// How many people played under a group's conditions, and in how many sessions, whether or not they count.
    pub(super) fn attendance(&self, group: &Group) -> (usize, usize) {
        let own = self.attendance.iter().find(|(key, _)| *key == group.key);
        own.map_or((0, 0), |(_, attendance)| (attendance.people.len(), attendance.sessions.len()))
    }

    /// Whether it has groups, and all are so.
    pub(super) fn all(&self, holds: impl Fn(&Group) -> bool) -> bool {
        !self.groups.is_empty() && self.groups.iter().all(holds)
    }

    fn take_attendance(&mut self, source: &OpenSession) {
        if source.reader.header.pilot {
            return;
        }
        for attempt in &source.reader.attempts {
            for (key, person) in source.keys(attempt).into_iter().zip(source.people(attempt)) {
                let index =
                    self.attendance.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                        self.attendance.push((key.clone(), Attendance::default()));
                        self.attendance.len() - 1
                    });
                let (_, attendance) = &mut self.attendance[index];
                attendance.sessions.insert(source.label.into());
                attendance.people.insert(identity(source.label, source.reader, person));
            }
        }
    }

    /// Hands each seat's round that counts to its group.
    fn assign<'u>(
        &mut self,
        source: &OpenSession,
        plan_id: &str,
        unit_of: &dyn Fn(&str) -> &'u str,
    ) -> Result<(), Error> {
        let OpenSession { label, reader, sample, .. } = *source;
        let mut shots = BTreeMap::<_, Vec<_>>::new();
        reader.shots(|attempt, shot| {
            shots.entry((attempt.id, shot.seat)).or_default().push(shot);
            Ok(())
        })?;
        let snap_causes = [FixupCause::Distance, FixupCause::Hit].map(FixupCause::name);
        let mut snap_backs = BTreeMap::<_, usize>::new();
        reader.events(|attempt, event| {
            if event.kind == EventKind::Fixup && snap_causes.contains(&&*event.cause) {
                *snap_backs.entry((attempt.id, event.seat)).or_default() += 1;
            }
            Ok(())
        })?;
        let counts = |id| reader.attempt(id).is_some_and(|attempt| sample.counted(attempt).next().is_some());
        let estimate =
            |track| Some(crate::threshold::estimate(reader.design.threshold.as_ref()?, track, counts));
        let tracks: Vec<_> = reader.tracks().into_iter().filter_map(estimate).collect();
        for attempt in &reader.attempts {
            let people = source.people(attempt);
            let keys = source.keys(attempt);
            for seat in sample.counted(attempt) {
                let index =
                    self.groups.iter().position(|group| group.key == keys[seat]).unwrap_or_else(|| {
                        self.groups.push(Group::new(keys[seat].clone(), reader));
                        self.groups.len() - 1
                    });
                let player_round = PlayerRound {
                    label,
                    unit: unit_of(&people[seat].id),
                    plan_id,
                    reader,
                    attempt,
                    seat,
                    person: people[seat],
                    shots: shots.get(&(attempt.id, seat)).map_or(&[], Vec::as_slice),
                    snap_backs: snap_backs.get(&(attempt.id, seat)).copied().unwrap_or(0),
                    track: tracks.iter().find(|it| it.track.condition == attempt.slot.condition),
                };
                if !self.groups[index].add(&player_round, source.variant_key(attempt))? {
                    let detail = format!("seat {}", seat + 1);
                    self.omissions.push(Omission::of_seat(source, attempt, seat, Why::Unplanned, detail));
                }
            }
        }
        Ok(())
    }
}

/// The session that is being read.
pub(super) struct OpenSession<'a> {
    pub label: &'a str,
    pub reader: &'a Reader,
    pub sample: &'a Sample,
    listing: &'a Listing,
    take: Take,
    /// The agents whose runs are pooled.
    unchanged: &'a [String],
    /// The fingerprint of its comparable design.
    fingerprint: u64,
    /// The digest of its factors, if groups are merged by those.
    factors: Option<u64>,
    /// What its people played in, unless that is pooled. It is one value, so that partners are in one group.
    clients: Option<Clients>,
    mock: bool,
}

impl<'a> OpenSession<'a> {
    fn new(
        listing: &'a Listing,
        take: Take,
        reader: &'a Reader,
        sample: &'a Sample,
        options: &'a Options,
    ) -> Self {
        let design = reader.design.comparable();
        let mut source = Self {
            label: &listing.label,
            reader,
            sample,
            listing,
            take,
            unchanged: &options.unchanged,
            fingerprint: design.fingerprint(),
            factors: options.merge.then(|| digest_of_factors(&design)),
            clients: None,
            mock: reader.has_mock_answers(),
        };
        source.clients = (!options.pool).then(|| source.clients_of_people());
        source
    }

    /// Over the rounds that count or, if none does, over all.
    fn clients_of_people(&self) -> Clients {
        let mut counted = BTreeSet::new();
        let mut all = BTreeSet::new();
        for attempt in &self.reader.attempts {
            for person in self.people(attempt).into_iter().filter(|person| person.kind == PlayerKind::Human) {
                let client = attempt.seats[person.seat].client;
                all.insert(client);
                if self.sample.seat(attempt, person.seat).is_none() {
                    counted.insert(client);
                }
            }
        }
        Clients::of(if counted.is_empty() { &all } else { &counted })
    }

    /// Who sat in each seat. The reader has checked that all are known.
    fn people(&self, attempt: &AttemptRecord) -> Vec<&'a Person> {
        attempt
            .seats
            .iter()
            .filter_map(|seat| Some(&self.reader.participant(&seat.participant)?.person))
            .collect()
    }

    fn variant_key(&self, attempt: &AttemptRecord) -> VariantKey {
        VariantKey { fingerprint: self.fingerprint, rules_version: attempt.rules_version }
    }

    /// Each seat's group.
    pub(super) fn keys(&self, attempt: &AttemptRecord) -> Vec<Key> {
        let players = self.people(attempt);
        let basis = self.factors.map_or_else(|| Basis::Variant(self.variant_key(attempt)), Basis::Factors);
        let run = |seat| match self.factors {
            Some(_) => Run::default(),
            None => Run::new(self.listing, self.take.clone(), &players, seat, self.unchanged),
        };
        let key = |seat| Key::new(basis, run(seat), &players, seat, self.clients, self.mock);
        (0..players.len()).map(key).collect()
    }
}
