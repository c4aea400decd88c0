//! How the window starts games on this computer, without knowing the server or the bots.

use std::any::Any;
use std::net::SocketAddr;
use std::sync::Arc;

use snapback_shared::content::Content;
use snapback_shared::settings::Settings;
use snapback_shared::sim::mode::Mode;

/// Who else plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    /// Nobody.
    Alone,
    /// A bot.
    Bot,
    /// Someone who joins over the network. Only then does the server listen beyond this computer.
    Friend,
}

impl Company {
    /// For trying these settings out. Alone there would be no rival in a duel, and nobody's inputs to wait for.
    pub fn needed_for(settings: &Settings, content: &Content) -> Self {
        let needs_another = content.level_named(&settings.level).is_ok()
            && (Mode::of(settings, content) == Mode::Duel || settings.netcode.is_relayed())
            && content.admits(settings, 2).is_ok();
        if needs_another { Self::Bot } else { Self::Alone }
    }

    /// How many seats the game has.
    pub fn players(self) -> usize {
        if self == Self::Alone { 1 } else { 2 }
    }
}

/// A game to start. Nothing of it is recorded.
#[derive(Clone, Debug)]
pub struct LocalGame {
    /// Each round's settings, as keys and values.
    pub rounds: Vec<Vec<(String, String)>>,
    /// Who else plays.
    pub company: Company,
    /// Whether the player may change settings while playing.
    pub playground: bool,
    /// What it is made of, if that is not the launcher's content.
    pub content: Option<Arc<Content>>,
}

impl LocalGame {
    /// One round for one player.
    pub fn solo(settings: &[(&str, &str)], playground: bool) -> Self {
        let round = settings.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { rounds: vec![round], company: Company::Alone, playground, content: None }
    }
}

/// A local game that is running.
pub struct LocalServer {
    /// Where this computer's player joins.
    pub address: SocketAddr,
    /// Where other computers can join. It is a loopback address if none can.
    pub shared_at: SocketAddr,
    /// The join code.
    pub code: String,
    /// Stops the game when it is dropped.
    pub guard: Box<dyn Any>,
}

/// Starts local games.
pub trait Launcher {
    /// The content that they are made of.
    fn content(&self) -> Arc<Content>;

    /// Starts one, or says why it cannot.
    fn launch(&self, game: &LocalGame) -> Result<LocalServer, String>;
}
