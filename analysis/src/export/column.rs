//! A column is a name, a unit, a description and the way to its value, so none can be exported undescribed.
//! The columns that several tables share are here too.

use std::collections::BTreeMap;

use snapback_records::{AnswerRecord, AttemptRecord, Error, ParticipantRecord, Reader, SeatRecord};
use snapback_study::entries::{EventRow, PageRead, comparable_id};
use snapback_study::measures::ShotRow;
use snapback_study::measures::range::TargetRow;

use super::data_type::{DataType, Value};
use super::session::Session;
use super::trajectories::Moment;
use super::trials::TrialRow;
use crate::sample::LeftOut;

/// What a row is about. Each table fills in the parts that it has.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub session: &'a Session,
    pub who: Option<&'a ParticipantRecord>,
    pub attempt: Option<&'a AttemptRecord>,
    pub shot: Option<&'a ShotRow>,
    pub event: Option<&'a EventRow>,
    pub answer: Option<&'a AnswerRecord>,
    pub page: Option<&'a PageRead>,
    /// At the moment of a shot, an event or a tick.
    pub round_trip_ms: Option<f64>,
    pub aim: Option<(f64, f64)>,
    /// From 1.
    pub target_number: Option<usize>,
    pub target: Option<&'a TargetRow>,
    pub tick: Option<&'a Moment>,
    pub trial: Option<&'a TrialRow<'a>>,
}

impl<'a> At<'a> {
    pub(super) fn session(session: &'a Session) -> Self {
        Self {
            session,
            who: None,
            attempt: None,
            shot: None,
            event: None,
            answer: None,
            page: None,
            round_trip_ms: None,
            aim: None,
            target_number: None,
            target: None,
            tick: None,
            trial: None,
        }
    }

    pub(super) fn play(session: &'a Session, attempt: &'a AttemptRecord, seat: usize) -> Self {
        let who = session.record.participant(&attempt.seats[seat].participant);
        Self { who, attempt: Some(attempt), ..Self::session(session) }
    }

    pub(super) fn record(&self) -> &'a Reader {
        &self.session.record
    }

    /// Whether the plan's rule on attention checks leaves the participant out.
    pub(super) fn inattentive(&self) -> bool {
        let checks = self.who.and_then(|who| self.session.checks.get(&who.number));
        checks.is_some_and(|&(_, failed)| self.record().design.flow.excludes(failed))
    }

    /// Why the participant's part in the attempt does not count, if it does not.
    pub(super) fn left_out(&self) -> Option<&'a LeftOut> {
        self.session.sample.seat(self.attempt?, self.who?.person.seat)
    }

    /// The participant's part in the attempt.
    pub(super) fn seat(&self) -> Option<&'a SeatRecord> {
        let id = &self.who?.person.id;
        self.attempt?.seats.iter().find(|seat| seat.participant == *id)
    }
}

type Getter = Box<dyn Fn(&At) -> Option<String>>;

pub(super) struct Column {
    pub name: String,
    pub unit: &'static str,
    pub help: String,
    pub data_type: DataType,
    get: Getter,
}

impl Column {
    /// The same, for values that are kept as text and stand for another type.
    pub(super) fn holding(self, data_type: DataType) -> Self {
        Self { data_type, ..self }
    }

    pub(super) fn cell(&self, at: &At) -> String {
        (self.get)(at).unwrap_or_default()
    }
}

pub(super) fn column<T: Value>(
    name: &str,
    unit: &'static str,
    help: &str,
    get: impl Fn(&At) -> Option<T> + 'static,
) -> Column {
    let get = Box::new(move |at: &At| get(at).map(|value| value.to_string()));
    let data_type = if unit == "UTC" { DataType::DateTime } else { T::TYPE };
    Column { name: name.into(), unit, help: help.into(), data_type, get }
}

/// Takes a table's rows, one at a time.
pub(super) type Each<'a> = &'a mut dyn FnMut(&At) -> Result<(), Error>;

