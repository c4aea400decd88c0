//! A column is a name, a unit, a description and the way to its value, so none can be exported undescribed.
//! The columns that several tables share are here too.

use std::collections::BTreeSet;

use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::random::Digest;

use super::{public, target};
use crate::plan::Flow;
use crate::record::{
    AnswerRecord, AttemptRecord, Error, EventRow, Gathered, ParticipantRecord, Reader, SeatRecord, ShotRow,
    Survey,
};

/// An open session, as the tables show it.
pub(super) struct Session {
    pub label: String,
    pub plan_id: String,
    pub record: Reader,
    /// Whether its id and seed are withheld.
    pub anonymous: bool,
}

impl Session {
    pub fn open(gathered: &Gathered) -> Result<Self, Error> {
        let (label, plan_id) = (gathered.label.clone(), format!("plan-{:016x}", gathered.fingerprint));
        Ok(Self { label, plan_id, record: gathered.open()?, anonymous: false })
    }

    /// Where its plan's text goes. One text can give several designs, and one design have several texts.
    pub fn plan_file(&self) -> String {
        let digest = Digest::default().with_text(&self.record.plan_text).value();
        format!("{}/plan-text-{digest:016x}.toml", target::MATERIALS)
    }
}

/// What a row is about. Each table fills in the parts that it has.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub session: &'a Session,
    pub who: Option<&'a ParticipantRecord>,
    pub attempt: Option<&'a AttemptRecord>,
    pub shot: Option<&'a ShotRow>,
    pub event: Option<&'a EventRow>,
    pub answer: Option<&'a AnswerRecord>,
}

impl<'a> At<'a> {
    pub fn session(session: &'a Session) -> Self {
        Self { session, who: None, attempt: None, shot: None, event: None, answer: None }
    }

    pub fn play(session: &'a Session, attempt: &'a AttemptRecord, seat: usize) -> Self {
        let who = session.record.participant(&attempt.seats[seat].participant);
        Self { who, attempt: Some(attempt), ..Self::session(session) }
    }

    pub fn record(&self) -> &'a Reader {
        &self.session.record
    }

    /// The participant's part in the attempt.
    pub fn seat(&self) -> Option<&'a SeatRecord> {
        let id = &self.who?.person.id;
        self.attempt?.seats.iter().find(|seat| seat.participant == *id)
    }
}

type Getter = Box<dyn Fn(&At) -> Option<String>>;

pub(super) struct Column {
    pub name: String,
    pub unit: &'static str,
    pub help: String,
    get: Getter,
}

impl Column {
    pub fn cell(&self, at: &At) -> String {
        (self.get)(at).unwrap_or_default()
    }
}

pub(super) fn column<T: ToString>(
    name: &str,
    unit: &'static str,
    help: &str,
    get: impl Fn(&At) -> Option<T> + 'static,
) -> Column {
    let get = Box::new(move |at: &At| get(at).map(|value| value.to_string()));
    Column { name: name.into(), unit, help: help.into(), get }
}

/// What a study's sessions have among them, which decides the columns.
#[derive(Default)]
pub(super) struct Subjects {
    pub plan_names: BTreeSet<String>,
    /// `human`, `bot` or both.
    pub kinds: BTreeSet<&'static str>,
    /// Each `W` of `shots_W`.
    pub weapons: Vec<String>,
    flows: Vec<Flow>,
    public: bool,
}

impl Subjects {
    pub fn of(sessions: &[Gathered], public: bool) -> Result<Self, Error> {
        let (mut subjects, mut seen) = (Self { public, ..Self::default() }, BTreeSet::new());
        for session in sessions {
            let record = session.open()?;
            subjects.plan_names.insert(record.plan_name.clone());
            subjects.kinds.extend(record.participants.iter().map(|each| each.person.kind.name()));
            if !seen.insert(session.fingerprint) {
                continue;
            }
            for weapon in record.content()?.weapons {
                for name in [weapon.column(true), weapon.column(false)] {
                    if !subjects.weapons.contains(&name) {
                        subjects.weapons.push(name);
                    }
                }
            }
            subjects.flows.push(record.design.flow);
        }
        Ok(subjects)
    }

