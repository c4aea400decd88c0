//! The backdrop, the tiles and the props that stand on them.

use snapback_shared::content::level::THEME_PARTS;
use snapback_shared::physics::map::{Cell, Tile};

use crate::paint::colour::INK;
use crate::paint::{Area, Art, Canvas, Color, HEIGHT, Point, Pose, WIDTH, point};

const TILE_PX: f32 = 16.0;
/// Props are dimmed, so that nobody takes them for obstacles.
const PROP_TINT: Color = Color::new(0.72, 0.72, 0.8, 1.0);

/// The sprites of a level's theme.
pub(crate) struct Theme {
    fill: Option<usize>,
    /// Each edge, and the neighbour that must be open for it to show, in the order drawn.
    edges: [(Option<usize>, Cell); 4],
    platform: Option<usize>,
    prop: Option<usize>,
    /// Each layer, and how fast it follows the camera across and up.
    layers: [(Option<usize>, Point); 3],
}

/// A number that looks random, and is always the same for a cell.
fn scatter((column, row): Cell) -> usize {
    let mixed = (column as u32).wrapping_mul(0x9e37_79b1) ^ (row as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 12) as usize
}

impl Theme {
    pub(crate) fn new(art: &Art, name: &str) -> Self {
        let [fill, top, bottom, left, right, platform, prop, sky, far, near] =
            THEME_PARTS.map(|part| art.named(&format!("{name}_{part}")));
        Self {
            fill,
            edges: [(left, (-1, 0)), (right, (1, 0)), (bottom, (0, 1)), (top, (0, -1))],
            platform,
            prop,
            layers: [(sky, point(0.0, 0.0)), (far, point(0.12, 0.0)), (near, point(0.35, 0.12))],
        }
    }

    /// The layers, for a camera this far across the level and above its bottom.
    pub(crate) fn backdrop(&self, canvas: &mut Canvas, art: &Art, across: f32, climbed: f32) {
        for (layer, pace) in self.layers {
            let Some(layer) = layer else { continue };
            let bounds = art.bounds(layer);
            let bottom = HEIGHT + climbed.max(0.0) * pace.y;
            let mut left = -(across * pace.x).rem_euclid(bounds.w);
            while left < WIDTH {
                canvas.sprite(art, layer, point(left - bounds.x, bottom - bounds.bottom()), Pose::PLAIN);
                left += bounds.w;
            }
        }
    }

    /// The tiles in view, of a map with this many rows.
    pub(crate) fn tiles(
        &self,
        canvas: &mut Canvas,
        art: &Art,
        tile: impl Fn(Cell) -> Tile,
        rows: i32,
        camera: Point,
    ) {
        let first = (camera / TILE_PX).floor().as_ivec2();
        let cells = || {
            (first.y..(first.y + 26).min(rows)).flat_map(|y| (first.x - 1..first.x + 42).map(move |x| (x, y)))
        };
        let corner = |(x, y): Cell| point(x as f32, y as f32) * TILE_PX - camera;
        let solid = |(x, y): Cell| tile((x, y.clamp(0, rows - 1))) == Tile::Solid;
        for (x, y) in cells().filter(|&cell| cell.0 % 3 == 0 && scatter(cell).is_multiple_of(4)) {
            let clear = |x| solid((x, y)) && (1..=2).all(|up| tile((x, y - up)) == Tile::Open);
            if y > 0 && (x - 1..=x + 1).all(clear) {
                let pose = Pose { frame: scatter((y, x)), tint: PROP_TINT, ..Pose::PLAIN };
                canvas.sprite(art, self.prop, corner((x, y)) + point(TILE_PX / 2.0, 0.0), pose);
            }
        }
        for cell in cells() {
            match tile(cell) {
                Tile::Open if cell.1 == rows - 1 => pit(canvas, corner(cell)),
                Tile::Open => {}
                Tile::Platform => canvas.sprite(art, self.platform, corner(cell), Pose::PLAIN),
                Tile::Solid => {
                    canvas.sprite(art, self.fill, corner(cell), Pose { frame: scatter(cell), ..Pose::PLAIN });
                    for (edge, (across, down)) in self.edges {
                        if !solid((cell.0 + across, cell.1 + down)) {
                            canvas.sprite(art, edge, corner(cell), Pose::PLAIN);
                        }
                    }
                }
            }
        }
    }
}

/// Darkens the bottom of a gap, so that the backdrop there is not taken for ground.
fn pit(canvas: &mut Canvas, corner: Point) {
    for band in 0..5 {
        let area = Area::new(corner.x, corner.y + 8.0 - 8.0 * band as f32, TILE_PX, 8.0);
        canvas.fill(area, INK.with_alpha(0.95 - 0.19 * band as f32));
    }
}
