//! The report: from session files to one page, with its figures as SVG and its tables as CSV.
//!
//! Sessions are read one at a time into a `study` of `group`s, which keep only a number for each `metric` in each
//! cell of the `design`. A `grid` of those feeds the `analysis` and the `figures`, and the `page` sets them out.

mod advantage;
mod analysis;
mod answers;
mod chart;
mod contrasts;
mod delivery;
mod design;
mod exclusions;
mod figures;
mod finding;
mod fitts;
mod grid;
mod group;
mod member;
mod metric;
mod output;
mod page;
#[doc(hidden)]
pub mod pilot;
mod policies;
mod practice;
mod provenance;
mod raters;
mod reliability;
mod study;
mod table;
mod thresholds;
mod variant;
mod words;

use std::path::{Path, PathBuf};

use crate::record::Error;
pub use output::files_of_report;

/// What a researcher can ask of a report.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Analyses pairs, solo players and players with a bot together, and browsers with the native game. Bots and
    /// humans stay apart, as do plans.
    pub pool: bool,
    /// A CSV file of what to leave out, with a `reason` and any of the columns `session`, `round` and `participant`.
    pub exclude: Option<PathBuf>,
}

/// What else they can ask. Programs build [`Options`] field by field, so it can have no more.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct FurtherOptions {
    /// Analyses groups with the same factors together, whatever else differs between their plans or versions.
    pub merge: bool,
    /// Analyses pilot sessions too.
    pub pilots: bool,
    /// The id of a numeric background question, or of a subscale of those, to adjust for.
    pub covariate: Option<String>,
}

/// Reports on the sessions in `folders`, writes the result into `target`, and returns the page's path. Nothing is
/// written unless every session can be read.
pub fn write(folders: &[PathBuf], target: &Path, options: &Options) -> Result<PathBuf, Error> {
    write_with(folders, target, options, &FurtherOptions::default()).map(|(page, _)| page)
}

/// As [`write`], and returns notes for the researcher too.
#[doc(hidden)]
pub fn write_with(
    folders: &[PathBuf],
    target: &Path,
    options: &Options,
    further: &FurtherOptions,
) -> Result<(PathBuf, Vec<String>), Error> {
    let study = study::Study::read(folders, options, further)?;
    let mut output = output::Output::default();
    let page = page::render(&study, &mut output);
    Ok((output.save(target, page)?, study.notes))
}

/// The page alone, with its figures in it.
#[doc(hidden)]
pub fn page(folders: &[PathBuf], further: &FurtherOptions) -> Result<String, Error> {
    let study = study::Study::read(folders, &Options::default(), further)?;
    Ok(page::render(&study, &mut output::Output::default()).into_string())
}