    /// A `q_ID` column for each question asked after rounds, or for each of the others.
    pub fn question_columns(&self, after_round: bool) -> Vec<Column> {
        let surveys = self.flows.iter().flat_map(Flow::surveys);
        let asked =
            surveys.filter(|(name, _)| (*name == "after_round") == after_round).flat_map(|survey| survey.1);
        let mut columns: Vec<Column> = Vec::new();
        for question in asked.filter(|question| !(self.public && question.form == Form::Text)) {
            let (name, help) = (format!("q_{}", question.id), self.describe(question));
            match columns.iter_mut().find(|column| column.name == name) {
                Some(known) if known.help.contains(&help) => {}
                Some(known) => known.help += &format!(" In another plan: {help}"),
                None => {
                    let id = question.id.clone();
                    columns.push(column(&name, "", &help, move |at| answer_to(at, &id)));
                }
            }
        }
        columns
    }

    fn describe(&self, question: &Question) -> String {
        let form = match &question.form {
            Form::Number { .. } if self.public && public::asks_age(question) => "A band of ages".into(),
            Form::Scale { min, labels } => {
                let point = |(value, label): (i32, &String)| match label.as_str() {
                    "" => value.to_string(),
                    label => format!("{value} = {label}"),
                };
                format!("A scale: {}", (*min..).zip(labels).map(point).collect::<Vec<_>>().join("; "))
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

/// The participant's answer after the row's attempt or, in a row without one, before or after all rounds.
fn answer_to(at: &At, question: &str) -> Option<String> {
    let (who, attempt) = (&at.who?.person.id, at.attempt.map(|attempt| attempt.id));
    let after = |survey| if let Survey::Round(id) = survey { Some(id) } else { None };
    let mut answers = at.record().answers.iter().map(|given| &given.answer);
    answers
        .find(|own| after(own.survey) == attempt && own.question == question && own.participant == *who)?
        .value
        .clone()
}

pub(super) fn session_column() -> Column {
    let help = "The session's name. Two sessions of one name get ~ and the start of their ids.";
    column("session", "", help, |at| Some(at.session.label.clone()))
}

/// The columns that say whose row it is.
pub(super) fn who_columns() -> Vec<Column> {
    let help = "The participant's id. One that the server made up ends with the start of the session's id.";
    vec![
        session_column(),
        column("participant", "", help, |at| Some(at.who?.person.id.clone())),
        column("seat", "", "The seat, from 1.", |at| Some(at.who?.person.seat + 1)),
        column("player_kind", "", "human or bot.", |at| Some(at.who?.person.kind.name())),
    ]
}

/// The columns that say which attempt a row belongs to.
pub(super) fn attempt_columns() -> Vec<Column> {
    vec![
        column("round", "", "The position played, from 1, practice included.", |at| Some(at.attempt?.round)),
        column("attempt", "", "Which attempt at that round, from 1.", |at| Some(at.attempt?.attempt)),
        column(
            "condition",
            "",
            "The position among the plan's conditions, or its practice rounds, from 1.",
            |at| Some(at.attempt?.slot.condition),
        ),
        column("practice", "", "Whether it was a practice round.", |at| Some(at.attempt?.slot.practice)),
        column("analysed", "", "Whether the attempt counts in the analysis.", |at| {
            Some(at.attempt?.analysed())
        }),
    ]
}

pub(super) fn person_column() -> Column {
    let help =
        "An id across sessions: the one that the participant gave, or else the session and the made-up one.";
    column("person", "", help, |at| {
        let person = &at.who?.person;
        Some(if person.named { person.id.clone() } else { format!("{}/{}", at.session.label, person.id) })
    })
}

/// The columns that say which sessions can be pooled.
pub(super) fn plan_columns() -> Vec<Column> {
    let help = "The same for plans of the same settings, order, questions, content, traces and seed. \
                materials/PLAN_ID.json holds the plan as resolved.";
    vec![
        column("plan", "", "The plan's name.", |at| Some(at.record().plan_name.clone())),
        column("plan_id", "", help, |at| Some(at.session.plan_id.clone())),
        column("simulated", "", "Whether bots played it in virtual time.", |at| {
            Some(at.record().header.simulated)
        }),
    ]
}

pub(super) fn players_column() -> Column {
    column("players", "", "Seats in the session.", |at| Some(at.record().design.players))
}
