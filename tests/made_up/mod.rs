//! Made-up sessions, written through the real store, whose every number a test chooses.

use std::path::Path;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::settings::{Prediction, Settings};
use snapback_shared::sim::Outcome;
use snapback_study::measures::Measures;
use snapback_study::plan::{Overrides, Plan};
use snapback_study::record::{Answer, Ended, Entry, Header, Person, ShotRow, Started, Store, Survey};

/// One seat's round, for a test to fill in. It starts as one that delivered what was asked.
pub struct Turn<'a> {
    /// From 0.
    pub session: usize,
    /// From 1.
    pub round: u32,
    /// From 0.
    pub seat: usize,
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
    pub fn latency(&self) -> f64 {
        self.settings.latency_ms.into()
    }

    pub fn predicts(&self) -> bool {
        self.settings.prediction != Prediction::Off
    }

    /// Fires a weapon, and counts that as the server does.
    pub fn shoot(&mut self, weapon: &str, scoped: bool, phase: &str, hits: u32, shots: u32) {
        let column =
            if weapon == "awp" { ["awp_unscoped", "awp_scoped"][usize::from(scoped)] } else { weapon };
        let marks = self.measures.weapons.entry(column.into()).or_default();
        (marks.hits, marks.shots) = (marks.hits + hits, marks.shots + shots);
        self.shots.extend((0..shots).map(|shot| {
            ShotRow {
                seat: self.seat,
                time_s: shot.into(),
                weapon: weapon.into(),
                scoped,
                phase: phase.into(),
                result: if shot >= hits {
                    "miss"
                } else if shot == 0 {
                    "weak_point"
                } else {
                    "hit"
                }
                .into(),
                target_kind: None,
                target_distance_px: None,
                target_speed_px_s: None,
                rewind_ms: None,
                rewind_clamped: None,
                warp_changed: None,
            }
        }));
    }
}

/// A plan from its text, for this many players.
pub fn plan(text: &str, players: usize) -> Plan {
    let overrides = Overrides { players: Some(players), ..Overrides::default() };
    Plan::parse("plan.toml", text, None, snapback::builtin::sources(), &overrides).unwrap()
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

/// Writes the sessions `PREFIX0`, `PREFIX1` and so on, with a player of each of `kinds`.
pub fn write(
    folder: &Path,
    plan: &Plan,
    prefix: &str,
    kinds: &[PlayerKind],
    count: usize,
    mut fill: impl FnMut(&mut Turn),
) {
    for session in 0..count {
        let (name, row) = (format!("{prefix}{session}"), Some(session as u32 + 1));
        let schedule = match plan.arrangement.group_count() {
            1 => plan.schedule(row, session as u64),
            _ => plan.schedule_of(plan.assignment(session as u32), session as u64),
        };
        let header = Header { id: format!("id-{name}"), name, row, schedule, ..Header::default() };
        let who = |seat: usize| format!("{}-{seat}", header.name);
        let person = |(seat, &kind)| Person { id: who(seat), named: true, seat, kind, token: 1 };
        let mut entries: Vec<_> =
            kinds.iter().enumerate().map(|each| Entry::Joined(person(each), None)).collect();
        for (round, &slot) in (1..).zip(&header.schedule) {
            let seats = plan.condition(slot);
            let seated =
                seats.iter().enumerate().map(|(seat, settings)| (who(seat), settings.clone())).collect();
            entries.push(Entry::Started(Started { id: round, round, attempt: 1, slot, seats: seated }));
            let (measures, shots, events) = Default::default();
            let mut ended = Ended {
                id: round,
                outcome: Outcome::TimeUp,
                checksum: 0,
                measures,
                shots,
                events,
                replay: None,
            };
            for (seat, settings) in seats.iter().enumerate() {
                let (partner, outcome, measures) =
                    (&seats[(seat + 1) % seats.len()], ended.outcome, delivered(settings));
                let (shots, answers) = Default::default();
                let mut turn =
                    Turn { session, round, seat, settings, partner, outcome, measures, shots, answers };
                fill(&mut turn);
                ended.outcome = turn.outcome;
                ended.measures.push(turn.measures);
                ended.shots.extend(turn.shots);
                entries.extend(turn.answers.into_iter().map(|(id, value)| {
                    let background = plan.flow.background.iter().any(|question| question.id == id);
                    let closing = plan.flow.closing.iter().any(|question| question.id == id);
                    let survey = match (background, closing) {
                        (true, _) => Survey::Background,
                        (_, true) => Survey::Closing,
                        _ => Survey::Round(round),
                    };
                    Entry::Answered(Answer {
                        participant: who(seat),
                        survey,
                        question: id.into(),
                        value: Some(value),
                        took_ms: 1,
                    })
                }));
            }
            entries.push(Entry::Ended(Box::new(ended)));
        }
        entries.push(Entry::Finished);
        Store::create(folder, &header, plan).unwrap().write(&entries).unwrap();
    }
}
