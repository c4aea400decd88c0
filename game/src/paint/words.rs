//! The language of the words on a canvas.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use snapback_shared::language::{Catalogue, Language};

use super::Canvas;

/// A language, its lines, and the letters on the keyboard's keys.
#[derive(Default)]
pub(super) struct Words {
    language: Language,
    catalogue: Catalogue,
    legends: BTreeMap<String, char>,
}

/// Seconds, as minutes and seconds.
pub(crate) fn clock(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

impl Canvas {
    /// Uses this language from now on.
    pub(crate) fn set_language(&mut self, language: &Language) {
        if self.words.language != *language {
            self.words.language = language.clone();
            self.words.catalogue = language.catalogue();
        }
    }

    /// Learns the letter on the keyboard's key of this name. Digits keep their names, and so does what the font lacks.
    pub(crate) fn set_legend(&mut self, name: String, letter: char) {
        let mut capitals = letter.to_uppercase();
        let letter = capitals.next().filter(|_| capitals.next().is_none()).unwrap_or(letter);
        if name.parse::<u8>().is_err() && self.fonts.can_draw(letter) {
            self.words.legends.insert(name, letter);
        } else {
            self.words.legends.remove(&name);
        }
    }

    /// What is written on the keyboard's key of this name.
    pub(crate) fn legend(&self, name: &str) -> Arc<str> {
        self.words
            .legends
            .get(name)
            .map_or_else(|| self.name("key", name), |letter| letter.to_string().into())
    }

    /// The line that has this key.
    pub(crate) fn word(&self, key: &str) -> Arc<str> {
        self.words.catalogue.line(key)
    }

    /// The line that has this key, with each value in the place of its name.
    pub(crate) fn phrase(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        self.words.catalogue.fill(key, values)
    }

    /// The name of a key, level, weapon or enemy, translated if `table` has it.
    pub(crate) fn name(&self, table: &str, english: &str) -> Arc<str> {
        self.words.catalogue.translated(table, english)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use snapback_shared::language::BUILT_IN;

    use super::*;

    /// The strings in a folder's code that have the form `table.name`.
    fn keys_in(folder: &Path, found: &mut BTreeSet<String>) {
        let is_name =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let is_key = |text: &&str| {
            text.split_once('.').is_some_and(|(table, name)| {
                is_name(table) && is_name(name) && !["toml", "rs"].contains(&name)
            })
        };
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                keys_in(&path, found);
            } else {
                found.extend(fs::read_to_string(path).unwrap().split('"').filter(is_key).map(String::from));
            }
        }
    }

    #[test]
    fn the_game_uses_exactly_the_lines_that_english_has() {
        let mut used = BTreeSet::new();
        keys_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut used);
        let the_servers = ["survey.", "page.", "web."];
        let names = ["key.", "level.", "weapon.", "enemy."];
        let is_ours = |key: &&String| !the_servers.iter().chain(&names).any(|table| key.starts_with(table));
        let english: BTreeSet<_> =
            Language::default().shipped().unwrap().keys().filter(is_ours).cloned().collect();
        assert_eq!(used.symmetric_difference(&english).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_key_is_shown_with_the_letter_that_is_on_it() {
        let mut canvas = Canvas::default();
        for (name, letter) in crate::keyboard_layout::KeyboardLayout::french().legends() {
            canvas.set_legend(name, letter);
        }
        canvas.set_legend("Minus".into(), 'ß');
        canvas.set_legend("S".into(), '遅');
        let shown = ["A", "W", "M", "2", "Minus", "S", "Space"].map(|name| canvas.legend(name).to_string());
        assert_eq!(shown, ["Q", "Z", ",", "2", "ß", "S", "Space"]);
    }

    #[test]
    fn the_fonts_draw_the_built_in_languages_but_not_every_script() {
        for (code, text) in BUILT_IN {
            assert_eq!(crate::undrawable(text), [], "{code}");
        }
        assert_eq!(crate::undrawable("遅延 задержка\n\t遅 ⌫⇧↵✕"), ['遅', '延']);
    }
}
