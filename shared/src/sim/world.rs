//! One round's world, and the order of things in a tick.

use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arms::Arms;
use super::enemy::Enemy;
use super::event::Event;
use super::hero::{Hero, Vitality};
use super::ledger::{Cause, Ledger};
use super::mode::range::{Demand, Targets};
use super::mode::{Mode, Rules};
use super::shots::{HeroShot, Projectile, Victim};
use super::time_warp::{History, Target};
use super::waves::Waves;
use super::{EntityId, FIRST_ENEMY, Seat};
use crate::content::Content;
use crate::content::level::Level;
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::Vec2;
use crate::physics::map::cell_of_feet;
use crate::physics::movement::HEIGHT;
use crate::random::{Digest, Stream};
use crate::settings::Settings;
use crate::time::{TICK_HZ, Tick, ticks_in_ms};

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The goal was reached.
    Completed,
    /// The timer ran out.
    TimeUp,
    /// No hero had a life left.
    GameOver,
    /// It was cut short from outside the game.
    Interrupted,
}

impl Outcome {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::TimeUp => "time_up",
            Self::GameOver => "game_over",
            Self::Interrupted => "interrupted",
        }
    }
}

/// Where heroes respawn on the way to a boss.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Checkpoint {
    pub progress: i32,
    pub feet: Vec2,
}

/// Everything in play.
#[derive(Clone, Debug)]
pub struct World {
    /// What it is made of.
    pub content: Arc<Content>,
    /// The latest tick stepped.
    pub tick: Tick,
    /// How many ticks have been stepped.
    pub played: Tick,
    /// A hero for each seat.
    pub heroes: Vec<Hero>,
    /// Enemies by id, each followed by its weak points.
    pub enemies: Vec<Enemy>,
    /// The furthest that any hero has come, in thousandths.
    pub progress: i32,
    /// Whether the boss has appeared.
    pub boss_phase: bool,
    /// What happened in the latest tick.
    pub events: Vec<Event>,
    /// What has happened so far, for the record.
    pub ledger: Ledger,
    /// On the range, its targets.
    pub range: Targets,
    /// How it ended, once it has.
    pub outcome: Option<Outcome>,
    /// What enemies' health and damage are multiplied by.
    pub strength: i32,
    /// The track that the seats watch.
    pub track: Option<usize>,
    /// The hero that runs it.
    pub(super) runner: Option<Seat>,
    mode: Mode,
    pub(super) level: usize,
    pub(super) scale_pct: i32,
    pub(super) pace_pct: i32,
    pub(super) projectiles: Vec<Projectile>,
    pub(super) launched: u32,
    pub(super) latest_shot: Option<HeroShot>,
    /// It is so but for replays of formats 1 to 3.
    pub(crate) walls_protect_rivals: bool,
    pub(super) next_id: EntityId,
    pub(super) waves: Waves,
    pub(super) spread: Stream,
    pub(super) history: History,
    /// Working space for one shot's targets.
    pub(super) struck: Vec<Target>,
    pub(super) victims: Vec<Victim>,
    pub(super) duration: Tick,
    pub(super) checkpoint: Checkpoint,
}

