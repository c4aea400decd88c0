//! Builds the view for one frame, and logs what it shows.

use super::aim_assist::assist;
use super::interpolation::row_at;
use super::replica::Track;
use super::round::{Round, Seen};
use super::view::{Phase, View};
use crate::content::Content;
use crate::content::level::Goal;
use crate::content::map::{Tile, cell_of};
use crate::protocol::rows::{ENTITIES, EnemyState, HeroState, Own, Row, RowId, is_hero, position};
use crate::settings::Prediction;
use crate::sim::command::Buttons;
use crate::sim::geometry::{Rect, TURN, Vec2, px};
use crate::sim::movement::{Body, hit_box, shoulder};
use crate::sim::{FIRST_ENEMY, Seat};
use crate::time::{MOMENTS, MS, Micros, Moment, TICK_HZ, Tick, moment_at, moment_of};
use crate::updates::converged;

/// Sprites and trails reach this far beyond hit boxes, so things are kept in view for that much longer.
const OVERHANG: i32 = px(16);

impl View {
    /// Replaces the heroes, the enemies and the boss with those of `rows`.
    pub fn populate(&mut self, rows: impl Iterator<Item = (RowId, Row)>, content: &Content) {
        self.heroes.clear();
        self.enemies.clear();
        for (id, row) in rows.filter_map(|(id, row)| Some((id.checked_sub(ENTITIES)?, row))) {
            if id < FIRST_ENEMY {
                self.heroes.push((id as Seat, HeroState::from_row(&row, content.weapons.len())));
            } else {
                self.enemies.extend(EnemyState::from_row(&row, content).map(|enemy| (id, enemy)));
            }
        }
        self.boss = self.enemies.iter().map(|(_, enemy)| *enemy).find(|enemy| enemy.boss);
    }

    /// The hero that the camera follows: the player's own or, in a clip, the runner.
    pub fn followed(&self) -> &HeroState {
        self.heroes.last().filter(|_| self.watching).map_or(&self.me, |(_, runner)| runner)
    }

    fn nearest_threat(&self) -> Option<i32> {
        let me = hit_box(self.me.pos, self.me.crouched).centre;
        let enemies =
            self.enemies.iter().map(|(_, enemy)| Rect { centre: enemy.pos, half: enemy.half }.gap_to(me));
        let bullets = self.shots.iter().filter(|shot| shot.by.is_none()).map(|shot| shot.pos - me);
        enemies.chain(bullets).min_by_key(|gap| gap.length_squared()).map(Vec2::length)
    }
}

impl Round {
    /// Fills `view` for a frame drawn at `now`. Returns false until the server has told of the hero.
    pub(super) fn view(&mut self, now: Micros, view: &mut View) -> bool {
        self.frames.0 += 1;
        self.log.pace(self.clock.elapsed(now), self.settings.fps);
        self.catch_up_hands(now);
        let (Some(own), Some((reflected, body))) =
            (self.confirmed.map(|c| c.own), self.predict(|predictor, scene| predictor.drawn(now, scene)))
        else {
            return false;
        };
        (view.level, view.seat, view.progress) = (self.level, self.seat, self.status.progress);
        (view.watching, view.reference) = (self.settings.watch != "none", self.settings.reference);
        self.show_clock(view);
        self.show_others(now, view);
        self.show_hero(now, &own, &body, view);
        let window = View { camera: view.camera, aim: view.aim, scoped: view.scoped, ..View::default() };
        view.enemies
            .retain(|(_, enemy)| window.shows(Rect { centre: enemy.pos, half: enemy.half }.grown(OVERHANG)));
        view.shots.retain(|shot| window.shows(Rect { centre: shot.pos, half: Vec2::ZERO }.grown(OVERHANG)));
        self.show_goal(view, &window);
        self.seen.threat =
            (self.settings.prediction == Prediction::Adaptive).then(|| view.nearest_threat()).flatten();
        if view.phase == Phase::Playing {
            self.log_frame(now, reflected, view);
        }
        view.fps = self.settings.fps;
        view.ghost = self.settings.show_ghost.then_some(own.hero);
        view.ping_ms = self
            .settings
            .show_ping
            .then(|| ((self.round_trip + MS / 2) / MS) as u32 + self.settings.ping_offset_ms);
        view.patch = self.settings.response_patch.then_some(self.patch);
        true
    }

    /// The countdown and the timer follow the inputs' ticks, so that "go" is when controls begin to count.
    fn show_clock(&self, view: &mut View) {
        let tick = self.timeline.latest;
        let start = self.status.start.unwrap_or((self.settings.countdown_s * TICK_HZ).max(tick + 1));
        view.time_left = (self.settings.duration_s * TICK_HZ).saturating_sub(tick.saturating_sub(start));
        view.phase = match self.summary {
            Some(_) => Phase::Over,
            None if tick >= start => Phase::Playing,
            None => Phase::Countdown(
                (start - tick)
                    .div_ceil(TICK_HZ)
                    .min((self.settings.countdown_s.saturating_sub(tick / TICK_HZ)).max(1)),
            ),
        };
    }

