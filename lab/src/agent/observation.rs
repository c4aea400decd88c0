//! What an agent sees: one frame, as tables of numbers. Lengths are in pixels, and places are from the window's top left corner.

use snapback_shared::physics::VIEW;
use snapback_shared::physics::map::TILE;

/// One column of a table. Its values are held within its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub low: f32,
    pub high: f32,
}

/// Declares a row as a struct, with its columns.
macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $low:literal to $high:literal,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(super) struct $name { $(pub $field: f32,)+ }

        impl Cells for $name {
            const COLUMNS: &[Column] = &[$(Column { name: stringify!($field), low: $low as f32, high: $high as f32 },)+];

            fn write(self, cells: &mut [f32]) {
                let values = [$(self.$field.clamp($low as f32, $high as f32),)+];
                cells[..values.len()].copy_from_slice(&values);
            }
        }
    )+};
}

pub(super) trait Cells: Copy {
    const COLUMNS: &[Column];

    fn write(self, cells: &mut [f32]);
}

// -1 stands for what the window does not show.
rows! {
    /// What the display around the play shows.
    Status {
        playing: 0 to 1,
        time_left_s: 0 to 3600,
        progress: 0 to 1,
        camera_x: -100_000 to 100_000,
        camera_y: -100_000 to 100_000,
        aim_x: -640 to 1280,
        aim_y: -640 to 1280,
        scoped: 0 to 1,
        kills: 0 to 100_000,
        score: 0 to 100_000,
        rival_score: -1 to 100_000,
        lives: -1 to 99,
        clip: 0 to 9999,
        reserve: -1 to 9999,
        reloading: 0 to 1,
        boss_health: -1 to 1,
        ping_ms: -1 to 100_000,
        gate_x: -1 to 640,
        gate_y: -1 to 360,
        can_punch: 0 to 1,
        can_handshake: 0 to 1,
        can_rps: 0 to 1,
        can_wave: 0 to 1,
    }
    /// What every hero, enemy and shot begins with. The velocity is the move since the frame before, in pixels a second.
    Body {
        present: 0 to 1,
        x: -1024 to 1664,
        y: -1024 to 1384,
        vx: -4000 to 4000,
        vy: -4000 to 4000,
        half_width: 0 to 1024,
        half_height: 0 to 1024,
    }
    Hero {
        health: -1 to 1,
        grounded: 0 to 1,
        shielded: 0 to 1,
        weapon: 0 to 8,
        rival: 0 to 1,
        ghost: 0 to 1,
        off_screen: 0 to 1,
    }
    Enemy {
        health: 0 to 1,
        kind: 0 to 255,
        boss: 0 to 1,
        weak_point: 0 to 1,
        warning: 0 to 1,
    }
    Shot {
        hostile: 0 to 1,
        own: 0 to 1,
    }
}

/// One table of an observation.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub name: &'static str,
    /// How many rows it has, nearest first; `None` if it is a single one. Those that are not in use are all 0.
    pub rows: Option<usize>,
    parts: [&'static [Column]; 2],
}

impl Table {
    /// Its columns.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.parts.into_iter().flatten().copied()
    }

    /// How many those are.
    pub fn width(&self) -> usize {
        self.parts[0].len() + self.parts[1].len()
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        self.rows.unwrap_or(1) * self.width()
    }
}

/// All but the tiles.
pub const TABLES: [Table; 5] = [
    Table { name: "status", rows: None, parts: [Status::COLUMNS, &[]] },
    Table { name: "hero", rows: None, parts: [Body::COLUMNS, Hero::COLUMNS] },
    Table { name: "heroes", rows: Some(8), parts: [Body::COLUMNS, Hero::COLUMNS] },
    Table { name: "enemies", rows: Some(24), parts: [Body::COLUMNS, Enemy::COLUMNS] },
    Table { name: "shots", rows: Some(32), parts: [Body::COLUMNS, Shot::COLUMNS] },
];

/// The rows and the columns of the tiles that the window can touch.
pub const TILE_GRID: [usize; 2] = [((VIEW.y + 2 * TILE - 2) / TILE) as usize, (VIEW.x / TILE + 1) as usize];
/// What each value of a tile stands for. Outside a scope, all is dark.
pub const TILE_NAMES: [&str; 4] = ["open", "solid", "platform", "dark"];

/// One frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// The numbers of each of [`TABLES`], row by row.
    pub tables: [Vec<f32>; TABLES.len()],
    /// Row by row, from the tile under the window's top left corner.
    pub tiles: Vec<u8>,
}

impl Default for Observation {
    fn default() -> Self {
        Self {
            tables: TABLES.map(|table| vec![0.0; table.size()]),
            tiles: vec![0; TILE_GRID[0] * TILE_GRID[1]],
        }
    }
}
