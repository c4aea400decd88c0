//! Heroes, enemies and projectiles.

use std::f32::consts::PI;

use snapback_shared::client::view::{Phase, ShotView};
use snapback_shared::physics::movement::{hit_box, shoulder};
use snapback_shared::protocol::rows::{EnemyState, HeroState};
use snapback_shared::sim::Seat;
use snapback_shared::sim::flight::Missile;
use snapback_shared::sim::hero::FULL_HEALTH;
use snapback_shared::time::MOMENTS;

use super::context::{Context, MUZZLE_PX, length_px, pixels, radians};
use super::effects::Effects;
use super::presentation::Presentation;
use crate::paint::colour::{CYAN, DANGER, GOLD, GOOD, INK, WHITE};
use crate::paint::{Area, Canvas, Color, HEIGHT, Point, Pose, Style, WIDTH, point};

fn seat_colour(seat: Seat) -> Color {
    [CYAN, GOLD][seat % 2]
}

pub(super) fn enemies(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    for (id, enemy) in &context.view.enemies {
        let kind = &context.art.content.enemies[enemy.kind];
        let (sprite, half) = match enemy.part.map(|part| &kind.weak_points[part]) {
            Some(part) => (if enemy.health > 0 { part.sprite } else { part.broken_sprite }, part.half),
            None => (kind.sprite, kind.half),
        };
        let pose = Pose {
            scale: enemy.half.x as f32 / half.x.max(1) as f32,
            // Weak points have fixed places on their owner.
            flip: kind.weak_points.is_empty() && faces_right(enemy, context),
            ..context.art.animated(Some(sprite), context.time_s + f64::from(*id) * 0.37)
        };
        let at = context.place(enemy.pos);
        let reach = pixels(enemy.half);
        if enemy.warning {
            canvas.glow(at, reach.max_element() + 18.0, DANGER.with_alpha(0.9));
            for offset in [Point::X, Point::Y, -Point::X, -Point::Y] {
                canvas.sprite(
                    context.art,
                    sprite,
                    at + offset,
                    pose.filled(if enemy.boss { DANGER } else { WHITE }),
                );
            }
        }
        canvas.sprite(context.art, sprite, at, pose);
        // A boss is hit many times a second, and is too large to flash brightly.
        let flash = effects.struck(*id, context.time_s) * if enemy.boss { 0.12 } else { 0.9 };
        if flash > 0.0 {
            canvas.sprite(context.art, sprite, at, pose.filled(WHITE.with_alpha(flash)));
        }
        if !enemy.boss && (1..enemy.full_health).contains(&enemy.health) {
            let bar = Area::new(at.x - 10.0, at.y - reach.y - 8.0, 20.0, 2.0);
            canvas.gauge(bar, enemy.health as f32 / enemy.full_health as f32, DANGER);
        }
    }
}

fn faces_right(enemy: &EnemyState, context: &Context) -> bool {
    use snapback_shared::content::enemy::Movement::{Chase, Sine, Straight};
    match context.art.content.enemies[enemy.kind].movement {
        Chase | Sine | Straight if enemy.vel.x != 0 => enemy.vel.x > 0,
        _ => context.view.me.pos.x > enemy.pos.x,
    }
}

/// Finds the player in a crowd.
pub(super) fn halo(canvas: &mut Canvas, context: &Context) {
    let me = &context.view.me;
    if me.alive {
        let centre = context.place(hit_box(me.pos, me.crouched).centre);
        canvas.glow(centre, 30.0, GOOD.with_alpha(0.55));
        canvas.ring(centre, 21.0, 1.5, GOOD);
    }
}

