//! `snapback roster`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use snapback_analysis::roster::{Bonus, Pilots, Roster};
use snapback_shared::document;

/// Lists everyone who came to a study, with how their part ended, in order to pay them
#[derive(clap::Args)]
pub(super) struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Prints only the ids to approve, one to a line
    #[arg(long)]
    approve: bool,
    /// Prints lines of id,amount for those: RATE for each unit of a measure, summed over the rounds that count, as in kills=0.02
    #[arg(long, value_name = "MEASURE=RATE", conflicts_with = "approve", value_parser = bonus)]
    bonus: Vec<Bonus>,
    /// Approves, and pays bonuses for, pilot sessions too
    #[arg(long)]
    pilots: bool,
}

fn bonus(text: &str) -> Result<Bonus, String> {
    let (measure, rate) = text.split_once('=').ok_or("write it as MEASURE=RATE, as in kills=0.02")?;
    Ok(Bonus { measure: measure.trim().into(), rate: document::number(rate, 0.0..=1e6)? })
}

pub(super) fn run(args: Args) -> Result<()> {
    let roster = Roster::read(&args.folder)?;
    let pilots = if args.pilots { Pilots::Paid } else { Pilots::Unpaid };
    let text = if args.approve {
        roster.approvals(pilots)
    } else if args.bonus.is_empty() {
        roster.csv()
    } else {
        roster.bonuses(&args.bonus, pilots)?
    };
    drop(std::io::stdout().write_all(text.as_bytes()));
    if args.approve || !args.bonus.is_empty() {
        super::tell(&roster.notes_on_approval(pilots));
    }
    Ok(())
}
