//! `snapback tutorial`.

use anyhow::Result;
use snapback_game::Start;

/// Teaches the controls, in about two minutes
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<()> {
    super::menu::open(Start::Tutorial)
}