pub(super) fn heroes(canvas: &mut Canvas, context: &Context, mode: &Presentation, effects: &Effects) {
    let view = context.view;
    for (seat, other) in view.heroes.iter().filter(|(seat, hero)| *seat != view.seat && hero.alive) {
        if !context.rules.partners {
            hero(canvas, context, mode, effects, *seat, other);
        } else if view.window().overlaps(hit_box(other.pos, other.crouched)) {
            hero(canvas, context, mode, effects, *seat, other);
            let top = context.place(other.pos) - point(9.0, if other.crouched { 26.0 } else { 39.0 });
            canvas.gauge(Area::new(top.x, top.y, 18.0, 2.0), other.health as f32 / FULL_HEALTH as f32, GOOD);
        } else if view.heroes.len() <= 4 {
            point_toward(
                canvas,
                context.place(other.pos) - point(0.0, 14.0),
                seat_colour(*seat),
                &canvas.word("hud.partner"),
            );
        }
    }
    if let Some(ghost) = view.ghost.filter(|ghost| ghost.alive) {
        let (sprite, pose) = stance(context, view.seat, &HeroState { aim: view.me.aim, ..ghost });
        canvas.sprite(context.art, sprite, context.place(ghost.pos), pose.filled(WHITE.with_alpha(0.45)));
    }
    if view.me.alive {
        hero(canvas, context, mode, effects, view.seat, &view.me);
        let height = if view.me.crouched { 28.0 } else { 41.0 } + 2.0 * context.pulse(1.2);
        let above = context.place(view.me.pos) - point(0.0, height);
        canvas.sprite(context.art, context.art.named("marker"), above, Pose::PLAIN);
        if matches!(view.phase, Phase::Countdown(_)) {
            canvas.text_within(
                &canvas.word("hud.you"),
                above - point(0.0, 11.0),
                120.0,
                Style::new(9.0).bold().centred().outlined(),
            );
        }
    }
}

/// An arrow at the view's edge, toward something beyond it.
pub(super) fn point_toward(canvas: &mut Canvas, target: Point, colour: Color, name: &str) {
    let tip = target.clamp(point(6.0, 44.0), point(WIDTH - 6.0, HEIGHT - 44.0));
    let direction = (target - tip).normalize_or_zero();
    canvas.arrow(tip + direction * 2.0, direction, 12.0, INK);
    canvas.arrow(tip, direction, 9.0, colour);
    let style = Style::new(8.0).bold().centred().outlined().tinted(colour);
    let margin = (canvas.measure(name, style) / 2.0 + 18.0).clamp(38.0, 98.0);
    let label = (tip - direction * 20.0).clamp(point(margin, 0.0), point(WIDTH - margin, HEIGHT));
    canvas.text_within(name, label, 160.0, style);
}

fn stance(context: &Context, seat: Seat, hero: &HeroState) -> (Option<usize>, Pose) {
    let action = match hero {
        HeroState { crouched: true, .. } => "crouch",
        HeroState { flinching: true, vel, grounded, .. } if vel.x == 0 || !grounded => "hurt",
        HeroState { grounded: false, vel, .. } if vel.y < 0 => "jump",
        HeroState { grounded: false, .. } => "fall",
        HeroState { vel, .. } if vel.x != 0 => "run",
        _ => "idle",
    };
    // No rival looks like the player, and a clip's runner looks the same to any number of viewers.
    let look = if context.rules.partners {
        seat % 2 + 1
    } else if seat == context.view.seat {
        1
    } else {
        2
    };
    let named = |action| context.art.named(&format!("hero{look}_{action}"));
    let sprite = named(action).or_else(|| named("idle"));
    (sprite, Pose { flip: radians(hero.aim).cos() < 0.0, ..context.art.animated(sprite, context.time_s) })
}

