//! The report: from session files to a page and its appendix, with their figures and tables as files.
//!
//! Sessions are read one at a time into a `study` of `group`s, which keep only each player's number for each `metric` in
//! each cell of the `design`. A `grid` of those feeds the `analysis` and the `figures`, and the `page` sets them out.

mod advantage;
mod amendments;
mod analysis;
mod answers;
mod apa;
mod background;
mod balance;
mod chart;
mod contrasts;
mod curves;
mod delivery;
mod design;
mod factor;
mod fairness;
mod figures;
mod finding;
mod grid;
mod group;
mod group_key;
mod latex;
mod leading;
mod member;
mod metric;
mod mixture;
mod model;
mod model_tables;
mod omission;
mod output;
mod page;
mod participant_flow;
pub mod pilot;
mod policies;
mod practice;
mod primary;
mod provenance;
mod range;
mod raters;
mod reliability;
mod runs;
mod script;
mod session;
mod shown;
mod side_delay;
mod study;
mod table;
mod thresholds;
mod treatments;
mod unit;
mod variant;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use output::{APPENDIX, PAGE, files_of_report};
pub use primary::check_primary;
use snapback_records::Error;

/// What a researcher can ask of a report.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Analyses pairs, solo players and players with a bot together, and browsers with the native game. Bots and
    /// humans stay apart, as do plans.
    pub pool: bool,
    /// Analyses groups with the same factors together, whatever else differs between their plans or versions.
    pub merge: bool,
    /// The names of the agents that were the same in all their runs, as far as their versions agree.
    pub unchanged: Vec<String>,
    /// Who counts.
    pub sample: crate::sample::Rules,
    /// The ids of numeric background questions, or of subscales of those, to adjust for.
    pub covariates: Vec<String>,
    /// The ids of background questions with one choice, whose answers are factors between sessions.
    pub factors: Vec<String>,
}

/// A report that has been written.
#[derive(Debug)]
pub struct Written {
    /// Its page's path.
    pub page: PathBuf,
    /// What the researcher should be told.
    pub notes: Vec<String>,
}

/// Reports on the sessions in `folders`, and writes the result into `target`. Nothing is written unless every session
/// can be read.
pub fn write(folders: &[PathBuf], target: &Path, options: &Options) -> Result<Written, Error> {
    let study = study::Study::read(folders, options)?;
    let mut output = output::Output::default();
    page::render(&study, &mut output);
    let notes = [study.notes, study.runs_apart].concat();
    Ok(Written { page: output.save(target)?, notes })
}

/// Those of the same files that are `wanted`, in memory and by their paths. `query` ends the pages' links to the others.
pub fn files(
    folders: &[PathBuf],
    options: &Options,
    query: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let study = study::Study::read(folders, options)?;
    let mut output = output::Output::with_query(query);
    page::render(&study, &mut output);
    output.files(wanted)
}
