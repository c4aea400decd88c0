//! Snapback's window: input, drawing, sound and screens.

mod app;
mod bindings;
mod devices;
#[cfg(not(target_family = "wasm"))]
pub mod doctor;
mod draft;
mod input;
mod keyboard_layout;
mod launcher;
mod markers;
mod options;
pub mod paint;
mod refresh;
mod rejoin_token;
pub mod scene;
mod screens;
pub mod sound;
pub mod tutorial;
mod ui;
pub mod viewer;
mod window;

use std::net::SocketAddr;

pub use launcher::{Company, Launcher, LocalGame, LocalServer};
use snapback_shared::client::Failure;
use snapback_shared::language::Language;
#[cfg(target_family = "wasm")]
pub use window::browser::given;
pub use window::display_available;

/// What the window opens with. From any start but the menu, it closes when that is over.
pub enum Start {
    /// The menu.
    Menu,
    /// The tutorial.
    Tutorial,
    /// This game, at once, with the playground's overlay showing.
    Play(LocalGame),
    /// Stored rounds.
    Replay(Box<viewer::Viewer>),
    /// A session on a server.
    Join {
        /// The server.
        server: SocketAddr,
        /// The join code. Without one, the window asks for it.
        code: Option<String>,
        /// The id that the experimenter gave.
        participant: Option<String>,
        /// Where markers are sent.
        markers: Option<SocketAddr>,
    },
}

/// Why the game could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nowhere to open a window.
    #[error(
        "there is no display to open the game's window on; run this on a desktop (`serve`, `bot`, `simulate` and `demo --headless` need none)"
    )]
    NoDisplay,
    /// The window or its graphics could not be set up.
    #[error(
        "cannot open the game's window on this display ({0}); it needs OpenGL, and on Linux also libX11, libXi and libxkbcommon"
    )]
    NoWindow(String),
    /// The client gave up.
    #[error(transparent)]
    Client(#[from] Failure),
    /// A local game or a socket could not be started.
    #[error("{0}")]
    Launch(String),
}

/// Opens the window, and returns when it closes. Call it once in a process, on the main thread.
/// `language` takes the place of the one that the options name. A study's own language beats both.
pub fn run(language: Option<Language>, start: Start, launcher: impl Launcher + 'static) -> Result<(), Error> {
    if !display_available() {
        return Err(Error::NoDisplay);
    }
    window::show(app::App::new(start, Box::new(launcher), language)?)
}

/// The letters of `text` that the window would draw as boxes, each once. It needs no display.
pub fn undrawable(text: &str) -> Vec<char> {
    paint::undrawable(text)
}
