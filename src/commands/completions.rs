//! `snapback completions`.

use anyhow::Result;
use clap::CommandFactory;

/// Prints a completion script for a shell
#[derive(clap::Args)]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "snapback", &mut script);
    super::say(String::from_utf8(script)?);
    Ok(())
}
