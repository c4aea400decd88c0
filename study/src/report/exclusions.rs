//! The researcher's list of sessions and rounds to leave out.

use std::path::Path;

use snapback_shared::document::{Problem, unknown};
use snapback_shared::text;

use crate::record::{Gathered, Reader};

const HEADER: [&str; 3] = ["session", "round", "reason"];

/// One line of the list.
struct Exclusion {
    line: usize,
    session_id: String,
    /// A position in the session, or all of them.
    round: Option<u32>,
    reason: String,
}

/// The whole list.
#[derive(Default)]
pub struct Exclusions {
    file: String,
    entries: Vec<Exclusion>,
}

impl Exclusions {
    /// Reads the list. Each line must name exactly one of `sessions`, by name or id.
    pub fn read(path: &Path, sessions: &[Gathered]) -> Result<Self, Problem> {
        let (file, text) = (path.display().to_string(), text::read(path)?);
        // Spreadsheets write semicolons where the comma marks decimals.
        let delimiter =
            if text.lines().next().is_some_and(|header| header.contains(';')) { b';' } else { b',' };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).flexible(true).trim(csv::Trim::All);
        let mut reader = builder.from_reader(text.as_bytes());
        if !reader.headers().is_ok_and(|header| header.iter().map(str::to_lowercase).eq(HEADER)) {
            return Err(Problem::at(&file, 1, format!("the first line must be `{}`", HEADER.join(","))));
        }
        let mut entries = Vec::new();
        for record in reader.records() {
            let record = record.map_err(|error| Problem::in_file(&file, error.to_string()))?;
            let line = record.position().map_or(0, |position| position.line() as usize);
            let cells: Vec<&str> = record.iter().collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                entries.push(
                    Exclusion::read(line, &cells, sessions)
                        .map_err(|cause| Problem::at(&file, line, cause))?,
                );
            }
        }
        Ok(Self { file, entries })
    }

    fn of<'a>(&'a self, session: &'a Reader) -> impl Iterator<Item = &'a Exclusion> {
        self.entries.iter().filter(|entry| entry.session_id == session.header.id)
    }

    /// Refuses a line that names a round which this session never began.
    pub fn check(&self, session: &Reader) -> Result<(), Problem> {
        let begun = |round: u32| session.attempts.iter().any(|attempt| attempt.round == round);
        for entry in self.of(session) {
            if let Some(round) = entry.round.filter(|&round| !begun(round)) {
                let last = session.attempts.iter().map(|attempt| attempt.round).max().unwrap_or(0);
                let cause = format!("`{}` played no round {round}; its last was {last}", session.header.name);
                return Err(Problem::at(&self.file, entry.line, cause));
            }
        }
        Ok(())
    }

    /// Why a round is to be left out, if it is.
    pub fn reason<'a>(&'a self, session: &'a Reader, round: u32) -> Option<&'a str> {
        self.of(session).find(|entry| entry.round.is_none_or(|own| own == round)).map(|entry| &*entry.reason)
    }
}

impl Exclusion {
    fn read(line: usize, cells: &[&str], sessions: &[Gathered]) -> Result<Self, String> {
        let [name, round, reason @ ..] = cells else {
            return Err("write a session, a round or nothing, and a reason, as in `s01,,fell ill`".into());
        };
        let called = |session: &&Gathered| {
            [&session.label, &session.header.name, &session.header.id].iter().any(|own| own == name)
        };
        let session = match sessions.iter().filter(called).collect::<Vec<_>>()[..] {
            [] => return Err(unknown("session", name, sessions.iter().map(|session| &*session.label))),
            [session] => session,
            ref several => {
                let labels: Vec<&str> = several.iter().map(|session| &*session.label).collect();
                return Err(format!(
                    "several sessions are called `{name}`; write one of {}",
                    labels.join(", ")
                ));
            }
        };
        let number = Some(round).filter(|round| !round.is_empty()).map(|round| round.parse()).transpose();
        let round =
            number.map_err(|_| format!("`{round}` is no round; give its number, or nothing for all"))?;
        match reason.join(", ") {
            reason if reason.is_empty() => Err("give a reason, which the report will print".into()),
            reason => Ok(Self { line, session_id: session.header.id.clone(), round, reason }),
        }
    }
}
