//! Heroes, enemies and projectiles.

use std::f32::consts::PI;

use snapback_shared::client::view::{Phase, ShotView};
use snapback_shared::protocol::message::Activity;
use snapback_shared::protocol::rows::{EnemyState, HeroState};
use snapback_shared::sim::Seat;
use snapback_shared::sim::flight::Missile;
use snapback_shared::sim::hero::FULL_HEALTH;
use snapback_shared::sim::movement::{hit_box, shoulder};
use snapback_shared::time::MOMENTS;

use super::effects::Effects;
use super::{Sight, gestures, length_px, pixels, radians};
use crate::paint::colour::{CYAN, DANGER, GOLD, GOOD, INK, WHITE};
use crate::paint::{Area, Canvas, Color, HEIGHT, Point, Pose, Style, WIDTH, point};

/// How far a muzzle is from the shoulder.
pub(super) const MUZZLE_PX: f32 = 20.0;

fn seat_colour(seat: Seat) -> Color {
    [CYAN, GOLD][seat % 2]
}

pub(super) fn enemies(canvas: &mut Canvas, sight: &Sight, effects: &Effects) {
    for (id, enemy) in &sight.view.enemies {
        let kind = &sight.art.content.enemies[enemy.kind];
        let (sprite, half) = match enemy.part.map(|part| &kind.weak_points[part]) {
            Some(part) => (if enemy.health > 0 { part.sprite } else { part.broken_sprite }, part.half),
            None => (kind.sprite, kind.half),
        };
        let pose = Pose {
            scale: enemy.half.x as f32 / half.x.max(1) as f32,
            // Weak points have fixed places on their owner.
            flip: kind.weak_points.is_empty() && faces_right(enemy, sight),
            ..sight.art.animated(Some(sprite), sight.time_s + f64::from(*id) * 0.37)
        };
        let (at, reach) = (sight.place(enemy.pos), pixels(enemy.half));
        if enemy.warning {
            canvas.glow(at, reach.max_element() + 18.0, DANGER.with_alpha(0.9));
            for offset in [Point::X, Point::Y, -Point::X, -Point::Y] {
                canvas.sprite(
                    sight.art,
                    sprite,
                    at + offset,
                    pose.filled(if enemy.boss { DANGER } else { WHITE }),
                );
            }
        }
        canvas.sprite(sight.art, sprite, at, pose);
        // A boss is hit many times a second, and is too large to flash brightly.
        let flash = effects.struck(*id, sight.time_s) * if enemy.boss { 0.12 } else { 0.9 };
        if flash > 0.0 {
            canvas.sprite(sight.art, sprite, at, pose.filled(WHITE.with_alpha(flash)));
        }
        if !enemy.boss && (1..enemy.full_health).contains(&enemy.health) {
            let bar = Area::new(at.x - 10.0, at.y - reach.y - 8.0, 20.0, 2.0);
            canvas.gauge(bar, enemy.health as f32 / enemy.full_health as f32, DANGER);
        }
    }
}

fn faces_right(enemy: &EnemyState, sight: &Sight) -> bool {
    use snapback_shared::content::enemy::Movement::{Chase, Sine, Straight};
    match sight.art.content.enemies[enemy.kind].movement {
        Chase | Sine | Straight if enemy.vel.x != 0 => enemy.vel.x > 0,
        _ => sight.view.me.pos.x > enemy.pos.x,
    }
}

pub(super) fn heroes(canvas: &mut Canvas, sight: &Sight, effects: &Effects) {
    let view = sight.view;
    let partners = matches!(sight.activity(), Activity::Boss | Activity::Practice);
    for (seat, other) in view.heroes.iter().filter(|(seat, hero)| *seat != view.seat && hero.alive) {
        if !partners {
            hero(canvas, sight, effects, *seat, other);
        } else if view.window().overlaps(hit_box(other.pos, other.crouched)) {
            hero(canvas, sight, effects, *seat, other);
            let top = sight.place(other.pos) - point(9.0, if other.crouched { 26.0 } else { 39.0 });
            canvas.gauge(Area::new(top.x, top.y, 18.0, 2.0), other.health as f32 / FULL_HEALTH as f32, GOOD);
        } else if view.heroes.len() <= 4 {
            point_toward(canvas, sight.place(other.pos) - point(0.0, 14.0), seat_colour(*seat), "Partner");
        }
    }
    if let Some(ghost) = view.ghost.filter(|ghost| ghost.alive) {
        let (sprite, pose) = stance(sight, view.seat, &HeroState { aim: view.me.aim, ..ghost });
        canvas.sprite(sight.art, sprite, sight.place(ghost.pos), pose.filled(WHITE.with_alpha(0.45)));
    }
    if view.me.alive {
        hero(canvas, sight, effects, view.seat, &view.me);
        let height = if view.me.crouched { 28.0 } else { 41.0 } + 2.0 * sight.pulse(1.2);
        let above = sight.place(view.me.pos) - point(0.0, height);
        canvas.sprite(sight.art, sight.art.named("marker"), above, Pose::PLAIN);
        if matches!(view.phase, Phase::Countdown(_)) {
            canvas.text("YOU", above - point(0.0, 11.0), Style::new(9.0).bold().centred().outlined());
        }
    }
}

