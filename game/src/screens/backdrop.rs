//! What lies behind the menu and the pages between rounds.

use snapback_shared::physics::map::Tile;

use crate::paint::{Pose, point};
use crate::scene::terrain::Theme;
use crate::ui::Frame;

const GROUND_ROW: i32 = 21;
const GROUND_PX: f32 = GROUND_ROW as f32 * 16.0;

fn landscape(frame: &mut Frame, across: f32) {
    let theme = Theme::new(frame.art, "scrap");
    theme.backdrop(frame.canvas, frame.art, across, 0.0);
    let tile = |(_, row)| if row >= GROUND_ROW { Tile::Solid } else { Tile::Open };
    theme.tiles(frame.canvas, frame.art, tile, GROUND_ROW + 2, point(across, 0.0));
}

/// A dark landscape that stands still, behind something to read.
pub(super) fn still(frame: &mut Frame) {
    landscape(frame, 0.0);
    frame.veil();
}

/// The heroes running after their enemies.
pub(super) fn chase(frame: &mut Frame) {
    let art = frame.art;
    let time_s = frame.time_s;
    landscape(frame, (time_s % 3600.0) as f32 * 110.0);
    let mut character = |name: &str, at, phase_s: f64| {
        let sprite = art.named(name);
        frame.canvas.sprite(art, sprite, at, Pose { scale: 2.0, ..art.animated(sprite, time_s + phase_s) });
    };
    for (hero, gun, x) in [("hero2_run", "gun_grenade", 62.0), ("hero1_run", "gun_ak47", 140.0)] {
        character(hero, point(x, GROUND_PX), x.into());
        character(gun, point(x, GROUND_PX - 36.0), 0.0);
    }
    for (enemy, x, y) in [("wasp", 500.0, 250.0), ("stalker", 580.0, 190.0), ("coil", 575.0, 285.0)] {
        let bob = (time_s * 1.7 + f64::from(y)).sin() as f32;
        character(enemy, point(x, y + 9.0 * bob), 0.0);
    }
}
