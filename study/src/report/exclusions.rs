//! The researcher's list of sessions, rounds and participants to leave out.

use std::collections::BTreeSet;
use std::path::Path;

use snapback_shared::document::{Problem, unknown};
use snapback_shared::text;

use crate::record::{AttemptRecord, Gathered, Reader, comparable_id};

const HEADINGS: [&str; 4] = ["session", "round", "participant", "reason"];
/// Headings that may well be meant to narrow a line, and so must not be passed over.
const NARROWING: [&str; 9] =
    ["seat", "subject", "player", "person", "id", "trial", "attempt", "position", "condition"];
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

/// One line of the list. What it does not name, it applies to all of.
pub struct Exclusion {
    line: usize,
    session_id: Option<String>,
    /// A position in the session.
    pub round: Option<u32>,
    pub participant: Option<String>,
    pub reason: String,
}

/// The whole list.
#[derive(Default)]
pub struct Exclusions {
    file: String,
    entries: Vec<Exclusion>,
}

/// A line's number and its cells.
type Line = (usize, Vec<String>);

/// Where each of [`HEADINGS`] is.
struct Columns {
    places: [Option<usize>; 4],
    count: usize,
}

/// A heading as one of [`HEADINGS`] is spelt: "Session ID" is `session`.
fn plain(heading: &str) -> String {
    let words = heading.to_lowercase().replace(['_', '-'], " ");
    words.strip_suffix(" id").unwrap_or(&words).trim_start_matches(['#', ' ']).into()
}

impl Columns {
    /// The columns, if this line has their headings.
    fn of(cells: &[String]) -> Option<Result<Self, String>> {
        let names: Vec<String> = cells.iter().map(|cell| plain(cell)).collect();
        let places = HEADINGS.map(|heading| names.iter().position(|name| name == heading));
        let [session, _, participant, reason] = places;
        reason.and(session.or(participant))?;
        // To pass over a misspelt `round` would leave out whole sessions.
        let mistaken = names.iter().enumerate().find_map(|(index, name)| {
            let like =
                |heading: &str| name.contains(heading) || strsim::damerau_levenshtein(name, heading) <= 2;
            let mut meant = HEADINGS.iter().zip(places).filter(|(heading, place)| match place {
                Some(place) => name == *heading && index != *place,
                None => like(heading),
            });
            Some(match meant.next()? {
                (heading, Some(_)) => format!("there are two columns `{heading}`; keep one"),
                (heading, None) => {
                    format!("call the column `{}` either `{heading}` or nothing like it", cells[index])
                }
            })
        });
        let narrowing = names.iter().position(|name| NARROWING.contains(&name.as_str()));
        let narrowing = narrowing.filter(|_| places.contains(&None)).map(|index| {
            format!(
                "the column `{}` is not read; say what to leave out under `round` and `participant`",
                cells[index]
            )
        });
        let count = names.iter().rposition(|name| !name.is_empty())? + 1;
        Some(mistaken.or(narrowing).map_or(Ok(Self { places, count }), Err))
    }

    /// A line's session, round, participant and reason.
    fn read(&self, cells: &[String], separator: u8) -> Result<[String; 4], String> {
        let is_a_line = |part: &str| part.bytes().filter(|&byte| byte == separator).count() + 1 >= self.count;
        if cells.iter().any(|cell| cell.lines().skip(1).any(is_a_line)) {
            return Err("a quote that is not closed takes in the lines after this one; close it".into());
        }
        let mut unread =
            cells.iter().enumerate().filter(|(at, _)| *at < self.count && !self.places.contains(&Some(*at)));
        if let Some((_, cell)) =
            unread.find(|(_, cell)| self.places[1].is_none() && round_number(cell).is_ok())
        {
            return Err(format!(
                "if `{cell}` is a round, call its column `round`; if not, add an empty one of that name"
            ));
        }
        let mut values =
            self.places.map(|place| place.and_then(|at| cells.get(at)).cloned().unwrap_or_default());
        for beyond in cells.iter().skip(self.count).filter(|cell| !cell.is_empty()) {
            if self.places[3] != Some(self.count - 1) {
                return Err(format!(
                    "`{beyond}` is under no heading; put text that has a separator in quotes"
                ));
            }
            values[3] += &format!("{} {beyond}", if separator == b';' { ';' } else { ',' });
        }
        Ok(values)
    }
}

/// The lines that hold anything.
fn lines(text: &str, separator: u8) -> Vec<Line> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    let lines = records.map(|record| {
        (record.position().map_or(0, |at| at.line() as usize), record.iter().map(String::from).collect())
    });
    lines.filter(|(_, cells): &Line| cells.iter().any(|cell| !cell.is_empty())).collect()
}

impl Exclusions {
    /// Reads the list, from its headings on. A line's session must be exactly one of `sessions`, by name or id.
    pub fn read(path: &Path, sessions: &[Gathered]) -> Result<Self, Problem> {
        let (file, text) = (path.display().to_string(), text::read(path)?);
        for separator in SEPARATORS {
            let mut lines = lines(&text, separator).into_iter();
            let Some((line, columns)) = lines.find_map(|(line, cells)| Some((line, Columns::of(&cells)?)))
            else {
                continue;
            };
            let columns = columns.map_err(|cause| Problem::at(&file, line, cause))?;
            let entries = lines.map(|(line, cells)| {
                let entry =
                    columns.read(&cells, separator).and_then(|cells| Exclusion::read(line, cells, sessions));
                entry.map_err(|cause| Problem::at(&file, line, cause))
            });
            return Ok(Self { entries: entries.collect::<Result<_, _>>()?, file });
        }
        let cause = "no line has the headings; it takes `reason`, and `session` or `participant`, as in \
                     `session,round,participant,reason`";
        Err(Problem::at(&file, 1, cause))
    }

