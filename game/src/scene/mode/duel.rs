//! A duel: both scores, and a halo that tells the player's own hero.

use crate::scene::presentation::Presentation;
use crate::scene::{characters, hud};

/// The menu's duel.
pub(crate) const FOR_FUN: [(&str, &str); 5] = [
    ("level", "duel"),
    ("sight", "line"),
    ("duration_s", "120"),
    ("prediction", "smooth"),
    ("time_warp_ms", "250"),
];

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "duel.goal",
    kills: Some("free_for_all.kills"),
    ground: characters::halo,
    hud: |canvas, context, effects| {
        let view = context.view;
        hud::clock(canvas, context);
        hud::standing(
            canvas,
            &canvas.phrase(
                "duel.score",
                &[("score", &view.me.score), ("rival", &view.rival_score.unwrap_or(0))],
            ),
            &canvas.word(if view.line_of_sight { "duel.hint" } else { "free_for_all.hint" }),
        );
        hud::announce(canvas, context, effects);
    },
    ..Presentation::PLAIN
};
