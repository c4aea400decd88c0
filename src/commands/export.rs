//! `snapback export`.

use std::path::PathBuf;

use anyhow::Result;

/// Writes a study's sessions as tidy CSV tables, in a Psych-DS data set
#[derive(clap::Args)]
pub struct Args {
    /// Study folders, or single session files
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where the data set goes; an earlier export there is replaced
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
    /// Makes it fit to deposit: new ids, ages in bands, and no free text, notes or dates
    #[arg(long)]
    public: bool,
}

pub fn run(args: Args) -> Result<()> {
    let summary = snapback_study::export::export(&args.folders, &args.to, args.public)?;
    super::tell(&summary.notes);
    super::say(format!("Exported to {}:", args.to.display()));
    summary.tables.iter().for_each(|(table, rows)| super::say(format!("  {table:<12} {rows:>8} rows")));
    Ok(())
}
