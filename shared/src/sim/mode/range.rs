//! The aiming range: one target at a time appears at a set distance from the pointer, and moves until it is hit, or its
//! time or its shots are used up.

use super::rules::Rules;
use crate::content::level::{FULL_PROGRESS, Goal, Level};
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{Rect, TURN, Vec2, px};
use crate::random::Stream;
use crate::settings::Settings;
use crate::sim::World;
use crate::sim::enemy::Role;
use crate::time::{TICK_HZ, Tick, ticks_in_ms};

pub(super) const RULES: Rules = Rules {
    task: "Players pointed at one square target at a time with the mouse, and shot it as quickly and as surely as they could.",
    targets: true,
    finish: true,
    check_players,
    at_trigger: limit_shots,
    bring_enemies: move_or_show_target,
    completed: judge_target,
    ..Rules::PLAIN
};

/// Targets stay wholly inside this part of the level.
pub const FIELD: Rect = Rect { centre: Vec2::from_px(320, 172), half: Vec2::from_px(304, 148) };
/// A target appears in one of this many directions from the pointer.
const DIRECTIONS: i32 = 512;

/// What the settings ask of the next target.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Demand {
    /// Its width.
    pub size_px: u32,
    /// Its speed.
    pub speed_px_s: u32,
    count: usize,
    /// Those allowed, or 0 for any number.
    shots: u32,
    distance: i32,
    /// Turns in a thousand seconds.
    turn_rate: u64,
    limit: Tick,
    gap: Tick,
}

impl Demand {
    pub(in crate::sim) fn of(settings: &Settings) -> Self {
        Self {
            size_px: settings.range.target_px,
            speed_px_s: settings.range.target_speed_px_s,
            shots: settings.range.target_shots,
            count: settings.range.targets as usize,
            distance: px(settings.range.target_distance_px as i32),
            turn_rate: (settings.range.target_turn_hz * 1000.0).round() as u64,
            limit: ticks_in_ms(settings.range.target_limit_ms),
            gap: ticks_in_ms(settings.range.target_gap_ms),
        }
    }

    /// Where the target's centre can be.
    fn room(&self) -> Rect {
        FIELD.grown(-px(self.size_px as i32) / 2)
    }

    /// How often the target has turned by an age.
    fn turns(&self, age: Tick) -> u64 {
        u64::from(age) * self.turn_rate / (1000 * u64::from(TICK_HZ))
    }
}

/// One target, for the record.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Shown {
    /// When it appeared.
    pub tick: Tick,
    /// What it was like.
    pub demand: Demand,
    /// Where its centre was then.
    pub place: Vec2,
    /// Where the pointer was.
    pub pointer: Vec2,
    /// Its age when it went, and why it did.
    pub end: Option<(Tick, Fate)>,
    /// The shots fired while it was there.
    pub shots: u32,
    /// The first one's place in the ledger, and the centre that it was judged against.
    pub first_shot: Option<(usize, Vec2)>,
}

impl Shown {
    fn has_had_its_shots(&self) -> bool {
        (1..=self.shots).contains(&self.demand.shots)
    }
}

/// How a target went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    /// A shot hit it.
    Hit,
    /// All the shots that were allowed for it missed.
    Missed,
    /// Its time ran out.
    TimedOut,
}

/// A straight part of a target's way.
#[derive(Clone, Copy, Debug, Default, Hash)]
struct Stretch {
    from: Vec2,
    /// The target's age there.
    since: Tick,
    /// In units a second.
    velocity: Vec2,
}

/// The state of a round's targets.
#[derive(Clone, Debug, Hash)]
pub struct Targets {
    /// Those so far.
    pub shown: Vec<Shown>,
    pub(in crate::sim) demand: Demand,
    stream: Stream,
    /// Ticks since the last one went.
    waited: Tick,
    /// The present one's way since it last turned.
    stretch: Stretch,
}

impl Targets {
    pub(in crate::sim) fn new(seed: u64) -> Self {
        Self {
            shown: Vec::new(),
            demand: Demand::default(),
            stream: Stream::new(seed, "targets", 0),
            waited: 0,
            stretch: Stretch::default(),
        }
    }

    fn present(&mut self) -> Option<&mut Shown> {
        self.shown.last_mut().filter(|shown| shown.end.is_none())
    }

    fn turn(&mut self, at: Vec2, age: Tick, demand: Demand) {
        let heading = self.stream.below(TURN as u32) as i32;
        let velocity = Vec2::polar(heading, px(demand.speed_px_s as i32));
        self.stretch = Stretch { from: at, since: age, velocity };
    }

