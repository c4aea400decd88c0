//! The screens: the menu, and a session from joining to its last page.

mod backdrop;
mod banner;
mod connection;
mod dialog;
mod document;
pub(crate) mod failure;
mod farewell;
mod join_form;
mod leftover_input;
mod menu;
mod nested_tutorial;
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
mod waiting;

use std::net::SocketAddr;

pub(crate) use menu::Menu;
pub(crate) use session::Session;
use snapback_shared::client::Failure;
use snapback_shared::protocol::step::Syllabus;

use crate::LocalGame;

/// A session to start.
#[derive(Clone)]
pub(crate) enum Choice {
    /// The tutorial, for someone who has passed so many of its lessons.
    Tutorial { syllabus: Syllabus, passed: usize },
    /// A local game that waits for Ready.
    Game(LocalGame),
    /// A local game that starts at once, with the playground's overlay showing.
    Playground(LocalGame),
    /// Someone else's server, which may be running a study.
    Join { server: SocketAddr, code: String, participant: Option<String> },
}

impl Choice {
    pub(crate) const WHOLE_TUTORIAL: Self = Self::Tutorial { syllabus: Syllabus::ALL, passed: 0 };
}

/// How a session ended.
pub(crate) enum Ending {
    Over,
    /// The player wants this next.
    Then(Choice),
    Failed(Failure),
}
