//! Reads sessions one at a time, and assigns each seat's rounds to its group or to the list of what is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use snapback_shared::document::{Problem, unknown};

use super::design::distinct;
use super::exclusions::{Exclusion, Exclusions};
use super::group::{Basis, Group, Key, PlayerRound};
use super::metric::Played;
use super::variant::{comparable, digest_of_factors};
use super::{FurtherOptions, Options};
use crate::plan::ends;
use crate::record::{AttemptRecord, Error, Person, Reader, Survey, comparable_id, gather, repeated_ids};

/// A session, a round or a seat's round that does not count in full.
pub struct Omission {
    pub session: String,
    /// The round and the attempt at it.
    pub place: Option<(u32, u32)>,
    /// The groups in which it would have counted.
    pub groups: Vec<Key>,
    /// An `excluded_why` of the export, `excluded`, `inattentive`, `withdrawn`, `unplanned` or `incomplete`.
    pub why: &'static str,
    /// The participant whom `detail` is about.
    pub who: Option<String>,
    pub detail: String,
    /// All that went with it, for the same reason.
    pub extent: Extent,
}

/// How much was left out at once.
#[derive(Clone, PartialEq, Eq)]
pub enum Extent {
    Session,
    /// All of one participant's rounds, by their id.
    Participant(String),
    Round,
    /// One seat's part in a round.
    Seat,
}

impl Extent {
    fn of(line: &Exclusion) -> Self {
        match (&line.participant, line.round) {
            (None, None) => Self::Session,
            (None, Some(_)) => Self::Round,
            (Some(id), None) => Self::Participant(comparable_id(id)),
            (Some(_), Some(_)) => Self::Seat,
        }
    }
}

/// All that the report knows.
#[derive(Default)]
pub struct Study {
    pub sessions: usize,
    /// People before bots, and then the larger first.
    pub groups: Vec<Group>,
    pub omissions: Vec<Omission>,
    /// Each id that was given more than once, with where.
    pub repeated_ids: Vec<String>,
    /// What the researcher should be told of their list of exclusions.
    pub notes: Vec<String>,
    pub pooled: bool,
    pub merged: bool,
    /// The covariate that was asked for, as `q_ID`.
    pub covariate: Option<String>,
}

fn refused(problem: Problem) -> Error {
    Error::Refused(problem.to_string())
}

impl Study {
    pub fn read(folders: &[PathBuf], options: &Options, further: &FurtherOptions) -> Result<Self, Error> {
        let sessions = gather(folders)?;
        let exclusions = options.exclude.as_ref().map(|file| Exclusions::read(file, &sessions));
        let exclusions = exclusions.transpose().map_err(refused)?.unwrap_or_default();
        let used = sessions.iter().filter(|session| !session.is_empty()).count();
        let mut study =
            Self { sessions: used, pooled: options.pool, merged: further.merge, ..Self::default() };
        study.repeated_ids = repeated_ids(&sessions);
        let mut matched = BTreeSet::new();
        for session in &sessions {
            let mut reader = session.open()?;
            if further.pilots {
                reader.count_pilot();
            }
            matched.extend(exclusions.lines_that_match(&reader).map_err(refused)?);
            let design = comparable(&reader.design);
            let source = Source {
                label: &session.label,
                reader: &reader,
                design: design.fingerprint(),
                factors: further.merge.then(|| digest_of_factors(&design)),
                pooled: options.pool,
                mock: reader.has_mock_answers(),
            };
            let counted = study.select(&source, &exclusions);
            study.assign(&source, &counted)?;
        }
        exclusions.refuse_unmatched(&matched).map_err(refused)?;
        study.notes = exclusions.notes(&matched);
        study.groups.retain(|group| !group.sessions.is_empty());
        study.groups.sort_by_key(|group| (group.is_bots(), std::cmp::Reverse(group.sessions.len())));
        further.covariate.iter().try_for_each(|id| study.adjust_for(id))?;
        Ok(study)
    }

