//! `snapback report`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_analysis::report::{self, Options, Written};

/// Writes a study's figures and statistics as a page and an appendix, with each figure and table as a file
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
    /// Analyse all the runs of this agent of your own together, since it did not change between them; give it once for each
    #[arg(long, value_name = "AGENT")]
    unchanged: Vec<String>,
    #[command(flatten)]
    sample: super::sample::SampleArgs,
    /// Adjust the tests for this numeric background question; give it once for each
    #[arg(long = "covariate", value_name = "ID")]
    covariates: Vec<String>,
    /// Compare people by their answer to this background question of one choice; give it once for each
    #[arg(long = "factor", value_name = "ID")]
    factors: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Args { folders, to, pool, merge, unchanged, sample, covariates, factors } = args;
    let options = Options { pool, merge, unchanged, sample: sample.rules(), covariates, factors };
    let Written { page, notes } = report::write(&folders, &to, &options)?;
    super::tell(&notes);
    super::say(page.display());
    Ok(())
}
