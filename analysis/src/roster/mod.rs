//! The roster: a row for each person who came to a study, and whom to pay.

mod bonus;
mod seated;
pub(crate) mod visitors;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use bonus::Bonus;
use snapback_records::{Error, Index, Listing, gather};
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_study::counted::counted;
use snapback_study::entries::comparable_id;

use crate::export::csv_text;
use crate::sample::Sampler;
use visitors::Visitors;

/// What to know of someone before paying them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Flag {
    Bot,
    Pilot,
    /// They gave no id, or left before theirs could be kept.
    NoId,
    /// Their session is still going on, or can be resumed.
    Unfinished,
    /// They are in the waiting room, or went from it without a word.
    NoSeat,
    /// They left after the last round, before the last question.
    PlayedAll,
    /// They failed more attention checks than the plan allows.
    Inattentive,
    /// They touched no key or button in some round.
    Idle,
    SecondComputer,
    /// They found the study full, may have been given the code for that, and came again.
    CameAgain,
    /// Their id is in several sessions.
    Repeated,
    /// This is their latest visit, and not the plan's last.
    VisitsLeft,
    Withdrawn,
}

impl Flag {
    fn name(self) -> &'static str {
        match self {
            Self::Bot => "bot",
            Self::Pilot => "pilot",
            Self::NoId => "no_id",
            Self::Unfinished => "unfinished",
            Self::NoSeat => "no_seat",
            Self::PlayedAll => "played_all",
            Self::Inattentive => "inattentive",
            Self::Idle => "idle",
            Self::SecondComputer => "second_computer",
            Self::CameAgain => "came_again",
            Self::Repeated => "repeated_id",
            Self::VisitsLeft => "visits_left",
            Self::Withdrawn => "withdrawn",
        }
    }
}

/// One person's part.
#[derive(Clone, Debug, Default)]
struct Row {
    participant: Option<String>,
    session: Option<String>,
    ending: Option<Exit>,
    /// Why they got no seat.
    cause: Option<Cause>,
    seconds: Option<f64>,
    flags: BTreeSet<Flag>,
    /// Whether they played rounds, and touched no key or button in any.
    never_played: bool,
    /// Their visit, from 0.
    visit: usize,
    /// Whether they cannot come for that visit again.
    uses_up_visit: bool,
}

/// Whether those who took part in a pilot are on the lists to pay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pilots {
    /// They are.
    Paid,
    /// They are not.
    Unpaid,
}

/// Why someone is not on the list to approve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Pilot,
    Withdrawn,
    NoEnding,
    PlayedAll,
    Ending(Exit),
    NeverPlayed,
    NoId,
}

impl Row {
    fn doubt(&self, pilots: Pilots) -> Option<Doubt> {
        let is_owed =
            |exit| matches!(exit, Exit::Finished | Exit::Released | Exit::ScreenedOut | Exit::Unpaired);
        match self.ending {
            _ if self.flags.contains(&Flag::Pilot) && pilots == Pilots::Unpaid => Some(Doubt::Pilot),
            _ if self.flags.contains(&Flag::Withdrawn) => Some(Doubt::Withdrawn),
            None => Some(Doubt::NoEnding),
            _ if self.flags.contains(&Flag::PlayedAll) => Some(Doubt::PlayedAll),
            Some(exit) if !is_owed(exit) => Some(Doubt::Ending(exit)),
            _ if self.flags.contains(&Flag::Inattentive) => Some(Doubt::Ending(Exit::Inattentive)),
            _ if self.never_played => Some(Doubt::NeverPlayed),
            _ if self.flags.contains(&Flag::NoId) => Some(Doubt::NoId),
            _ => None,
        }
    }

    fn cells(&self) -> [String; 5] {
        let flags: Vec<&str> = self
            .cause
            .map(Cause::name)
            .into_iter()
            .chain(self.flags.iter().map(|flag| flag.name()))
            .collect();
        [
            self.participant.clone().unwrap_or_default(),
            self.session.clone().unwrap_or_default(),
            self.ending.map(Exit::name).unwrap_or_default().into(),
            self.seconds.map(|seconds| format!("{:.1}", seconds / 60.0)).unwrap_or_default(),
            flags.join(" "),
        ]
    }
}

/// Everyone who came to a study: those who had a seat, by session, and then the others as they came.
pub struct Roster {
    sessions: Vec<Listing>,
    rows: Vec<Row>,
}

