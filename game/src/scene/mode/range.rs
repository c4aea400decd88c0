//! The aiming range: a plain field, targets drawn exactly as large as they count, and how the player is doing.

use snapback_shared::content::level::FULL_PROGRESS;
use snapback_shared::sim::mode::range::FIELD;

use crate::paint::colour::{DANGER, EDGE, GOLD, GOOD, INK, WHITE};
use crate::paint::{Area, Canvas, Point, point};
use crate::scene::context::{Context, pixels};
use crate::scene::effects::Effects;
use crate::scene::hud::{self, MIDDLE, WORDS};
use crate::scene::presentation::{Keys, Presentation};

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "range.goal",
    keys: Keys::Aim,
    completed: "range.completed",
    kills: Some("range.kills"),
    // A target stands out as well in one place as in any other.
    ground: |canvas, context| {
        canvas.panel(
            around(context.place(FIELD.centre), pixels(FIELD.half) + 2.0),
            INK.with_alpha(0.92),
            EDGE,
        )
    },
    enemies: draw_targets,
    hud: draw_hud,
    ..Presentation::PLAIN
};

/// How long the time of a hit stays up.
const TIME_SHOWN_S: f64 = 0.6;

fn around(centre: Point, half: Point) -> Area {
    Area::new(centre.x - half.x, centre.y - half.y, 2.0 * half.x, 2.0 * half.y)
}

fn draw_targets(canvas: &mut Canvas, context: &Context, _: &Effects) {
    for (_, target) in &context.view.enemies {
        for (share, colour) in [(1.0, DANGER), (0.7, WHITE), (0.4, DANGER), (0.14, WHITE)] {
            canvas.fill(around(context.place(target.pos), pixels(target.half) * share), colour);
        }
    }
}

fn draw_hud(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    let view = context.view;
    hud::announce(canvas, context, effects);
    // In a trial, these would tell how far the delay has set the player back.
    if view.interval.is_some() {
        return;
    }
    canvas.gauge(
        Area::new(MIDDLE - 80.0, 11.0, 160.0, 5.0),
        view.progress as f32 / FULL_PROGRESS as f32,
        GOOD,
    );
    if !view.results {
        return;
    }
    let score = canvas.phrase("range.score", &[("score", &view.me.score)]);
    canvas.text_within(&score, point(MIDDLE + 150.0, 14.0), 120.0, WORDS.tinted(GOLD));
    if let Some(kill) = effects.kill.filter(|kill| context.time_s - kill.at_s < TIME_SHOWN_S) {
        let risen = 16.0 + 20.0 * ((context.time_s - kill.at_s) / TIME_SHOWN_S) as f32;
        let took = canvas.phrase("range.took", &[("ms", &(1000.0 * kill.took_s).round())]);
        canvas.text(&took, context.place(kill.place) - point(0.0, risen), WORDS.tinted(GOLD));
    }
}

/// The menu's round on it.
pub(crate) const FOR_FUN: [(&str, &str); 10] = [
    ("level", "range"),
    ("weapons", "ak47"),
    ("hitscan", "true"),
    ("targets", "30"),
    ("target_px", "28"),
    ("target_speed_px_s", "90"),
    ("target_turn_hz", "0.7"),
    ("target_gap_ms", "300"),
    ("duration_s", "600"),
    ("prediction", "smooth"),
];
