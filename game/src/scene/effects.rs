//! What outlasts the frame in which it was cued: sparks, debris, explosions and flashes.

use std::collections::HashMap;
use std::f32::consts::TAU;

use snapback_shared::client::view::{Cue, Phase};
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::physics::movement::shoulder;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::random::Stream;
use snapback_shared::sim::event::Impact;
use snapback_shared::sim::flight::Missile;
use snapback_shared::sim::{EntityId, MAX_SEATS, Seat};

use super::context::{Context, MUZZLE_PX, length_px, pixels};
use crate::paint::colour::{CYAN, DANGER, DIM, GOLD, WHITE};
use crate::paint::{Area, Canvas, Color, Point, Pose, Style, point};

const MAX_PARTICLES: usize = 800;
const FLASH_S: f64 = 0.1;
const DEBRIS_FALL_PX_S2: f32 = 420.0;
/// A correction shorter than this is not pointed out.
const NOTABLE_FIXUP_PX: f32 = 8.0;

#[derive(Clone, Copy)]
enum Look {
    /// An animation, at this magnification.
    Sprite(Option<usize>, f32),
    /// A chip that is thrown at this velocity.
    Debris(Point, Color),
    /// A ring that grows to this radius.
    Shock(f32),
    /// A scoped shot's line, to this point.
    Beam(Point),
    /// A correction of the hero, to this point.
    Fixup(Point),
}

struct Particle {
    look: Look,
    /// Where it starts, in the world's pixels.
    at: Point,
    born_s: f64,
    life_s: f64,
}

/// The destruction of an enemy.
#[derive(Clone, Copy)]
pub(super) struct Kill {
    pub place: Vec2,
    pub at_s: f64,
    /// Since the latest enemy came into view.
    pub took_s: f64,
}

/// What is remembered of an enemy in view.
struct SeenEnemy {
    health: i32,
    /// When its health last fell.
    struck_s: f64,
    seen_s: f64,
}

pub(super) struct Effects {
    particles: Vec<Particle>,
    enemies: HashMap<EntityId, SeenEnemy>,
    shot_s: [f64; MAX_SEATS],
    /// When the player last hit something, and was last hurt.
    pub hit_s: f64,
    pub hurt_s: f64,
    /// When the server last discarded each action.
    pub discarded_s: [f64; 4],
    /// When the countdown was last seen.
    pub counted_s: f64,
    /// The latest.
    pub kill: Option<Kill>,
    arrived_s: f64,
    me: HeroState,
    now_s: f64,
    chance: Stream,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            particles: Vec::with_capacity(MAX_PARTICLES),
            enemies: HashMap::new(),
            shot_s: [f64::MIN; MAX_SEATS],
            hit_s: f64::MIN,
            hurt_s: f64::MIN,
            discarded_s: [f64::MIN; 4],
            counted_s: f64::MIN,
            kill: None,
            arrived_s: 0.0,
            me: HeroState::default(),
            now_s: 0.0,
            chance: Stream::new(0, "effects", 0),
        }
    }
}

impl Effects {
    /// How brightly an enemy flashes, from 0 to 1.
    pub(super) fn struck(&self, id: EntityId, time_s: f64) -> f32 {
        self.enemies.get(&id).map_or(0.0, |seen| (1.0 - (time_s - seen.struck_s) / FLASH_S).max(0.0) as f32)
    }

    /// The time since a hero last fired or acted.
    pub(super) fn since_shot(&self, seat: Seat, time_s: f64) -> f64 {
        self.shot_s.get(seat).map_or(f64::MAX, |then| time_s - then)
    }

    pub(super) fn observe(&mut self, context: &Context) {
        let view = context.view;
        let now_s = context.time_s;
        self.now_s = now_s;
        self.particles.retain(|particle| now_s < particle.born_s + particle.life_s);
        for (id, enemy) in &view.enemies {
            if !self.enemies.contains_key(id) {
                self.arrived_s = now_s;
            }
            let new = SeenEnemy { health: enemy.health, struck_s: f64::MIN, seen_s: now_s };
            let seen = self.enemies.entry(*id).or_insert(new);
            if enemy.health < seen.health {
                seen.struck_s = now_s;
            }
            seen.health = enemy.health;
            seen.seen_s = now_s;
        }
        self.enemies.retain(|_, seen| seen.seen_s == now_s);
        if view.me.alive && self.me.alive && view.me.grounded && !self.me.grounded {
            self.animation(context, "dust", pixels(view.me.pos) - point(0.0, 5.0), 1.0, 0.0);
        }
        if matches!(view.phase, Phase::Countdown(_)) {
            self.counted_s = now_s;
        }
        self.me = view.me;
        for cue in &view.cues {
            self.take(context, *cue);
        }
    }

