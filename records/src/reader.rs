//! Reads one session, and never alters its file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{
    Action, Answers, Attempt, EventRow, Header, PageRead, Participant, Progress, SeatProgress, Warning,
};
use snapback_study::measures::{Measures, ShotRow};
use snapback_study::plan::{Design, Slot};
use snapback_study::procedure::Completeness;
use snapback_study::session_kind::{Players, SessionKind};
use snapback_study::threshold::Track;

use crate::mentions::without_id;
use crate::withdrawn::{self, ERASED_NOTE, names, placeholder};
use crate::{ActionRecord, AnswerRecord, AttemptRecord, ParticipantRecord, Reason, select};
use crate::{Error, file};

/// One session, as it stood when it was opened. What is small is in the fields; shots, events, content and replays
/// are read on request. Times are UTC in RFC 3339, and `None` in a simulated session. Nothing of a participant who
/// has withdrawn is given out, even from a copy that still holds it.
#[derive(Debug)]
pub struct Reader {
    pub(super) db: Connection,
    warnings: Vec<Warning>,
    /// In the order read.
    pub pages: Vec<PageRead>,
    /// Its file.
    pub path: PathBuf,
    /// Its id, name, seed and schedule, and whether it is a pilot or simulated.
    pub header: Header,
    /// The release that began it.
    pub program_version: String,
    /// When it began.
    pub started_at: Option<String>,
    /// Whether it is over.
    pub finished: bool,
    /// When it finished.
    pub finished_at: Option<String>,
    /// How many entries were stored. Of two copies, the fuller has more.
    pub entries: u32,
    /// The plan's name.
    pub plan_name: String,
    /// The plan as written, without what the command line changed.
    pub plan_text: String,
    /// The plan as resolved: conditions and questions, with [`Design::varying`] and [`Design::fingerprint`].
    pub design: Design,
    /// In the order of joining.
    pub participants: Vec<ParticipantRecord>,
    /// In the order played.
    pub attempts: Vec<AttemptRecord>,
    /// In the order given.
    pub answers: Vec<AnswerRecord>,
    /// In the order done.
    pub actions: Vec<ActionRecord>,
}

/// The one row of the table `session`.
struct SessionRow {
    header: Header,
    program_version: String,
    started_at: Option<String>,
    finished: bool,
    finished_at: Option<String>,
    entries: u32,
}

impl SessionRow {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            header: select::header(row)?,
            program_version: row.get("program_version")?,
            started_at: row.get("started_at")?,
            finished: row.get("finished")?,
            finished_at: row.get("finished_at")?,
            entries: row.get("entries")?,
        })
    }
}

/// Reads all that is small.
fn read(db: Connection, path: &Path) -> rusqlite::Result<Reader> {
    // One transaction, so that what is read later is read from the same pages.
    db.execute_batch("BEGIN")?;
    let (plan_name, plan_text, design) = db.query_row("SELECT name, text, design FROM plan", [], |row| {
        Ok((row.get("name")?, row.get("text")?, select::json(row, "design")?))
    })?;
    let session = db.query_row("SELECT * FROM session", [], SessionRow::read)?;
    let action =
        |row: &Row| Ok(ActionRecord { action: select::json(row, "action")?, at: row.get("done_at")? });
    Ok(Reader {
        warnings: select::all(&db, "SELECT * FROM warnings ORDER BY rowid", select::warning)?,
        pages: select::all(&db, "SELECT * FROM pages ORDER BY rowid", select::page)?,
        path: path.into(),
        header: session.header,
        program_version: session.program_version,
        started_at: session.started_at,
        finished: session.finished,
        finished_at: session.finished_at,
        entries: session.entries,
        plan_name,
        plan_text,
        design,
        participants: select::all(&db, "SELECT * FROM participants ORDER BY number", select::participant)?,
        attempts: select::all(&db, "SELECT * FROM attempts ORDER BY id", |row| select::attempt(&db, row))?,
        answers: select::all(&db, "SELECT * FROM answers ORDER BY number", select::answer)?,
        actions: select::all(&db, "SELECT * FROM actions ORDER BY number", action)?,
        db,
    })
}

