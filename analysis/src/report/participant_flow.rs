//! What became of everyone who came, from their arrival to the analysis. Each person is counted once, by how far they got.

use std::collections::BTreeMap;
use std::path::PathBuf;

use snapback_records::{Error, Listing, ParticipantRecord, Reason, gather_visits};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_study::procedure::Completeness;

use super::chart::flowchart::Stage;
use super::member::identity;
use super::study::OpenSession;
use super::table::{Table, row};
use crate::roster::visitors::{Visitor, Visitors};

/// Where someone's way ended. Of several sessions, the furthest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Declined,
    ScreenedOut,
    Unpaired,
    LeftWaitingRoom,
    SessionMissing,
    NoRound,
    Ineligible,
    Withdrew,
    Idle,
    Inattentive,
    Excluded,
    Partial,
    Complete,
}

/// A fate, with its name in the table and its words.
type NamedFate = (Fate, &'static str, &'static str);

/// The stages that people pass, each with its name, its words and the fates of those who get no further.
const STAGES: [(&str, &str, &[NamedFate]); 3] = [
    (
        "came",
        "Came",
        &[
            (Fate::Declined, "declined", "Did not consent"),
            (Fate::ScreenedOut, "screened_out", "Screened out by their link or computer"),
            (Fate::Unpaired, "unpaired", "Found no partner or no place"),
            (Fate::LeftWaitingRoom, "left_waiting_room", "Left the waiting room, or are still in it"),
        ],
    ),
    (
        "seated",
        "Took a seat",
        &[
            (Fate::SessionMissing, "session_missing", "In a session whose file is not here"),
            (Fate::Ineligible, "ineligible", "Screened out by their answers"),
            (Fate::NoRound, "no_round", "Finished no round that counts"),
            (Fate::Withdrew, "withdrew", "Had their data erased"),
            (Fate::Excluded, "excluded", "Excluded by the researcher"),
            (Fate::Inattentive, "inattentive", "Failed the attention checks"),
            (Fate::Idle, "idle", "Touched no key or button"),
        ],
    ),
    (
        "analysed",
        "Analysed",
        &[
            (Fate::Complete, "analysed_complete", "With every round"),
            (Fate::Partial, "analysed_partial", "With some rounds"),
        ],
    ),
];

/// One person, over their sessions so far.
struct Way {
    kind: PlayerKind,
    fate: Fate,
    /// How many more visits of theirs must count in full.
    visits_lacking: usize,
}

/// Those who came, as sessions are read. Pilots are not among them.
pub(super) struct Arrivals {
    visitors: Visitors,
    /// By [`identity`].
    seated: BTreeMap<String, Way>,
}

fn fate_in_session(source: &OpenSession, who: &ParticipantRecord) -> Fate {
    let reader = source.reader;
    let seat = who.person.seat;
    let own = reader
        .standing_attempts()
        .filter(|attempt| attempt.seats.get(seat).is_some_and(|it| it.participant == who.person.id));
    let reasons: Vec<Option<Reason>> =
        own.map(|attempt| source.sample.seat(attempt, seat).map(|it| it.reason)).collect();
    let counted = reasons.iter().filter(|reason| reason.is_none()).count();
    let has_all = match reader.design.threshold {
        Some(_) => reader.completeness() == Completeness::Complete && counted == reasons.len(),
        None => counted == reader.header.counted_slots().count(),
    };
    match reasons.iter().flatten().next() {
        _ if who.withdrawn => Fate::Withdrew,
        _ if counted > 0 && has_all => Fate::Complete,
        _ if counted > 0 => Fate::Partial,
        Some(Reason::Excluded) => Fate::Excluded,
        Some(Reason::Inattentive) => Fate::Inattentive,
        Some(Reason::Idle) => Fate::Idle,
        _ if who.exit == Some(Exit::ScreenedOut) => Fate::Ineligible,
        _ => Fate::NoRound,
    }
}

fn fate_without_seat(visitor: &Visitor) -> Fate {
    match visitor.farewell.map(|farewell| farewell.exit) {
        _ if visitor.session.is_some() => Fate::SessionMissing,
        Some(Exit::Declined) => Fate::Declined,
        Some(Exit::ScreenedOut) => Fate::ScreenedOut,
        Some(Exit::Unpaired) => Fate::Unpaired,
        _ => Fate::LeftWaitingRoom,
    }
}