/// An arrow at the view's edge, toward something beyond it.
pub(super) fn point_toward(canvas: &mut Canvas, target: Point, colour: Color, name: &str) {
    let tip = target.clamp(point(6.0, 44.0), point(WIDTH - 6.0, HEIGHT - 44.0));
    let direction = (target - tip).normalize_or_zero();
    canvas.arrow(tip + direction * 2.0, direction, 12.0, INK);
    canvas.arrow(tip, direction, 9.0, colour);
    let label = (tip - direction * 20.0).clamp(point(38.0, 0.0), point(WIDTH - 38.0, HEIGHT));
    canvas.text(name, label, Style::new(8.0).bold().centred().outlined().tinted(colour));
}

fn stance(sight: &Sight, seat: Seat, hero: &HeroState) -> (Option<usize>, Pose) {
    let action = match hero {
        HeroState { crouched: true, .. } => "crouch",
        HeroState { flinching: true, vel, grounded, .. } if vel.x == 0 || !grounded => "hurt",
        HeroState { grounded: false, vel, .. } if vel.y < 0 => "jump",
        HeroState { grounded: false, .. } => "fall",
        HeroState { vel, .. } if vel.x != 0 => "run",
        _ => "idle",
    };
    let look = match sight.activity() {
        Activity::Boss | Activity::Practice => seat % 2,
        // No rival looks like the player, and a clip's runner looks the same to any number of viewers.
        _ => usize::from(seat != sight.view.seat),
    };
    let named = |action| sight.art.named(&format!("hero{}_{action}", look + 1));
    let sprite = named(action).or_else(|| named("idle"));
    (sprite, Pose { flip: radians(hero.aim).cos() < 0.0, ..sight.art.animated(sprite, sight.time_s) })
}

fn hero(canvas: &mut Canvas, sight: &Sight, effects: &Effects, seat: Seat, hero: &HeroState) {
    let (art, feet) = (sight.art, sight.place(hero.pos));
    let unarmed = sight.activity() == Activity::Interactions;
    let hero = &if unarmed { gestures::turned(sight, seat, hero) } else { *hero };
    let (sprite, pose) = stance(sight, seat, hero);
    let body = hit_box(hero.pos, hero.crouched);
    if sprite.is_none() {
        let (corner, size) = (sight.place(body.centre - body.half), pixels(body.half * 2));
        canvas.panel(Area::new(corner.x, corner.y, size.x, size.y), seat_colour(seat), INK);
    }
    canvas.sprite(art, sprite, feet, pose);
    if hero.flinching {
        canvas.sprite(art, sprite, feet, pose.filled(DANGER.with_alpha(0.25 + 0.4 * sight.pulse(3.0))));
    }
    let (angle, since_shot) = (radians(hero.aim), effects.since_shot(seat, sight.time_s));
    if unarmed {
        return gestures::arm(canvas, sight, hero, since_shot);
    }
    let along = Point::from_angle(angle);
    let kick = 2.5 * (1.0 - since_shot / 0.1).max(0.0) as f32;
    let pivot = sight.place(shoulder(hero.pos, hero.crouched)) - along * kick;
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
    if hero.shielded && sight.armed() && sight.view.phase == Phase::Playing {
        let rim = CYAN.with_alpha(0.3 + 0.25 * sight.pulse(2.0));
        canvas.arc(sight.place(body.centre), [13.0, 22.0], [CYAN.with_alpha(0.0), rim], 1.0);
    }
}

pub(super) fn shots(canvas: &mut Canvas, sight: &Sight) {
    for shot in &sight.view.shots {
        let (sprite, colour) = match shot.flight.missile {
            Missile::Weapon(weapon) => {
                (Some(sight.art.content.weapons[usize::from(weapon)].shot_sprite), GOLD)
            }
            Missile::Fast => (sight.art.named("shot_fast"), DANGER),
            Missile::Slow => (sight.art.named("shot_slow"), DANGER),
        };
        // A hero's shot starts at the shoulder, and is only seen once it has left the barrel.
        let hidden_px = if shot.by.is_some() { MUZZLE_PX } else { 0.0 };
        if pixels(shot.pos - shot.flight.origin).length() < hidden_px && shot.age < 8 * MOMENTS {
            continue;
        }
        let at = sight.place(shot.pos);
        trail(canvas, sight, shot, hidden_px, colour);
        if shot.by.is_none() {
            canvas.glow(at, 12.0, DANGER.with_alpha(0.45));
        }
        if sprite.is_none() {
            canvas.disc(at, length_px(shot.flight.radius), colour);
        }
        let heading = pixels(shot.flight.at(shot.age + MOMENTS) - shot.flight.at(shot.age - MOMENTS));
        let angle = if shot.by.is_some() { heading.to_angle() } else { 0.0 };
        canvas.sprite(sight.art, sprite, at, Pose { angle, ..sight.art.animated(sprite, sight.time_s) });
    }
}

fn trail(canvas: &mut Canvas, sight: &Sight, shot: &ShotView, hidden_px: f32, colour: Color) {
    const PIECES: i32 = 6;
    let width = length_px(shot.flight.radius).clamp(1.5, 4.0);
    let ago = |ticks: i32| shot.flight.at(shot.age - ticks * MOMENTS);
    let fade = |piece: i32| colour.with_alpha(0.6 * (PIECES - piece) as f32 / PIECES as f32);
    for piece in
        (0..PIECES).filter(|&piece| pixels(ago(piece + 1) - shot.flight.origin).length() >= hidden_px)
    {
        let (from, to) = (sight.place(ago(piece)), sight.place(ago(piece + 1)));
        canvas.streak(from, to, width, [fade(piece), fade(piece + 1)]);
    }
}