    fn show_others(&mut self, now: Micros, view: &mut View) {
        self.playout.advance(now, self.replica.tick, moment_at(self.clock.elapsed(now)), &self.settings);
        let (shown, carry) =
            (self.playout.shown, moment_at(Micros::from(self.settings.extrapolation_ms) * MS));
        self.replica.forget_gone((shown / MOMENTS) as Tick);
        let present =
            self.replica.tracks.iter().filter(|track| {
                track.id >= ENTITIES && track.gone.is_none_or(|gone| shown < moment_of(gone))
            });
        view.populate(
            present.filter_map(|track| Some((track.id, self.drawn_row(track, shown, carry)?))),
            &self.content,
        );
        self.happenings.release(if self.summary.is_some() { Moment::MAX } else { shown });
        self.happenings.take_cues(&mut view.cues);
        view.shots.clear();
        if self.summary.is_none() {
            let map = &self.content.levels[self.level].map;
            view.shots.extend(
                self.happenings
                    .shots(shown)
                    .filter(|shot| carry == 0 || map.tile(cell_of(shot.pos)) != Tile::Solid),
            );
            view.shots.extend(self.happenings.concealer.tracers(self.timeline.latest, self.seat));
        }
    }

    /// Another hero's or an enemy's row as it is to be drawn.
    fn drawn_row(&self, track: &Track, shown: Moment, carry: Moment) -> Option<Row> {
        let (settings, level) = (&self.settings, &self.content.levels[self.level]);
        if settings.updates.modelled() {
            return converged(
                track,
                shown,
                moment_at(Micros::from(settings.converge_ms) * MS),
                &level.strategies,
            );
        }
        let mut row = row_at(track, shown, settings.interpolation_curve, carry)?;
        let last = position(&track.latest().row);
        if is_hero(track.id) && shown > moment_of(track.latest().tick) && row[1] > last.y {
            // Carried forward, a falling hero still lands.
            row[1] = last.y
                + Body::standing(Vec2::new(position(&row).x, last.y))
                    .clearance(&level.map, (row[1] - last.y).min(px(1024)));
        }
        Some(row)
    }

    /// Adds what the level's goal shows, and hides rivals who are out of sight.
    fn show_goal(&mut self, view: &mut View, window: &View) {
        let level = &self.content.levels[self.level];
        if level.goal == Goal::FreeForAll && !view.watching {
            view.heroes.retain(|(_, hero)| window.shows(hit_box(hero.pos, hero.crouched).grown(OVERHANG)));
        }
        if let Some((_, runner)) = view.heroes.last_mut().filter(|_| view.watching) {
            // No update is spent on a turn, so under every policy the runner faces the way that it is drawn to go.
            self.runs_left = if runner.vel.x == 0 { self.runs_left } else { runner.vel.x < 0 };
            runner.aim = if self.runs_left { TURN / 2 } else { 0 };
        }
        view.scoresheet = self.hands.unarmed.then(|| {
            self.acting.others.clear();
            self.acting
                .others
                .extend(view.heroes.iter().filter(|(_, hero)| hero.alive).map(|(_, hero)| hero.pos));
            (view.me.acting, view.me.score) =
                (self.acting.actor.doing.map(|(act, _)| act), self.acting.actor.score());
            self.acting.scoresheet(view.me.pos, &level.map)
        });
    }

    fn show_hero(&mut self, now: Micros, own: &Own, body: &Body, view: &mut View) {
        let weapon = if self.settings.prediction == Prediction::Off {
            own.arms.weapon
        } else {
            self.hands.weapon(own)
        };
        view.me = HeroState {
            pos: body.pos,
            vel: body.vel,
            grounded: body.grounded,
            crouched: body.crouched,
            weapon,
            ..own.hero
        };
        (view.arms, view.lives, view.kills) = (own.arms, own.lives, own.kills);
        if weapon != own.arms.weapon {
            (view.arms.weapon, view.arms.reloading, view.arms.recoil) = (weapon, 0, 0);
        }
        view.camera =
            self.camera.follow(now, view.followed(), view.boss.as_ref(), &self.content.levels[self.level]);
        let pointed = view.camera + self.hands.pointer;
        view.aim = assist(pointed, self.settings.aim_assist_pct, view.enemies.iter().map(|(_, enemy)| enemy));
        view.me.aim = (view.aim - shoulder(body.pos, body.crouched)).angle();
        let has_scope = self.content.weapons[usize::from(weapon)].scope;
        view.scoped = has_scope
            && own.hero.alive
            && view.phase == Phase::Playing
            && self.hands.held.has(Buttons::SCOPE);
        self.seen = Seen { camera: view.camera, pull: view.aim - pointed, ..self.seen };
    }

    fn log_frame(&mut self, now: Micros, reflected: Tick, view: &View) {
        self.log.frame(self.clock.elapsed(now), self.playout.shown, reflected, view);
        let mut responded = false;
        while let Some(movement) = self.hands.answered(reflected) {
            self.log.response(now, movement);
            responded = true;
        }
        self.patch ^= responded;
    }
}