    /// Whether it has groups, and all are so.
    pub fn all(&self, holds: impl Fn(&Group) -> bool) -> bool {
        !self.groups.is_empty() && self.groups.iter().all(holds)
    }

    /// Gives a covariate to each group whose sessions differ in it.
    fn adjust_for(&mut self, id: &str) -> Result<(), Error> {
        let mut known = BTreeSet::new();
        for flow in self.groups.iter().flat_map(|group| &group.variants).map(|variant| &variant.design.flow) {
            known
                .extend(flow.background.iter().filter(|it| ends(&it.form).is_some()).map(|it| it.id.clone()));
            known.extend(
                flow.subscales().into_iter().filter(|it| it.survey == "background").map(|it| it.name),
            );
        }
        let id = id.strip_prefix("q_").filter(|_| !known.contains(id)).unwrap_or(id);
        if !known.contains(id) {
            let cause = unknown("numeric background question", id, known.iter().map(|id| &**id));
            return Err(Error::Refused(format!("--covariate names an {cause}")));
        }
        self.covariate = Some(format!("q_{id}"));
        for group in &mut self.groups {
            group.covariate = self.covariate.clone();
            let varies = |role: usize| {
                distinct(group.sessions_in(role).filter_map(|session| group.covariate_of(session, role)))
                    .len()
                    > 1
            };
            if !group.roles_played().into_iter().all(varies) {
                group.covariate = None;
            }
        }
        Ok(())
    }

