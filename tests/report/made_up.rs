//! Made-up sessions, written through the real store, whose every number a test chooses.

use std::path::Path;

use snapback_records::Store;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Question;
use snapback_shared::protocol::step::Exit;
use snapback_shared::settings::{Prediction, Settings};
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Answer, Ended, Entry, Header, Person, SeatStart, Started, Survey};
use snapback_study::measures::{Measures, ShotPhase, ShotResult, ShotRow};
use snapback_study::plan::{Overrides, Plan, Slot};

use crate::support::plan_reading::parse_with;

/// One seat's round, for a test to fill in. It starts as one that delivered what was asked.
pub(crate) struct Turn<'a> {
    /// From 0.
    pub session: usize,
    /// From 1.
    pub round: u32,
    /// From 0.
    pub seat: usize,
    /// The participant's id. Another than in the last round is a newcomer's, who took the freed seat.
    pub who: String,
    pub settings: &'a Settings,
    pub partner: &'a Settings,
    pub outcome: Outcome,
    pub measures: Measures,
    pub shots: Vec<ShotRow>,
    /// Answers to the questions after the round or, if the plan has the id there, to the background or
    /// closing survey.
    pub answers: Vec<(&'static str, String)>,
}

impl Turn<'_> {
    pub(crate) fn latency(&self) -> f64 {
        self.settings.latency_ms.into()
    }

    pub(crate) fn predicts(&self) -> bool {
        self.settings.prediction != Prediction::Off
    }

    /// Fires a weapon, and counts that as the server does.
    pub(crate) fn shoot(&mut self, weapon: &str, scoped: bool, phase: &str, hits: u32, shots: u32) {
        let column =
            if weapon == "awp" { ["awp_unscoped", "awp_scoped"][usize::from(scoped)] } else { weapon };
        let marks = self.measures.weapons.entry(column.into()).or_default();
        (marks.hits, marks.shots) = (marks.hits + hits, marks.shots + shots);
        self.shots.extend((0..shots).map(|shot| ShotRow {
            seat: self.seat,
            time_s: shot.into(),
            weapon: weapon.into(),
            scoped,
            phase: if phase == "boss" { ShotPhase::Boss } else { ShotPhase::Level },
            result: if shot >= hits {
                ShotResult::Miss
            } else if shot == 0 {
                ShotResult::WeakPoint
            } else {
                ShotResult::Hit
            },
            target_kind: None,
            target_distance_px: None,
            target_speed_px_s: None,
            rewind_ms: None,
            rewind_clamped: None,
            warp_changed: None,
        }));
    }
}

/// A plan from its text, for this many players.
pub(crate) fn plan(text: &str, players: usize) -> Plan {
    let overrides = Overrides { players: Some(players), ..Overrides::default() };
    parse_with(text, &overrides).unwrap()
}

fn delivered(settings: &Settings) -> Measures {
    let rtt = f64::from(settings.latency_ms) + 0.5;
    Measures {
        played_s: Some(120.0),
        alive_s: Some(120.0),
        rtt_ms_p50: Some(rtt),
        response_ms_p50: Some(if settings.prediction == Prediction::Off { rtt + 20.0 } else { 12.0 }),
        frame_ms_p50: Some(16.7),
        ..Measures::default()
    }
}

fn answer(plan: &Plan, turn: &Turn, id: &str, value: &str) -> Entry {
    let is_among = |questions: &[Question]| questions.iter().any(|question| question.id == id);
    let survey = if is_among(&plan.flow.background) {
        Survey::Background
    } else if is_among(&plan.flow.closing) {
        Survey::Closing
    } else {
        Survey::Round(turn.round)
    };
    let (participant, value) = (turn.who.clone(), Some(value.into()));
    Entry::Answered(Answer { participant, survey, question: id.into(), value, took_ms: 1 })
}

/// The entries of the round in which these turns were played.
fn round_entries(plan: &Plan, slot: Slot, turns: &[Turn]) -> Vec<Entry> {
    let round = turns[0].round;
    let seats = turns
        .iter()
        .map(|turn| SeatStart {
            participant: turn.who.clone(),
            settings: turn.settings.clone(),
            ..SeatStart::default()
        })
        .collect();
    let mut entries = vec![Entry::Started(Started { id: round, round, attempt: 1, slot, seats })];
    for turn in turns {
        entries.extend(turn.answers.iter().map(|(id, value)| answer(plan, turn, id, value)));
    }
    entries.push(Entry::Ended(Box::new(Ended {
        id: round,
        outcome: turns[turns.len() - 1].outcome,
        checksum: 0,
        details: Vec::new(),
        measures: turns.iter().map(|turn| turn.measures.clone()).collect(),
        shots: turns.iter().flat_map(|turn| turn.shots.clone()).collect(),
        events: Vec::new(),
        replay: None,
    })));
    entries
}

/// Writes the sessions `PREFIX0`, `PREFIX1` and so on, with a player of each of `kinds`.
pub(crate) fn write(
    folder: &Path,
    plan: &Plan,
    prefix: &str,
    kinds: &[PlayerKind],
    count: usize,
    mut fill: impl FnMut(&mut Turn),
) {
    for session in 0..count {
        let (name, assignment) = (format!("{prefix}{session}"), plan.assignment(session as u32));
        let schedule = plan.schedule(assignment, session as u64);
        let header =
            Header { id: format!("id-{name}"), name, row: assignment.row, schedule, ..Header::default() };
        let joined = |seat: usize, id: &str| {
            Entry::Joined(
                Person { id: id.into(), named: true, seat, kind: kinds[seat], token: 1, agent: None },
                None,
            )
        };
        let first_visit = session - assignment.visit;
        let mut seated: Vec<String> =
            (0..kinds.len()).map(|seat| format!("{prefix}{first_visit}-{seat}")).collect();
        let mut entries: Vec<Entry> = seated.iter().enumerate().map(|(seat, id)| joined(seat, id)).collect();
        for (round, &slot) in (1..).zip(&header.schedule) {
            let seats = plan.condition(slot);
            let mut turns: Vec<Turn> = Vec::new();
            for (seat, settings) in seats.iter().enumerate() {
                let mut turn = Turn {
                    session,
                    round,
                    seat,
                    who: seated[seat].clone(),
                    settings,
                    partner: &seats[(seat + 1) % seats.len()],
                    outcome: turns.last().map_or(Outcome::TimeUp, |turn| turn.outcome),
                    measures: delivered(settings),
                    shots: Vec::new(),
                    answers: Vec::new(),
                };
                fill(&mut turn);
                if turn.who != seated[seat] {
                    let leaver = std::mem::replace(&mut seated[seat], turn.who.clone());
                    entries.extend([Entry::Parted(leaver, Exit::Dismissed), joined(seat, &turn.who)]);
                }
                turns.push(turn);
            }
            entries.extend(round_entries(plan, slot, &turns));
        }
        entries.push(Entry::Finished);
        Store::create(folder, &header, plan).unwrap().write(&entries).unwrap();
    }
}
