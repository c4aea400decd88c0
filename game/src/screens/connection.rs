//! A client, with the rejoin_token for its seat and the local game that it may be playing in.

use std::path::Path;

use snapback_shared::client::Standing;
use snapback_shared::client::remote::Remote;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};

use super::Choice;
use crate::rejoin_token::RejoinToken;
use crate::{Error, Launcher, LocalServer, tutorial};

/// Dropping it says goodbye to the server, and then stops a local game.
pub(crate) struct Connection {
    pub remote: Remote,
    pub rejoin_token: RejoinToken,
    pub hosted: Option<LocalServer>,
}

impl Connection {
    pub(crate) fn open(choice: &Choice, launcher: &dyn Launcher, home: Option<&Path>) -> Result<Self, Error> {
        let local = |game| {
            let hosted: LocalServer = launcher.launch(game).map_err(Error::Launch)?;
            Ok::<_, Error>((hosted.address, hosted.code.clone(), None, RejoinToken::unstored(), Some(hosted)))
        };
        let (server, code, participant, rejoin_token, hosted) = match choice {
            Choice::Tutorial => local(&tutorial::game())?,
            Choice::Game(game) | Choice::Playground(game) => local(game)?,
            Choice::Join { server, code, participant } => {
                let rejoin_token = home.map_or_else(RejoinToken::unstored, |home| {
                    RejoinToken::take(home, *server, participant.as_deref())
                });
                (*server, code.clone(), participant.clone(), rejoin_token, None)
            }
        };
        let remote = Remote::join(
            server,
            Identity { code, token: rejoin_token.token, participant, kind: PlayerKind::Human },
        )
        .map_err(|error| Error::Launch(format!("cannot open a network socket: {error}")))?;
        Ok(Self { remote, rejoin_token, hosted })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.remote.leave();
        let refused = self
            .remote
            .with(|client, _| matches!(client.standing(), Standing::Failed(_)) && client.content().is_none());
        // An older rejoin_token may still be good, as after a mistyped code.
        if refused && !self.rejoin_token.found {
            self.rejoin_token.discard();
        }
    }
}
