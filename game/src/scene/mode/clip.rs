//! A clip: the runner alone, with nothing that could tell one clip from another.

use snapback_shared::client::view::Phase;

use crate::paint::colour::{DIM, GOLD, INK, PANEL, WHITE};
use crate::paint::{Area, Canvas, Style, point};
use crate::scene::context::Context;
use crate::scene::effects::Effects;
use crate::scene::hud::{MIDDLE, WORDS};
use crate::scene::presentation::{Keys, Presentation};

pub(super) const PRESENTATION: Presentation = Presentation {
    title: |label| {
        if label.practice {
            "Introductory clip".into()
        } else {
            format!("Clip {} of {}", label.number, label.of)
        }
    },
    goal: "Watch how the runner moves. There is nothing to control.",
    keys: Keys::Nothing,
    kills: None,
    hud: draw_hud,
    ..Presentation::PLAIN
};

/// All that is written over a clip. Only the declared reference differs from the others.
fn draw_hud(canvas: &mut Canvas, context: &Context, _: &Effects) {
    if context.view.reference {
        canvas.panel(Area::new(MIDDLE - 190.0, 8.0, 380.0, 38.0), PANEL, GOLD);
        canvas.text(
            "Reference clip: this motion is perfect",
            point(MIDDLE, 20.0),
            WORDS.sized(13.0).tinted(GOLD),
        );
        canvas.text(
            "Watch the runner, and judge the other clips against this one.",
            point(MIDDLE, 36.0),
            WORDS.sized(8.0),
        );
    } else {
        canvas.panel(Area::new(MIDDLE - 52.0, 8.0, 104.0, 16.0), INK.with_alpha(0.6), INK.with_alpha(0.6));
        canvas.text("Watch the runner", point(MIDDLE, 16.0), Style::new(9.0).centred().tinted(DIM));
    }
    if let Phase::Countdown(seconds) = context.view.phase {
        canvas.text(&seconds.to_string(), point(MIDDLE, 84.0), WORDS.sized(30.0).tinted(WHITE));
    }
}
