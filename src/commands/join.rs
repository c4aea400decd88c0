//! `snapback join`.

use std::net::{SocketAddr, ToSocketAddrs};

use crate::local_games::LocalGames;
use anyhow::{Error, Result};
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
    /// Sends a JSON datagram there for each start and end of play, shot, hit, fix-up and page, as for an EEG recorder
    #[arg(long, value_name = "HOST:PORT", value_parser = address_with_port)]
    markers: Option<SocketAddr>,
}

fn address_with_port(text: &str) -> Result<SocketAddr, String> {
    let found = text.trim().to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.filter(|address| address.port() != 0).ok_or("give a host and a port, as in 127.0.0.1:7370".into())
}

pub(super) fn run(Args { server, code, participant, language, markers }: Args) -> Result<()> {
    if let Some(id) = &participant {
        check_participant(id).map_err(Error::msg)?;
    }
    let start = Start::Join { server: resolve(&server).map_err(Error::msg)?, code, participant, markers };
    Ok(snapback_game::run(language.as_deref().map(Language::built_in), start, LocalGames::new()?)?)
}
