//! The sample: which seats' rounds count, and why the others do not. The export, the report, the roster and `power` all ask here.

mod blocks;
mod exclusions;
mod returns;
mod visits;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use snapback_records::{AttemptRecord, Error, Listing, Reader, Reason};
use snapback_shared::document::Problem;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::sim::Seat;

use exclusions::{Exclusion, Exclusions};

/// What a researcher can say of who counts.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// A CSV file of what to leave out, with a `reason` and any of the columns `session`, `round` and `participant`.
    pub exclude: Option<PathBuf>,
    /// Whether pilots count as other sessions do.
    pub pilots: bool,
    /// Whether an id tells people apart only within its session.
    pub reused_ids: bool,
}

/// How much was left out at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Session,
    /// All of one participant's rounds.
    Participant,
    Round,
    /// One seat's part in a round.
    Seat,
}

/// Why something does not count.
#[derive(Clone, Debug)]
pub(crate) struct LeftOut {
    pub reason: Reason,
    /// All that went with it.
    pub extent: Extent,
    /// The particulars, such as the researcher's own reason.
    pub detail: String,
}

impl LeftOut {
    fn listed(line: &Exclusion) -> Self {
        let extent = match (&line.participant, line.round) {
            (None, None) => Extent::Session,
            (None, Some(_)) => Extent::Round,
            (Some(_), None) => Extent::Participant,
            (Some(_), Some(_)) => Extent::Seat,
        };
        Self { reason: Reason::Excluded, extent, detail: line.reason.clone() }
    }
}

/// Those who are left out for what they did in another session, by a session's id and a participant's.
type Elsewhere = BTreeMap<(String, String), LeftOut>;

/// What is left out of one session.
#[derive(Default)]
pub(crate) struct Sample {
    /// Set if the researcher has listed the whole session.
    pub session: Option<LeftOut>,
    rounds: BTreeMap<AttemptId, LeftOut>,
    seats: BTreeMap<(AttemptId, Seat), LeftOut>,
}

impl Sample {
    fn of(session: &Reader, exclusions: &Exclusions, elsewhere: &Elsewhere) -> Self {
        let mut sample =
            Self { session: exclusions.of_session(session).map(LeftOut::listed), ..Self::default() };
        let ids = session.participants.iter().map(|participant| &*participant.person.id);
        let checks: BTreeMap<&str, _> = ids.map(|id| (id, session.attention_checks(id))).collect();
        for attempt in &session.attempts {
            if let Some(left_out) = whole_round(session, attempt, exclusions) {
                sample.rounds.insert(attempt.id, left_out);
                continue;
            }
            for (seat, record) in attempt.seats.iter().enumerate() {
                let (given, failed) = checks.get(&*record.participant).copied().unwrap_or_default();
                let left_out = if record.withdrawn {
                    let detail = format!("seat {}", seat + 1);
                    LeftOut { reason: Reason::Withdrawn, extent: Extent::Participant, detail }
                } else if let Some(line) = exclusions.of_seat(session, attempt, &record.participant) {
                    LeftOut::listed(line)
                } else if let Some(left_out) =
                    elsewhere.get(&(session.header.id.clone(), record.participant.clone()))
                {
                    left_out.clone()
                } else if session.design.flow.excludes(failed) {
                    let detail = format!("failed {failed} of {given} attention checks");
                    LeftOut { reason: Reason::Inattentive, extent: Extent::Participant, detail }
                } else if record.measures.show_no_play()
                    && session.design.threshold.is_none()
                    && !session.is_agent(&record.participant)
                {
                    // An interval can be judged by watching, and its track's test against chance finds whoever did not.
                    // An agent is never away: if it does nothing, that is its play.
                    LeftOut {
                        reason: Reason::Idle,
                        extent: Extent::Seat,
                        detail: "touched no key or button".into(),
                    }
                } else {
                    continue;
                };
                sample.seats.insert((attempt.id, seat), left_out);
            }
        }
        sample
    }

