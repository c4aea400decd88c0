//! What a free-for-all, a race and a clip add to the picture.

use snapback_shared::client::view::Phase;
use snapback_shared::content::level::Goal;
use snapback_shared::protocol::message::Activity;
use snapback_shared::sim::geometry::Vec2;
use snapback_shared::sim::goal::GATE_REACH;
use snapback_shared::sim::movement::hit_box;

use super::figures::point_toward;
use super::{Sight, length_px};
use crate::paint::colour::{DIM, GOLD, GOOD, INK, PANEL, WHITE};
use crate::paint::{Area, Canvas, Style, WIDTH, point};

const MIDDLE: f32 = WIDTH / 2.0;
const WORDS: Style = Style::new(10.0).bold().centred().outlined();

/// The gates and the laps to run, if the player is in a race.
fn race<'a>(sight: &'a Sight) -> Option<(&'a [Vec2], u32)> {
    match &sight.art.content.levels[sight.view.level].goal {
        Goal::Laps { gates, laps } if !sight.view.watching => Some((gates, *laps)),
        _ => None,
    }
}

/// What goes behind the heroes: a race's gates, and a halo that finds the player in a crowd.
pub(super) fn ground(canvas: &mut Canvas, sight: &Sight) {
    let me = &sight.view.me;
    if me.alive && matches!(sight.activity(), Activity::FreeForAll | Activity::Laps) {
        let centre = sight.place(hit_box(me.pos, me.crouched).centre);
        canvas.glow(centre, 30.0, GOOD.with_alpha(0.55));
        canvas.ring(centre, 21.0, 1.5, GOOD);
    }
    let Some((gates, _)) = race(sight) else { return };
    let radius = length_px(GATE_REACH) - 6.0;
    for (index, &gate) in gates.iter().enumerate() {
        let (at, next) = (sight.place(gate), index == me.score as usize % gates.len());
        let colour = if next { GOLD } else { DIM.with_alpha(0.55) };
        if next {
            canvas.glow(at, radius + 12.0, GOLD.with_alpha(0.3 + 0.25 * sight.pulse(1.0)));
        }
        canvas.ring(at, radius, if next { 3.0 } else { 1.2 }, colour);
        canvas.text(&(index + 1).to_string(), at, WORDS.sized(if next { 15.0 } else { 10.0 }).tinted(colour));
        if next && !Canvas::ALL.contains(at) {
            point_toward(canvas, at, GOLD, "Next gate");
        }
    }
}

/// The player's score under the clock, with the goal in a few words.
pub(super) fn standing(canvas: &mut Canvas, sight: &Sight) {
    let score = sight.view.me.score;
    let (figure, hint) = match race(sight) {
        Some((gates, laps)) => {
            let lap = (score / gates.len() as u32 + 1).min(laps);
            (format!("Lap {lap} of {laps}"), "Run through the gold ring")
        }
        None if sight.activity() == Activity::FreeForAll => {
            (format!("Score {score}"), "Shoot the others: most kills wins")
        }
        None => return,
    };
    canvas.text(&figure, point(MIDDLE, 30.0), WORDS.sized(11.0).tinted(GOLD));
    canvas.text(hint, point(MIDDLE, 43.0), WORDS.sized(7.5));
}

/// All that is written over a clip. Only the declared reference differs from the others.
pub(super) fn clip(canvas: &mut Canvas, sight: &Sight) {
    if sight.view.reference {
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
    if let Phase::Countdown(seconds) = sight.view.phase {
        canvas.text(&seconds.to_string(), point(MIDDLE, 84.0), WORDS.sized(30.0).tinted(WHITE));
    }
}
