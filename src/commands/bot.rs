//! `snapback bot`.

use crate::serving::Crew;
use anyhow::{Context, Result, anyhow, bail};
use snapback_shared::client::remote::resolve;
use snapback_shared::protocol::greeting::{Identity, PlayerKind, check_participant};
use snapback_shared::sim::MAX_SEATS;

use super::{interrupted, log};

/// Joins a server with bots, which play until the session ends
#[derive(clap::Args)]
pub(super) struct Args {
    /// The server
    #[arg(value_name = "HOST[:PORT]")]
    server: String,
    /// The session's join code
    #[arg(long)]
    code: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=MAX_SEATS as i64))]
    count: u32,
    /// The bot's participant id; several bots get ID-1, ID-2 and so on
    #[arg(long, value_name = "ID")]
    participant: Option<String>,
    /// Decides each bot's character [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let server = resolve(&args.server).map_err(|cause| anyhow!(cause))?;
    let identity = |number: u32| {
        let participant = args
            .participant
            .as_ref()
            .map(|id| if args.count == 1 { id.clone() } else { format!("{id}-{number}") });
        if let Some(id) = &participant {
            check_participant(id).map_err(|cause| anyhow!(cause))?;
        }
        Ok(Identity {
            code: args.code.clone(),
            token: rand::random(),
            participant,
            kind: PlayerKind::Bot,
            agent: None,
            resumes_agent: false,
        })
    };
    let identities = (1..=args.count).map(identity).collect::<Result<_>>()?;
    let stop = interrupted()?;
    let mut crew = Crew::start(server, identities, args.seed.unwrap_or_else(rand::random))
        .context("cannot open a socket")?;
    let mut failure = None;
    crew.wait(&stop, &mut |cause| {
        if args.count > 1 {
            log(&format!("a bot gave up: {cause}"));
        }
        failure = Some(cause);
    });
    match failure {
        Some(failure) => Err(failure.into()),
        None if stop() => bail!("stopped before the session's end"),
        None => Ok(()),
    }
}