impl World {
    /// A world for one or more seats. The same `wave_seed` gives the same waves.
    pub fn new(
        content: Arc<Content>,
        seats: &[Settings],
        wave_seed: u64,
        spread_seed: u64,
    ) -> Result<Self, String> {
        let round = seats.first().ok_or("a round needs a seat")?;
        let index = content.level_named(&round.level)?;
        let level = &content.levels[index];
        for settings in seats {
            content.admits_world(settings, seats.len())?;
        }
        Settings::check_netcodes(seats)?;
        let hero = |(seat, settings): (Seat, &Settings)| {
            let arms = Arms::new(content.loadout(settings)?, true, &content.weapons);
            Ok(Hero::new(level.start(seat), arms, settings.lives, settings.knockback))
        };
        let mut world = Self {
            tick: 0,
            played: 0,
            heroes: seats.iter().enumerate().map(hero).collect::<Result<_, String>>()?,
            enemies: Vec::with_capacity(64),
            progress: 0,
            boss_phase: false,
            events: Vec::with_capacity(64),
            ledger: Ledger::kept(),
            range: Targets::new(spread_seed),
            outcome: None,
            track: content.watched(round)?,
            strength: 1,
            mode: Mode::of(round, &content),
            runner: None,
            level: index,
            scale_pct: 100,
            pace_pct: round.enemy_pace_pct as i32,
            projectiles: Vec::with_capacity(128),
            launched: 0,
            latest_shot: None,
            walls_protect_rivals: true,
            next_id: FIRST_ENEMY,
            waves: Waves::new(wave_seed),
            spread: Stream::new(spread_seed, "spread", 0),
            history: History::new(0),
            struck: Vec::with_capacity(16),
            victims: Vec::new(),
            duration: round.duration_s * TICK_HZ,
            checkpoint: Checkpoint { progress: 0, feet: level.start(0) },
            content,
        };
        for (seat, settings) in seats.iter().enumerate() {
            world.retune(seat, settings);
        }
        (world.rules().set_up)(&mut world, seats);
        Ok(world)
    }

    /// Takes over those of a seat's settings that can change during play.
    pub fn retune(&mut self, seat: Seat, settings: &Settings) {
        self.heroes[seat].knockback = settings.knockback;
        self.heroes[seat].hitscan = settings.hitscan;
        self.range.demand = Demand::of(settings);
        self.scale_pct = settings.target_scale_pct as i32;
        self.history.depth = self.history.depth.max(ticks_in_ms(settings.time_warp_ms));
    }

    /// A copy of its state, which writes no ledger. That is what is rolled back, or run ahead.
    pub fn without_ledger(&mut self) -> Self {
        let ledger = std::mem::take(&mut self.ledger);
        let copy = self.clone();
        self.ledger = ledger;
        copy
    }

    /// Takes `hitscan` from heroes that have just respawned, as the rules of replay formats 1 and 2 did.
    pub(crate) fn drop_hitscan_of_respawned(&mut self) {
        for hero in self.heroes.iter_mut().filter(|hero| hero.life > 0 && hero.age == 0) {
            hero.hitscan = false;
        }
    }

    /// The level.
    pub fn level(&self) -> &Level {
        &self.content.levels[self.level]
    }

