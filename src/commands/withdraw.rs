//! `snapback withdraw`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use snapback_analysis::export::files_of_export;
use snapback_analysis::report::files_of_report;
use snapback_records::Withdrawal;

/// Erases a participant's data from a study, after saying what will go
#[derive(clap::Args)]
pub(super) struct Args {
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

/// Adds the exports and reports within the study's folder that name them, such as those that `demo` makes.
fn add_results(withdrawal: &mut Withdrawal) {
    for folder in withdrawal.folders() {
        for (what, files) in [("export", files_of_export(&folder)), ("report", files_of_report(&folder))] {
            if withdrawal.is_named_in(&files) {
                let what = format!("the {what} in {}, which you can then make again", folder.display());
                withdrawal.also_remove(what, files);
            }
        }
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut found =
        Withdrawal::find(&args.folders, &args.participant, args.session.as_deref(), args.all_sessions)?;
    add_results(&mut found);
    super::say(format!("This will erase, for good:\n{found}Other players' rows and answers stay."));
    if !args.yes {
        eprint!("Type yes to erase: ");
        let mut reply = String::new();
        std::io::stdin().read_line(&mut reply)?;
        if !["yes", "y"].contains(&reply.trim().to_lowercase().as_str()) {
            bail!("nothing was erased; type yes, or give --yes");
        }
    }
    found.erase()?;
    for name in found.names_kept() {
        super::tell(&[format!("the session's name, {name}, stays and holds this id")]);
    }
    let others = found.files_with_id();
    if others.is_empty() {
        super::say("Erased.");
    } else {
        super::say("The sessions no longer have their id, but these files do. Delete or edit them:");
        for file in others {
            super::say(format!("  {}", file.display()));
        }
    }
    super::say(
        "Backups, and any other export or report made before now, still hold their data: replace them.",
    );
    Ok(())
}
