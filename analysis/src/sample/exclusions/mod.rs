//! The researcher's list of sessions, rounds and participants to leave out, or Prolific's export in its place.

mod prolific;

use std::collections::BTreeSet;
use std::path::Path;

use snapback_records::{AttemptRecord, Listing, Reader};
use snapback_shared::document::{Problem, unknown};
use snapback_shared::{settings, text};
use snapback_study::entries::comparable_id;
use snapback_study::table::{Row, Table};

const HEADINGS: [&str; 4] = ["session", "round", "participant", "reason"];
/// Headings that may be meant to narrow a line to one player, or to some rounds, as a setting's key may too.
const OF_PLAYERS: [&str; 5] = ["seat", "subject", "player", "person", "id"];
const OF_ROUNDS: [&str; 5] = ["trial", "attempt", "position", "condition", "block"];
/// Headings under which a line may say that it is not meant at all.
const OF_DECISIONS: [&str; 8] =
    ["exclude", "excluded", "include", "included", "keep", "drop", "status", "decision"];

/// One line of the list. What it does not name, it applies to all of.
pub(super) struct Exclusion {
    line: usize,
    session_id: Option<String>,
    /// A position in the session.
    pub round: Option<u32>,
    /// At that round.
    attempt: Option<u32>,
    pub participant: Option<String>,
    pub reason: String,
}

/// The whole list.
#[derive(Default)]
pub(super) struct Exclusions {
    file: String,
    entries: Vec<Exclusion>,
    /// The ids in Prolific's export, with their lines. Unlike a researcher's own, these need not have come.
    recruited: Vec<(usize, String)>,
}

/// A heading as one of [`HEADINGS`] is spelt: "Session ID" is `session`.
fn plain(heading: &str) -> String {
    let words = heading.to_lowercase().replace(['_', '-', '.'], " ");
    words.strip_suffix(" id").unwrap_or(&words).trim_start_matches(['#', ' ']).into()
}

/// The first column that has this heading.
fn column(headings: &Row, name: &str) -> Option<usize> {
    headings.cells().position(|heading| plain(heading) == name)
}

/// Where each of [`HEADINGS`] is, in a researcher's own list.
struct Columns {
    session: Option<usize>,
    round: Option<usize>,
    participant: Option<usize>,
    reason: usize,
}

impl Columns {
    /// The columns, if this row has their headings.
    fn of(row: &Row) -> Option<Self> {
        let [session, round, participant, reason] = HEADINGS.map(|name| column(row, name));
        session.or(participant)?;
        Some(Self { session, round, participant, reason: reason? })
    }

    fn places(&self) -> [Option<usize>; 4] {
        [self.session, self.round, self.participant, Some(self.reason)]
    }

    /// Refuses a heading that was likely meant to be read. To pass over a misspelt `round` would leave out whole sessions.
    fn check(&self, headings: &Row) -> Result<(), String> {
        for (index, written) in headings.cells().enumerate() {
            let name = plain(written);
            for (heading, place) in HEADINGS.into_iter().zip(self.places()) {
                let is_like = name.contains(heading) || strsim::damerau_levenshtein(&name, heading) <= 2;
                if place.is_none() && is_like {
                    return Err(format!("call the column `{written}` either `{heading}` or nothing like it"));
                } else if name == heading && place != Some(index) {
                    return Err(format!("there are two columns `{heading}`; keep one"));
                }
            }
            if OF_DECISIONS.contains(&name.as_str()) {
                return Err(format!(
                    "the column `{written}` is not read; remove it, and list only what is to be left out"
                ));
            }
        }
        Ok(())
    }

    /// A row's reason. In the last column it may have separators that no quotes enclose.
    fn reason(&self, table: &Table, row: &Row) -> Result<String, String> {
        let mut reason = row.cell(self.reason).to_string();
        for beyond in row.cells().skip(table.columns()).filter(|cell| !cell.is_empty()) {
            // A number there is rather a second round.
            if self.reason + 1 != table.columns() || round_number(&reason).is_ok() {
                return Err(format!(
                    "`{beyond}` is under no heading; put text that has a separator in quotes"
                ));
            }
            reason += if table.separator == b';' { "; " } else { ", " };
            reason += beyond;
        }
        if reason.is_empty() { Err("give a reason, which the report will print".into()) } else { Ok(reason) }
    }

