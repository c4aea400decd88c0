//! The built-in typeface.

use fontdue::{Font, FontSettings};

/// The regular and the bold face.
pub(super) struct Fonts(pub [Font; 2]);

impl Default for Fonts {
    fn default() -> Self {
        let load =
            |bytes| Font::from_bytes(bytes, FontSettings::default()).expect("the built-in font is sound");
        std::thread::scope(|scope| {
            let bold = scope.spawn(|| load(dejavu::sans::bold()));
            Self([load(dejavu::sans::regular()), bold.join().expect("the built-in font is sound")])
        })
    }
}
