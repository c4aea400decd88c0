//! `snapback export`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_analysis::export::{Options, export};
use snapback_study::plan::Disclosure;

/// Writes a study's sessions as tidy CSV tables, in a Psych-DS data set
#[derive(clap::Args)]
pub(super) struct Args {
    /// Study folders, or single session files
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where the data set goes; an earlier export there is replaced
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
    #[command(flatten)]
    sample: super::sample::SampleArgs,
    /// Makes it fit to deposit: new ids; no free text, notes, dates or codes; and of the background and closing
    /// answers only closing ratings, and those that are marked public or have bands
    #[arg(long)]
    public: bool,
    /// With --public, gives these questions' answers as they are, as `public = true` in the plan does
    #[arg(long, value_name = "ID", requires = "public", value_delimiter = ',')]
    publish: Vec<String>,
    /// With --public, gives a question's numbers as the bands that begin at these, as in age=18,25,35
    #[arg(long, value_name = "ID=A,B,C", requires = "public", value_parser = bands)]
    bands: Vec<(String, Disclosure)>,
    /// With --public, leaves a question's answers out
    #[arg(long, value_name = "ID", requires = "public")]
    sensitive: Vec<String>,
    /// Marks the tables as UTF-8, so that Excel opens them with their accents intact
    #[arg(long)]
    excel: bool,
    /// Adds each tick's true and drawn position, aim and round trip, from the replays
    #[arg(long)]
    trajectories: bool,
}

fn bands(text: &str) -> Result<(String, Disclosure), String> {
    let (id, starts) =
        text.split_once('=').ok_or("give a question's id and its bands, as in age=18,25,35")?;
    Ok((id.trim().into(), Disclosure::bands(starts.split(','))?))
}

pub(super) fn run(args: Args) -> Result<()> {
    let sensitive = args.sensitive.into_iter().map(|id| (id, Disclosure::Sensitive));
    let options = Options {
        sample: args.sample.rules(),
        public: args.public,
        disclosure: args.bands.into_iter().chain(sensitive).collect(),
        publish: args.publish.into_iter().collect(),
        excel: args.excel,
        trajectories: args.trajectories,
    };
    let summary = export(&args.folders, &args.to, &options)?;
    super::tell(&summary.notes);
    super::say(format!("Exported to {}:", args.to.display()));
    for (table, rows) in &summary.tables {
        super::say(format!("  {table:<12} {rows:>8} rows"));
    }
    Ok(())
}
