//! A boss fight in which every tick rolls 250 ms back.

use std::sync::Arc;

use snapback_shared::client::netcode::worlds::Worlds;
use snapback_shared::content::Content;
use snapback_shared::content::level::Goal;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::input::{Input, LABEL_WRAP};
use snapback_shared::protocol::input_log::Run;
use snapback_shared::settings::{Netcode, Settings};
use snapback_shared::sim::World;
use snapback_shared::time::Tick;

const LATE: Tick = 15;
/// By then the boss is there, and bullets fly.
const RUN_UP: Tick = 240;

pub(crate) struct Fight {
    worlds: Worlds,
    seats: usize,
    tick: Tick,
}

impl Fight {
    pub(crate) fn new(content: Arc<Content>, seats: usize) -> Self {
        let settings = Settings { netcode: Netcode::Rollback, weapons: "ak47".into(), ..Settings::default() };
        let mut world = World::new(content, &vec![settings; seats], 1, 2).expect("the round can be played");
        let level = world.level();
        let lair =
            level.routes().spots.iter().find(|spot| level.wakes_boss(spot)).expect("it has a boss").feet();
        for hero in &mut world.heroes {
            hero.body.pos = lair;
        }
        let mut fight = Self { worlds: Worlds::new(world, 0), seats, tick: 0 };
        fight.worlds.start_at(1);
        for _ in 0..RUN_UP {
            fight.play();
        }
        fight
    }

    /// Everyone fires over the boss's head, so that it lasts.
    fn play(&mut self) -> Option<Tick> {
        self.tick += 1;
        let world = self.worlds.confirmed();
        let Goal::Boss { place, .. } = world.level().goal else { return None };
        let aim = place + Vec2::from_px((self.tick % 2) as i32, -200);
        let lives: Vec<u8> = world.heroes.iter().map(|hero| (hero.life % LABEL_WRAP) as u8).collect();
        let input = |seat: usize| Input { held: Buttons::FIRE, aim, life: lives[seat], ..Input::default() };
        self.worlds.own_log().push(input(0));
        for seat in 1..self.seats {
            self.worlds.take(&Run { seat, first: self.tick.saturating_sub(LATE), inputs: vec![input(seat)] });
        }
        self.worlds.play_to(self.tick).rolled_back
    }

    /// Plays the next tick, and the 15 before it again.
    pub(crate) fn roll_back(&mut self) {
        assert_eq!(self.play(), Some(LATE));
        assert!(self.worlds.confirmed().boss().is_some());
    }
}