impl Arrivals {
    /// At these folders.
    pub(super) fn to(folders: &[PathBuf]) -> Result<Self, Error> {
        let visits = gather_visits(folders)?;
        let real: Vec<_> = visits.iter().filter(|visit| !visit.pilot).collect();
        Ok(Self { visitors: Visitors::of(&real), seated: BTreeMap::new() })
    }

    pub(super) fn add(&mut self, listing: &Listing, source: &OpenSession) {
        let reader = source.reader;
        for who in reader.participants.iter().filter(|_| !reader.header.pilot) {
            self.visitors.forget(&who.person.id);
            if who.withdrawn {
                self.visitors.forget_unlisted(listing);
                // With no id left, only their first visit tells them from others.
                if listing.assignment.visit > 0 {
                    continue;
                }
            }
            let new = Way {
                kind: who.person.kind,
                fate: Fate::NoRound,
                visits_lacking: reader.design.arrangement.visit_count(),
            };
            let way = self.seated.entry(identity(source.label, reader, &who.person)).or_insert(new);
            let fate = fate_in_session(source, who);
            way.visits_lacking = way.visits_lacking.saturating_sub(usize::from(fate == Fate::Complete));
            way.fate = way.fate.max(if fate == Fate::Complete && way.visits_lacking > 0 {
                Fate::Partial
            } else {
                fate
            });
        }
    }

    /// That of the people or, if there are none, of the bots.
    pub(super) fn flow(self) -> ParticipantFlow {
        let kind_of = |visitor: &Visitor| if visitor.is_bot { PlayerKind::Bot } else { PlayerKind::Human };
        let unseated = self.visitors.iter().map(|visitor| (kind_of(visitor), fate_without_seat(visitor)));
        let all: Vec<(PlayerKind, Fate)> =
            unseated.chain(self.seated.values().map(|way| (way.kind, way.fate))).collect();
        let is_of_bots = !all.is_empty() && all.iter().all(|(kind, _)| *kind == PlayerKind::Bot);
        let fates = all
            .into_iter()
            .filter(|(kind, _)| is_of_bots || *kind == PlayerKind::Human)
            .map(|(_, fate)| fate);
        ParticipantFlow { is_of_bots, fates: fates.collect() }
    }
}

/// Everyone's fate.
#[derive(Default)]
pub(super) struct ParticipantFlow {
    pub is_of_bots: bool,
    fates: Vec<Fate>,
}

impl ParticipantFlow {
    fn with(&self, fate: Fate) -> usize {
        self.fates.iter().filter(|&&own| own == fate).count()
    }

    /// How many got as far as the stage with this index.
    fn reaching(&self, stage: usize) -> usize {
        STAGES[stage..].iter().flat_map(|(.., fates)| *fates).map(|&(fate, ..)| self.with(fate)).sum()
    }

    pub(super) fn table(&self) -> Table<'static> {
        let kind = if self.is_of_bots { PlayerKind::Bot } else { PlayerKind::Human }.name();
        let mut rows = Vec::new();
        for (index, (name, words, fates)) in STAGES.into_iter().enumerate() {
            rows.push(row![name, words, self.reaching(index), kind]);
            rows.extend(
                fates
                    .iter()
                    .map(|&(fate, name, words)| row![name, format!("– {words}"), self.with(fate), kind]),
            );
        }
        Table {
            name: "flow",
            columns: vec![("stage", ""), ("", "Stage"), ("people", "n"), ("player_kind", "")],
            rows,
        }
    }

    /// For its figure, without the fates that nobody had.
    pub(super) fn stages(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        for (index, (_, words, fates)) in STAGES.into_iter().enumerate() {
            let met = fates.iter().filter(|(fate, ..)| self.with(*fate) > 0);
            let losses =
                met.map(|&(fate, _, words)| format!("{words} (n\u{a0}=\u{a0}{})", self.with(fate))).collect();
            stages.push(Stage {
                lines: vec![format!("{words} (n\u{a0}=\u{a0}{})", self.reaching(index))],
                losses,
            });
        }
        // Those who were analysed are not lost.
        if let Some(last) = stages.last_mut() {
            last.lines.append(&mut last.losses);
        }
        stages
    }
}
