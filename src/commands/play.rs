//! `snapback play`.

use anyhow::{Error, Result};
use snapback::local_games::LocalGames;
use snapback_game::{Company, Launcher, LocalGame, Start};
use snapback_shared::settings::Settings;

use super::assignment;

/// Plays under any settings, which can also be changed while playing; a bot joins a duel, lockstep and rollback
#[derive(clap::Args)]
pub(super) struct Args {
    /// A setting, as in latency_ms=200
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let local = LocalGames::new()?;
    let company = Company::needed_for(&Settings::resolve(&args.set).map_err(Error::msg)?, &local.content());
    let game = LocalGame { rounds: vec![args.set], company, playground: true, content: None };
    // A wrong setting is named even where there is no display.
    local.plan(&game).map_err(Error::msg)?;
    Ok(snapback_game::run(None, Start::Play(game), local)?)
}
