//! The reticles, the scope and the preview of a thrown weapon's path.

use snapback_shared::client::view::{Phase, SCOPE_RADIUS};
use snapback_shared::content::weapon::Weapon;
use snapback_shared::physics::geometry::ONE;
use snapback_shared::physics::map::wall_entry;
use snapback_shared::physics::movement::shoulder;
use snapback_shared::sim::flight::{Flight, Missile};

use super::context::{Context, length_px, pixels, radians};
use super::effects::Effects;
use crate::paint::colour::{BLACK, DANGER, EDGE, GOLD, INK, WHITE};
use crate::paint::{Canvas, Point, Style, WIDTH, point};

const AXES: [Point; 4] = [Point::X, Point::Y, Point::NEG_X, Point::NEG_Y];
const HIT_MARK_S: f64 = 0.15;

fn weapon<'a>(context: &'a Context) -> &'a Weapon {
    &context.art.content.weapons[usize::from(context.view.me.weapon)]
}

/// Dots along the path that a falling projectile would take, and its blast where it would meet a wall.
pub(super) fn preview(canvas: &mut Canvas, context: &Context) {
    let me = &context.view.me;
    let content = &context.art.content;
    if weapon(context).fall_px_s2 == 0
        || context.view.hitscan
        || !me.alive
        || context.view.phase == Phase::Over
    {
        return;
    }
    let flight = Flight::new(Missile::Weapon(me.weapon), shoulder(me.pos, me.crouched), me.aim, 0, content);
    for age in 1..=flight.lifetime {
        let (from, to) = flight.segment(age);
        if let Some(along) = wall_entry(&context.level().map, from, to) {
            let end = context.place(from + (to - from).scaled(along, ONE));
            let blast_px = length_px(weapon(context).blast);
            canvas.arc(end, [blast_px * 0.6, blast_px], [GOLD.with_alpha(0.0), GOLD.with_alpha(0.22)], 1.0);
            canvas.ring(end, 3.0, 1.5, GOLD);
            return;
        }
        if age > 3 && age % 2 == 0 {
            canvas.disc(context.place(to), 1.8, INK.with_alpha(0.6));
            canvas.disc(context.place(to), 1.1, GOLD);
        }
    }
}

pub(super) fn scope(canvas: &mut Canvas, context: &Context) {
    if !context.view.scoped {
        return;
    }
    let centre = context.place(context.view.aim);
    let radius = length_px(SCOPE_RADIUS);
    let dark = BLACK.with_alpha(0.9);
    canvas.arc(centre, [radius - 14.0, radius], [BLACK.with_alpha(0.0), BLACK.with_alpha(0.5)], 1.0);
    canvas.arc(centre, [radius, 2.0 * WIDTH], [dark; 2], 1.0);
    canvas.ring(centre, radius + 1.0, 2.5, EDGE);
    for axis in AXES {
        canvas.line(centre + axis * 5.0, centre + axis * radius, 0.6, WHITE.with_alpha(0.75));
        canvas.line(centre + axis * (radius - 20.0), centre + axis * radius, 2.5, INK);
        for mark in [16.0, 32.0, 48.0].map(|along| centre + axis * along) {
            canvas.line(mark - axis.perp() * 2.0, mark + axis.perp() * 2.0, 0.6, WHITE.with_alpha(0.75));
        }
    }
}

pub(super) fn reticle(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    let view = context.view;
    let weapon = weapon(context);
    let at = context.place(context.view.aim);
    // How far to either side a shot can stray by the time that it gets here.
    let range = pixels(view.aim - shoulder(view.me.pos, view.me.crouched)).length();
    let spread = if view.hitscan { 0 } else { view.arms.spread(weapon) };
    let gap = 3.0 + (range * radians(spread).min(1.0).tan()).min(70.0);
    // A dark pass under a light one shows against any ground.
    for (colour, extra) in [(INK.with_alpha(0.85), 1.6), (WHITE, 0.0)] {
        let ticks = |canvas: &mut Canvas, from: f32, to: f32| {
            for axis in AXES {
                let ends = [from - extra / 2.0, to + extra / 2.0].map(|along| at + axis * along);
                canvas.line(ends[0], ends[1], 1.8 + extra, colour);
            }
        };
        if view.scoped {
            // The scope has its own cross hairs.
        } else if weapon.scope {
            canvas.ring(at, gap, 0.8 + extra, colour);
            ticks(canvas, gap - 3.0, gap + 3.0);
        } else if weapon.blast > 0 {
            canvas.ring(at, gap + 2.0, 1.4 + extra, colour);
        } else {
            ticks(canvas, gap, gap + 6.0);
        }
        canvas.disc(at, 1.5 + extra / 2.0, if view.scoped && extra == 0.0 { DANGER } else { colour });
    }
    if context.time_s - effects.hit_s < HIT_MARK_S {
        for slant in AXES.map(|axis| axis + axis.perp()) {
            canvas.line(at + slant * 4.0, at + slant * 8.0, 1.6, GOLD);
        }
    }
    let slot = usize::from(view.me.weapon);
    let note = Style::new(8.0).bold().centred().outlined();
    if view.arms.reloading > 0 {
        let done = 1.0 - view.arms.reloading as f32 / weapon.reload.max(1) as f32;
        canvas.ring(at, 13.0, 4.0, INK.with_alpha(0.6));
        canvas.arc(at, [12.0, 14.0], [GOLD; 2], done.max(0.0));
        canvas.text_within(&canvas.word("hud.reloading"), at + point(0.0, 24.0), 200.0, note.tinted(GOLD));
    } else if view.arms.clips[slot] == 0 && view.arms.reserves[slot] == 0 {
        canvas.text_within(&canvas.word("hud.empty"), at + point(0.0, 24.0), 200.0, note.tinted(DANGER));
    }
}