impl Reader {
    /// Opens a session's file, which a server may still be writing. Withdrawals listed in its folder apply.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut reader = Self::open_as_stored(path)?;
        let listed = withdrawn::listed(path.parent().unwrap_or(path))?;
        reader.hide(listed.get(&reader.header.id).unwrap_or(&BTreeSet::new()));
        Ok(reader)
    }

    /// Opens it without a look at its folder's list of withdrawals.
    pub(crate) fn open_as_stored(path: &Path) -> Result<Self, Error> {
        let db = file::open(path)?;
        file::check(&db, path)?;
        Self::of(db, path)
    }

    /// Reads only what is small, and so does not notice if the rest is damaged.
    pub(crate) fn of(db: Connection, path: &Path) -> Result<Self, Error> {
        let mut reader = read(db, path).map_err(|error| Error::reading(path, error))?;
        reader.check().map_err(|cause| Error::damaged(path, cause))?;
        reader.mark_exclusions();
        reader.tell_stayers_apart();
        Ok(reader)
    }

    /// All who stayed are stored as finished.
    fn tell_stayers_apart(&mut self) {
        let completeness = self.completeness();
        for index in 0..self.participants.len() {
            if self.participants[index].exit.is_some_and(Exit::stayed) {
                let is_inattentive = self.is_inattentive(&self.participants[index].person.id);
                self.participants[index].exit = Some(completeness.exit(is_inattentive));
            }
        }
    }

    fn mark_exclusions(&mut self) {
        let progress = self.progress();
        let rounds = progress.rounds();
        for attempt in &mut self.attempts {
            let stands = rounds.at(attempt.round).standing.is_some_and(|standing| standing.id == attempt.id);
            let reasons = [
                (self.header.pilot, Reason::Pilot),
                (attempt.slot.practice, Reason::Practice),
                (attempt.outcome == Outcome::Interrupted, Reason::Interrupted),
                (!stands, Reason::Replaced),
            ];
            attempt.excluded_why = reasons.into_iter().find_map(|(holds, why)| holds.then_some(why));
        }
    }

    /// Has a pilot's rounds count as those of any other session do.
    pub fn count_pilot(&mut self) {
        self.header.pilot = false;
        self.mark_exclusions();
    }

    /// Makes these participants look as they would had this copy been erased too.
    pub(super) fn hide(&mut self, numbers: &BTreeSet<u32>) {
        for record in
            self.participants.iter_mut().filter(|each| numbers.contains(&each.number) && !each.withdrawn)
        {
            let id = std::mem::replace(&mut record.person.id, placeholder(record.number));
            record.person.named = false;
            record.person.token = 0;
            record.tutored = false;
            record.consent = None;
            record.joined_at = None;
            record.exit = Some(Exit::Stopped);
            record.withdrawn = true;
            self.answers.retain(|given| given.answer.participant != id);
            for given in &mut self.answers {
                if let Some(text) = without_id(&given.answer, &self.design.flow, &id) {
                    given.answer.value = Some(text);
                }
            }
            self.pages.retain(|read| read.participant != id);
            let seats = self.attempts.iter_mut().flat_map(|attempt| &mut attempt.seats);
            for seat in seats.filter(|seat| seat.participant == id) {
                seat.participant = placeholder(record.number);
                seat.measures = Measures::default();
                seat.logged = true;
                seat.withdrawn = true;
            }
            for done in &mut self.actions {
                if matches!(&done.action, Action::Note { text } if names(text, &id)) {
                    done.action = Action::Note { text: ERASED_NOTE.into() };
                }
            }
        }
    }

    /// Checks what users of the fields rely on: that every slot, seat and participant referred to exists.
    fn check(&self) -> Result<(), &'static str> {
        let Design { players, practice, conditions, .. } = &self.design;
        let planned = |slot: &Slot| {
            let rounds = if slot.practice { practice } else { conditions };
            (1..=rounds.len()).contains(&(slot.condition as usize))
        };
        let seated = |attempt: &AttemptRecord| {
            attempt.seats.len() == *players
                && attempt.seats.iter().all(|seat| self.participant(&seat.participant).is_some())
        };
        let mut slots = self.header.schedule.iter().chain(self.attempts.iter().map(|attempt| &attempt.slot));
        if !practice.iter().chain(conditions).all(|round| round.len() == *players) {
            Err("a round of its plan lacks a seat")
        } else if !slots.all(planned) {
            Err("it has a round that its plan lacks")
        } else if !self.attempts.iter().all(seated) {
            Err("a round lacks one of its players")
        } else {
            Ok(())
        }
    }

    /// The participant with this id.
    pub fn participant(&self, id: &str) -> Option<&ParticipantRecord> {
        self.participants.iter().find(|participant| participant.person.id == id)
    }

    /// Whether the participant with this id is a researcher's own agent.
    pub fn is_agent(&self, id: &str) -> bool {
        self.participant(id).is_some_and(|participant| participant.person.agent.is_some())
    }

    /// The attempt with this id.
    pub fn attempt(&self, id: AttemptId) -> Option<&AttemptRecord> {
        self.attempts.binary_search_by_key(&id, |attempt| attempt.id).ok().map(|index| &self.attempts[index])
    }

    /// The release of Snapback that made an attempt.
    pub fn release(&self, attempt: &AttemptRecord) -> String {
        snapback_study::entries::rules::release(&self.program_version, attempt.rules_version)
    }

    /// Whether it has rounds that this release would make under other rules.
    pub fn has_earlier_rules(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.rules_version < snapback_study::entries::RULES_VERSION)
    }

    /// Whether its answers are made up, as all of a bot's are.
    pub fn has_mock_answers(&self) -> bool {
        let is_bot =
            |id: &str| self.participant(id).is_some_and(|giver| giver.person.kind == PlayerKind::Bot);
        self.header.simulated && self.answers.iter().any(|given| is_bot(&given.answer.participant))
    }

    /// How many attention checks someone was given, and how many of them they failed.
    pub fn attention_checks(&self, id: &str) -> (usize, usize) {
        let own = self.answers.iter().map(|given| &given.answer).filter(|answer| answer.participant == id);
        self.design
            .flow
            .attention_checks(own.map(|answer| (answer.question.as_str(), answer.value.as_deref())))
    }

    /// Whether someone has failed more of those than the plan allows.
    pub fn is_inattentive(&self, id: &str) -> bool {
        let (_, failed) = self.attention_checks(id);
        self.design.flow.excludes(failed)
    }

    /// Who played in it and in what: in its latest round or, before any, as far as that is known.
    pub fn kind(&self) -> SessionKind {
        let Some(attempt) = self.attempts.last() else {
            let present = self.participants.iter().filter(|it| it.exit.is_none_or(Exit::stayed));
            let kinds: Vec<PlayerKind> = present.map(|it| it.person.kind).collect();
            return SessionKind { players: Players::of(&kinds), clients: None };
        };
        let seats = attempt
            .seats
            .iter()
            .filter_map(|seat| Some((self.participant(&seat.participant)?.person.kind, seat.client)));
        SessionKind::of(&seats.collect::<Vec<_>>())
    }

    /// Its tracks, if it is a threshold task.
    pub fn tracks(&self) -> Vec<Track> {
        let Some(task) = &self.design.threshold else { return Vec::new() };
        task.tracks(&self.design.conditions, &self.header, &self.progress())
    }

    /// The attempts that were played to their end and not replaced, practice aside.
    pub fn standing_attempts(&self) -> impl Iterator<Item = &AttemptRecord> {
        let progress = self.progress();
        let rounds = progress.rounds();
        let standing: BTreeSet<AttemptId> =
            self.attempts.iter().filter_map(|attempt| Some(rounds.at(attempt.round).standing?.id)).collect();
        self.attempts.iter().filter(move |attempt| !attempt.slot.practice && standing.contains(&attempt.id))
    }

    /// How much of it was played.
    pub fn completeness(&self) -> Completeness {
        Completeness::of(&self.header, &self.progress(), &self.tracks())
    }

    /// What applying every stored entry gives.
    pub fn progress(&self) -> Progress {
        let participant = |record: &ParticipantRecord| {
            let own = self
                .answers
                .iter()
                .map(|given| &given.answer)
                .filter(|own| own.participant == record.person.id);
            let answered = own.map(|answer| (answer.survey, answer.question.clone())).collect();
            Participant {
                person: record.person.clone(),
                tutored: record.tutored,
                answered,
                exit: record.exit,
            }
        };
        let attempt = |record: &AttemptRecord| Attempt {
            id: record.id,
            round: record.round,
            outcome: record.outcome,
            seats: record
                .seats
                .iter()
                .map(|seat| SeatProgress { participant: seat.participant.clone(), logged: seat.logged })
                .collect(),
        };
        let mut answers = Answers::default();
        for given in &self.answers {
            answers.add(&given.answer);
        }
        Progress {
            answers,
            warnings: self.warnings.clone(),
            pages: self.pages.clone(),
            participants: self.participants.iter().map(participant).collect(),
            attempts: self.attempts.iter().map(attempt).collect(),
            actions: self.actions.iter().map(|done| done.action.clone()).collect(),
            finished: self.finished,
        }
    }

    /// Hands `each` every shot with its attempt, by attempt and time, and stops at its first error.
    pub fn shots(&self, each: impl FnMut(&AttemptRecord, ShotRow) -> Result<(), Error>) -> Result<(), Error> {
        self.stream("shots", select::shot, each)
    }

    /// As [`Reader::shots`], for hits, deaths, kills and fix-ups.
    pub fn events(
        &self,
        each: impl FnMut(&AttemptRecord, EventRow) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.stream("events", select::event, each)
    }

    fn stream<T>(
        &self,
        table: &str,
        read: fn(&Row) -> rusqlite::Result<T>,
        mut each: impl FnMut(&AttemptRecord, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let failed = |error| Error::reading(&self.path, error);
        let sql = format!("SELECT * FROM {table} ORDER BY attempt, time_s, seat, rowid");
        let mut query = self.db.prepare(&sql).map_err(failed)?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, select::seat(row, 1)?, read(row)?)));
        for row in rows.map_err(failed)? {
            let (id, seat, item) = row.map_err(failed)?;
            let attempt = self.attempt(id).filter(|attempt| seat < attempt.seats.len());
            let attempt =
                attempt.ok_or_else(|| Error::damaged(&self.path, format!("it has {table} of no round")))?;
            if !attempt.seats[seat].withdrawn {
                each(attempt, item)?;
            }
        }
        Ok(())
    }
}
