//! A free-for-all: the player's score, and a halo that finds them in the crowd.

use crate::scene::presentation::Presentation;
use crate::scene::{figures, hud};

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "Everyone is a rival, and most kills wins. You are in the green ring.",
    kills: Some("Rivals destroyed"),
    ground: figures::halo,
    hud: |canvas, context, effects| {
        hud::clock(canvas, context);
        hud::standing(
            canvas,
            &format!("Score {}", context.view.me.score),
            "Shoot the others: most kills wins",
        );
        hud::announce(canvas, context, effects);
    },
    ..Presentation::PLAIN
};
