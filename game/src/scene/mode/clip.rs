//! A clip: the runner alone, with nothing that could tell one clip from another.

use snapback_shared::client::view::Phase;

use crate::paint::colour::{DIM, GOLD, INK, PANEL, WHITE};
use crate::paint::{Area, Canvas, Style, point};
use crate::scene::context::Context;
use crate::scene::effects::Effects;
use crate::scene::hud::{LINE_WIDTH, MIDDLE, WORDS};
use crate::scene::presentation::{Keys, Presentation};

pub(super) const PRESENTATION: Presentation = Presentation {
    title: |canvas, label| {
        let key = if label.practice { "clip.introduction" } else { "clip.title" };
        canvas.phrase(key, &[("number", &label.number), ("of", &label.of)])
    },
    goal: "clip.goal",
    keys: Keys::Nothing,
    kills: None,
    hud: draw_hud,
    ..Presentation::PLAIN
};

/// All that is written over a clip. Only the declared reference differs from the others.
fn draw_hud(canvas: &mut Canvas, context: &Context, _: &Effects) {
    if context.view.reference {
        canvas.panel(Area::new(MIDDLE - 190.0, 8.0, 380.0, 38.0), PANEL, GOLD);
        canvas.text_within(
            &canvas.word("clip.reference"),
            point(MIDDLE, 20.0),
            370.0,
            WORDS.sized(13.0).tinted(GOLD),
        );
        canvas.text_within(&canvas.word("clip.reference_text"), point(MIDDLE, 36.0), 370.0, WORDS.sized(8.0));
    } else {
        let words = canvas.word("clip.watch");
        let style = Style::new(9.0).centred().tinted(DIM);
        let width = canvas.measure(&words, style).min(LINE_WIDTH) + 24.0;
        canvas.panel(
            Area::new(MIDDLE - width / 2.0, 8.0, width, 16.0),
            INK.with_alpha(0.6),
            INK.with_alpha(0.6),
        );
        canvas.text_within(&words, point(MIDDLE, 16.0), LINE_WIDTH, style);
    }
    if let Phase::Countdown(seconds) = context.view.phase {
        canvas.text(&seconds.to_string(), point(MIDDLE, 84.0), WORDS.sized(30.0).tinted(WHITE));
    }
}
