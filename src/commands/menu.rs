//! `snapback` alone, and what the commands that open a window share.

use crate::local_games::LocalGames;
use anyhow::Result;
use snapback_game::Start;

pub(super) fn run() -> Result<()> {
    open(Start::Menu)
}

/// Opens the window, and returns when it closes.
pub(super) fn open(start: Start) -> Result<()> {
    Ok(snapback_game::run(None, start, LocalGames::new()?)?)
}
