//! The export: a study's sessions as a Psych-DS data set of CSV tables.

mod column;
mod data_type;
mod description;
mod inventory;
mod play;
mod policy;
mod public;
mod range;
mod redaction;
mod rounds;
mod session;
mod tables;
mod target;
mod trajectories;
mod trials;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use snapback_records::publish::Staging;
use snapback_records::{Error, Listing, Reader, gather, repeated_ids};
use snapback_shared::random::Digest;
use snapback_study::plan::Disclosure;

use crate::sample::{self, Sampler};
use column::Table;
use inventory::Inventory;
use policy::Ground;
use public::Publication;
use session::Session;
pub use target::files_of_export;

/// A small table as CSV, whose rows are of one length.
pub(crate) fn csv_text(rows: impl Iterator<Item = impl AsRef<[String]>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.as_ref().iter().map(|cell| neutralised(cell).into_owned());
        writer.write_record(cells).expect("memory takes rows of one length");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every byte")).expect("it was made of text")
}

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// Each table's name and number of rows.
    pub tables: Vec<(&'static str, usize)>,
    /// What the user should know before analysing it.
    pub notes: Vec<String>,
}

/// A row's cells by column. A value that does not exist is empty.
pub type Row = BTreeMap<String, String>;

/// The rows of the `rounds` table for the sessions in these folders or files. All are held in memory.
pub fn rounds(places: &[PathBuf]) -> Result<Vec<Row>, Error> {
    let mut rows = Vec::new();
    let sessions = gather(places)?;
    each_round(&sessions, Sampler::new(&sessions, &sample::Rules::default())?, &mut |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

/// Hands `each` those rows one at a time, and stops at its first error.
pub(crate) fn each_round(
    sessions: &[Listing],
    mut sampler: Sampler,
    each: &mut dyn FnMut(Row) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut inventory = Inventory::default();
    for listing in sessions {
        inventory.add(Session::open(listing, &mut sampler)?)?;
    }
    let table = rounds::table(&inventory);
    for listing in sessions {
        (table.rows)(&Session::open(listing, &mut sampler)?, &mut |at| {
            each(table.columns.iter().map(|column| (column.name.clone(), column.cell(at))).collect())
        })?;
    }
    Ok(())
}

/// What a researcher can ask of an export.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Who counts.
    pub sample: sample::Rules,
    /// Makes it fit to deposit.
    pub public: bool,
    /// How much of some questions' answers is then published, besides what their plans say.
    pub disclosure: BTreeMap<String, Disclosure>,
    /// The questions whose answers are then published as given, as if their plans said `public = true`.
    pub publish: BTreeSet<String>,
    /// Starts each table with the mark by which Excel knows UTF-8.
    pub excel: bool,
    /// Adds a row for each seat and tick of every replay.
    pub trajectories: bool,
}

/// Writes the sessions in these folders or files to the folder `to`, one session at a time. An earlier export
/// there is replaced whole, and only once the new one is complete.
pub fn export(places: &[PathBuf], to: &Path, options: &Options) -> Result<Summary, Error> {
    let mut sessions = gather(places)?;
    let mut sampler = Sampler::new(&sessions, &options.sample)?;
    let mut publication = None;
    if options.public {
        // Names and their order tell when a session was. Its random id does not, and is not published.
        sessions.sort_by_key(|session| Digest::default().with_text(&session.header.id).value());
        publication = Some(Publication::of(&sessions, options)?);
    }
    let mut open = |place: usize| {
        let mut session = Session::open(&sessions[place], &mut sampler)?;
        if let Some(publication) = &mut publication {
            publication.scrub(&mut session, place)?;
        }
        Ok::<_, Error>(session)
    };
    let mut inventory = Inventory::default();
    for place in 0..sessions.len() {
        inventory.add(open(place)?)?;
    }
    let mut tables = tables::all(&inventory, options);
    tables.retain(|table| table.wanted);
    let staging = target::begin(to, options.public)?;
    let mut files = tables
        .iter()
        .map(|table| Csv::create(&staging, table, options.excel))
        .collect::<Result<Vec<_>, _>>()?;
    let mut versions = BTreeSet::new();
    let mut rules = BTreeSet::new();
    let mut unfinished = 0;
    let mut unreplayed = 0;
    for place in 0..sessions.len() {
        let session = open(place)?;
        write_plan(&staging, &session)?;
        for file in &mut files {
            file.add(&session)?;
        }
        unfinished += usize::from(!session.record.finished);
        if options.trajectories {
            unreplayed += trajectories::lacking(&session.record)?;
        }
        for attempt in &session.record.attempts {
            versions.insert(session.record.release(attempt));
            rules.insert(attempt.rules_version);
        }
        versions.insert(session.record.program_version);
    }
    let mut notes = sampler.finish()?;
    let counts = files.into_iter().map(Csv::finish).collect::<Result<_, _>>()?;
    let description = description::json(&tables, &inventory, &versions, options.public);
    staging.write(target::DESCRIPTION, format!("{description:#}\n"))?;
    target::commit(staging, to)?;
    notes.extend(study_notes(&sessions, &inventory, unfinished));
    if rules.len() > 1 {
        let note =
            "releases with different rules and measures made these rounds; `rules_version` tells them apart";
        notes.push(note.into());
    }
    if unreplayed > 0 {
        notes.push(format!("rounds with no replay, and so no trajectories: {unreplayed}. `simulate` keeps replays only with --replays, and a withdrawal erases them"));
    }
    if options.public {
        notes.extend(public_notes(&inventory));
    }
    Ok(Summary { tables: counts, notes })
}

fn study_notes(sessions: &[Listing], inventory: &Inventory, unfinished: usize) -> Vec<String> {
    let plans = sessions.iter().map(|session| session.fingerprint).collect::<BTreeSet<_>>().len();
    let mut notes = Vec::new();
    if unfinished > 0 {
        notes.push(format!("unfinished sessions, exported as far as they have come: {unfinished}"));
    }
    if plans > 1 {
        notes.push(format!("these sessions are of {plans} different plans; `plan_id` tells them apart"));
    }
    if inventory.mock_answers {
        notes.push("some answers are made up; `mock_answers` marks their sessions".into());
    }
    if inventory.has_people && inventory.has_bots {
        notes.push("both people and bots played; `player_kind` tells them apart".into());
    }
    notes.extend(inventory.cautions());
    for uses in repeated_ids(sessions) {
        notes.push(format!("one id was given more than once: {uses}. Check whether that is one person, as `person` takes equal ids to be"));
    }
    notes
}

fn public_notes(inventory: &Inventory) -> Vec<String> {
    let mut notes = Vec::new();
    for (ground, questions) in inventory.withheld() {
        let mut note = format!("answers withheld {}: {questions}", ground.words());
        if ground == Ground::NotPublic {
            note += ". To publish one that can identify nobody, add --publish ID or, for a number, --bands ID=A,B,C";
        }
        notes.push(note);
    }
    let published: Vec<String> = inventory.published().iter().map(|id| format!("`{id}`")).collect();
    if !published.is_empty() {
        notes.push(format!(
            "background and closing answers published: {}. To withhold one, add --sensitive ID",
            published.join(", ")
        ));
    }
    notes.push(description::PUBLIC.into());
    notes
}

fn write_plan(staging: &Staging, session: &Session) -> Result<(), Error> {
    let Reader { plan_text, design, path, .. } = &session.record;
    let resolved = serde_json::to_string_pretty(design).map_err(|error| Error::unreadable(path, error))?;
    staging.write(&target::design_file(&session.plan_id), &resolved)?;
    staging.write(&session.plan_file(), plan_text)
}

/// A cell that no spreadsheet will run as a formula. A negative number stays a number.
pub(crate) fn neutralised(cell: &str) -> Cow<'_, str> {
    let negative = cell.starts_with('-') && cell.parse::<f64>().is_ok_and(f64::is_finite);
    let runs = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if runs && !negative { format!("'{cell}").into() } else { cell.into() }
}

