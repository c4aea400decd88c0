//! Reads sessions one at a time, and deals each seat's rounds to its group or to the list of what is left out.

use std::collections::BTreeMap;
use std::path::PathBuf;

use snapback_shared::document::Problem;

use super::Options;
use super::exclusions::Exclusions;
use super::group::{Group, Key, Turn, comparable};
use super::metric::Played;
use crate::record::{AttemptRecord, Error, Reader, Survey, gather};

/// A session, a round or a seat's round that does not count in full.
pub struct Omission {
    pub session: String,
    /// The round and the attempt at it.
    pub place: Option<(u32, u32)>,
    /// An `excluded_why` of the export, `excluded`, `withdrawn` or `incomplete`.
    pub why: &'static str,
    pub detail: String,
}

/// All that the report knows.
#[derive(Default)]
pub struct Study {
    pub sessions: usize,
    /// People before bots, and then the larger first.
    pub groups: Vec<Group>,
    pub omissions: Vec<Omission>,
    pub pooled: bool,
}

fn refused(problem: Problem) -> Error {
    Error::Refused(problem.to_string())
}

impl Study {
    pub fn read(folders: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let sessions = gather(folders)?;
        let exclusions = options.exclude.as_ref().map(|file| Exclusions::read(file, &sessions));
        let exclusions = exclusions.transpose().map_err(refused)?.unwrap_or_default();
        let mut study = Self { sessions: sessions.len(), pooled: options.pool, ..Self::default() };
        for session in &sessions {
            let reader = session.open()?;
            exclusions.check(&reader).map_err(refused)?;
            let counted = study.sift(&session.label, &reader, &exclusions);
            study.deal(&session.label, &reader, &counted)?;
        }
        study.groups.sort_by_key(|group| (group.is_bots(), std::cmp::Reverse(group.sessions.len())));
        Ok(study)
    }

    /// The attempts that count. It lists the others.
    fn sift<'a>(
        &mut self,
        label: &str,
        reader: &'a Reader,
        exclusions: &Exclusions,
    ) -> Vec<&'a AttemptRecord> {
        let mut omit =
            |place, why, detail| self.omissions.push(Omission { session: label.into(), place, why, detail });
        let mut counted = Vec::new();
        for attempt in &reader.attempts {
            let place = Some((attempt.round, attempt.attempt));
            match (attempt.excluded_why, exclusions.reason(reader, attempt.round)) {
                (Some(why), reason) => omit(place, why, reason.unwrap_or_default().into()),
                (None, Some(reason)) => omit(place, "excluded", reason.into()),
                (None, None) => {
                    let gone = (1..).zip(&attempt.seats).filter(|(_, seat)| seat.withdrawn);
                    gone.for_each(|(number, _)| omit(place, "withdrawn", format!("seat {number}")));
                    counted.push(attempt);
                }
            }
        }
        if !reader.complete() && !reader.header.pilot {
            let planned = reader.header.schedule.iter().filter(|slot| !slot.practice).count();
            let played = reader.attempts.iter().filter(|attempt| attempt.analysed()).count();
            omit(None, "incomplete", format!("{played} of {planned} rounds were played to their end"));
        }
        counted
    }

    fn deal(&mut self, label: &str, reader: &Reader, counted: &[&AttemptRecord]) -> Result<(), Error> {
        let mut shots = BTreeMap::<_, Vec<_>>::new();
        reader.shots(|attempt, shot| {
            shots.entry((attempt.id, shot.seat)).or_default().push(shot);
            Ok(())
        })?;
        let design = comparable(&reader.design);
        let fingerprint = design.fingerprint();
        for &attempt in counted {
            let people = attempt.seats.iter().filter_map(|seat| reader.participant(&seat.participant));
            let people: Vec<_> = people.map(|participant| &participant.person).collect();
            let kinds: Vec<_> = people.iter().map(|person| person.kind).collect();
            for (seat, record) in attempt.seats.iter().enumerate().filter(|(_, record)| !record.withdrawn) {
                let answers = reader.answers.iter().map(|given| &given.answer).filter(|answer| {
                    answer.survey == Survey::Round(attempt.id) && answer.participant == record.participant
                });
                let played = Played {
                    measures: &record.measures,
                    outcome: attempt.outcome,
                    shots: shots.get(&(attempt.id, seat)).map_or(&[], Vec::as_slice),
                    answers: answers
                        .filter_map(|answer| Some((&*answer.question, answer.value.as_deref()?)))
                        .collect(),
                };
                let key = Key::new(fingerprint, &kinds, seat, self.pooled);
                let index = self.groups.iter().take_while(|group| group.key != key).count();
                if index == self.groups.len() {
                    self.groups.push(Group::new(key, design.clone(), reader)?);
                }
                self.groups[index].add(&Turn { label, reader, attempt, seat, person: people[seat], played });
            }
        }
        Ok(())
    }
}