fn hero(
    canvas: &mut Canvas,
    context: &Context,
    mode: &Presentation,
    effects: &Effects,
    seat: Seat,
    hero: &HeroState,
) {
    let art = context.art;
    let feet = context.place(hero.pos);
    let hero = &mode.bare_arm.as_ref().map_or(*hero, |arm| (arm.turn)(context, seat, hero));
    let (sprite, pose) = stance(context, seat, hero);
    let body = hit_box(hero.pos, hero.crouched);
    if sprite.is_none() {
        let (corner, size) = (context.place(body.centre - body.half), pixels(body.half * 2));
        canvas.panel(Area::new(corner.x, corner.y, size.x, size.y), seat_colour(seat), INK);
    }
    canvas.sprite(art, sprite, feet, pose);
    if hero.flinching {
        // Not the colour of danger, in which a hero would pass for an enemy.
        canvas.sprite(art, sprite, feet, pose.filled(WHITE.with_alpha(0.25 + 0.4 * context.pulse(3.0))));
    }
    let angle = radians(hero.aim);
    let since_shot = effects.since_shot(seat, context.time_s);
    if let Some(arm) = &mode.bare_arm {
        return (arm.draw)(canvas, context, hero, since_shot);
    }
    let along = Point::from_angle(angle);
    let kick = 2.5 * (1.0 - since_shot / 0.1).max(0.0) as f32;
    let pivot = context.place(shoulder(hero.pos, hero.crouched)) - along * kick;
    let gun = Pose { flip: pose.flip, angle: if pose.flip { angle - PI } else { angle }, ..Pose::PLAIN };
    canvas.sprite(art, art.content.weapons[usize::from(hero.weapon)].gun_sprite, pivot, gun);
    let flash = art.named("muzzle");
    if since_shot < art.length_s(flash) {
        canvas.glow(pivot + along * (MUZZLE_PX + 4.0), 16.0, GOLD.with_alpha(0.4));
        canvas.sprite(
            art,
            flash,
            pivot + along * MUZZLE_PX,
            Pose { angle, ..art.animated(flash, since_shot) },
        );
    }
    // When a shield is seen to end depends on the delay, which an interval must not give away.
    let shows_shield = context.view.phase == Phase::Playing && context.view.interval.is_none();
    if hero.shielded && shows_shield && (mode.shows_weapons)(context) {
        let rim = CYAN.with_alpha(0.3 + 0.25 * context.pulse(2.0));
        canvas.arc(context.place(body.centre), [13.0, 22.0], [CYAN.with_alpha(0.0), rim], 1.0);
    }
}

pub(super) fn shots(canvas: &mut Canvas, context: &Context) {
    for shot in &context.view.shots {
        let (sprite, colour) = match shot.flight.missile {
            Missile::Weapon(weapon) => {
                (Some(context.art.content.weapons[usize::from(weapon)].shot_sprite), GOLD)
            }
            Missile::Fast => (context.art.named("shot_fast"), DANGER),
            Missile::Slow => (context.art.named("shot_slow"), DANGER),
        };
        // A hero's shot starts at the shoulder, and is only seen once it has left the barrel.
        let hidden_px = if shot.by.is_some() { MUZZLE_PX } else { 0.0 };
        if pixels(shot.pos - shot.flight.origin).length() < hidden_px && shot.age < 8 * MOMENTS {
            continue;
        }
        let at = context.place(shot.pos);
        trail(canvas, context, shot, hidden_px, colour);
        if shot.by.is_none() {
            canvas.glow(at, 12.0, DANGER.with_alpha(0.45));
        }
        if sprite.is_none() {
            canvas.disc(at, length_px(shot.flight.radius), colour);
        }
        let heading = pixels(shot.flight.at(shot.age + MOMENTS) - shot.flight.at(shot.age - MOMENTS));
        let angle = if shot.by.is_some() { heading.to_angle() } else { 0.0 };
        canvas.sprite(
            context.art,
            sprite,
            at,
            Pose { angle, ..context.art.animated(sprite, context.time_s) },
        );
    }
}

fn trail(canvas: &mut Canvas, context: &Context, shot: &ShotView, hidden_px: f32, colour: Color) {
    const PIECES: i32 = 6;
    let width = length_px(shot.flight.radius).clamp(1.5, 4.0);
    let ago = |ticks: i32| shot.flight.at(shot.age - ticks * MOMENTS);
    let fade = |piece: i32| colour.with_alpha(0.6 * (PIECES - piece) as f32 / PIECES as f32);
    let is_clear_of_barrel = |&piece: &i32| pixels(ago(piece + 1) - shot.flight.origin).length() >= hidden_px;
    for piece in (0..PIECES).filter(is_clear_of_barrel) {
        let (from, to) = (context.place(ago(piece)), context.place(ago(piece + 1)));
        canvas.streak(from, to, width, [fade(piece), fade(piece + 1)]);
    }
}
