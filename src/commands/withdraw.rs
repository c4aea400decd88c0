//! `snapback withdraw`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use snapback_study::export::files_of_export;
use snapback_study::record::Withdrawal;
use snapback_study::report::files_of_report;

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

/// Adds the exports and reports within the study's folder, such as those that `demo` makes. They can be made again.
fn add_results(withdrawal: &mut Withdrawal) {
    let (mut names, fingerprints): (Vec<&str>, Vec<u64>) = withdrawal.plans().unzip();
    // A report in which none of a session's rounds count does not name its plan, but lists the session as left out.
    names.extend(withdrawal.sessions());
    let mut results = Vec::new();
    for folder in withdrawal.folders() {
        results
            .push((format!("the export in {}", folder.display()), files_of_export(&folder, &fingerprints)));
        results.push((format!("the report in {}", folder.display()), files_of_report(&folder, &names)));
    }
    for (what, files) in results {
        withdrawal.also_remove(format!("{what}, which you can then make again"), files);
    }
}

pub fn run(args: Args) -> Result<()> {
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
    super::say(
        "Erased. Backups, and exports and reports in other folders, still hold the data: replace them.",
    );
    Ok(())
}
