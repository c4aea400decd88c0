//! `snapback report`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_analysis::report::{self, Options, Written};

/// Writes a study's figures and statistics as one page, with SVG and CSV files beside it
#[derive(clap::Args)]
pub(super) struct Args {
    /// Folders of sessions, or single session files
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where to write index.html, figures/ and tables/; an earlier report there is replaced
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
    /// Analyse pairs, solo players and players with a bot together, and browsers with the native game; bots and humans stay apart
    #[arg(long)]
    pool: bool,
    /// Analyse groups with the same factors together, though their plans or versions differ, and list how they do
    #[arg(long)]
    merge: bool,
    /// A CSV file of what to leave out, with a column reason and any of session, round and participant; or Prolific's export
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// Adjust the ANOVAs, and the contrasts of groups, for this numeric background question
    #[arg(long, value_name = "ID")]
    covariate: Option<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Args { folders, to, pool, merge, exclude, covariate } = args;
    let options = Options { pool, merge, exclude, covariate, pilots: false };
    let Written { page, notes } = report::write(&folders, &to, &options)?;
    super::tell(&notes);
    super::say(page.display());
    Ok(())
}
