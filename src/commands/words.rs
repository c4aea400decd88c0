//! `snapback words`.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use snapback_shared::language::{BUILT_IN, ENGLISH};

/// Prints every line that a participant reads, as the start of a translation
#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in language
    #[arg(default_value = ENGLISH, value_parser = built_in_codes())]
    code: String,
}

/// Reads the code of a built-in language.
pub(super) fn built_in_codes() -> PossibleValuesParser {
    PossibleValuesParser::new(BUILT_IN.map(|(code, _)| code))
}

pub(super) fn run(args: Args) -> Result<()> {
    let (_, file) =
        BUILT_IN.iter().find(|(code, _)| *code == args.code).context("no such language is built in")?;
    super::say(file.trim_end());
    Ok(())
}
