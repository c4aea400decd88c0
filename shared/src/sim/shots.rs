//! Shots in play. A projectile hits the first thing along the whole segment that it covers in a tick, so
//! nothing tunnels at any speed.

use super::enemy::Enemy;
use super::event::{Event, Impact};
use super::flight::{Flight, Missile};
use super::ledger::{Cause, Nearest, Shot, Species};
use super::sight::is_exposed;
use super::time_warp::Target;
use super::{FIRST_ENEMY, Seat, World};
use crate::content::weapon::Weapon;
use crate::physics::VIEW;
use crate::physics::command::{Buttons, Command};
use crate::physics::geometry::{ONE, TURN, Vec2};
use crate::physics::map::wall_entry;
use crate::time::{MOMENTS, Moment, Tick, moment_of};

/// What the rules need to know of a hero's shot.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct HeroShot {
    /// Among the round's shots by heroes, which is its place in the ledger.
    pub number: usize,
    pub tick: Tick,
    seat: Seat,
    weapon: u8,
    pub rewind: Tick,
}

#[derive(Clone, Copy, Debug, Hash)]
enum Shooter {
    Hero(HeroShot),
    /// An enemy of this kind.
    Enemy(usize),
    /// A rewound shot as it would have flown without the rewind. It harms nothing. If the real shot kills,
    /// the twin keeps the victim, moving on as it last did.
    Twin(HeroShot, Option<Target>),
}

#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Projectile {
    number: u32,
    shooter: Shooter,
    pub flight: Flight,
    age: Tick,
}

/// What a rewound shot has killed, until its twin takes it over.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Victim {
    /// The shot's number.
    shot: usize,
    target: Target,
    /// The tick at which the target was there.
    seen: Tick,
}

/// Where in this tick's segment a projectile ends, and the target that it meets there.
struct End {
    along: i32,
    target: Option<Target>,
    wall: bool,
}

impl World {
    pub(super) fn launch_at_heroes(&mut self, flight: Flight, kind: usize) {
        self.launch(flight, Shooter::Enemy(kind), None);
    }

    fn launch(&mut self, flight: Flight, shooter: Shooter, by: Option<Seat>) {
        self.events.push(Event::Fired { by, flight });
        self.projectiles.push(Projectile { number: self.launched, shooter, flight, age: 0 });
        self.launched += 1;
    }

    /// Runs a living hero's weapons for this tick.
    pub(super) fn use_weapons(&mut self, seat: Seat, command: &Command) {
        let command = &(self.rules().at_trigger)(self, command);
        let hero = &mut self.heroes[seat];
        let Some(spread) = hero.arms.step(command, &self.content.weapons) else { return };
        let weapon = hero.arms.weapon;
        let origin = hero.shoulder();
        let aim = hero.aim;
        let hitscan = hero.hitscan;
        let scoped = command.held.has(Buttons::SCOPE) && self.content.weapons[usize::from(weapon)].scope;
        let rewind = command.rewind.min(hero.age - 1).min(self.history.reach());
        let nearest = self.nearest_to_aim(seat, origin, aim);
        let number = self.latest_shot.map_or(0, |latest| latest.number + 1);
        let shot = HeroShot { number, tick: self.tick, seat, weapon, rewind };
        self.latest_shot = Some(shot);
        self.ledger.add_shot(Shot {
            tick: self.tick,
            seat,
            weapon,
            scoped,
            aim,
            boss_phase: self.boss_phase,
            impact: None,
            nearest,
            rewind,
            clamped: command.clamped || rewind < command.rewind,
            unwarped_hit: None,
        });
        if scoped || hitscan {
            return self.snipe(shot, origin, aim);
        }
        let angle = ((aim - origin).angle() + self.spread.between(-spread, spread)).rem_euclid(TURN);
        let flight = Flight::new(Missile::Weapon(weapon), origin, angle, self.tick - rewind, &self.content);
        self.launch(flight, Shooter::Hero(shot), Some(seat));
        if rewind > 0 {
            let flight = Flight::new(flight.missile, origin, angle, self.tick, &self.content);
            self.projectiles.push(Projectile {
                number: 0,
                shooter: Shooter::Twin(shot, None),
                flight,
                age: 0,
            });
        }
    }

    fn nearest_to_aim(&self, shooter: Seat, origin: Vec2, aim: Vec2) -> Option<Nearest> {
        let others = self.targets(0).iter().filter(|target| target.id as Seat != shooter);
        let target = others
            .min_by_key(|target| (target.rect.gap_to(aim).length_squared(), !target.is_weak_point()))?;
        Some(Nearest {
            species: self.enemy(target.id).map_or(Species::Hero, Enemy::species),
            distance: (target.rect.centre - origin).length(),
            speed: target.vel.length(),
        })
    }

