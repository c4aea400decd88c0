//! Finds room on the one texture for each sprite frame and glyph, the first time that it is drawn.

use std::collections::HashMap;

use super::{Area, Point, point};

/// The texture's width and height.
pub(crate) const ATLAS_SIDE: usize = 2048;

/// What a picture is of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    White,
    Glyph { letter: char, bold: bool, size_px: u32 },
    Frame { art: u64, sprite: usize, frame: usize, silhouette: bool },
}

/// Pixels that the texture does not have yet.
pub(crate) struct Patch {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub rgba: Vec<u8>,
}

/// Packs pictures in rows.
#[derive(Default)]
pub(crate) struct Atlas {
    pub patches: Vec<Patch>,
    places: HashMap<Key, Area>,
    x: usize,
    y: usize,
    row_height: usize,
}

impl Atlas {
    /// Starts afresh if room is short. Between frames that costs nothing that can be seen.
    pub(super) fn make_room(&mut self) {
        if self.y + self.row_height > ATLAS_SIDE * 3 / 4 {
            *self = Self::default();
        }
    }

    /// Where a picture is, in texture coordinates; `None` if there is no room for it.
    pub(super) fn place(
        &mut self,
        key: Key,
        width: usize,
        height: usize,
        rgba: impl FnOnce() -> Vec<u8>,
    ) -> Option<Area> {
        if let Some(place) = self.places.get(&key) {
            return Some(*place);
        }
        // A clear border keeps a turned sprite from picking up its neighbours.
        let (outer_width, outer_height) = (width + 2, height + 2);
        if self.x + outer_width > ATLAS_SIDE {
            self.x = 0;
            self.y += self.row_height;
            self.row_height = 0;
        }
        if width == 0 || outer_width > ATLAS_SIDE || self.y + outer_height > ATLAS_SIDE {
            return None;
        }
        let mut bordered = vec![0; outer_width * outer_height * 4];
        for (row, pixels) in rgba().chunks_exact(width * 4).take(height).enumerate() {
            bordered[((row + 1) * outer_width + 1) * 4..][..width * 4].copy_from_slice(pixels);
        }
        let (x, y) = (self.x, self.y);
        self.patches.push(Patch { x, y, width: outer_width, height: outer_height, rgba: bordered });
        self.x = x + outer_width;
        self.row_height = self.row_height.max(outer_height);
        let [left, top, across, down] = [x + 1, y + 1, width, height].map(|px| px as f32 / ATLAS_SIDE as f32);
        let place = Area::new(left, top, across, down);
        self.places.insert(key, place);
        Some(place)
    }

    /// A white texel, for plain shapes.
    pub(super) fn white(&mut self) -> Point {
        self.place(Key::White, 3, 3, || vec![255; 36]).map_or(point(0.0, 0.0), |place| place.center())
    }
}
