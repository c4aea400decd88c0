//! The boundary between a client and its player, whether a window or a bot: a view out, and controls in.

use crate::content::Content;
use crate::physics::VIEW;
use crate::physics::command::Buttons;
use crate::physics::geometry::{Rect, Vec2, px};
use crate::physics::map::Map;
use crate::protocol::draw_log::Fixup;
use crate::protocol::message::Interval;
use crate::protocol::rows::{ENTITIES, EnemyState, HeroState, Row, RowId};
use crate::settings::Sight;
use crate::sim::arms::Arms;
use crate::sim::event::Impact;
use crate::sim::flight::{Flight, Missile};
use crate::sim::interaction::Act;
use crate::sim::mode::{Mode, Rules};
use crate::sim::sight::see_each_other;
use crate::sim::{EntityId, FIRST_ENEMY, Seat};
use crate::time::{Micros, Moment, SECOND, Tick};

/// The radius of what a scope shows. All else is dark.
pub const SCOPE_RADIUS: i32 = px(84);

/// A choice of weapon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Select {
    /// This one of the content's weapons or, in the interaction game, this one of [`Act::ALL`].
    Weapon(u8),
    /// The next in the loadout.
    Next,
    /// The one before.
    Previous,
}

/// What a player is doing, as of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Buttons that are down.
    pub held: Buttons,
    /// Buttons that went down since the last frame, even if they are up again.
    pub pressed: Buttons,
    /// A choice of weapon made since the last frame.
    pub select: Option<Select>,
    /// The mouse, in units from the view's top left corner.
    pub pointer: Vec2,
}

/// Where a round stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The countdown, with the whole seconds left. It holds at 1 until every seat has settled.
    Countdown(u32),
    /// Controls count.
    #[default]
    Playing,
    /// It has ended, and the view stands still.
    Over,
}

/// A projectile in flight.
#[derive(Clone, Copy, Debug)]
pub struct ShotView {
    /// Tells it from others, from frame to frame.
    pub id: u32,
    /// Who fired it; `None` for an enemy.
    pub by: Option<Seat>,
    /// Its path, from which to draw its trail.
    pub flight: Flight,
    /// How far along that it is.
    pub age: Moment,
    /// Where it is.
    pub pos: Vec2,
}

/// Something to flash or sound, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A projectile left this place.
    Fired {
        /// Who fired it; `None` for an enemy.
        by: Option<Seat>,
        /// What.
        missile: Missile,
        /// From where.
        at: Vec2,
    },
    /// A hero fired through the scope. What it met is a cue of its own.
    Sniped {
        /// The hero.
        by: Seat,
        /// The weapon.
        weapon: u8,
        /// The point under the reticle.
        at: Vec2,
    },
    /// A shot ended.
    Impact {
        /// Who fired it; `None` for an enemy.
        by: Option<Seat>,
        /// What.
        missile: Missile,
        /// Where.
        at: Vec2,
        /// What it met.
        impact: Impact,
    },
    /// A hero began an action. The player's own is cued at once.
    Acted(Seat, Act),
    /// The server discarded an action of the player's, and the score has been corrected.
    Discarded(Act),
    /// This hero took damage.
    Hurt(Seat),
    /// This hero died, with its feet here.
    Died(Seat, Vec2),
    /// An enemy or a weak point was destroyed.
    Destroyed {
        /// Its centre.
        at: Vec2,
        /// Whether it was the boss.
        boss: bool,
    },
    /// The player's own hero was corrected. Only the playground is told.
    Fixup(Fixup),
}

/// The player's standing in the interaction game, by [`Act::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scoresheet {
    /// The score of each action, counting attempts that are on their way.
    pub scores: [u32; 4],
    /// Which actions can be done now.
    pub possible: [bool; 4],
    /// How much further the hero must go from where it last acted.
    pub to_go: i32,
}

