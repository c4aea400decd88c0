//! `snapback abandon`.

use std::path::PathBuf;

use anyhow::Result;
use snapback_records::{Index, Listing, Store, session_path};
use snapback_study::procedure::Completeness;

/// Ends an unfinished session for good, keeping its data, so that its row of the order is free again
#[derive(clap::Args)]
pub(super) struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The session's name
    #[arg(long, value_name = "NAME")]
    session: String,
}

pub(super) fn run(args: Args) -> Result<()> {
    let path = session_path(&args.folder, &args.session)?;
    anyhow::ensure!(path.exists(), "{} has no session called {}", args.folder.display(), args.session);
    Store::abandon(&Index::of_folder(&args.folder)?, &path)?;
    let Listing { header, completeness, .. } = Listing::read(&path)?;
    let row = match header.row {
        Some(row) if completeness == Completeness::EndedEarly => {
            format!(" Row {row} of the order is free again.")
        }
        Some(row) => format!(" It played every round, and so keeps row {row} of the order."),
        None => String::new(),
    };
    super::say(format!("Session {} is ended, and its data is kept.{row}", header.name));
    Ok(())
}