    /// Refuses a cell that is not read, and may be meant to narrow a line that lacks a participant or a round.
    fn check_unread(&self, table: &Table, row: &Row, line: &Exclusion) -> Result<(), String> {
        for column in (0..table.columns()).filter(|&at| !self.places().contains(&Some(at))) {
            let written = table.headings.cell(column);
            let cell = row.cell(column);
            let name = plain(written);
            let is_of_rounds = OF_ROUNDS.contains(&&*name) || settings::find(&name.replace(' ', "_")).is_ok();
            let narrows = OF_PLAYERS.contains(&&*name) && line.participant.is_none()
                || is_of_rounds && line.round.is_none();
            if narrows && !cell.is_empty() {
                return Err(format!(
                    "the column `{written}` is not read; say what to leave out under `round` and `participant`"
                ));
            }
            // R numbers its rows under no heading.
            if self.round.is_none()
                && !name.is_empty()
                && !OF_PLAYERS.contains(&&*name)
                && round_number(cell).is_ok()
            {
                return Err(format!(
                    "if `{cell}` is a round, call its column `round`; if not, add an empty one of that name"
                ));
            }
        }
        Ok(())
    }

    fn read(&self, table: &Table, row: &Row, sessions: &[Listing]) -> Result<Exclusion, String> {
        // R writes NA for an empty cell.
        let is_empty = |cell: &str| {
            cell.is_empty() || cell == "NA" && sessions.iter().flat_map(Listing::ids).all(|id| id != cell)
        };
        let cell = |place: Option<usize>| place.map(|at| row.cell(at)).filter(|cell| !is_empty(cell));
        let reason = self.reason(table, row)?;
        if cell(self.session).is_none() && cell(self.participant).is_none() {
            return Err("name a session or a participant".into());
        }
        let line = Exclusion {
            line: row.line,
            session_id: cell(self.session).map(|name| session_id(name, sessions)).transpose()?,
            round: cell(self.round).map(round_number).transpose()?,
            attempt: cell(column(&table.headings, "attempt")).map(round_number).transpose()?,
            participant: cell(self.participant).map(String::from),
            reason,
        };
        self.check_unread(table, row, &line)?;
        Ok(line)
    }

    fn read_all(&self, table: &Table, sessions: &[Listing]) -> Result<Vec<Exclusion>, Problem> {
        self.check(&table.headings).map_err(|cause| table.problem(&table.headings, cause))?;
        // Sorting a spreadsheet can move its headings down.
        let is_a_line = |row: &&Row| {
            self.read(table, row, sessions).is_ok_and(|line| {
                let mut people = sessions.iter().flat_map(Listing::ids);
                line.session_id.is_some() || people.any(|id| line.names(id))
            })
        };
        if let Some(row) = table.title.iter().find(is_a_line) {
            return Err(table.problem(row, "this line is above the headings; move it below them"));
        }
        let read = |row| self.read(table, row, sessions).map_err(|cause| table.problem(row, cause));
        table.rows.iter().map(read).collect()
    }
}

impl Exclusions {
    /// Reads the list, from its headings on. A line's session must be exactly one of `sessions`, by name or id.
    pub(super) fn read(path: &Path, sessions: &[Listing]) -> Result<Self, Problem> {
        let file = path.display().to_string();
        let text = text::read_any_encoding(path, text::MAX_FILE_BYTES)?;
        // Where spaces part the columns, an empty cell cannot be seen, and a list has many.
        let is_headings = |row: &Row, _: Option<&Row>, separator| {
            separator != b' ' && (Columns::of(row).is_some() || prolific::Columns::of(row).is_some())
        };
        let no_headings = || {
            let cause = "no line has the headings; it takes `reason`, and `session` or `participant`, as in \
                         `session,round,participant,reason`, or else must be Prolific's export";
            Problem::at(&file, 1, cause)
        };
        let table = Table::find(&file, &text, is_headings).ok_or_else(no_headings)?;
        table.check_quotes()?;
        if let Some(columns) = prolific::Columns::of(&table.headings) {
            return columns.read(&table, file);
        }
        let entries = Columns::of(&table.headings).ok_or_else(no_headings)?.read_all(&table, sessions)?;
        Ok(Self { file, entries, recruited: Vec::new() })
    }

    /// What the researcher should be told, given the lines that `matched` in any session.
    pub(super) fn notes(&self, matched: &BTreeSet<usize>) -> Vec<String> {
        let absent = self.recruited.iter().filter(|(line, _)| !matched.contains(line));
        let note = |(line, id): &(usize, String)| {
            format!(
                "{}:{line}: `{id}` is in no session: they never came, gave another id, or withdrew",
                self.file
            )
        };
        absent.map(note).collect()
    }