    /// The rules of its mode.
    pub fn rules(&self) -> &'static Rules {
        self.mode.rules()
    }

    /// In a clip, the hero that is watched.
    pub fn runner(&self) -> Option<Seat> {
        self.runner
    }

    /// The enemy with this id.
    pub fn enemy(&self, id: EntityId) -> Option<&Enemy> {
        self.enemies.binary_search_by_key(&id, |enemy| enemy.id).ok().map(|index| &self.enemies[index])
    }

    /// Plays `tick`, the one after the last, with a command for each seat.
    pub fn step(&mut self, tick: Tick, commands: &[Command]) {
        self.tick = tick;
        self.played += 1;
        self.events.clear();
        let rules = self.rules();
        (rules.before_moves)(self, commands);
        for (seat, command) in commands.iter().enumerate() {
            self.move_hero(seat, command);
        }
        self.move_enemies();
        self.bring_waves();
        (rules.bring_enemies)(self);
        self.remember_targets();
        for (seat, command) in commands.iter().enumerate() {
            // A hero that respawned in this tick has not yet been given a command.
            if rules.weapons && self.heroes[seat].alive() && self.heroes[seat].age > 0 {
                self.use_weapons(seat, command);
            }
        }
        self.enemies_attack();
        self.fly_projectiles();
        self.enemies_touch_heroes();
        self.outcome = self.judge();
        self.clear_the_dead();
    }

    pub(super) fn move_hero(&mut self, seat: Seat, command: &Command) {
        let level = &self.content.levels[self.level];
        let hero = &mut self.heroes[seat];
        match hero.vitality {
            Vitality::Alive => {
                let still = Command { held: Buttons::NONE, pressed: Buttons::NONE, ..*command };
                let command = if hero.actor.pass() { &still } else { command };
                hero.advance(command, &level.map);
            }
            Vitality::Respawning(0 | 1) => {
                let feet = (self.rules().respawn_at)(self, seat);
                return self.heroes[seat].respawn(feet);
            }
            Vitality::Respawning(left) => {
                hero.vitality = Vitality::Respawning(left - 1);
                return hero.arms.switch(command);
            }
            Vitality::Out | Vitality::Watching => return,
        }
        if hero.body.pos.y - HEIGHT > level.map.size().y {
            self.kill_hero(seat, Cause::Fall);
        } else {
            (self.rules().after_move)(self, seat);
        }
    }

    fn judge(&mut self) -> Option<Outcome> {
        if (self.rules().completed)(self) {
            Some(Outcome::Completed)
        } else if self.heroes.iter().all(|hero| hero.vitality == Vitality::Out) {
            Some(Outcome::GameOver)
        } else {
            (self.played >= self.duration).then_some(Outcome::TimeUp)
        }
    }

    /// Whether a seat has won or drawn, where seats compete: by reaching the goal, or in a free-for-all by the most kills.
    pub fn won(&self, seat: Seat) -> Option<bool> {
        self.rules().won.map(|won| won(self, seat))
    }

    /// The feet of the living hero who is furthest along.
    pub(super) fn leader(&self) -> Vec2 {
        let living = self.heroes.iter().filter(|hero| hero.alive()).map(|hero| hero.body.pos);
        let furthest = living.max_by_key(|&feet| self.level().progress_in(cell_of_feet(feet)));
        furthest.unwrap_or(self.checkpoint.feet)
    }

    /// A digest of all that the ticks to come follow from, by which clients that run the world are held to the server's.
    pub fn state_checksum(&self) -> u64 {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            content: _,
            events: _,
            ledger: _,
            struck: _,
            mode: _,
            tick,
            played,
            heroes,
            enemies,
            progress,
            boss_phase,
            range,
            outcome,
            strength,
            track,
            runner,
            level,
            scale_pct,
            pace_pct,
            projectiles,
            launched,
            latest_shot,
            walls_protect_rivals,
            next_id,
            waves,
            spread,
            history,
            victims,
            duration,
            checkpoint,
        } = self;
        let mut digest = Digest::default();
        (tick, played, heroes, enemies, progress, boss_phase, range, outcome, strength, track)
            .hash(&mut digest);
        (runner, level, scale_pct, pace_pct, projectiles, launched, latest_shot, walls_protect_rivals)
            .hash(&mut digest);
        (next_id, waves, spread, history, victims, duration, checkpoint).hash(&mut digest);
        digest.value()
    }

    /// The digest that records and replays hold, which must never change. It is of what can be seen of the state.
    pub fn checksum(&self) -> u64 {
        let mut digest = Digest::default().with(self.played.into()).with(self.launched.into());
        let mut add = |a: i32, b: i32| digest = digest.with(u64::from(a as u32) << 32 | u64::from(b as u32));
        for hero in &self.heroes {
            add(hero.body.pos.x, hero.body.pos.y);
            add(hero.body.vel.x, hero.body.vel.y);
            add(hero.health, hero.life as i32);
            add(hero.arms.clips[usize::from(hero.arms.weapon)], hero.arms.recoil);
        }
        for enemy in &self.enemies {
            add(enemy.rect.centre.x, enemy.rect.centre.y);
            add(enemy.id as i32, enemy.health);
        }
        for projectile in &self.projectiles {
            add(projectile.flight.angle, projectile.flight.origin.x);
        }
        digest.value()
    }
}
