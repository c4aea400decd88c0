//! The way to a boss: the progress toward it, and then its health.

use snapback_shared::content::level::FULL_PROGRESS;

use crate::paint::colour::{CYAN, DANGER, WHITE};
use crate::paint::{Area, Canvas, Style, point};
use crate::scene::context::Context;
use crate::scene::effects::Effects;
use crate::scene::hud::{self, MIDDLE};
use crate::scene::presentation::Presentation;

const SMALL: Style = Style::new(8.0).bold().outlined();

pub(super) const PRESENTATION: Presentation =
    Presentation { goal: "boss.goal", hud: draw_hud, ..Presentation::PLAIN };

fn draw_hud(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    hud::clock(canvas, context);
    progress(canvas, context);
    hud::announce(canvas, context, effects);
}

fn progress(canvas: &mut Canvas, context: &Context) {
    let view = context.view;
    if let Some(boss) = view.boss {
        // In the clock's row, since a flying boss takes up the room under it.
        let bar = Area::new(MIDDLE + 34.0, 8.0, 196.0, 12.0);
        canvas.gauge(bar, boss.health as f32 / boss.full_health as f32, DANGER);
        canvas.text_within(
            &canvas.name("enemy", &context.art.content.enemies[boss.kind].title),
            bar.center(),
            bar.w - 4.0,
            SMALL.centred(),
        );
    } else {
        let bar = Area::new(MIDDLE - 70.0, 26.0, 140.0, 3.0);
        let share = view.progress as f32 / FULL_PROGRESS as f32;
        canvas.gauge(bar, share, CYAN);
        canvas.disc(point(bar.x + bar.w * share, 27.5), 3.0, WHITE);
        canvas.text_within(
            &canvas.word("boss.marker"),
            point(bar.right() + 6.0, 27.5),
            200.0,
            SMALL.sized(6.5).tinted(DANGER),
        );
    }
}