/// One table's file, being written.
struct Csv<'a> {
    table: &'a Table,
    path: PathBuf,
    writer: csv::Writer<File>,
    rows: usize,
}

impl<'a> Csv<'a> {
    fn create(staging: &Staging, table: &'a Table, excel: bool) -> Result<Self, Error> {
        let path = staging.path(&target::table_file(table.name))?;
        let failed = |error| Error::unwritable(&path, error);
        let mut file = File::create(&path).map_err(|error| Error::unwritable(&path, error))?;
        if excel {
            file.write_all("\u{feff}".as_bytes()).map_err(|error| Error::unwritable(&path, error))?;
        }
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(table.columns.iter().map(|column| &column.name)).map_err(failed)?;
        Ok(Self { table, path, writer, rows: 0 })
    }

    fn add(&mut self, session: &Session) -> Result<(), Error> {
        (self.table.rows)(session, &mut |at| {
            self.rows += 1;
            let failed = |error| Error::unwritable(&self.path, error);
            for column in &self.table.columns {
                self.writer.write_field(neutralised(&column.cell(at)).as_bytes()).map_err(failed)?;
            }
            self.writer.write_record(None::<&[u8]>).map_err(failed)
        })
    }

    fn finish(mut self) -> Result<(&'static str, usize), Error> {
        self.writer.flush().map_err(|error| Error::unwritable(&self.path, error))?;
        Ok((self.table.name, self.rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_neutralised_and_negative_numbers_are_not() {
        for formula in ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1", "\tx", "\n=1", "-inf"] {
            assert_eq!(neutralised(formula), format!("'{formula}"));
        }
        for plain in ["-3", "-0.5", "a=b", "", "東京"] {
            assert_eq!(neutralised(plain), plain);
        }
    }
}