    fn of<'a>(&'a self, session: &'a Reader) -> impl Iterator<Item = &'a Exclusion> {
        self.entries
            .iter()
            .filter(|entry| entry.session_id.as_ref().is_none_or(|id| *id == session.header.id))
    }

    /// The lines that apply to any seat of this session. One that names the session, and does not, is refused.
    pub fn lines_that_match(&self, session: &Reader) -> Result<BTreeSet<usize>, Problem> {
        let mut matched = BTreeSet::new();
        for entry in self.of(session) {
            match entry.mismatch(session) {
                None => _ = matched.insert(entry.line),
                Some(cause) if entry.session_id.is_some() => {
                    return Err(Problem::at(&self.file, entry.line, cause));
                }
                Some(_) => {}
            }
        }
        Ok(matched)
    }

    /// Refuses a line that matched in no session.
    pub fn refuse_unmatched(&self, matched: &BTreeSet<usize>) -> Result<(), Problem> {
        let Some(entry) = self.entries.iter().find(|entry| !matched.contains(&entry.line)) else {
            return Ok(());
        };
        let who = entry.participant.as_deref().unwrap_or_default();
        let round = entry.round.map(|round| format!(" who played a round {round}")).unwrap_or_default();
        Err(Problem::at(&self.file, entry.line, format!("no session has a participant `{who}`{round}")))
    }

    /// The line that leaves out a whole session, if one does.
    pub fn of_session<'a>(&'a self, session: &'a Reader) -> Option<&'a Exclusion> {
        self.of(session).find(|entry| entry.round.is_none() && entry.participant.is_none())
    }

    /// The line that leaves out a round for all its seats, if one does.
    pub fn of_round<'a>(&'a self, session: &'a Reader, round: u32) -> Option<&'a Exclusion> {
        let own = || self.of(session).find(|entry| entry.round == Some(round) && entry.participant.is_none());
        self.of_session(session).or_else(own)
    }

    /// The line that leaves out one participant's part in a round, if one does.
    pub fn of_seat<'a>(&'a self, session: &'a Reader, round: u32, id: &str) -> Option<&'a Exclusion> {
        self.of(session).find(|entry| entry.names(id) && entry.round.is_none_or(|own| own == round))
    }
}

/// A round's number, which a spreadsheet may have written as `2.0` or `2,0`.
fn round_number(cell: &str) -> Result<u32, String> {
    let number = cell.replace(',', ".").parse::<f64>().ok();
    let whole = number.filter(|&number| f64::from(number as u32) == number).map(|number| number as u32);
    whole.ok_or_else(|| format!("`{cell}` is no round; give one number, or nothing for all"))
}

fn session_id(name: &str, sessions: &[Gathered]) -> Result<String, String> {
    let called = |session: &&Gathered| {
        [&session.label, &session.header.name, &session.header.id].iter().any(|own| *own == name)
    };
    match sessions.iter().filter(called).collect::<Vec<_>>()[..] {
        [] => Err(unknown("session", name, sessions.iter().map(|session| &*session.label))),
        [session] => Ok(session.header.id.clone()),
        ref several => {
            let labels: Vec<&str> = several.iter().map(|session| &*session.label).collect();
            Err(format!("several sessions are called `{name}`; write one of {}", labels.join(", ")))
        }
    }
}

impl Exclusion {
    fn read(line: usize, cells: [String; 4], sessions: &[Gathered]) -> Result<Self, String> {
        let [session, round, participant, reason] =
            cells.map(|cell| Some(cell).filter(|cell| !cell.is_empty()));
        if session.is_none() && participant.is_none() {
            return Err("name a session or a participant".into());
        }
        Ok(Self {
            line,
            session_id: session.map(|name| session_id(&name, sessions)).transpose()?,
            round: round.as_deref().map(round_number).transpose()?,
            participant,
            reason: reason.ok_or("give a reason, which the report will print")?,
        })
    }

    fn names(&self, id: &str) -> bool {
        self.participant.as_ref().is_some_and(|own| comparable_id(own) == comparable_id(id))
    }

    /// Why it applies to nothing in this session, if so.
    fn mismatch(&self, session: &Reader) -> Option<String> {
        let name = &session.header.name;
        let ids = || session.participants.iter().map(|participant| &*participant.person.id);
        if let Some(who) = self.participant.as_ref().filter(|_| !ids().any(|id| self.names(id))) {
            return Some(format!("in `{name}`: {}", unknown("participant", who, ids())));
        }
        let theirs = |attempt: &&AttemptRecord| {
            self.participant.is_none() || attempt.seats.iter().any(|seat| self.names(&seat.participant))
        };
        let rounds = || session.attempts.iter().filter(theirs).map(|attempt| attempt.round);
        let round = self.round.filter(|&round| rounds().all(|own| own != round))?;
        let who = self.participant.as_ref().unwrap_or(name);
        Some(format!("`{who}` played no round {round}; the last was {}", rounds().max().unwrap_or(0)))
    }
}
