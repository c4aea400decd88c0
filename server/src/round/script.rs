//! Follows one seat's script through a round.

use snapback_shared::client::camera::Camera;
use snapback_shared::physics::VIEW;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::Rect;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::settings::{Settings, Sight};
use snapback_shared::sim::sight::see_each_other;
use snapback_shared::sim::{EntityId, Seat, World};
use snapback_shared::time::{Tick, tick_time};
use snapback_study::entries::EventRow;
use snapback_study::script::{Deed, Firing, Run, Script};

use crate::measure;

/// What a tick of a script asks for.
#[derive(Default)]
pub(super) struct Change {
    pub settings: Option<Settings>,
    pub freeze_ms: Option<u32>,
}

/// A hero's kills and damage so far, what is left of its reload, and whether its scope is up.
#[derive(Clone, Copy, Default)]
struct Counts {
    kills: u32,
    damage_taken: i32,
    reloading: u32,
    is_scoping: bool,
}

/// The enemies and rivals in a seat's view of the server's world.
#[derive(Default)]
struct Lookout {
    camera: Camera,
    in_view: Vec<EntityId>,
    /// Working space.
    before: Vec<EntityId>,
}

impl Lookout {
    /// Whether any has come into view in the tick that `world` has just played.
    fn spots_any(&mut self, world: &World, seat: Seat, sight: Sight) -> bool {
        let corner = self.camera.follow_seat(tick_time(world.tick), world, seat);
        let window = Rect { centre: corner + VIEW / 2, half: VIEW / 2 };
        let me = world.heroes[seat].body;
        std::mem::swap(&mut self.before, &mut self.in_view);
        self.in_view.clear();
        self.in_view
            .extend(world.enemies.iter().filter(|enemy| window.overlaps(enemy.rect)).map(|enemy| enemy.id));
        for (other, rival) in
            world.heroes.iter().enumerate().filter(|&(other, _)| other != seat && world.rules().rivals)
        {
            let body = rival.body;
            let has_line =
                || see_each_other(&world.level().map, (me.pos, me.crouched), (body.pos, body.crouched));
            if rival.alive() && window.overlaps(body.rect()) && (sight == Sight::All || has_line()) {
                self.in_view.push(other as EntityId);
            }
        }
        self.in_view.iter().any(|id| !self.before.contains(id))
    }
}

pub(super) struct Follower {
    script: Script,
    run: Run,
    /// As of the tick before.
    before: Counts,
    lookout: Lookout,
    /// Those that the script has yet to hear of.
    deeds: Vec<Deed>,
    /// One for each change so far.
    pub events: Vec<EventRow>,
}

impl Follower {
    pub(super) fn new(script: &Script) -> Self {
        Self {
            script: script.clone(),
            run: Run::default(),
            before: Counts::default(),
            lookout: Lookout::default(),
            deeds: Vec::new(),
            events: Vec::new(),
        }
    }

    pub(super) fn firings(&self) -> Vec<Firing> {
        self.run.firings.clone()
    }

    /// Notes the seat's deeds in the tick that `world` has just played with its `command`.
    pub(super) fn notice(&mut self, world: &World, seat: Seat, command: &Command, sight: Sight) {
        let hero = &world.heroes[seat];
        let now = Counts {
            kills: hero.tally.kills,
            damage_taken: hero.tally.damage_taken,
            reloading: hero.arms.reloading,
            is_scoping: HeroState::of(hero).scoping,
        };
        let before = std::mem::replace(&mut self.before, now);
        let mut shots = world.ledger.shots.iter().rev().take_while(|shot| shot.tick == world.tick);
        let fired = shots.any(|shot| shot.seat == seat);
        let has_spotted = self.lookout.spots_any(world, seat, sight);
        let did = |&deed: &Deed| match deed {
            Deed::Fire => fired,
            Deed::Jump => command.pressed.has(Buttons::JUMP) && hero.alive(),
            Deed::Kill => now.kills > before.kills,
            Deed::Hurt => now.damage_taken > before.damage_taken,
            Deed::Reload => now.reloading > before.reloading,
            Deed::Scope => now.is_scoping && !before.is_scoping,
            Deed::Enemy => has_spotted,
        };
        self.deeds.extend(Deed::NAMED.into_iter().map(|(_, deed)| deed).filter(did));
    }

    /// Goes through a tick of the round's clock, counted from the start of play, with the seat's `planned` and `present` settings.
    pub(super) fn follow(
        &mut self,
        tick: Tick,
        world: &World,
        seat: Seat,
        planned: &Settings,
        present: &Settings,
    ) -> Change {
        let turn = self.run.advance(&self.script, tick, |deed| self.deeds.contains(&deed));
        self.deeds.clear();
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
