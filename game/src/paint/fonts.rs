//! The built-in typeface.

use std::collections::HashSet;
use std::sync::LazyLock;

use fontdue::{Font, FontSettings};

/// The regular and the bold face.
pub(super) struct Fonts(pub [Font; 2]);

impl Default for Fonts {
    fn default() -> Self {
        let load =
            |bytes| Font::from_bytes(bytes, FontSettings::default()).expect("the built-in font is sound");
        if cfg!(target_family = "wasm") {
            return Self([dejavu::sans::regular(), dejavu::sans::bold()].map(load));
        }
        std::thread::scope(|scope| {
            let bold = scope.spawn(|| load(dejavu::sans::bold()));
            Self([load(dejavu::sans::regular()), bold.join().expect("the built-in font is sound")])
        })
    }
}

/// The letters of `text` that either face lacks, each once, in the order in which they come.
pub(crate) fn undrawable(text: &str) -> Vec<char> {
    static FONTS: LazyLock<Fonts> = LazyLock::new(Fonts::default);
    let mut seen = HashSet::new();
    // Both faces have all of ASCII, so plain English needs no font to be loaded.
    let doubtful =
        text.chars().filter(|&letter| !letter.is_ascii() && !letter.is_control() && seen.insert(letter));
    doubtful.filter(|&letter| FONTS.0.iter().any(|font| !font.has_glyph(letter))).collect()
}
