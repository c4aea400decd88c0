//! Damage and death, for heroes and enemies.

use super::enemy::Role;
use super::event::{Event, Impact};
use super::ledger::{Cause, Incident, IncidentKind, Species};
use super::{EntityId, FIRST_ENEMY, Seat, World};
use crate::content::enemy::Movement;
use crate::physics::geometry::Vec2;
use crate::time::Tick;

/// How many times the damage a weak point takes.
const WEAK_FACTOR: i32 = 5;
/// A hit protects from the next for this long, so that a touch hurts once and not in every tick.
const FLINCH_TICKS: Tick = 36;

impl World {
    fn note(&mut self, seat: Seat, at: Vec2, what: IncidentKind) {
        self.ledger.add_incident(Incident { tick: self.tick, seat, at, what });
    }

    /// Hurts a vulnerable hero, by something that pushes to the right or to the left.
    pub(super) fn hurt_hero(&mut self, seat: Seat, damage: i32, cause: Cause, rightward: bool) {
        let hero = &mut self.heroes[seat];
        let lost = damage.min(hero.health);
        let at = hero.body.pos;
        hero.health -= lost;
        hero.tally.damage_taken += lost;
        // A rival's shots all count, so they grant no protection.
        if !matches!(cause, Cause::Shot { .. }) {
            hero.flinch = FLINCH_TICKS;
        }
        if hero.knockback {
            hero.body.knock_back(rightward);
        }
        self.events.push(Event::Hurt { seat, at });
        self.note(seat, at, IncidentKind::Hit(cause, lost));
        if self.heroes[seat].health == 0 {
            self.kill_hero(seat, cause);
        }
    }

    pub(super) fn kill_hero(&mut self, seat: Seat, cause: Cause) {
        let hero = &mut self.heroes[seat];
        hero.tally.falls += u32::from(matches!(cause, Cause::Fall));
        hero.die();
        let at = hero.body.pos;
        self.events.push(Event::Died { seat, at });
        self.note(seat, at, IncidentKind::Death(cause));
    }

    pub(super) fn enemies_touch_heroes(&mut self) {
        for seat in 0..self.heroes.len() {
            if !self.heroes[seat].vulnerable() {
                continue;
            }
            let rect = self.heroes[seat].body.rect();
            let kinds = &self.content.enemies;
            let mut harmful =
                self.enemies.iter_mut().filter(|enemy| enemy.health > 0 && kinds[enemy.kind].damage > 0);
            let Some(enemy) = harmful.find(|enemy| enemy.rect.overlaps(rect)) else { continue };
            if kinds[enemy.kind].movement == Movement::Chase {
                // It rebounds, or it would sit on the hero where no shot can be aimed at it.
                enemy.vel =
                    Vec2::polar((enemy.rect.centre - rect.centre).angle(), 2 * enemy.vel.length().min(40));
            }
            let cause = Cause::Touch { id: enemy.id, kind: enemy.kind, half: enemy.rect.half };
            let damage = kinds[enemy.kind].damage * self.strength;
            let rightward = enemy.rect.centre.x < rect.centre.x;
            self.hurt_hero(seat, damage, cause, rightward);
        }
    }

    /// Lets a hero's shot damage a target.
    pub(super) fn strike(&mut self, id: EntityId, damage: i32, by: Seat, cause: Cause) -> Impact {
        if id < FIRST_ENEMY {
            let seat = id as Seat;
            let at = self.heroes[id as Seat].body.pos;
            self.hurt_hero(seat, damage, cause, self.heroes[by].body.pos.x < at.x);
            if !self.heroes[seat].alive() {
                self.heroes[by].tally.kills += 1;
                self.heroes[by].score += 1;
                self.note(by, at, IncidentKind::Kill(Species::Hero));
            }
            return Impact::Body;
        }
        let Some(enemy) = self.enemy(id) else { return Impact::Nothing };
        if let Role::Part { owner, .. } = enemy.role {
            self.wound(id, damage * WEAK_FACTOR, by);
            self.wound(owner, damage * WEAK_FACTOR, by);
            return Impact::WeakPoint;
        }
        self.wound(id, damage, by);
        Impact::Body
    }

    fn wound(&mut self, id: EntityId, damage: i32, by: Seat) {
        let Some(enemy) = self.enemies.iter_mut().find(|enemy| enemy.id == id && enemy.health > 0) else {
            return;
        };
        enemy.health = (enemy.health - damage).max(0);
        if enemy.health > 0 {
            return;
        }
        let at = enemy.rect.centre;
        let role = enemy.role;
        let species = enemy.species();
        self.heroes[by].tally.kills += u32::from(!matches!(role, Role::Part { .. }));
        self.events.push(Event::Destroyed { at, boss: role == Role::Boss });
        self.note(by, at, IncidentKind::Kill(species));
        if let Role::Wave(spawn) = role
            && let Some(again) = self.level().spawns[spawn].again
        {
            self.waves.schedule(spawn, self.tick + again);
        }
    }

    /// Removes dead enemies, and with them their weak points.
    pub(super) fn clear_the_dead(&mut self) {
        let mut owner_lives = true;
        self.enemies.retain(|enemy| {
            if !matches!(enemy.role, Role::Part { .. }) {
                owner_lives = enemy.health > 0;
            }
            owner_lives
        });
    }
}