    /// Whether any of the heroes' shots from this number on is still in flight.
    pub(super) fn has_shots_in_flight(&self, from: usize) -> bool {
        self.projectiles.iter().any(|it| matches!(it.shooter, Shooter::Hero(shot) if shot.number >= from))
    }

    /// Whether a target is a rival, whom walls protect from all shots.
    fn takes_cover(&self, target: &Target) -> bool {
        target.id < FIRST_ENEMY && self.walls_protect_rivals
    }

    /// A scoped shot tests one point, and prefers a weak point. It hits an enemy through any wall, and a rival through none.
    fn snipe(&mut self, shot: HeroShot, origin: Vec2, aim: Vec2) {
        let HeroShot { number, seat, weapon, rewind, .. } = shot;
        let in_range = (aim - origin).within(VIEW.x);
        let is_stopped = in_range && self.rules().rivals && self.walls_protect_rivals;
        let wall = is_stopped.then(|| wall_entry(&self.level().map, origin, aim)).flatten();
        let is_hit = |target: &&Target| {
            let is_covered = wall.is_some() && self.takes_cover(target);
            in_range && target.rect.contains(aim) && !is_covered && self.still_there(target, seat)
        };
        let under = |back: Tick| {
            let hit = self.targets(back).iter().filter(is_hit);
            hit.min_by_key(|target| !target.is_weak_point()).map(|target| target.id)
        };
        let (target, unwarped) = (under(rewind), under(0));
        let damage = self.content.weapons[usize::from(weapon)].damage;
        let cause =
            Cause::Shot { weapon, flight: None, from: origin, at: aim, blast: 0, seen: self.tick - rewind };
        let (at, impact) = match (target, wall) {
            (Some(id), _) => (aim, self.strike(id, damage, seat, cause)),
            (None, Some(along)) => (origin + (aim - origin).scaled(along, ONE), Impact::Wall),
            (None, None) => (aim, Impact::Nothing),
        };
        self.ledger.amend_shot(number, |shot| {
            shot.impact = Some(impact);
            shot.unwarped_hit = (rewind > 0).then_some(unwarped.is_some());
        });
        self.events.push(Event::Sniped { by: seat, weapon, at, impact });
    }

    /// Brings every projectile up to the present. A rewound one first flies through the history that it missed.
    pub(super) fn fly_projectiles(&mut self) {
        let mut kept = 0;
        for index in 0..self.projectiles.len() {
            let mut projectile = self.projectiles[index];
            let mut flying = true;
            while flying && projectile.flight.born + projectile.age < self.tick {
                projectile.age += 1;
                flying = match projectile.shooter {
                    Shooter::Hero(shot) => self.fly_at_enemies(&projectile, shot),
                    Shooter::Enemy(kind) => self.fly_at_heroes(&projectile, kind),
                    Shooter::Twin(..) => self.fly_twin(&mut projectile),
                };
            }
            if flying {
                self.projectiles[kept] = projectile;
                kept += 1;
            }
        }
        self.projectiles.truncate(kept);
    }

    /// The end that a wall or old age gives a projectile in this tick.
    fn natural_end(&self, projectile: &Projectile) -> Option<End> {
        let (from, to) = projectile.flight.segment(projectile.age);
        if let Some(along) = wall_entry(&self.level().map, from, to) {
            return Some(End { along, target: None, wall: true });
        }
        let is_spent = projectile.age >= projectile.flight.lifetime;
        is_spent.then_some(End { along: ONE, target: None, wall: false })
    }

    fn first_end(
        &self,
        projectile: &Projectile,
        targets: &[Target],
        there: impl Fn(&Target) -> bool,
    ) -> Option<End> {
        let (from, to) = projectile.flight.segment(projectile.age);
        let meetings = targets.iter().filter_map(|target| {
            // In the target's own frame, so that a fast target cannot slip past either.
            let along = target.rect.grown(projectile.flight.radius).entry(from + target.vel, to)?;
            there(target).then_some(End { along, target: Some(*target), wall: false })
        });
        // At one place, a weak point comes before a body, and a body before a wall.
        let rank = |end: &End| match end.target {
            Some(target) if target.is_weak_point() => (end.along, 0),
            Some(_) => (end.along, 1),
            None => (end.along, 2),
        };
        meetings.chain(self.natural_end(projectile)).min_by_key(rank)
    }

    fn land(&mut self, projectile: &Projectile, along: i32, impact: Impact) {
        self.events.push(Event::Landed { number: projectile.number, age: age_at(projectile, along), impact });
    }