    fn take(&mut self, context: &Context, cue: Cue) {
        let view = context.view;
        if let Cue::Fired { by: Some(by), .. } | Cue::Sniped { by, .. } | Cue::Acted(by, _) = cue
            && let Some(shot_s) = self.shot_s.get_mut(by)
        {
            *shot_s = self.now_s;
        }
        match cue {
            Cue::Sniped { by, at, .. } => {
                let other = view.heroes.iter().find(|(seat, _)| *seat == by).map(|(_, hero)| *hero);
                let shooter = if by == view.seat { Some(view.me) } else { other };
                let Some(hero) = shooter else { return };
                let (from, to) = (pixels(shoulder(hero.pos, hero.crouched)), pixels(at));
                self.add(Look::Beam(to), from + (to - from).clamp_length_max(MUZZLE_PX), 0.0, 0.25);
            }
            Cue::Impact { by, missile, at, impact } => {
                if by == Some(view.seat) && impact.is_hit() {
                    self.hit_s = self.now_s;
                }
                self.impact(context, missile, pixels(at), impact);
            }
            Cue::Hurt(seat) if seat == view.seat => self.hurt_s = self.now_s,
            Cue::Discarded(act) => self.discarded_s[act as usize] = self.now_s,
            Cue::Died(_, feet) => self.explode(context, pixels(feet) - point(0.0, 14.0), CYAN, 0.0),
            Cue::Destroyed { at, boss: false } => {
                self.kill = Some(Kill { place: at, at_s: self.now_s, took_s: self.now_s - self.arrived_s });
                self.explode(context, pixels(at), DANGER, 0.0)
            }
            Cue::Destroyed { at, boss: true } => {
                for blast in 0..26 {
                    let offset = point(self.between(-80.0, 80.0), self.between(-100.0, 100.0));
                    let delay_s = f64::from((blast - 5).max(0)) * 0.06;
                    self.animation(context, "explosion", pixels(at) + offset, 2.0, delay_s);
                    self.scatter(pixels(at) + offset, 8, DANGER, delay_s);
                }
            }
            Cue::Fixup(fixup) if pixels(fixup.to - fixup.from).length() >= NOTABLE_FIXUP_PX => {
                let chest = point(0.0, -16.0);
                self.add(Look::Fixup(pixels(fixup.to) + chest), pixels(fixup.from) + chest, 0.0, 0.9);
            }
            _ => {}
        }
    }

    fn impact(&mut self, context: &Context, missile: Missile, at: Point, impact: Impact) {
        let blast_px = match missile {
            Missile::Weapon(weapon) => length_px(context.art.content.weapons[usize::from(weapon)].blast),
            Missile::Fast | Missile::Slow => 0.0,
        };
        if blast_px > 0.0 {
            self.animation(context, "explosion", at, (blast_px / 22.0).round().max(1.0), 0.0);
            self.add(Look::Shock(blast_px), at, 0.0, 0.22);
            self.scatter(at, 12, GOLD, 0.0);
            return;
        }
        let (chips, colour, scale) = match impact {
            Impact::Nothing => return,
            Impact::Wall => (2, DIM, 1.0),
            Impact::Body => (3, GOLD, 1.0),
            Impact::WeakPoint => (7, WHITE, 2.0),
        };
        self.animation(context, "spark", at, scale, 0.0);
        self.scatter(at, chips, colour, 0.0);
    }

    fn explode(&mut self, context: &Context, at: Point, colour: Color, delay_s: f64) {
        self.animation(context, "explosion", at, 1.0, delay_s);
        self.scatter(at, 12, colour, delay_s);
    }

    fn animation(&mut self, context: &Context, name: &str, at: Point, scale: f32, delay_s: f64) {
        let sprite = context.art.named(name);
        self.add(Look::Sprite(sprite, scale), at, delay_s, context.art.length_s(sprite).min(2.0));
    }

    fn scatter(&mut self, at: Point, chips: usize, colour: Color, delay_s: f64) {
        for _ in 0..chips {
            let thrown = Point::from_angle(self.between(0.0, TAU)) * self.between(30.0, 130.0);
            let life_s = self.between(0.25, 0.6).into();
            self.add(Look::Debris(thrown - point(0.0, 60.0), colour), at, delay_s, life_s);
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.chance.between(0, 1000) as f32 / 1000.0
    }

    fn add(&mut self, look: Look, at: Point, delay_s: f64, life_s: f64) {
        if self.particles.len() < MAX_PARTICLES && life_s > 0.0 {
            self.particles.push(Particle { look, at, born_s: self.now_s + delay_s, life_s });
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, context: &Context) {
        let camera = pixels(context.view.camera);
        for particle in self.particles.iter().filter(|particle| particle.born_s <= context.time_s) {
            let at = particle.at - camera;
            let age_s = context.time_s - particle.born_s;
            let left = 1.0 - (age_s / particle.life_s) as f32;
            match particle.look {
                Look::Sprite(sprite, scale) => {
                    canvas.sprite(
                        context.art,
                        sprite,
                        at,
                        Pose { scale, ..context.art.animated(sprite, age_s) },
                    );
                }
                Look::Debris(thrown, colour) => {
                    let age_s = age_s as f32;
                    let at = at + (thrown + point(0.0, DEBRIS_FALL_PX_S2 * age_s / 2.0)) * age_s;
                    canvas.fill(Area::new(at.x, at.y, 2.0, 2.0), colour.with_alpha((2.0 * left).min(1.0)));
                }
                Look::Shock(radius) => {
                    canvas.ring(at, radius * (1.0 - left * left), 2.0, GOLD.with_alpha(left))
                }
                Look::Beam(to) => {
                    let colours = [GOLD.with_alpha(left * 0.5), WHITE.with_alpha(left)];
                    canvas.streak(at, to - camera, 0.5 + 2.0 * left, colours);
                }
                Look::Fixup(to) => {
                    let to = to - camera;
                    let colour = GOLD.with_alpha((2.0 * left).min(1.0));
                    canvas.ring(at, 4.0, 1.5, colour);
                    canvas.line(at, to - (to - at).clamp_length_max(6.0), 1.5, colour);
                    canvas.arrow(to, to - at, 7.0, colour);
                    let style = Style::new(9.0).bold().centred().outlined().tinted(colour);
                    let words = canvas.phrase("hud.snap_back", &[("px", &at.distance(to).round())]);
                    canvas.text(&words, at.midpoint(to) - point(0.0, 34.0 + 16.0 * (1.0 - left)), style);
                }
            }
        }
    }
}