    fn of<'a>(&'a self, session: &'a Reader) -> impl Iterator<Item = &'a Exclusion> {
        self.entries
            .iter()
            .filter(|entry| entry.session_id.as_ref().is_none_or(|id| *id == session.header.id))
    }

    /// The lines that apply to any seat of this session. One that names the session, and does not, is refused.
    pub(super) fn lines_that_match(&self, session: &Reader) -> Result<BTreeSet<usize>, Problem> {
        let mut matched = BTreeSet::new();
        for entry in self.of(session) {
            match entry.mismatch(session) {
                None => {
                    matched.insert(entry.line);
                }
                Some(cause) if entry.session_id.is_some() => {
                    return Err(Problem::at(&self.file, entry.line, cause));
                }
                Some(_) => {}
            }
        }
        let came = |id: &str| {
            session.participants.iter().any(|it| comparable_id(&it.person.id) == comparable_id(id))
        };
        matched.extend(self.recruited.iter().filter(|(_, id)| came(id)).map(|(line, _)| line));
        Ok(matched)
    }

    /// Refuses a line of the researcher's own that matched in no session.
    pub(super) fn refuse_unmatched(&self, matched: &BTreeSet<usize>) -> Result<(), Problem> {
        let unmatched = self.entries.iter().find(|entry| !matched.contains(&entry.line));
        let Some(entry) = unmatched.filter(|_| self.recruited.is_empty()) else {
            return Ok(());
        };
        let who = entry.participant.as_deref().unwrap_or_default();
        let round = entry.round.map(|round| format!(" who played a round {round}")).unwrap_or_default();
        Err(Problem::at(
            &self.file,
            entry.line,
            format!("no session has a participant `{who}`{round}; if they have withdrawn, remove the line"),
        ))
    }

    /// The line that leaves out a whole session, if one does.
    pub(super) fn of_session<'a>(&'a self, session: &'a Reader) -> Option<&'a Exclusion> {
        self.of(session).find(|entry| entry.round.is_none() && entry.participant.is_none())
    }

    /// The line that leaves out a round for all its seats, if one does.
    pub(super) fn of_round<'a>(
        &'a self,
        session: &'a Reader,
        attempt: &AttemptRecord,
    ) -> Option<&'a Exclusion> {
        let own = || self.of(session).find(|entry| entry.participant.is_none() && entry.covers(attempt));
        self.of_session(session).or_else(own)
    }

    /// The line that leaves out one participant's part in a round, if one does.
    pub(super) fn of_seat<'a>(
        &'a self,
        session: &'a Reader,
        attempt: &AttemptRecord,
        id: &str,
    ) -> Option<&'a Exclusion> {
        self.of(session).find(|entry| entry.names(id) && entry.covers(attempt))
    }
}

/// A round's number, which a spreadsheet may have written as `2.0` or `2,0`.
fn round_number(cell: &str) -> Result<u32, String> {
    let number = cell.replace(',', ".").parse::<f64>().ok();
    let whole = number.filter(|&number| f64::from(number as u32) == number).map(|number| number as u32);
    whole.ok_or_else(|| format!("`{cell}` is no round; give one number, or nothing for all"))
}

fn session_id(name: &str, sessions: &[Listing]) -> Result<String, String> {
    let called = |session: &&Listing| {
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
    fn names(&self, id: &str) -> bool {
        self.participant.as_ref().is_some_and(|own| comparable_id(own) == comparable_id(id))
    }

    fn covers(&self, attempt: &AttemptRecord) -> bool {
        self.round.is_none_or(|round| round == attempt.round)
            && self.attempt.is_none_or(|own| own == attempt.attempt)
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
        let played = || session.attempts.iter().filter(theirs);
        let round = self.round.filter(|_| !played().any(|attempt| self.covers(attempt)))?;
        let who = self.participant.as_ref().unwrap_or(name);
        let attempt = self.attempt.map(|attempt| format!("attempt {attempt} at ")).unwrap_or_default();
        let rounds = || played().map(|attempt| attempt.round);
        let (first, last) = (rounds().min().unwrap_or(0), rounds().max().unwrap_or(0));
        Some(format!("`{who}` played no {attempt}round {round}; the rounds were {first} to {last}"))
    }
}