    /// The targets that a projectile's blast reaches where it ends.
    fn blasted<'a>(
        &'a self,
        projectile: &Projectile,
        end: &End,
        targets: &'a [Target],
    ) -> impl Iterator<Item = &'a Target> + use<'a> {
        let Missile::Weapon(weapon) = projectile.flight.missile else {
            unreachable!("only heroes' shots blast")
        };
        let blast = self.content.weapons[usize::from(weapon)].blast;
        let at = projectile.flight.at(age_at(projectile, end.along));
        // It may have ended on a wall, so cover is judged from where it was just before.
        let (before, _) = projectile.flight.segment(projectile.age);
        targets.iter().filter(move |target| {
            blast > 0
                && target.rect.gap_to(at).within(blast)
                && (!self.takes_cover(target) || is_exposed(&self.level().map, before, target.rect))
        })
    }

    fn fly_at_enemies(&mut self, projectile: &Projectile, shot: HeroShot) -> bool {
        let back = self.tick - projectile.flight.born - projectile.age;
        let HeroShot { number, seat, weapon, rewind, .. } = shot;
        let Some(end) =
            self.first_end(projectile, self.targets(back), |target| self.still_there(target, seat))
        else {
            return true;
        };
        let mut struck = std::mem::take(&mut self.struck);
        struck.clear();
        if let Some(target) = end.target {
            struck.push(target);
        }
        // A blast damages each enemy once, and reaches a weak point only by a direct hit.
        let direct = end.target.map(|target| target.owner);
        let blasted = self.blasted(projectile, &end, self.targets(back));
        struck.extend(blasted.filter(|target| {
            !target.is_weak_point() && Some(target.id) != direct && self.still_there(target, seat)
        }));
        let Weapon { damage, blast, .. } = self.content.weapons[usize::from(weapon)];
        let flight = projectile.flight;
        let seen = self.tick - back;
        let cause = Cause::Shot {
            weapon,
            flight: Some(flight),
            from: flight.origin,
            at: flight.at(age_at(projectile, end.along)),
            blast,
            seen,
        };
        let mut impact = if end.wall { Impact::Wall } else { Impact::Nothing };
        for target in struck.iter().rev() {
            impact = self.strike(target.id, damage, seat, cause);
        }
        if let Some(&target) = struck.first()
            && rewind > 0
            && !self.still_there(&target, seat)
        {
            self.victims.push(Victim { shot: number, target, seen });
        }
        self.struck = struck;
        self.ledger.amend_shot(number, |shot| shot.impact = Some(impact));
        self.land(projectile, end.along, impact);
        false
    }

    fn fly_twin(&mut self, twin: &mut Projectile) -> bool {
        let Shooter::Twin(shot, victim) = &mut twin.shooter else { return false };
        if let Some(found) = self.victims.iter().position(|victim| victim.shot == shot.number) {
            let Victim { mut target, seen, .. } = self.victims.swap_remove(found);
            target.rect.centre += target.vel * (self.tick as i32 - 1 - seen as i32);
            *victim = Some(target);
        }
        if let Some(target) = victim {
            target.rect.centre += target.vel;
        }
        let shot = *shot;
        let victim = *victim;
        let other = |target: &Target| target.id as Seat != shot.seat;
        let ends =
            [self.first_end(twin, victim.as_slice(), |_| true), self.first_end(twin, self.targets(0), other)];
        let Some(end) = ends.into_iter().flatten().min_by_key(|end| end.along) else { return true };
        let mut blasted =
            self.blasted(twin, &end, victim.as_slice()).chain(self.blasted(twin, &end, self.targets(0)));
        let hit = end.target.is_some() || blasted.any(other);
        drop(blasted);
        self.ledger.amend_shot(shot.number, |shot| shot.unwarped_hit = Some(hit));
        false
    }

    fn fly_at_heroes(&mut self, projectile: &Projectile, kind: usize) -> bool {
        let flight = projectile.flight;
        let (from, to) = flight.segment(projectile.age);
        let end = self.natural_end(projectile);
        let heroes = self.heroes.iter().enumerate().filter(|(_, hero)| hero.vulnerable());
        let hit = heroes
            .filter_map(|(seat, hero)| Some((hero.body.rect().grown(flight.radius).entry(from, to)?, seat)))
            .min();
        match (hit, end) {
            (Some((along, seat)), end) if end.as_ref().is_none_or(|end| along <= end.along) => {
                let damage = self.content.enemies[kind].damage * self.strength;
                self.land(projectile, along, Impact::Body);
                self.hurt_hero(seat, damage, Cause::Bullet { kind, flight }, to.x > from.x);
            }
            (_, Some(end)) => {
                self.land(projectile, end.along, if end.wall { Impact::Wall } else { Impact::Nothing })
            }
            _ => return true,
        }
        false
    }
}

fn age_at(projectile: &Projectile, along: i32) -> Moment {
    moment_of(projectile.age - 1) + (along * MOMENTS + ONE - 1) / ONE
}
