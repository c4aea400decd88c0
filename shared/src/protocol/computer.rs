//! What a game with a window tells the server of its computer.

use serde::{Deserialize, Serialize};

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum System {
    Linux,
    Windows,
    MacOs,
    ChromeOs,
    Other,
}

impl System {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
            Self::ChromeOs => "chromeos",
            Self::Other => "other",
        }
    }

    /// The one that has this name.
    pub fn named(name: &str) -> Self {
        let known = [Self::Linux, Self::Windows, Self::MacOs, Self::ChromeOs];
        known.into_iter().find(|system| system.name() == name).unwrap_or(Self::Other)
    }
}

/// A player's computer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Computer {
    pub system: System,
    /// The pictures a second that its display takes.
    pub display_hz: u16,
}
