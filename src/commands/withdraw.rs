//! `snapback withdraw`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use snapback_study::record::Withdrawal;

/// Erases a participant's data from a study, after saying what will go
#[derive(clap::Args)]
pub struct Args {
    /// Study folders; name every one that holds a copy of the session
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The participant's id
    #[arg(long, value_name = "ID")]
    participant: String,
    /// The session's name or id, if several have a participant with this id
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Erases them from every session, for someone who took part more than once
    #[arg(long, conflicts_with = "session")]
    all_sessions: bool,
    /// Does not ask first
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args) -> Result<()> {
    let found =
        Withdrawal::find(&args.folders, &args.participant, args.session.as_deref(), args.all_sessions)?;
    super::say("This will erase, for good:");
    found.iter().for_each(super::say);
    super::say("Other players' rows and answers stay.");
    if !args.yes {
        eprint!("Type yes to erase: ");
        let mut reply = String::new();
        std::io::stdin().read_line(&mut reply)?;
        if !["yes", "y"].contains(&reply.trim().to_lowercase().as_str()) {
            bail!("nothing was erased; type yes, or give --yes");
        }
    }
    Withdrawal::erase(&found)?;
    for each in found.iter().filter(|each| each.named_in_session()) {
        super::tell(&[format!("the session's name, {}, stays and holds this id", each.session)]);
    }
    super::say("Erased. Backups, exports and reports made before now still hold the data: replace them.");
    Ok(())
}
