//! A level's tiles, read from its ASCII map.

use super::sprite::grid;
use crate::document::{Node, Problem};
use crate::physics::map::{Map, Tile};

/// The most tiles along either side of a map.
pub const MAX_SIDE: usize = 2000;
/// The most tiles in a map.
pub const MAX_TILES: usize = 100_000;

impl Map {
    pub(crate) fn read(node: &Node) -> Result<Self, Problem> {
        let rows = grid(node)?;
        let (width, height) = (rows[0].1.chars().count(), rows.len());
        if width.max(height) > MAX_SIDE || width * height > MAX_TILES {
            return Err(
                node.complaint(format!("can have at most {MAX_SIDE} tiles a side and {MAX_TILES} in all"))
            );
        }
        let mut tiles = Vec::new();
        let mut markers = Vec::new();
        for (row, (line, text)) in rows.into_iter().enumerate() {
            for (column, letter) in text.chars().enumerate() {
                tiles.push(match letter {
                    '.' => Tile::Open,
                    '#' => Tile::Solid,
                    '=' => Tile::Platform,
                    _ if letter.is_ascii_alphanumeric() => {
                        markers.push((letter, (column as i32, row as i32)));
                        Tile::Open
                    }
                    _ => {
                        let cause =
                            format!("`{letter}` is no tile; use . # = or a letter or digit as a marker");
                        return Err(node.problem_below(line, cause));
                    }
                });
            }
        }
        Ok(Self::new(width as i32, height as i32, tiles, markers))
    }
}