/// All that one frame shows. Enemies and shots that the window or the scope hides are not in it.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Which of the content's levels.
    pub level: usize,
    /// Where the round stands.
    pub phase: Phase,
    /// Ticks of play left.
    pub time_left: Tick,
    /// The heroes' progress, in thousandths.
    pub progress: i32,
    /// The point of the world at the view's top left corner.
    pub camera: Vec2,
    /// The point of the world aimed at, where the reticle goes.
    pub aim: Vec2,
    /// Whether the player is looking through a scope.
    pub scoped: bool,
    /// The player's seat.
    pub seat: Seat,
    /// The player's hero.
    pub me: HeroState,
    /// Its weapons.
    pub arms: Arms,
    /// Its lives left, if they are limited.
    pub lives: Option<u32>,
    /// Its kills.
    pub kills: u32,
    /// The other heroes. Unless they are rivals, one who is out of sight is still listed, since the window
    /// points toward them.
    pub heroes: Vec<(Seat, HeroState)>,
    /// Enemies, each followed by its weak points.
    pub enemies: Vec<(EntityId, EnemyState)>,
    /// The boss, wherever it is, for its health bar.
    pub boss: Option<EnemyState>,
    /// Projectiles.
    pub shots: Vec<ShotView>,
    /// What has happened since the last view.
    pub cues: Vec<Cue>,
    /// The hero as last received, if that is to be shown.
    pub ghost: Option<HeroState>,
    /// The round trip, if that is to be shown.
    pub ping_ms: Option<u32>,
    /// The corner patch's state, if that is to be shown. It flips in each view that responds to a movement.
    pub patch: Option<bool>,
    /// Whether the round is a clip, in which the player has no hero and watches another.
    pub watching: bool,
    /// That hero.
    pub runner: Option<Seat>,
    /// Whether the player is to be told that this round is the perfect reference.
    pub reference: bool,
    /// The standing in the interaction game, if that is the level's goal.
    pub scoresheet: Option<Scoresheet>,
    /// A cap on frames a second, or 0.
    pub fps: u32,
    /// How long this frame lasts, where the plan has frames vary.
    pub frame_time: Option<Micros>,
    /// How long its sounds are held back.
    pub audio_delay: Micros,
    /// In a stream, whether no new frame has come, so that the picture stands still.
    pub repeats: bool,
    /// Whether rivals are shown only with a clear line to them.
    pub line_of_sight: bool,
    /// The best score among the rivals, in sight or not.
    pub rival_score: Option<u32>,
    /// How long this frame is to stay on screen, if a script holds it.
    pub freeze: Micros,
    /// Whether shots land at once where they are aimed.
    pub hitscan: bool,
    /// Whether scores and times may be shown.
    pub results: bool,
    /// In a threshold trial, which interval this is. Outside of `Phase::Playing` nothing of the world is to be drawn,
    /// and there is no timer.
    pub interval: Option<Interval>,
}

impl View {
    /// Replaces the heroes, the enemies and the boss with those of `rows`.
    pub fn populate(&mut self, rows: impl Iterator<Item = (RowId, Row)>, content: &Content) {
        self.clear_bodies();
        for (id, row) in rows.filter(|(id, _)| *id >= ENTITIES) {
            self.add_body(id, &row, content);
        }
        self.find_boss();
    }

    pub(super) fn clear_bodies(&mut self) {
        self.heroes.clear();
        self.enemies.clear();
    }

    /// Adds the hero or the enemy of an entity's row.
    #[inline]
    pub(super) fn add_body(&mut self, id: RowId, row: &Row, content: &Content) {
        let id = id - ENTITIES;
        if id < FIRST_ENEMY {
            self.heroes.push((id as Seat, HeroState::from_row(row, content.weapons.len())));
        } else if let Some(enemy) = EnemyState::from_row(row, content) {
            self.enemies.push((id, enemy));
        }
    }

    /// Takes the boss from among the enemies.
    pub(super) fn find_boss(&mut self) {
        self.boss = self.enemies.iter().map(|(_, enemy)| *enemy).find(|enemy| enemy.boss);
    }

    /// Notes the rivals' best score, and drops those whom `sight` hides.
    pub(super) fn limit_to_sight(&mut self, rules: &Rules, sight: Sight, map: &Map) {
        self.rival_score = self.heroes.iter().map(|(_, rival)| rival.score).max().filter(|_| rules.rivals);
        self.line_of_sight = rules.rivals && sight == Sight::Line;
        if self.line_of_sight {
            let me = (self.me.pos, self.me.crouched);
            self.heroes.retain(|(_, rival)| see_each_other(map, me, (rival.pos, rival.crouched)));
        }
    }

    /// The time from this frame to the next, unless that follows the display.
    pub fn period(&self) -> Option<Micros> {
        self.frame_time.or(SECOND.checked_div(self.fps.into()))
    }

    /// The hero that the camera follows: the player's own or, in a clip, the runner.
    pub fn followed(&self) -> &HeroState {
        let runner = self.heroes.iter().find(|(seat, _)| Some(*seat) == self.runner);
        runner.map_or(&self.me, |(_, runner)| runner)
    }

    /// The round's mode.
    pub fn mode(&self, content: &Content) -> Mode {
        Mode::new(&content.levels[self.level].goal, self.watching)
    }

    /// The part of the world that the window covers.
    pub fn window(&self) -> Rect {
        Rect { centre: self.camera + VIEW / 2, half: VIEW / 2 }
    }

    /// Whether any part of something is in sight.
    pub fn shows(&self, rect: Rect) -> bool {
        self.window().overlaps(rect) && (!self.scoped || rect.gap_to(self.aim).within(SCOPE_RADIUS))
    }
}
