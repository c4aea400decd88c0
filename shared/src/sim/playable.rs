//! Whether a round's settings can be played with some content.

use super::mode::{Mode, Rules};
use crate::content::Content;
use crate::settings::{MOST_PEERS, Netcode, Settings, Updates};

fn check_netcode(settings: &Settings, rules: &Rules, players: usize) -> Result<(), String> {
    let netcode = settings.netcode;
    if netcode.is_relayed() && players > MOST_PEERS {
        Err(format!("`netcode = {netcode}` is for up to {MOST_PEERS} players"))
    } else if netcode.is_relayed() && !rules.hero {
        Err(format!("`netcode = {netcode}` relays inputs, and those who watch a clip make none"))
    } else if netcode == Netcode::Stream && settings.speculate && players > MOST_PEERS {
        Err(format!("`speculate` runs the world ahead for each seat, and is for up to {MOST_PEERS} players"))
    } else if netcode == Netcode::Stream && rules.actions {
        Err("`netcode = stream` contradicts the interaction game, in which the client scores at once".into())
    } else {
        Ok(())
    }
}

impl Content {
    /// Checks that a round of this many players can be played with one seat's `settings`.
    pub fn admits(&self, settings: &Settings, players: usize) -> Result<(), String> {
        self.admits_world(settings, players)?;
        self.technique(settings)?.map_or(Ok(()), |technique| technique.admits(settings))
    }

    /// The same but for the technique, which a replay does not run.
    pub(super) fn admits_world(&self, settings: &Settings, players: usize) -> Result<(), String> {
        let level = &self.levels[self.level_named(&settings.level)?];
        self.loadout(settings)?;
        self.watched(settings)?;
        let rules = Mode::of(settings, self).rules();
        (rules.check_players)(level, players)?;
        check_netcode(settings, rules, players)?;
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
