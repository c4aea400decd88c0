//! `snapback schema`.

use anyhow::Result;

/// Prints the JSON Schema of a plan, with which an editor completes and explains one
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn text() -> String {
    format!("{:#}", snapback_study::plan::schema())
}

pub(super) fn run(_: Args) -> Result<()> {
    super::say(text());
    Ok(())
}
