//! Shooting: which target, with which weapon, where to aim, and when to scope, fire and reload.

use snapback_shared::client::view::{Controls, Cue, SCOPE_RADIUS, Select, View};
use snapback_shared::content::Content;
use snapback_shared::content::weapon::Weapon;
use snapback_shared::physics::VIEW;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{Map, wall_entry};
use snapback_shared::random::Stream;
use snapback_shared::sim::FIRST_ENEMY;
use snapback_shared::sim::event::Impact;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::lag::{Action, Lag};
use crate::lead::{Lead, Trial};
use crate::mouse::Mouse;
use crate::perception::{Glance, Kind, Thing};
use crate::traits::{Traits, scatter};
use crate::weapon_model::{Target, burst, solve, worth};

/// With anything harmful this near, it does not look through a scope.
const ELBOW_ROOM: i32 = px(88);
/// Enemies this near one another are a group, which is worth a blast.
const GROUP: i32 = px(56);
/// A weapon that fires at least this often is held down; a slower one is clicked.
const AUTOMATIC: Tick = 15;
/// How much a choice of weapon varies from one time to the next, as a standard deviation.
const WHIM_PCT: i32 = 22;
/// The scope stays up this long before a shot, and after it.
const SCOPE_TICKS: Tick = 10;

/// Where to point, as of the last decision.
#[derive(Clone, Copy, Debug)]
struct Aim {
    target: Target,
    point: Vec2,
    vel: Vec2,
    at: Tick,
    scope: bool,
    /// Whether the shot lands at once on the point, as through a scope.
    instant: bool,
    /// How long the shot will fly, unless the target is out of range.
    flight: Option<Tick>,
}

impl Aim {
    /// How fast the target leaves the line of fire or, through a scope, the point.
    fn speed_across(&self) -> i32 {
        let vel = self.vel;
        let line = self.target.offset;
        let across = (i64::from(vel.x) * i64::from(line.y) - i64::from(vel.y) * i64::from(line.x)).abs();
        if self.instant { vel.length() } else { (across / i64::from(line.length().max(1))) as i32 }
    }
}

/// Something that it could shoot at.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    thing: &'a Thing,
    /// The least remote is chosen.
    remoteness: i32,
    /// Whether a projectile can get to it.
    open: bool,
}

pub(crate) struct Shooter {
    traits: Traits,
    mouse: Mouse,
    /// From the trigger to the shot.
    lag: Lag,
    lead: Lead,
    stream: Stream,
    aim: Option<Aim>,
    weapon: u8,
    camera: Vec2,
    /// Its error in judging the present target's speed.
    misjudgement_pct: i32,
    next_choice: Tick,
    next_shot: Tick,
    next_reload: Tick,
    last_shot_seen: Option<Tick>,
    burst_until: Tick,
    /// When the scope went up, and until when it stays.
    scope_since: Tick,
    scope_until: Tick,
}

fn is_open(thing: &Thing, gun: Vec2, things: &[Thing], map: &Map) -> bool {
    let to = thing.rect.centre;
    let shields = |boss: &Thing| {
        boss.kind == Kind::Boss
            && boss.rect.entry(gun, to).is_some_and(|at| Some(at) < thing.rect.entry(gun, to))
    };
    !things.iter().any(shields) && wall_entry(map, gun, to).is_none()
}

/// How far down its list a thing at `offset` from the gun comes, as a distance.
fn remoteness(thing: &Thing, offset: Vec2) -> i32 {
    let leaving = offset.x.signum() * thing.vel.x > px(1) / 2;
    match thing.kind {
        Kind::Boss => VIEW.x,
        Kind::WeakPoint => VIEW.x / 4 + offset.length() / 8,
        Kind::Enemy if leaving => offset.length() + VIEW.x / 2,
        Kind::Enemy | Kind::Bullet => offset.length(),
    }
}

impl Shooter {
    pub(crate) fn new(traits: &Traits, seed: u64, view: &View) -> Self {
        Self {
            traits: traits.clone(),
            mouse: Mouse::new(traits, seed, view.aim - view.camera),
            lag: Lag::new(),
            lead: Lead::new(traits.anticipation_pct),
            stream: Stream::new(seed, "gunner", 0),
            aim: None,
            weapon: view.arms.weapon,
            camera: view.camera,
            misjudgement_pct: 0,
            next_choice: 0,
            next_shot: 0,
            next_reload: 0,
            last_shot_seen: None,
            burst_until: 0,
            scope_since: 0,
            scope_until: 0,
        }
    }

    /// What it is shooting at.
    pub(crate) fn target(&self) -> Option<&Target> {
        self.aim.as_ref().map(|aim| &aim.target)
    }

    pub(crate) fn stand_down(&mut self) {
        self.aim = None;
    }

