//! Follows one seat's script through a round.

use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::settings::Settings;
use snapback_shared::sim::{Seat, World};
use snapback_study::entries::EventRow;
use snapback_study::script::{Deed, Firing, Run, Script};

use crate::measure;

/// What a tick of a script asks for.
#[derive(Default)]
pub(super) struct Change {
    pub settings: Option<Settings>,
    pub freeze_ms: Option<u32>,
}

/// A hero's kills and damage so far, and what is left of its reload.
#[derive(Clone, Copy, Default)]
struct Counts {
    kills: u32,
    damage_taken: i32,
    reloading: u32,
}

pub(super) struct Follower {
    script: Script,
    run: Run,
    /// As of the tick before.
    before: Counts,
    /// One for each change so far.
    pub events: Vec<EventRow>,
}

impl Follower {
    pub(super) fn new(script: &Script) -> Self {
        Self { script: script.clone(), run: Run::default(), before: Counts::default(), events: Vec::new() }
    }

    pub(super) fn firings(&self) -> Vec<Firing> {
        self.run.firings.clone()
    }

    /// Takes in the tick that `world` has just played, with the seat's `command`, `planned` settings and `present` ones.
    pub(super) fn follow(
        &mut self,
        world: &World,
        seat: Seat,
        command: &Command,
        planned: &Settings,
        present: &Settings,
    ) -> Change {
        let hero = &world.heroes[seat];
        let now = Counts {
            kills: hero.tally.kills,
            damage_taken: hero.tally.damage_taken,
            reloading: hero.arms.reloading,
        };
        let before = std::mem::replace(&mut self.before, now);
        let mut shots = world.ledger.shots.iter().rev().take_while(|shot| shot.tick == world.tick);
        let fired = shots.any(|shot| shot.seat == seat);
        let turn = self.run.advance(&self.script, world.played - 1, |deed| match deed {
            Deed::Fire => fired,
            Deed::Jump => command.pressed.has(Buttons::JUMP) && hero.alive(),
            Deed::Kill => now.kills > before.kills,
            Deed::Hurt => now.damage_taken > before.damage_taken,
            Deed::Reload => now.reloading > before.reloading,
        });
        let settings = turn.changed.then(|| self.run.settings(&self.script, planned));
        let change = Change {
            settings: settings.filter(|settings| settings != present),
            freeze_ms: Some(turn.freeze_ms).filter(|&ms| ms > 0),
        };
        let new = change.settings.iter().flat_map(Settings::pairs);
        let new = new.filter(|(key, value)| present.get(key).as_ref() != Some(value));
        let freeze = change.freeze_ms.map(|ms| ("freeze_ms".into(), ms.to_string()));
        let words: Vec<String> = new.chain(freeze).map(|(key, value)| format!("{key}={value}")).collect();
        if !words.is_empty() {
            self.events.push(measure::change_row(world, seat, words.join(" ")));
        }
        change
    }
}
