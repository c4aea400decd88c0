//! The built-in typeface.

use std::collections::HashSet;
use std::sync::LazyLock;

use fontdue::{Font, FontSettings};

pub(super) struct Fonts {
    regular: Font,
    bold: Font,
}

impl Fonts {
    pub(super) fn face(&self, bold: bool) -> &Font {
        if bold { &self.bold } else { &self.regular }
    }

    /// Whether both faces can draw a letter.
    pub(super) fn can_draw(&self, letter: char) -> bool {
        self.regular.has_glyph(letter) && self.bold.has_glyph(letter)
    }
}

impl Default for Fonts {
    fn default() -> Self {
        let load =
            |bytes| Font::from_bytes(bytes, FontSettings::default()).expect("the built-in font is sound");
        if cfg!(target_family = "wasm") {
            return Self { regular: load(dejavu::sans::regular()), bold: load(dejavu::sans::bold()) };
        }
        std::thread::scope(|scope| {
            let bold = scope.spawn(|| load(dejavu::sans::bold()));
            let regular = load(dejavu::sans::regular());
            Self { regular, bold: bold.join().expect("the built-in font is sound") }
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
    doubtful.filter(|&letter| !FONTS.can_draw(letter)).collect()
}
