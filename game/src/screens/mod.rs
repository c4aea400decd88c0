//! The screens: the menu, and a session from joining to its last page.

mod backdrop;
mod connection;
mod dialog;
mod document;
pub(crate) mod failure;
mod farewell;
mod join_form;
mod leftover_input;
mod menu;
mod options;
mod pause;
mod play;
mod playground;
mod prompts;
mod question;
mod ready;
mod session;
mod steps;
mod summary;
mod trial;

use std::net::SocketAddr;

pub(crate) use menu::Menu;
pub(crate) use session::Session;
use snapback_shared::client::Failure;

use crate::LocalGame;

/// A session to start.
#[derive(Clone)]
pub(crate) enum Choice {
    Tutorial,
    /// A local game that waits for Ready.
    Game(LocalGame),
    /// A local game that starts at once, with the playground's overlay showing.
    Playground(LocalGame),
    /// Someone else's server, which may be running a study.
    Join {
        server: SocketAddr,
        code: String,
        participant: Option<String>,
    },
}

/// How a session ended.
pub(crate) enum Ending {
    Over,
    /// The player wants this next.
    Then(Choice),
    Failed(Failure),
}