    /// The attempts that count, each with the seats that do. It lists the others.
    fn select<'a>(
        &mut self,
        session: &Source<'a>,
        exclusions: &Exclusions,
    ) -> Vec<(&'a AttemptRecord, Vec<usize>)> {
        let Source { label, reader, .. } = *session;
        let mut omit = |place, groups, why, (who, detail): (Option<&String>, String), extent| {
            let (session, who) = (label.into(), who.cloned());
            self.omissions.push(Omission { session, place, groups, why, who, detail, extent });
        };
        let ids = reader.participants.iter().map(|participant| &participant.person.id);
        let checks: BTreeMap<_, _> = ids.map(|id| (id, reader.attention_checks(id))).collect();
        let mut counted = Vec::new();
        for attempt in &reader.attempts {
            let (place, keys) = (Some((attempt.round, attempt.attempt)), session.keys(attempt));
            let listed = exclusions.of_round(reader, attempt.round);
            if let Some(why) = attempt.excluded_why.or(listed.map(|_| "excluded")) {
                let extent = if reader.header.pilot {
                    Extent::Session
                } else {
                    listed.map_or(Extent::Round, Extent::of)
                };
                let reason = listed.map(|line| line.reason.clone()).unwrap_or_default();
                omit(place, distinct(keys), why, (None, reason), extent);
                continue;
            }
            let mut seats = Vec::new();
            for (seat, record) in attempt.seats.iter().enumerate() {
                let (id, groups) = (&record.participant, vec![keys[seat]]);
                if record.withdrawn {
                    let who = Extent::Participant(format!("{label} {id}"));
                    omit(place, groups, "withdrawn", (None, format!("seat {}", seat + 1)), who);
                } else if let Some(line) = exclusions.of_seat(reader, attempt.round, id) {
                    omit(place, groups, "excluded", (Some(id), line.reason.clone()), Extent::of(line));
                } else if let Some((given, failed)) =
                    checks.get(id).filter(|it| reader.design.flow.excludes(it.1))
                {
                    let (detail, who) =
                        (format!("failed {failed} of {given} attention checks"), format!("{label} {id}"));
                    omit(place, groups, "inattentive", (Some(id), detail), Extent::Participant(who));
                } else {
                    seats.push(seat);
                }
            }
            counted.push((attempt, seats));
        }
        if !reader.complete() && !reader.header.pilot {
            let planned = reader.header.counted_slots().count();
            let played = reader.attempts.iter().filter(|attempt| attempt.analysed()).count();
            let keys = distinct(reader.attempts.iter().flat_map(|attempt| session.keys(attempt)));
            let (why, detail) = match exclusions.of_session(reader) {
                Some(_) if played > 0 => return counted,
                Some(line) => ("excluded", line.reason.clone()),
                None if reader.design.threshold.is_some() => {
                    ("incomplete", "not every track was played to its end".into())
                }
                None => ("incomplete", format!("{played} of {planned} rounds were played to their end")),
            };
            omit(None, keys, why, (None, detail), Extent::Session);
        }
        counted
    }

    fn assign(&mut self, session: &Source, counted: &[(&AttemptRecord, Vec<usize>)]) -> Result<(), Error> {
        let Source { label, reader, .. } = *session;
        let mut shots = BTreeMap::<_, Vec<_>>::new();
        reader.shots(|attempt, shot| {
            shots.entry((attempt.id, shot.seat)).or_default().push(shot);
            Ok(())
        })?;
        let counts = |id| counted.iter().any(|(attempt, seats)| attempt.id == id && !seats.is_empty());
        let estimate = |track| Some(reader.design.threshold.as_ref()?.estimate(track, counts));
        let tracks: Vec<_> = reader.tracks().into_iter().filter_map(estimate).collect();
        for (attempt, seats) in counted {
            let (people, keys) = (session.people(attempt), session.keys(attempt));
            for &seat in seats {
                let record = &attempt.seats[seat];
                let answers = reader.answers.iter().map(|given| &given.answer).filter(|answer| {
                    !matches!(answer.survey, Survey::Round(id) if id != attempt.id)
                        && answer.participant == record.participant
                });
                let played = Played {
                    measures: &record.measures,
                    outcome: attempt.outcome,
                    shots: shots.get(&(attempt.id, seat)).map_or(&[], Vec::as_slice),
                    track: tracks.iter().find(|it| it.track.condition == attempt.slot.condition),
                    answers: answers
                        .filter_map(|answer| Some((&*answer.question, answer.value.as_deref()?)))
                        .collect(),
                };
                let index = self.groups.iter().take_while(|group| group.key != keys[seat]).count();
                if index == self.groups.len() {
                    self.groups.push(Group::new(keys[seat], reader));
                }
                let turn = PlayerRound { label, reader, attempt, seat, person: people[seat], played };
                if !self.groups[index].add(&turn, (session.design, reader.rules_version(attempt)))? {
                    self.omissions.push(Omission {
                        session: label.into(),
                        place: Some((attempt.round, attempt.attempt)),
                        groups: vec![keys[seat]],
                        why: "unplanned",
                        who: None,
                        detail: format!("seat {}", seat + 1),
                        extent: Extent::Seat,
                    });
                }
            }
        }
        Ok(())
    }
}

/// The session that is being read.
struct Source<'a> {
    label: &'a str,
    reader: &'a Reader,
    /// The fingerprint of its [`comparable`] design.
    design: u64,
    /// The digest of its factors, if groups are merged by those.
    factors: Option<u64>,
    pooled: bool,
    mock: bool,
}

impl Source<'_> {
    /// Who sat in each seat. The reader has checked that all are known.
    fn people(&self, attempt: &AttemptRecord) -> Vec<&Person> {
        attempt
            .seats
            .iter()
            .filter_map(|seat| Some(&self.reader.participant(&seat.participant)?.person))
            .collect()
    }

    /// Each seat's group.
    fn keys(&self, attempt: &AttemptRecord) -> Vec<Key> {
        let kinds: Vec<_> = self.people(attempt).iter().map(|person| person.kind).collect();
        let basis = match self.factors {
            Some(factors) => Basis::Factors(factors),
            None => Basis::Variant((self.design, self.reader.rules_version(attempt))),
        };
        let key =
            |seat| Key::new(basis, &kinds, (seat, self.reader.client(attempt, seat)), self.pooled, self.mock);
        (0..kinds.len()).map(key).collect()
    }
}
