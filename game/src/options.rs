//! The player's options, and the folder in which they are remembered.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use snapback_shared::language::ENGLISH;

use crate::bindings::Bindings;
use crate::keyboard_layout::KeyboardLayout;

const FILE: &str = "options.toml";

/// The folder for options and rejoin tokens: `SNAPBACK_HOME`, or else the system's place for settings.
pub(crate) fn home() -> Option<PathBuf> {
    let chosen = std::env::var_os("SNAPBACK_HOME").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("snapback")))
}

/// What a player can set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub volume_pct: u8,
    pub muted: bool,
    pub full_screen: bool,
    /// Whether the tutorial has been completed, after which the menu stops suggesting it.
    pub tutored: bool,
    /// The code of the language outside a study.
    pub language: String,
    /// Whether `keys` go by position. In a file without this they go by the names in events, which on X11 are letters.
    #[serde(default)]
    pub keys_by_position: bool,
    pub keys: Bindings,
    /// What resetting the keys gives: the usual ones, or a study's.
    #[serde(skip)]
    pub first_keys: Bindings,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            volume_pct: 70,
            muted: false,
            full_screen: false,
            tutored: false,
            language: ENGLISH.into(),
            keys_by_position: true,
            keys: Bindings::default(),
            first_keys: Bindings::default(),
        }
    }
}

impl Options {
    /// The stored options. If there are none, or they are damaged, the defaults.
    pub(crate) fn load(home: &Path, layout: impl FnOnce() -> KeyboardLayout) -> Self {
        let Ok(text) = fs::read_to_string(home.join(FILE)) else { return Self::default() };
        let mut options = toml::from_str(&text).unwrap_or_else(|error: toml::de::Error| {
            eprintln!(
                "snapback: {}: {}; using the default options",
                home.join(FILE).display(),
                error.message()
            );
            Self::default()
        });
        if !options.keys_by_position {
            options.keys_by_position = true;
            let layout = layout();
            options.keys.rename(|name| layout.position_named(name));
        }
        Self { volume_pct: options.volume_pct.min(100), ..options }
    }

    /// Stores them, if the folder can be written. If not, they last until the window closes.
    pub(crate) fn save(&self, home: &Path) {
        if let Ok(text) = toml::to_string(self) {
            drop(fs::create_dir_all(home).and_then(|()| fs::write(home.join(FILE), text)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bindings::Action;

    #[test]
    fn options_are_remembered_and_a_damaged_file_gives_the_defaults() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().join("new");
        let mut options =
            Options { volume_pct: 20, muted: true, language: "de".into(), ..Options::default() };
        options.keys.bind(Action::Jump, "Z");
        options.save(&home);
        assert_eq!(Options::load(&home, KeyboardLayout::french), options);
        fs::write(home.join(FILE), "volume_pct = \"loud\"").unwrap();
        assert_eq!(Options::load(&home, KeyboardLayout::french), Options::default());
    }

    #[test]
    fn keys_that_were_stored_by_letter_stay_under_the_same_fingers() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(FILE), "[keys]\nleft = ['Q', 'Left']\nprevious_weapon = ['A']").unwrap();
        let keys = Options::load(home.path(), KeyboardLayout::french).keys;
        assert_eq!(
            [keys.keys(Action::Left), keys.keys(Action::PreviousWeapon)],
            [vec!["A", "Left"], vec!["Q"]]
        );
    }
}
