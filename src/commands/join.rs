//! `snapback join`.

use anyhow::{Error, Result};
use snapback::local_games::LocalGames;
use snapback_game::Start;
use snapback_shared::client::remote::resolve;
use snapback_shared::language::Language;
use snapback_shared::protocol::greeting::check_participant;

/// Opens the game as a participant in a server's session
#[derive(clap::Args)]
pub(super) struct Args {
    /// The server
    #[arg(value_name = "HOST[:PORT]")]
    server: String,
    /// The session's join code [default: the window asks for it]
    #[arg(long)]
    code: Option<String>,
    /// The participant's id in the data [default: the server makes one up]
    #[arg(long, value_name = "ID")]
    participant: Option<String>,
    /// The window's language until the server names the study's [default: the one in Options]
    #[arg(long, value_name = "CODE", value_parser = super::words::built_in_codes())]
    language: Option<String>,
}

pub(super) fn run(Args { server, code, participant, language }: Args) -> Result<()> {
    if let Some(id) = &participant {
        check_participant(id).map_err(Error::msg)?;
    }
    let start = Start::Join { server: resolve(&server).map_err(Error::msg)?, code, participant };
    Ok(snapback_game::run(language.as_deref().map(Language::built_in), start, LocalGames::new()?)?)
}
