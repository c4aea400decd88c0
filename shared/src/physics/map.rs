//! A level's tiles.

use std::collections::VecDeque;

use super::geometry::{ONE, Rect, Vec2, px};

/// A tile's side.
pub const TILE: i32 = px(16);

/// What fills a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// `.`, or a marker.
    Open,
    /// `#`: stops heroes and shots.
    Solid,
    /// `=`: carries a hero who comes from above.
    Platform,
}

/// A cell's column and row, from the top left.
pub type Cell = (i32, i32);

/// The cell that holds a point.
pub fn cell_of(point: Vec2) -> Cell {
    (point.x.div_euclid(TILE), point.y.div_euclid(TILE))
}

/// The cell that a hero with its feet here stands in.
pub fn cell_of_feet(feet: Vec2) -> Cell {
    cell_of(Vec2::new(feet.x, feet.y - 1))
}

/// The middle of a cell.
pub fn centre_of((column, row): Cell) -> Vec2 {
    Vec2::new(column * TILE + TILE / 2, row * TILE + TILE / 2)
}

/// Where the feet of a hero who stands in a cell are.
pub fn feet_in(cell: Cell) -> Vec2 {
    centre_of(cell) + Vec2::new(0, TILE / 2)
}

/// The tiles. Beyond the left and right edges is wall; above and below is open, so a gap in the floor is a pit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    /// Columns.
    pub width: i32,
    /// Rows.
    pub height: i32,
    tiles: Vec<Tile>,
    markers: Vec<(char, Cell)>,
}

impl Map {
    /// From its tiles, row by row.
    pub(crate) fn new(width: i32, height: i32, tiles: Vec<Tile>, markers: Vec<(char, Cell)>) -> Self {
        Self { width, height, tiles, markers }
    }

    /// A cell's position in a row-by-row list, if it is on the map.
    pub fn index(&self, (column, row): Cell) -> Option<usize> {
        ((0..self.width).contains(&column) && (0..self.height).contains(&row))
            .then(|| (row * self.width + column) as usize)
    }

    /// The tile in any cell, on or off the map.
    pub fn tile(&self, cell: Cell) -> Tile {
        match self.index(cell) {
            Some(index) => self.tiles[index],
            None if (0..self.width).contains(&cell.0) => Tile::Open,
            None => Tile::Solid,
        }
    }

    /// The map's extent.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width * TILE, self.height * TILE)
    }

    /// Every marker and its cell, row by row.
    pub fn markers(&self) -> &[(char, Cell)] {
        &self.markers
    }

    /// The cells that carry one marker.
    pub fn marked(&self, marker: char) -> impl Iterator<Item = Cell> {
        self.markers.iter().filter(move |(letter, _)| *letter == marker).map(|&(_, cell)| cell)
    }

    /// Whether a hero can stand upright in a cell.
    pub fn standable(&self, (column, row): Cell) -> bool {
        let clear = |row| self.tile((column, row)) != Tile::Solid;
        clear(row) && clear(row - 1) && self.tile((column, row + 1)) != Tile::Open
    }

    /// The first cell at or below `cell` that has a floor, unless there is only a pit.
    pub fn landing(&self, (column, row): Cell) -> Option<Cell> {
        (row.max(-1)..self.height)
            .map(|row| (column, row))
            .find(|&(column, row)| self.tile((column, row + 1)) != Tile::Open)
    }

    /// For each cell, the steps through the air to `goal`; `None` where walls shut it off.
    pub(crate) fn steps_to(&self, goal: Cell) -> Vec<Option<u32>> {
        let mut steps = vec![None; self.tiles.len()];
        let mut frontier = VecDeque::from([(goal, 0)]);
        while let Some((cell, count)) = frontier.pop_front() {
            let Some(index) = self.index(cell) else { continue };
            if steps[index].is_none() && self.tiles[index] != Tile::Solid {
                steps[index] = Some(count);
                frontier.extend(
                    [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| ((cell.0 + x, cell.1 + y), count + 1)),
                );
            }
        }
        steps
    }
}

/// Where a segment first meets a solid tile, in parts of [`ONE`]. Platforms let shots through.
pub fn wall_entry(map: &Map, from: Vec2, to: Vec2) -> Option<i32> {
    // In pieces, so that a long slanted segment does not search its whole bounding box.
    let step = to - from;
    let pieces = step.x.abs().max(step.y.abs()) / (2 * TILE) + 1;
    let mut start = cell_of(from);
    (1..=pieces).find_map(|piece| {
        let end = cell_of(if piece == pieces { to } else { from + step.scaled(piece, pieces) });
        let (start_column, start_row) = start;
        let (end_column, end_row) = end;
        start = end;
        let left = start_column.min(end_column).max(0);
        let right = (start_column.max(end_column) + 1).min(map.width);
        let top = start_row.min(end_row).max(0);
        let bottom = (start_row.max(end_row) + 1).min(map.height);
        let mut first = i32::MAX;
        for row in top..bottom {
            let tiles =
                map.tiles.get((row * map.width + left) as usize..(row * map.width + right) as usize)?;
            for (column, _) in (left..).zip(tiles).filter(|(_, tile)| **tile == Tile::Solid) {
                let tile = Rect { centre: centre_of((column, row)), half: Vec2::new(TILE, TILE) / 2 };
                first = first.min(tile.entry(from, to).unwrap_or(first));
            }
        }
        (first <= ONE).then_some(first)
    })
}
