//! What the viewer draws over the round: which hero is which, and the latest fix-ups.

use snapback_shared::client::playback::Comparison;
use snapback_shared::client::view::View;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::draw_log::Fixup;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::Seat;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::paint::colour::{CYAN, DIM, GOLD, INK, WHITE};
use crate::paint::{Canvas, HEIGHT, Point, Style, WIDTH, point};
use crate::scene::pixels;

const LABEL: Style = Style::new(10.0).bold().centred().outlined();
/// With more other heroes than this, their names would hide them.
const MOST_NAMED: usize = 7;
/// How long a fix-up's arrow stays.
const LINGER: Tick = TICK_HZ;

fn chest(view: &View, feet: Vec2) -> Point {
    pixels(feet - view.camera) - point(0.0, 14.0)
}

/// Words above or below a hero, with a line to it. They stay in the picture even if the hero does not.
fn tag(canvas: &mut Canvas, view: &View, hero: &HeroState, words: &str, rise: f32, style: Style) {
    let at = chest(view, hero.pos);
    let margin = point(canvas.measure(words, style) / 2.0 + 4.0, 8.0);
    let place = (at - point(0.0, rise)).clamp(margin, point(WIDTH, HEIGHT) - margin);
    let along = (at - place).normalize_or_zero();
    canvas.line(place + along * 7.0, at - along * 15.0, 1.0, style.colour.with_alpha(0.8));
    canvas.text(&format!("{words}{}", if hero.alive { "" } else { " (dead)" }), place, style);
}

pub(super) fn heroes(canvas: &mut Canvas, view: &View, comparison: &Comparison, seat: Seat) {
    if view.heroes.len() <= MOST_NAMED {
        for (other, hero) in view.heroes.iter().filter(|(_, hero)| hero.alive) {
            let above = chest(view, hero.pos) - point(0.0, 32.0);
            canvas.text(&format!("P{}", other + 1), above, LABEL.sized(9.0).tinted(DIM));
        }
    }
    tag(canvas, view, &comparison.server, "Server", -28.0, LABEL.tinted(WHITE));
    if let Some((seen, _)) = comparison.seen {
        tag(canvas, view, &seen, &format!("As P{} saw it", seat + 1), 48.0, LABEL.tinted(CYAN));
    }
}

/// An arrow from where the hero was drawn to where it was put, with the length and cause of the last.
pub(super) fn fixups(canvas: &mut Canvas, view: &View, fixups: &[(Tick, Fixup)], tick: Tick) {
    let recent = || fixups.iter().filter(|(when, _)| (*when..when + LINGER).contains(&tick));
    for (when, fixup) in recent() {
        let (from, to) = (chest(view, fixup.from), chest(view, fixup.to));
        let strength = 1.0 - 0.8 * (tick - when) as f32 / LINGER as f32;
        canvas.line(from, to, 3.5, INK.with_alpha(strength));
        canvas.line(from, to, 2.0, GOLD.with_alpha(strength));
        canvas.arrow(to, to - from, 8.0, GOLD.with_alpha(strength));
    }
    if let Some((_, fixup)) = recent().next_back() {
        let words =
            format!("Fix-up: {:.0} px ({})", pixels(fixup.to - fixup.from).length(), fixup.cause.name());
        canvas.text(&words, point(10.0, 32.0), Style::new(11.0).bold().outlined().tinted(GOLD));
    }
}
