//! A client, with the rejoin token for its seat and the local game that it may be playing in.

use std::net::SocketAddr;
use std::path::Path;

use snapback_shared::client::Standing;
use snapback_shared::client::remote::Remote;
use snapback_shared::protocol::greeting::{Identity, MAX_NAME_CHARS, PlayerKind};

use crate::rejoin_token::RejoinToken;
use crate::{Error, Launcher, LocalGame, LocalServer};

/// Dropping it says goodbye to the server, and then stops a local game.
pub(crate) struct Connection {
    pub remote: Remote,
    pub rejoin_token: RejoinToken,
    pub local_server: Option<LocalServer>,
}

impl Connection {
    /// To someone else's server.
    pub(crate) fn join(
        server: SocketAddr,
        code: &str,
        participant: Option<&str>,
        home: Option<&Path>,
    ) -> Result<Self, Error> {
        let rejoin_token = match home {
            Some(home) => RejoinToken::take(home, server, participant),
            None => RejoinToken::unstored(),
        };
        // Enough of it to be refused. A link can hold more than a hello can.
        let participant = participant.map(|id| id.chars().take(MAX_NAME_CHARS + 1).collect());
        let remote = join(server, code.into(), participant, &rejoin_token)?;
        Ok(Self { remote, rejoin_token, local_server: None })
    }

    /// To a game that it starts on this computer.
    pub(crate) fn launch(game: &LocalGame, launcher: &dyn Launcher) -> Result<Self, Error> {
        let server = launcher.launch(game).map_err(Error::Launch)?;
        let rejoin_token = RejoinToken::unstored();
        let remote = join(server.address, server.code.clone(), None, &rejoin_token)?;
        Ok(Self { remote, rejoin_token, local_server: Some(server) })
    }
}

fn join(
    server: SocketAddr,
    code: String,
    participant: Option<String>,
    rejoin_token: &RejoinToken,
) -> Result<Remote, Error> {
    let identity = Identity {
        code,
        token: rejoin_token.token,
        participant,
        kind: PlayerKind::Human,
        agent: None,
        resumes_agent: false,
    };
    Remote::join(server, identity)
        .map_err(|error| Error::Launch(format!("cannot open a network socket: {error}")))
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.remote.leave();
        let refused = self
            .remote
            .with(|client, _| matches!(client.standing(), Standing::Failed(_)) && client.content().is_none());
        // An older token may still be good, as after a mistyped code.
        if refused && !self.rejoin_token.found {
            self.rejoin_token.discard();
        }
    }
}
