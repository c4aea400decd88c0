//! Makes an observation from a view. A view holds a little that the window does not draw, such as true velocities and the place of a
//! partner who is out of sight, and that is left out here.

use snapback_shared::client::view::{Phase, View};
use snapback_shared::content::Content;
use snapback_shared::content::level::{FULL_PROGRESS, Goal};
use snapback_shared::physics::VIEW;
use snapback_shared::physics::geometry::{Rect, UNITS, Vec2};
use snapback_shared::physics::map::{Cell, Map, TILE, Tile, cell_of, centre_of};
use snapback_shared::physics::movement::hit_box;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::hero::FULL_HEALTH;
use snapback_shared::sim::mode::Rules;
use snapback_shared::time::{Micros, SECOND, TICK_HZ};

use super::observation::{Body, Cells, Enemy, Hero, Observation, Shot, Status, TILE_GRID};

const NOT_SHOWN: f32 = -1.0;
/// The window points toward a partner who is out of sight only if there are no more than this.
const MOST_POINTED_AT: usize = 4;

/// Tells one thing from all others, from frame to frame. A hero's next life is another thing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Thing {
    Hero { seat: u8, life: u32 },
    Ghost,
    Enemy(u32),
    Shot(u32),
}

fn pixels(units: i32) -> f32 {
    units as f32 / UNITS as f32
}

/// The nearest point of the window to one of the world, from the window's corner.
fn at_edge(view: &View, point: Vec2) -> Vec2 {
    let offset = point - view.camera;
    Vec2::new(offset.x.clamp(0, VIEW.x), offset.y.clamp(0, VIEW.y))
}

/// Judges velocities as an eye would, by where things were in the frame before.
#[derive(Default)]
struct Motion {
    before: Vec<(Thing, Vec2)>,
    now: Vec<(Thing, Vec2)>,
    last_frame: Micros,
    frames_a_second: f32,
}

impl Motion {
    fn begin_frame(&mut self, now: Micros) {
        std::mem::swap(&mut self.before, &mut self.now);
        self.now.clear();
        self.frames_a_second = SECOND as f32 / (now - self.last_frame).max(1) as f32;
        self.last_frame = now;
    }

    fn body(&mut self, thing: Thing, rect: Rect, view: &View) -> Body {
        self.now.push((thing, rect.centre));
        let before = self.before.iter().find(|(known, _)| *known == thing);
        let moved = before.map_or(Vec2::ZERO, |&(_, then)| rect.centre - then);
        let place = rect.centre - view.camera;
        Body {
            present: 1.0,
            x: pixels(place.x),
            y: pixels(place.y),
            vx: pixels(moved.x) * self.frames_a_second,
            vy: pixels(moved.y) * self.frames_a_second,
            half_width: pixels(rect.half.x),
            half_height: pixels(rect.half.y),
        }
    }
}

/// Fills a table with those of `rows` that are nearest to a point of the window, and empties `rows`.
fn fill<R: Cells>(table: &mut [f32], rows: &mut Vec<(Body, R)>, near: Vec2) {
    let distance = |body: &Body| (body.x - pixels(near.x)).powi(2) + (body.y - pixels(near.y)).powi(2);
    rows.sort_by(|(a, _), (b, _)| distance(a).total_cmp(&distance(b)));
    table.fill(0.0);
    for (cells, (body, rest)) in
        table.chunks_exact_mut(Body::COLUMNS.len() + R::COLUMNS.len()).zip(rows.drain(..))
    {
        body.write(cells);
        rest.write(&mut cells[Body::COLUMNS.len()..]);
    }
}

fn hero_cells(hero: &HeroState, shows_health: bool) -> Hero {
    Hero {
        health: if shows_health { hero.health as f32 / FULL_HEALTH as f32 } else { NOT_SHOWN },
        grounded: hero.grounded.into(),
        shielded: hero.shielded.into(),
        weapon: f32::from(hero.weapon + 1),
        ..Hero::default()
    }
}

fn status(view: &View, content: &Content) -> Status {
    let shown = |count: Option<u32>| count.map_or(NOT_SHOWN, |count| count as f32);
    let slot = usize::from(view.me.weapon);
    let gate = match &content.levels[view.level].goal {
        Goal::Laps { gates, .. } => Some(at_edge(view, gates[view.me.score as usize % gates.len()])),
        _ => None,
    };
    let [can_punch, can_handshake, can_rps, can_wave] =
        view.scoresheet.map_or([false; 4], |sheet| sheet.possible).map(f32::from);
    Status {
        playing: (view.phase == Phase::Playing).into(),
        time_left_s: view.time_left.div_ceil(TICK_HZ) as f32,
        progress: view.progress as f32 / FULL_PROGRESS as f32,
        camera_x: pixels(view.camera.x),
        camera_y: pixels(view.camera.y),
        aim_x: pixels(view.aim.x - view.camera.x),
        aim_y: pixels(view.aim.y - view.camera.y),
        scoped: view.scoped.into(),
        kills: view.kills as f32,
        score: view.me.score as f32,
        rival_score: shown(view.rival_score),
        lives: shown(view.lives),
        clip: view.arms.clips[slot] as f32,
        reserve: view.arms.reserves[slot] as f32,
        reloading: (view.arms.reloading > 0).into(),
        boss_health: view.boss.map_or(NOT_SHOWN, |boss| boss.health as f32 / boss.full_health as f32),
        ping_ms: shown(view.ping_ms),
        gate_x: gate.map_or(NOT_SHOWN, |gate| pixels(gate.x)),
        gate_y: gate.map_or(NOT_SHOWN, |gate| pixels(gate.y)),
        can_punch,
        can_handshake,
        can_rps,
        can_wave,
    }
}

