//! Health, weapons, and the parts from which each mode makes the rest: the timer, a score and the large words.

use snapback_shared::client::view::Phase;
use snapback_shared::sim::arms::UNLIMITED;
use snapback_shared::sim::hero::FULL_HEALTH;
use snapback_shared::time::TICK_HZ;

use super::context::Context;
use super::effects::Effects;
use super::presentation::Presentation;
use crate::paint::colour::{BLACK, DANGER, DIM, EDGE, GOLD, GOOD, PANEL, TEXT, WHITE};
use crate::paint::{Area, Canvas, HEIGHT, Pose, Style, WIDTH, point};

pub(super) const WORDS: Style = Style::new(10.0).bold().centred().outlined();
pub(super) const MIDDLE: f32 = WIDTH / 2.0;
/// The room for a line in the middle of the view.
pub(super) const LINE_WIDTH: f32 = WIDTH - 40.0;
const HURT_S: f64 = 0.45;
const GO_S: f64 = 0.7;

pub(super) fn draw(canvas: &mut Canvas, context: &Context, mode: &Presentation, effects: &Effects) {
    let view = context.view;
    let hurt = (1.0 - (context.time_s - effects.hurt_s) / HURT_S) as f32;
    if hurt > 0.0 {
        // Only the sides, since nothing may flash the whole screen.
        for (edge, inward) in [(0.0, 28.0), (WIDTH, WIDTH - 28.0)] {
            let colours = [DANGER.with_alpha(0.45 * hurt), DANGER.with_alpha(0.0)];
            canvas.streak(point(edge, HEIGHT / 2.0), point(inward, HEIGHT / 2.0), HEIGHT, colours);
        }
    }
    if (mode.shows_weapons)(context) {
        if !context.rules.targets {
            health(canvas, context);
        }
        weapons(canvas, context);
    }
    (mode.hud)(canvas, context, effects);
    if let Some(interval) = view.interval.filter(|interval| interval.of > 1) {
        canvas.text(&interval.number.to_string(), point(MIDDLE, 14.0), WORDS.sized(16.0).tinted(GOLD));
    }
    if let Some(ping_ms) = view.ping_ms {
        canvas.text_within(
            &canvas.phrase("hud.ping", &[("ms", &ping_ms)]),
            point(WIDTH - 10.0, 14.0),
            78.0,
            Style::new(10.0).bold().outlined().right(),
        );
    }
    if let Some(lit) = view.patch {
        canvas.fill(Area::new(WIDTH - 32.0, HEIGHT - 32.0, 32.0, 32.0), if lit { WHITE } else { BLACK });
    }
}

fn health(canvas: &mut Canvas, context: &Context) {
    let art = context.art;
    let view = context.view;
    let share = if view.me.alive { view.me.health as f32 / FULL_HEALTH as f32 } else { 0.0 };
    canvas.sprite(art, art.named("icon_heart"), point(14.0, 14.0), Pose::PLAIN);
    canvas.gauge(Area::new(23.0, 10.0, 90.0, 8.0), share, if share > 0.3 { GOOD } else { DANGER });
    if let Some(lives) = view.lives {
        canvas.sprite(art, art.named("icon_life"), point(126.0, 14.0), Pose::PLAIN);
        canvas.text(&format!("× {lives}"), point(135.0, 14.0), Style::new(9.0).bold().outlined());
    }
}

fn weapons(canvas: &mut Canvas, context: &Context) {
    let arms = &context.view.arms;
    let top = HEIGHT - 30.0;
    let mut left = 8.0;
    for (slot, weapon) in
        context.art.content.weapons.iter().enumerate().filter(|(slot, _)| arms.carries(*slot as u8))
    {
        let in_hand = slot == usize::from(context.view.me.weapon);
        let area = Area::new(left, top, if in_hand { 118.0 } else { 48.0 }, 24.0);
        canvas.panel(area, PANEL.with_alpha(0.88), if in_hand { GOLD } else { EDGE });
        let key = Style::new(8.0).bold().tinted(if in_hand { GOLD } else { DIM });
        canvas.text(&(slot + 1).to_string(), point(left + 5.0, top + 12.0), key);
        let bounds = context.art.bounds(weapon.gun_sprite);
        let scale = (30.0 / bounds.w).min(20.0 / bounds.h).min(1.0);
        let at = point(left + 29.0, top + 12.0) - bounds.center() * scale;
        canvas.sprite(context.art, weapon.gun_sprite, at, Pose { scale, ..Pose::PLAIN });
        if in_hand {
            let (clip, reserve) = (arms.clips[slot], arms.reserves[slot]);
            let name = canvas.name("weapon", &weapon.title);
            canvas.text_within(&name, point(left + 48.0, top + 6.5), 66.0, Style::new(7.0).tinted(DIM));
            let at = point(left + 48.0, top + 16.5);
            let count = Style::new(10.0).bold().tinted(if clip * 4 <= weapon.clip { DANGER } else { TEXT });
            let width = canvas.text(&clip.to_string(), at, count);
            let spare = if reserve == UNLIMITED { "/ ∞".into() } else { format!("/ {reserve}") };
            canvas.text(&spare, at + point(width + 3.0, 0.5), Style::new(8.0).tinted(DIM));
        }
        left += area.w + 3.0;
    }
}

pub(super) fn clock(canvas: &mut Canvas, context: &Context) {
    if context.view.interval.is_some() {
        return;
    }
    let seconds = context.view.time_left.div_ceil(TICK_HZ);
    let clock = Style::new(13.0).bold().centred().outlined().tinted(if seconds <= 10 { GOLD } else { TEXT });
    canvas.text(&crate::paint::clock(seconds), point(MIDDLE, 14.0), clock);
}

/// The player's score under the clock, with the goal in a few words.
pub(super) fn standing(canvas: &mut Canvas, score: &str, hint: &str) {
    canvas.text_within(score, point(MIDDLE, 30.0), LINE_WIDTH, WORDS.sized(11.0).tinted(GOLD));
    canvas.text_within(hint, point(MIDDLE, 43.0), LINE_WIDTH, WORDS.sized(7.5));
}

/// The countdown, "GO!", and the wait for a new life.
pub(super) fn announce(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    let view = context.view;
    let at = point(MIDDLE, 120.0);
    let large = Style::new(44.0).bold().centred().outlined();
    match view.phase {
        Phase::Countdown(seconds) => {
            canvas.text_within(
                &canvas.name("level", &context.level().title),
                at - point(0.0, 42.0),
                LINE_WIDTH,
                large.sized(14.0).tinted(GOLD),
            );
            canvas.text(&seconds.to_string(), at, large);
        }
        Phase::Playing if !view.me.alive => {
            let words = if view.lives == Some(0) { "hud.out_of_lives" } else { "hud.respawning" };
            canvas.text_within(&canvas.word(words), at, LINE_WIDTH, large.sized(16.0));
        }
        Phase::Playing if context.time_s - effects.counted_s < GO_S => {
            canvas.text_within(&canvas.word("hud.go"), at, LINE_WIDTH, large.tinted(GOLD));
        }
        Phase::Playing | Phase::Over => {}
    }
}
