//! A client, with the ticket for its seat and the local game that it may be playing in.

use std::path::Path;

use snapback_shared::client::Standing;
use snapback_shared::client::remote::Remote;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};

use super::Choice;
use crate::ticket::Ticket;
use crate::{Error, Hosted, Launcher, tutorial};

/// Dropping it says goodbye to the server, and then stops a local game.
pub struct Connection {
    pub remote: Remote,
    pub ticket: Ticket,
    pub hosted: Option<Hosted>,
}

impl Connection {
    pub fn open(choice: &Choice, launcher: &dyn Launcher, home: Option<&Path>) -> Result<Self, Error> {
        let local = |game| {
            let hosted: Hosted = launcher.launch(game).map_err(Error::Launch)?;
            Ok::<_, Error>((hosted.address, hosted.code.clone(), None, Ticket::unstored(), Some(hosted)))
        };
        let (server, code, participant, ticket, hosted) = match choice {
            Choice::Tutorial => local(&tutorial::game())?,
            Choice::Game(game) | Choice::Playground(game) => local(game)?,
            Choice::Join { server, code, participant } => {
                let ticket = home.map_or_else(Ticket::unstored, |home| {
                    Ticket::take(home, *server, participant.as_deref())
                });
                (*server, code.clone(), participant.clone(), ticket, None)
            }
        };
        let remote = Remote::join(
            server,
            Identity { code, token: ticket.token, participant, kind: PlayerKind::Human },
        )
        .map_err(|error| Error::Launch(format!("cannot open a network socket: {error}")))?;
        Ok(Self { remote, ticket, hosted })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.remote.leave();
        let refused = self
            .remote
            .with(|client, _| matches!(client.standing(), Standing::Failed(_)) && client.content().is_none());
        // An older ticket may still be good, as after a mistyped code.
        if refused && !self.ticket.found {
            self.ticket.discard();
        }
    }
}