    /// Why an attempt counts for no seat, if one reason holds for all.
    pub(crate) fn round(&self, attempt: &AttemptRecord) -> Option<&LeftOut> {
        self.rounds.get(&attempt.id)
    }

    /// Why a seat's part in an attempt does not count, if it does not.
    pub(crate) fn seat(&self, attempt: &AttemptRecord, seat: Seat) -> Option<&LeftOut> {
        self.round(attempt).or_else(|| self.seats.get(&(attempt.id, seat)))
    }

    /// The seats of an attempt that count.
    pub(crate) fn counted<'a>(&'a self, attempt: &'a AttemptRecord) -> impl Iterator<Item = Seat> + 'a {
        (0..attempt.seats.len()).filter(move |&seat| self.seat(attempt, seat).is_none())
    }
}

fn whole_round(session: &Reader, attempt: &AttemptRecord, exclusions: &Exclusions) -> Option<LeftOut> {
    let listed = exclusions.of_round(session, attempt).map(LeftOut::listed);
    let Some(reason) = attempt.excluded_why else { return listed };
    let mut left_out = listed.unwrap_or(LeftOut { reason, extent: Extent::Round, detail: String::new() });
    left_out.reason = reason;
    if reason == Reason::Pilot {
        left_out.extent = Extent::Session;
    }
    Some(left_out)
}

/// Opens a study's sessions one at a time, each with its sample.
#[derive(Default)]
pub(crate) struct Sampler {
    exclusions: Exclusions,
    /// The lines of those that have applied so far.
    matched: BTreeSet<usize>,
    elsewhere: Elsewhere,
    rules: Rules,
}

fn refused(problem: Problem) -> Error {
    Error::Refused(problem.to_string())
}

impl Sampler {
    /// For these sessions.
    pub(crate) fn new(sessions: &[Listing], rules: &Rules) -> Result<Self, Error> {
        let exclusions = rules
            .exclude
            .as_ref()
            .map(|file| Exclusions::read(file, sessions))
            .transpose()
            .map_err(refused)?;
        let mut sampler =
            Self { exclusions: exclusions.unwrap_or_default(), rules: rules.clone(), ..Self::default() };
        if !rules.reused_ids {
            sampler.elsewhere = sampler.find_returns(sessions)?;
            for (who, left_out) in sampler.find_inattentive_visitors(sessions)? {
                sampler.elsewhere.entry(who).or_insert(left_out);
            }
        }
        Ok(sampler)
    }

    /// For paying people, who are owed for all that they played.
    pub(crate) fn of_all(pilots: bool) -> Self {
        Self { rules: Rules { pilots, ..Rules::default() }, ..Self::default() }
    }

    pub(crate) fn open(&mut self, session: &Listing) -> Result<(Reader, Sample), Error> {
        let mut reader = session.open()?;
        // A round is stored as interrupted until it has ended. One that is on is neither.
        if !reader.finished && session.is_running() {
            reader.attempts.pop_if(|attempt| attempt.checksum.is_none());
        }
        if self.rules.pilots {
            reader.count_pilot();
        }
        for who in reader.participants.iter_mut().filter(|_| self.rules.reused_ids) {
            who.person.named = false;
        }
        self.matched.extend(self.exclusions.lines_that_match(&reader).map_err(refused)?);
        let sample = Sample::of(&reader, &self.exclusions, &self.elsewhere);
        blocks::move_answers_to_counted_rounds(&mut reader, &sample);
        Ok((reader, sample))
    }

    /// Refuses a line of the list that applied to none of the sessions, and returns notes on those that may.
    pub(crate) fn finish(self) -> Result<Vec<String>, Error> {
        self.exclusions.refuse_unmatched(&self.matched).map_err(refused)?;
        Ok(self.exclusions.notes(&self.matched))
    }
}
