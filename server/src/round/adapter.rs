//! Runs the `adapt` of one seat's technique through a round, and holds what it asks for to the rules of a script.

use snapback_shared::protocol::rows::{EnemyState, HeroState};
use snapback_shared::settings::{self, Group, Settings};
use snapback_shared::sim::{Seat, World};
use snapback_shared::technique::{self, Hook, Record, Run};
use snapback_shared::time::{Micros, TICK_HZ, Tick, tick_time};
use snapback_study::adaptation::Adaptation;
use snapback_study::entries::EventRow;

use crate::measure;

/// Each change is a message to the client and a row of the record, so they come no closer together than this.
const ADAPT_EVERY: Tick = TICK_HZ / 10;

pub(super) struct Adapter {
    pub run: Run,
    pub adaptations: Vec<Adaptation>,
    /// One for each of those.
    pub events: Vec<EventRow>,
}

/// The `present` settings with these changes, or why a seat of this world cannot have them.
fn changed(present: &Settings, changes: &[(String, String)], world: &World) -> Result<Settings, String> {
    let players = world.heroes.len() - usize::from(world.runner().is_some());
    let mut next = present.clone();
    for (key, value) in changes {
        let setting = settings::find(key)?;
        if !setting.can_change_in_round() {
            return Err(format!("`{key}` cannot change within a round"));
        } else if !present.netcode.can_change(setting) {
            return Err(format!(
                "`{key}` cannot change within a round under `netcode = {}`",
                present.netcode
            ));
        } else if setting.group == Group::Round && players > 1 {
            return Err(format!("`{key}` is shared by all seats, so one seat's technique cannot change it"));
        }
        next.set(key, value)?;
    }
    if next != *present {
        next.contradiction().map_or(Ok(()), Err)?;
        world.content.admits(&next, players)?;
    }
    Ok(next)
}

impl Adapter {
    /// For a seat whose technique has an `adapt`.
    pub(super) fn begin(world: &World, settings: &Settings) -> Result<Option<Self>, String> {
        let run = Run::begin(&world.content, settings, &[Hook::Adapt])?;
        Ok(run.map(|run| Self { run, adaptations: Vec::new(), events: Vec::new() }))
    }

    /// The script's `world`.
    fn describe(&self, tick: Tick, world: &World, seat: Seat, round_trip: Micros) -> Record {
        let heroes = world.heroes.iter().map(HeroState::of).enumerate().filter(|&(other, _)| other != seat);
        let enemies = world.enemies.iter().map(|enemy| (enemy.id, EnemyState::of(enemy, world)));
        let hero = &world.heroes[seat];
        self.run
            .basics()
            .with_time("time_ms", tick_time(tick))
            .with_time("round_trip_ms", round_trip)
            .with("hero", Record::of_hero(seat, &HeroState::of(hero), false))
            .with("others", technique::others(heroes, enemies, world.rules().rivals, &world.content))
            .with("kills", f64::from(hero.tally.kills))
            .with("deaths", f64::from(hero.tally.deaths))
    }

    /// Goes through a tick of the round's clock, counted from the start of play. Returns the seat's settings, if they are new.
    pub(super) fn follow(
        &mut self,
        tick: Tick,
        world: &World,
        seat: Seat,
        present: &Settings,
        round_trip: Micros,
    ) -> Option<Settings> {
        if !tick.is_multiple_of(ADAPT_EVERY) {
            return None;
        }
        let mut changes = self.run.adapt(&self.describe(tick, world, seat, round_trip));
        let next =
            changed(present, &changes, world).map_err(|cause| self.run.fail(Hook::Adapt, &cause)).ok()?;
        if next == *present {
            return None;
        }
        changes.retain(|(key, _)| next.get(key) != present.get(key));
        let words: Vec<String> = changes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        self.events.push(measure::change_row(world, seat, words.join(" ")));
        self.adaptations.push((tick, changes));
        Some(next)
    }
}