pub(super) struct Table {
    pub name: &'static str,
    pub help: &'static str,
    /// Whether this export has it. An earlier export's file of it is removed either way.
    pub wanted: bool,
    pub columns: Vec<Column>,
    pub rows: fn(&Session, Each) -> Result<(), Error>,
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

pub(super) fn agent_columns() -> [Column; 3] {
    let name = "For a bot that is a researcher's own agent, its name.";
    let version = "For such an agent, a digest of its code and its data, which changes when they do.";
    let run = "For such an agent, its run: one simulation, or one live seat. It may have changed from one to the next.";
    [
        column("agent", "", name, |at| Some(at.who?.person.agent.as_ref()?.name.clone())),
        column("agent_version", "", version, |at| at.who?.person.agent.as_ref()?.version.clone()),
        column("agent_run", "", run, |at| at.record().header.agent_run(&at.session.label, &at.who?.person)),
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
        column("analysed", "", "Whether the attempt counts in the analysis, for this participant.", |at| {
            at.attempt.map(|_| at.left_out().is_none())
        }),
    ]
}

/// `spellings` has the one spelling of each id that is used, by the id in lower case.
pub(super) fn person_column(spellings: BTreeMap<String, String>) -> Column {
    let help =
        "An id across sessions: the one that the participant gave, or else the session and the made-up one.";
    column("person", "", help, move |at| {
        let person = &at.who?.person;
        Some(if person.named {
            spellings.get(&comparable_id(&person.id)).unwrap_or(&person.id).clone()
        } else {
            format!("{}/{}", at.session.label, person.id)
        })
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

pub(super) fn group_column() -> Column {
    column("group", "", "The session's values under [between].", |at| {
        let Reader { design, header, .. } = at.record();
        design.arrangement.groups.get(design.assignment_of(header).group).cloned()
    })
}

pub(super) fn visit_column() -> Column {
    column("visit", "", "Which of the plan's visits the session is, from 1.", |at| {
        Some(at.record().design.assignment_of(&at.record().header).visit + 1)
    })
}

pub(super) fn block_column() -> Column {
    column(
        "block",
        "",
        "The round's block, in the order played, from 1. Without block_by, each repeat is one.",
        |at| *at.session.blocks.get((at.attempt?.round as usize).checked_sub(1)?)?,
    )
}

pub(super) fn mock_column() -> Column {
    let help = "Whether the session's answers are made up, by simulate --mock-answers.";
    column("mock_answers", "", help, |at| Some(at.session.mock_answers))
}

pub(super) fn simulation_column() -> Column {
    let help = "For a simulated session, the simulation that it is part of. Two with one seed can have the same games.";
    column("simulation", "", help, |at| at.record().header.simulation().map(str::to_owned))
}

pub(super) fn players_column() -> Column {
    column("players", "", "Seats in the session.", |at| Some(at.record().design.players))
}

pub(super) fn time_column() -> Column {
    column(
        "time_s",
        "s",
        "Time since the start of play. Under lockstep and rollback it leaves out stalls, except for a sighting, which goes by the clock.",
        |at| {
            at.shot
                .map(|shot| shot.time_s)
                .or(at.event.map(|event| event.time_s))
                .or(at.tick.map(|tick| tick.time_s))
        },
    )
}

pub(super) fn round_trip_column() -> Column {
    let help = "The round trip at that moment: the latest that the server had measured.";
    column("rtt_ms", "ms", help, |at| at.round_trip_ms)
}

pub(super) fn aim_columns() -> [Column; 2] {
    [
        column(
            "aim_x_px",
            "px",
            "The point aimed at, as the server had it, from the level's left edge.",
            |at| Some(at.aim?.0),
        ),
        column("aim_y_px", "px", "The point aimed at, as the server had it, from the level's top.", |at| {
            Some(at.aim?.1)
        }),
    ]
}
