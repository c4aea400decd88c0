//! Laps: the gates, with the next one lit, and the lap that the player is on.

use snapback_shared::content::level::{GATE_REACH, Goal};

use crate::paint::Canvas;
use crate::paint::colour::{DIM, GOLD};
use crate::scene::characters::{halo, point_toward};
use crate::scene::context::{Context, length_px};
use crate::scene::effects::Effects;
use crate::scene::hud::{self, WORDS};
use crate::scene::presentation::{Keys, Presentation};

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "laps.goal",
    keys: Keys::Move,
    completed: "laps.completed",
    kills: None,
    shows_weapons: |context| context.level().has_enemies(),
    ground: draw_gates,
    hud: draw_hud,
    ..Presentation::PLAIN
};

fn draw_gates(canvas: &mut Canvas, context: &Context) {
    halo(canvas, context);
    let Goal::Laps { gates, .. } = &context.level().goal else { return };
    let radius = length_px(GATE_REACH) - 6.0;
    for (index, &gate) in gates.iter().enumerate() {
        let at = context.place(gate);
        let next = index == context.view.me.score as usize % gates.len();
        let colour = if next { GOLD } else { DIM.with_alpha(0.55) };
        if next {
            canvas.glow(at, radius + 12.0, GOLD.with_alpha(0.3 + 0.25 * context.pulse(1.0)));
        }
        canvas.ring(at, radius, if next { 3.0 } else { 1.2 }, colour);
        canvas.text(&(index + 1).to_string(), at, WORDS.sized(if next { 15.0 } else { 10.0 }).tinted(colour));
        if next && !Canvas::ALL.contains(at) {
            point_toward(canvas, at, GOLD, &canvas.word("laps.next_gate"));
        }
    }
}

fn draw_hud(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    hud::clock(canvas, context);
    if let Goal::Laps { gates, laps } = &context.level().goal {
        let lap = (context.view.me.score / gates.len() as u32 + 1).min(*laps);
        hud::standing(
            canvas,
            &canvas.phrase("laps.lap", &[("number", &lap), ("of", laps)]),
            &canvas.word("laps.hint"),
        );
    }
    hud::announce(canvas, context, effects);
}
