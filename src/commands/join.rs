//! `snapback join`.

use anyhow::{Error, Result};
use snapback_game::Start;
use snapback_shared::client::remote::resolve;
use snapback_shared::protocol::greeting::check_participant;

/// Opens the game as a participant in a server's session
#[derive(clap::Args)]
pub struct Args {
    /// The server
    #[arg(value_name = "HOST[:PORT]")]
    server: String,
    /// The session's join code [default: the window asks for it]
    #[arg(long)]
    code: Option<String>,
    /// The participant's id in the data [default: the server makes one up]
    #[arg(long, value_name = "ID")]
    participant: Option<String>,
}

pub fn run(Args { server, code, participant }: Args) -> Result<()> {
    participant.as_deref().map_or(Ok(()), check_participant).map_err(Error::msg)?;
    super::menu::open(Start::Join { server: resolve(&server).map_err(Error::msg)?, code, participant })
}
