//! The command line. Each command is a file with its arguments and its `run`.

mod completions;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A co-op platformer shooter that is also a laboratory for network latency.
#[derive(Parser)]
#[command(name = "snapback", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self.command {
            None => Ok(<Self as clap::CommandFactory>::command().print_help()?),
            Some(Command::Completions(args)) => completions::run(args),
        }
    }
}

/// Reads the value of a `--set`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE, as in latency_ms=200")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// Prints a result. Unlike `println!`, it does not panic when the reader has gone.
pub fn say(text: impl std::fmt::Display) {
    use std::io::Write;
    drop(writeln!(std::io::stdout(), "{text}"));
}