    /// Any place at the set distance that has room for the target. A pointer outside the field may have none, and
    /// then it is the nearest.
    fn place(&mut self, pointer: Vec2) -> Vec2 {
        let room = self.demand.room();
        let distance = self.demand.distance;
        let around = (0..DIRECTIONS).map(|step| pointer + Vec2::polar(step * TURN / DIRECTIONS, distance));
        let mut fitting = around.filter(|&place| room.contains(place));
        let drawn = self.stream.below(fitting.clone().count().max(1) as u32);
        fitting.nth(drawn as usize).unwrap_or_else(|| inside(room, pointer))
    }

    /// Where the present one is at its next age. It rebounds from the field's edges.
    fn advance(&mut self, age: Tick, demand: Demand) -> Vec2 {
        let Stretch { from, since, velocity } = self.stretch;
        let straight = from + velocity.scaled((age - since) as i32, TICK_HZ as i32);
        let back = inside(demand.room(), straight) - straight;
        let place = straight + back * 2;
        if demand.turns(age) > demand.turns(age - 1) {
            self.turn(place, age, demand);
        } else if back != Vec2::ZERO {
            let mirrored = |speed: i32, back: i32| if back == 0 { speed } else { -speed };
            let velocity = Vec2::new(mirrored(velocity.x, back.x), mirrored(velocity.y, back.y));
            self.stretch = Stretch { from: place, since: age, velocity };
        }
        place
    }
}

/// The point of `room` that is nearest to `point`.
fn inside(Rect { centre, half }: Rect, point: Vec2) -> Vec2 {
    let offset = point - centre;
    centre + Vec2::new(offset.x.clamp(-half.x, half.x), offset.y.clamp(-half.y, half.y))
}

fn check_players(level: &Level, players: usize) -> Result<(), String> {
    if players == 1 {
        return Ok(());
    }
    Err(format!(
        "`level = {}` is for one player, whose pointer places the targets; write players = 1",
        level.name
    ))
}

/// Where shots are counted, a press fires one at most, and none while the last for a target is in flight.
fn limit_shots(world: &mut World, command: &Command) -> Command {
    if world.range.demand.shots == 0 {
        return *command;
    }
    let mut command = command.single_shot();
    if world.range.present().is_some_and(|shown| shown.has_had_its_shots()) {
        command.pressed = command.pressed.without(Buttons::FIRE);
        world.heroes[0].arms.trigger = 0;
    }
    command
}

fn move_or_show_target(world: &mut World) {
    let tick = world.tick;
    let pointer = world.heroes[0].aim;
    let Goal::Targets { enemy: kind } = world.level().goal else { return };
    let range = &mut world.range;
    if let (Some(&mut shown), Some(target)) = (range.present(), world.enemies.first_mut()) {
        let place = range.advance(tick - shown.tick, shown.demand);
        target.vel = place - target.rect.centre;
        target.rect.centre = place;
        return;
    }
    range.waited += 1;
    if range.waited <= range.demand.gap {
        return;
    }
    let place = range.place(pointer);
    let demand = range.demand;
    range.turn(place, 0, demand);
    range.shown.push(Shown { tick, demand, place, pointer, end: None, shots: 0, first_shot: None });
    world.spawn(kind, Role::Target, place, 0);
    world.enemies.truncate(1);
    let target = &mut world.enemies[0];
    let half = px(demand.size_px as i32) / 2;
    target.rect.half = Vec2::new(half, half);
    target.health = 1;
    target.reload = 0;
    target.vel = world.range.stretch.velocity / TICK_HZ as i32;
}

fn judge_target(world: &mut World) -> bool {
    let Some(target) = world.enemies.first() else { return false };
    let centre = target.rect.centre;
    let hit = target.health == 0;
    let tick = world.tick;
    let shot = world.latest_shot.filter(|shot| shot.tick == tick).map(|shot| {
        let judged = world.targets(shot.rewind).first().map_or(centre, |then| then.rect.centre);
        (shot.number, judged)
    });
    let fired = world.latest_shot.map_or(0, |shot| shot.number + 1);
    let Some(shown) = world.range.present() else { return false };
    shown.shots += u32::from(shot.is_some());
    shown.first_shot = shown.first_shot.or(shot);
    let shown = *shown;
    let have_all_landed = || !world.has_shots_in_flight(fired - shown.shots as usize);
    let fate = if hit {
        Fate::Hit
    } else if shown.has_had_its_shots() && have_all_landed() {
        Fate::Missed
    } else if tick - shown.tick >= shown.demand.limit {
        Fate::TimedOut
    } else {
        return false;
    };
    if let Some(present) = world.range.present() {
        present.end = Some((tick - shown.tick, fate));
    }
    world.range.waited = 0;
    world.enemies[0].health = 0;
    world.heroes[0].score += u32::from(hit);
    let (done, all) = (world.range.shown.len(), world.range.demand.count);
    world.progress = done.min(all) as i32 * FULL_PROGRESS / all as i32;
    done >= all
}
