//! `snapback report`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_study::report::{self, Options};

/// Writes a study's figures and statistics as one page, with SVG and CSV files beside it
#[derive(clap::Args)]
pub struct Args {
    /// Folders of sessions, or single session files
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where to write index.html, figures/ and tables/; an earlier report there is replaced
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
    /// Analyse pairs, solo players and players with a bot together; bots and humans stay apart
    #[arg(long)]
    pool: bool,
    /// A CSV file of what to leave out, with the columns session, round (empty for all) and reason
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let page = report::write(&args.folders, &args.to, &Options { pool: args.pool, exclude: args.exclude })?;
    super::say(page.display());
    Ok(())
}
