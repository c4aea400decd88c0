//! Whether a round's settings can be played with some content.

use super::mode::Mode;
use crate::content::Content;
use crate::settings::{Settings, Updates};

impl Content {
    /// Checks that a round of this many players can be played with one seat's `settings`.
    pub fn admits(&self, settings: &Settings, players: usize) -> Result<(), String> {
        let level = &self.levels[self.level_named(&settings.level)?];
        self.loadout(settings)?;
        self.watched(settings)?;
        (Mode::of(settings, self).rules().check_players)(level, players)?;
        match settings.updates {
            Updates::HybridStrategy if level.strategies.is_empty() => Err(format!(
                "`updates = hybrid-strategy` needs paths for the level `{}`; make them with `snapback learn`",
                level.name
            )),
            Updates::Vfc | Updates::VfcFov if self.vfc.iter().any(Option::is_none) => {
                Err("the content lacks [vfc.normal] or [vfc.scoped]".into())
            }
            _ => Ok(()),
        }
    }
}