    /// Picks a target and a weapon, for a hero whose shots will start at `gun`.
    pub(crate) fn think(&mut self, now: Tick, glance: &Glance, gun: Vec2, view: &View, content: &Content) {
        let before = self.target().map(|target| target.thing.id);
        let Some(target) = self.pick_target(glance, gun, view, content) else { return self.stand_down() };
        if before != Some(target.thing.id) {
            self.misjudgement_pct = scatter(&mut self.stream, 10);
        }
        let slot = usize::from(self.weapon);
        let held = &content.weapons[slot];
        let empty = view.arms.clips[slot] == 0 && view.arms.reserves[slot] == 0;
        if now >= self.next_choice || empty || !(target.open || held.scope) {
            self.pick_weapon(now, &target, view, content);
        }
        let weapon = &content.weapons[usize::from(self.weapon)];
        let scope = !view.hitscan && target.suits_scope(weapon);
        let instant = scope || view.hitscan;
        // It makes up for its own slowness in full, from a lifetime's practice, for a shot's flight in part, and for
        // the game's delay as far as that has paid.
        let vel = target.thing.vel.scaled(100 + self.misjudgement_pct, 100);
        let expected = vel.scaled(self.traits.anticipation_pct, 100);
        let lead = (vel * self.lag.felt as i32).scaled(self.lead.share_pct(), 100);
        let there = target.offset + vel * (now - glance.at) as i32 + lead;
        let shot =
            if instant { Some((there, 0)) } else { solve(weapon, there, expected).filter(|_| target.open) };
        let mut point = shot.map_or(there, |(point, _)| point);
        while !instant && !view.window().contains(gun + point) && !point.within(px(32)) {
            // Only the direction matters, and the pointer cannot leave the window.
            point = point.scaled(7, 8);
        }
        self.aim = Some(Aim {
            target,
            point: gun + point,
            vel,
            at: now,
            scope,
            instant,
            flight: shot.map(|(_, ticks)| ticks),
        });
    }

    fn pick_target(&self, glance: &Glance, gun: Vec2, view: &View, content: &Content) -> Option<Target> {
        let things = &glance.things;
        let map = &content.levels[view.level].map;
        let calm = !things.iter().any(|thing| {
            thing.kind == Kind::Enemy && thing.harmful && thing.rect.gap_to(gun).within(ELBOW_ROOM)
        });
        let sees_through = calm && self.usable(view, content).any(|(_, weapon)| weapon.scope);
        let present = self.target().map(|target| target.thing.id);
        let mut best: Option<Candidate> = None;
        for thing in things.iter().filter(|thing| thing.kind != Kind::Bullet) {
            let offset = thing.rect.centre - gun;
            let mut remoteness = remoteness(thing, offset);
            if present == Some(thing.id) {
                remoteness -= px(56);
            }
            if best.is_some_and(|best| best.remoteness <= remoteness)
                || !view.window().contains(thing.rect.centre)
            {
                continue;
            }
            let carries_to = |(_, weapon)| solve(weapon, offset, Vec2::ZERO).is_some();
            let open = is_open(thing, gun, things, map) && self.usable(view, content).any(carries_to);
            if !open {
                remoteness += px(120);
            }
            // A scope hits an enemy through a wall, and never a rival.
            if (open || sees_through && thing.id >= FIRST_ENEMY)
                && best.is_none_or(|best| remoteness < best.remoteness)
            {
                best = Some(Candidate { thing, remoteness, open });
            }
        }
        let Candidate { thing: &thing, open, .. } = best?;
        let beside = |other: &&Thing| {
            other.kind == Kind::Enemy
                && other.id != thing.id
                && (other.rect.centre - thing.rect.centre).within(GROUP)
        };
        let company = things.iter().filter(beside).count() as i32;
        Some(Target { thing, offset: thing.rect.centre - gun, open, company, calm })
    }