impl Roster {
    /// Of a study's folder, which a server may still be writing to.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let index = Index::of_folder(folder)?;
        index.check()?;
        let visits = index.visits();
        let sessions = match gather(&[folder.into()]) {
            Err(Error::NoSessions(_)) if !visits.is_empty() => Vec::new(),
            gathered => gathered?,
        };
        let mut visitors = Visitors::of(&visits);
        let mut sampler = Sampler::of_all(true);
        let mut rows = Vec::new();
        for listing in &sessions {
            let (reader, sample) = sampler.open(listing)?;
            rows.extend(seated::rows(listing, &reader, &sample, &mut visitors));
        }
        flag_repeated_ids(&mut rows);
        unflag_earlier_visits(&mut rows);
        rows.extend(visitors.rows_without_seat());
        Ok(Self { sessions, rows })
    }

    /// As a table.
    pub fn csv(&self) -> String {
        let heading = ["participant", "session", "ending", "minutes", "flags"].map(String::from);
        csv_text(std::iter::once(heading).chain(self.rows.iter().map(Row::cells)))
    }

    fn owed(&self, pilots: Pilots) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.doubt(pilots).is_none())
    }

    /// The rows to approve: for each id, that of their earliest visit.
    fn approved(&self, pilots: Pilots) -> Vec<(&str, &Row)> {
        let mut seen = BTreeSet::new();
        let mut named: Vec<_> =
            self.owed(pilots).filter_map(|row| Some((row.participant.as_deref()?, row))).collect();
        let inattentive =
            self.rows.iter().filter(|row| row.doubt(pilots) == Some(Doubt::Ending(Exit::Inattentive)));
        let inattentive: BTreeSet<String> =
            inattentive.filter_map(|row| row.participant.as_deref().map(comparable_id)).collect();
        named.retain(|(id, _)| !inattentive.contains(&comparable_id(id)));
        named.sort_by_key(|(_, row)| row.visit);
        named.retain(|(id, _)| seen.insert(comparable_id(id)));
        named
    }

    /// All the rows of those people, and the other rows.
    fn rows_by_approval(&self, pilots: Pilots) -> (Vec<&Row>, Vec<&Row>) {
        let ids: BTreeSet<String> =
            self.approved(pilots).into_iter().map(|(id, _)| comparable_id(id)).collect();
        self.rows.iter().partition(|row| {
            !row.flags.contains(&Flag::NoId)
                && row.participant.as_deref().is_some_and(|id| ids.contains(&comparable_id(id)))
        })
    }

    /// Their ids, one to a line.
    pub fn approvals(&self, pilots: Pilots) -> String {
        csv_text(self.approved(pilots).into_iter().map(|(id, _)| [id.to_string()]))
    }

    /// Who is among them without having finished, and who is not among them.
    pub fn notes_on_approval(&self, pilots: Pilots) -> Vec<String> {
        [
            self.note_on_unfinished(pilots),
            self.note_on_visits(pilots),
            self.note_on_later_visits(pilots),
            self.note_on_doubts(pilots),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn note_on_visits(&self, pilots: Pilots) -> Option<String> {
        let awaited: Vec<&str> = self
            .rows_by_approval(pilots)
            .0
            .into_iter()
            .filter(|row| row.flags.contains(&Flag::VisitsLeft))
            .filter_map(|row| row.participant.as_deref())
            .collect();
        (!awaited.is_empty())
            .then(|| format!("listed, though they have not come for every visit: {}", awaited.join(", ")))
    }

    fn note_on_later_visits(&self, pilots: Pilots) -> Option<String> {
        let (listed, _) = self.rows_by_approval(pilots);
        let unfinished = listed.into_iter().filter(|row| row.visit > 0 && row.ending != Some(Exit::Finished));
        let words: Vec<String> = unfinished
            .filter_map(|row| {
                Some(format!(
                    "{} ({})",
                    row.participant.as_ref()?,
                    row.ending.map_or("no ending", Exit::name)
                ))
            })
            .collect();
        (!words.is_empty())
            .then(|| format!("listed, though they came back and did not finish: {}", words.join(", ")))
    }

    fn note_on_unfinished(&self, pilots: Pilots) -> Option<String> {
        let mut endings = BTreeMap::<Exit, usize>::new();
        for exit in self.approved(pilots).into_iter().filter_map(|(_, row)| row.ending) {
            *endings.entry(exit).or_default() += 1;
        }
        endings.remove(&Exit::Finished);
        let words = |(exit, count): (Exit, usize)| match exit {
            Exit::Released => format!("{count} released early"),
            _ => format!("{count} {}, who played nothing", exit.name()),
        };
        let listed: Vec<String> = endings.into_iter().map(words).collect();
        (!listed.is_empty()).then(|| format!("owed, though they did not finish: {}", listed.join("; ")))
    }

    fn note_on_doubts(&self, pilots: Pilots) -> Option<String> {
        let mut doubts = BTreeMap::<Doubt, usize>::new();
        for doubt in self.rows_by_approval(pilots).1.into_iter().filter_map(|row| row.doubt(pilots)) {
            *doubts.entry(doubt).or_default() += 1;
        }
        let words = |(doubt, count)| match doubt {
            Doubt::Pilot => format!("{count} in a pilot, whom --pilots adds"),
            Doubt::Withdrawn => counted(count, "withdrawn visit"),
            Doubt::PlayedAll => format!("{count} who played every round, and left before the last question"),
            Doubt::NoEnding => {
                format!("{count} with no ending yet, or who left the waiting room without one")
            }
            Doubt::Ending(exit) => format!("{count} {}", exit.name()),
            Doubt::NeverPlayed => format!("{count} who touched no key or button in any round"),
            Doubt::NoId => format!("{count} with no id"),
        };
        let left_out: Vec<String> = doubts.into_iter().map(words).collect();
        (!left_out.is_empty()).then(|| {
            format!("not listed, and yours to decide on from the whole roster: {}", left_out.join("; "))
        })
    }
}

fn flag_repeated_ids(rows: &mut [Row]) {
    let id_of = |row: &Row| {
        let counts = !row.flags.contains(&Flag::NoId) && !row.flags.contains(&Flag::Pilot);
        row.participant.as_deref().filter(|_| counts).map(|id| (comparable_id(id), row.visit))
    };
    let mut counts = BTreeMap::<(String, usize), usize>::new();
    for id in rows.iter().filter_map(id_of) {
        *counts.entry(id).or_default() += 1;
    }
    for row in rows {
        if id_of(row).is_some_and(|id| counts[&id] > 1) {
            row.flags.insert(Flag::Repeated);
        }
    }
}

fn unflag_earlier_visits(rows: &mut [Row]) {
    let id_of = |row: &Row| row.participant.as_deref().map(comparable_id);
    let played: BTreeSet<_> =
        rows.iter().filter(|row| row.uses_up_visit).map(|row| (id_of(row), row.visit)).collect();
    for row in rows.iter_mut().filter(|row| played.contains(&(id_of(row), row.visit + 1))) {
        row.flags.remove(&Flag::VisitsLeft);
    }
}
