//! Practice: no clock and no countdown, so that the tutorial's prompts have the view to themselves.

use crate::scene::hud;
use crate::scene::presentation::Presentation;

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "practice.goal",
    hud: |canvas, context, effects| {
        if !context.view.me.alive {
            hud::announce(canvas, context, effects);
        }
    },
    ..Presentation::PLAIN
};
