//! A free-for-all: the player's score, and a halo that finds them in the crowd.

use crate::scene::presentation::Presentation;
use crate::scene::{characters, hud};

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "free_for_all.goal",
    kills: Some("free_for_all.kills"),
    ground: characters::halo,
    hud: |canvas, context, effects| {
        hud::clock(canvas, context);
        hud::standing(
            canvas,
            &canvas.phrase("free_for_all.score", &[("score", &context.view.me.score)]),
            &canvas.word("free_for_all.hint"),
        );
        hud::announce(canvas, context, effects);
    },
    ..Presentation::PLAIN
};