    /// The weapons that it carries and has ammunition for.
    fn usable<'a>(
        &self,
        view: &'a View,
        content: &'a Content,
    ) -> impl Iterator<Item = (usize, &'a Weapon)> + use<'a> {
        let arms = &view.arms;
        let weapons = content.weapons.iter().enumerate();
        weapons.filter(|&(slot, _)| {
            arms.carries(slot as u8) && (arms.clips[slot] > 0 || arms.reserves[slot] != 0)
        })
    }

    fn pick_weapon(&mut self, now: Tick, target: &Target, view: &View, content: &Content) {
        let best = self.usable(view, content).max_by_key(|&(slot, weapon)| {
            let habit = if slot == usize::from(self.weapon) { 15 } else { 0 };
            let liking = self.traits.taste_pct[slot] + habit + scatter(&mut self.stream, WHIM_PCT);
            worth(weapon, target, self.traits.tremor) * i64::from(liking.max(1))
        });
        if let Some((slot, _)) = best {
            self.weapon = slot as u8;
        }
        self.next_choice = now + self.lag.felt + self.stream.between(100, 220) as Tick;
    }

    /// The mouse and the weapon keys for one frame. With no target, the pointer rests at `rest` in the world, or where it is.
    pub(crate) fn act(
        &mut self,
        now: Tick,
        ticks: Tick,
        rest: Option<Vec2>,
        view: &View,
        content: &Content,
    ) -> Controls {
        self.watch_shots(now, view);
        let panned = view.camera - std::mem::replace(&mut self.camera, view.camera);
        let (point, drift) = match &self.aim {
            Some(aim) => (aim.point + aim.vel * (now - aim.at) as i32, aim.vel * ticks as i32 - panned),
            None => (rest.unwrap_or(view.camera - self.mouse.short_of(Vec2::ZERO)), Vec2::ZERO),
        };
        let pointer = self.mouse.reach(now, ticks, point - view.camera, drift);
        let mut controls = Controls { pointer, ..Controls::default() };
        let slot = usize::from(self.weapon);
        let weapon = &content.weapons[slot];
        match self.aim {
            _ if view.arms.weapon != self.weapon => controls.select = Some(Select::Weapon(self.weapon)),
            Some(aim) if aim.flight.is_some() && view.arms.reloading == 0 && view.arms.clips[slot] > 0 => {
                let off = self.mouse.short_of(point - view.camera);
                self.work_scope(now, aim.scope && off.within(SCOPE_RADIUS / 2));
                controls.pressed = Buttons::FIRE.when(self.pull_trigger(now, &aim, off, weapon));
                controls.held = Buttons::FIRE.when(now < self.burst_until);
            }
            None if now >= self.next_reload && view.arms.clips[slot] <= weapon.clip / 2 => {
                self.next_reload = now + weapon.reload + self.lag.felt + TICK_HZ;
                controls.pressed =
                    Buttons::RELOAD.when(view.arms.reloading == 0 && view.arms.reserves[slot] != 0);
            }
            _ => {}
        }
        controls.held |= Buttons::SCOPE.when(now < self.scope_until);
        controls
    }

    fn watch_shots(&mut self, now: Tick, view: &View) {
        let own = |cue: &Cue| matches!(*cue, Cue::Fired { by: Some(by), .. } | Cue::Sniped { by, .. } if by == view.seat);
        if view.cues.iter().any(own)
            && self.last_shot_seen.replace(now).is_none_or(|last| now - last > AUTOMATIC)
        {
            self.lag.saw(now, Action::Shot);
        }
        for cue in &view.cues {
            if let Cue::Impact { by, impact, .. } = *cue
                && by == Some(view.seat)
                && impact.is_hit()
            {
                self.lead.saw_hit(now, impact == Impact::WeakPoint);
            }
        }
        self.lead.review(now);
    }

    /// Raises the scope shortly before a shot is ready, so that it sees the rest of the view in between.
    fn work_scope(&mut self, now: Tick, wanted: bool) {
        if wanted && now + SCOPE_TICKS >= self.next_shot {
            if now >= self.scope_until {
                self.scope_since = now;
            }
            self.scope_until = now + SCOPE_TICKS + AUTOMATIC / 3;
        }
    }

    /// Whether to begin a shot or a burst now, with the pointer `off` from where it should be.
    fn pull_trigger(&mut self, now: Tick, aim: &Aim, off: Vec2, weapon: &Weapon) -> bool {
        let ready = if aim.scope {
            now < self.scope_until && now >= self.scope_since + SCOPE_TICKS
        } else {
            now >= self.scope_until
        };
        let size = aim.target.size().min(px(24));
        let close = if aim.instant { size / 2 } else { size * self.traits.spray_pct / 120 };
        if now < self.next_shot || !ready || !off.within(close + self.traits.tremor / 2) {
            return false;
        }
        let shots = if weapon.interval <= AUTOMATIC && (aim.scope || !aim.instant) {
            burst(weapon, &aim.target, self.traits.spray_pct)
        } else {
            1
        };
        if shots > 1 {
            self.burst_until = now + (shots - 1) * weapon.interval + 1;
        }
        self.lag.did(now, Action::Shot);
        let shows = now + self.lag.felt;
        self.lead.fired(Trial {
            due_from: shows,
            due_until: shows + aim.flight.unwrap_or(0) + (shots - 1) * weapon.interval,
            sweep: aim.speed_across() * self.lag.felt as i32,
            size: aim.target.size(),
            weak_point: aim.target.thing.kind == Kind::WeakPoint,
        });
        self.next_shot = now + shots * weapon.interval + self.stream.between(4, 18) as Tick + 2 * (shots - 1);
        true
    }
}
