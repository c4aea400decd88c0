//! `snapback abandon`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_records::{Store, session_path};

/// Ends an unfinished session for good, keeping its data, so that its row of the order is free again
#[derive(clap::Args)]
pub struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The session's name
    #[arg(long, value_name = "NAME")]
    session: String,
}

pub fn run(args: Args) -> Result<()> {
    let path = session_path(&args.folder, &args.session)?;
    anyhow::ensure!(path.exists(), "{} has no session called {}", args.folder.display(), args.session);
    let (header, progress) = Store::abandon(&path)?;
    let row = match header.row {
        Some(row) if progress.ended_early(header.rounds()) => {
            format!(" Row {row} of the order is free again.")
        }
        Some(row) => format!(" It played every round, and so keeps row {row} of the order."),
        None => String::new(),
    };
    super::say(format!("Session {} is ended, and its data is kept.{row}", header.name));
    Ok(())
}