/// For one round.
#[derive(Default)]
pub(super) struct Observer {
    pub observation: Observation,
    motion: Motion,
    /// The first cell of the tiles as they stand, unless a scope has darkened them.
    first_cell: Option<Cell>,
    /// Working space.
    heroes: Vec<(Body, Hero)>,
    enemies: Vec<(Body, Enemy)>,
    shots: Vec<(Body, Shot)>,
}

impl Observer {
    pub(super) fn observe(&mut self, now: Micros, view: &View, content: &Content) {
        let rules = view.mode(content).rules();
        let me = hit_box(view.me.pos, view.me.crouched);
        let near = me.centre - view.camera;
        self.motion.begin_frame(now);
        self.see_heroes(view, rules);
        self.see_enemies_and_shots(view, rules);
        self.see_tiles(view, &content.levels[view.level].map);
        let [status_row, hero, heroes, enemies, shots] = &mut self.observation.tables;
        status(view, content).write(status_row);
        fill(heroes, &mut self.heroes, near);
        fill(enemies, &mut self.enemies, near);
        fill(shots, &mut self.shots, near);
        if view.me.alive {
            let thing = Thing::Hero { seat: view.seat as u8, life: view.me.life };
            self.heroes.push((self.motion.body(thing, me, view), hero_cells(&view.me, true)));
        }
        fill(hero, &mut self.heroes, near);
    }

    fn see_heroes(&mut self, view: &View, rules: &Rules) {
        for (seat, hero) in view.heroes.iter().filter(|(_, hero)| hero.alive) {
            let rect = hit_box(hero.pos, hero.crouched);
            if view.shows(rect) {
                let body = self.motion.body(Thing::Hero { seat: *seat as u8, life: hero.life }, rect, view);
                self.heroes
                    .push((body, Hero { rival: rules.rivals.into(), ..hero_cells(hero, rules.partners) }));
            } else if rules.partners && !view.scoped && view.heroes.len() <= MOST_POINTED_AT {
                let edge = at_edge(view, rect.centre);
                let body = Body { present: 1.0, x: pixels(edge.x), y: pixels(edge.y), ..Body::default() };
                self.heroes.push((body, Hero { health: NOT_SHOWN, off_screen: 1.0, ..Hero::default() }));
            }
        }
        if let Some(ghost) = view.ghost.filter(|ghost| ghost.alive) {
            let rect = hit_box(ghost.pos, ghost.crouched);
            if view.shows(rect) {
                let cells = Hero { ghost: 1.0, ..hero_cells(&ghost, false) };
                self.heroes.push((self.motion.body(Thing::Ghost, rect, view), cells));
            }
        }
    }

    fn see_enemies_and_shots(&mut self, view: &View, rules: &Rules) {
        for (id, enemy) in &view.enemies {
            let cells = Enemy {
                health: enemy.health as f32 / enemy.full_health as f32,
                kind: enemy.kind as f32,
                boss: enemy.boss.into(),
                weak_point: enemy.part.is_some().into(),
                warning: enemy.warning.into(),
            };
            let rect = Rect { centre: enemy.pos, half: enemy.half };
            if view.shows(rect) {
                self.enemies.push((self.motion.body(Thing::Enemy(*id), rect, view), cells));
            }
        }
        for shot in &view.shots {
            let is_own = shot.by == Some(view.seat);
            let cells =
                Shot { hostile: (shot.by.is_none() || rules.rivals && !is_own).into(), own: is_own.into() };
            let rect = Rect { centre: shot.pos, half: Vec2::ZERO }.grown(shot.flight.radius);
            if view.shows(rect) {
                self.shots.push((self.motion.body(Thing::Shot(shot.id), rect, view), cells));
            }
        }
    }

    fn see_tiles(&mut self, view: &View, map: &Map) {
        let (left, top) = cell_of(view.camera);
        let first_cell = Some((left, top)).filter(|_| !view.scoped);
        if std::mem::replace(&mut self.first_cell, first_cell) == first_cell && !view.scoped {
            return;
        }
        for (row, tiles) in (top..).zip(self.observation.tiles.chunks_exact_mut(TILE_GRID[1])) {
            for (column, tile) in (left..).zip(tiles) {
                let square = || Rect { centre: centre_of((column, row)), half: Vec2::new(TILE, TILE) / 2 };
                *tile = match map.tile((column, row)) {
                    _ if view.scoped && !view.shows(square()) => 3,
                    Tile::Open => 0,
                    Tile::Solid => 1,
                    Tile::Platform => 2,
                };
            }
        }
    }
}
