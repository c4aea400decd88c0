//! The server's part of a stream: it has the camera and the pointer, and with `speculate` it draws ahead.

use snapback_shared::client::camera::Camera;
use snapback_shared::physics::VIEW;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::{UNITS, Vec2};
use snapback_shared::protocol::rows::{Row, RowId, Screen, entity_rows};
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{TICK_HZ, Tick, tick_at, tick_time};

use crate::peer::Peer;

/// No guess reaches further than this.
const FURTHEST_AHEAD: Tick = TICK_HZ;

pub(super) struct Stream {
    /// The camera that the pointer aims through, and the one that frames are drawn with. They differ only by speculation.
    camera: Camera,
    shown_camera: Camera,
    pointer: Vec2,
    /// The usual round trip.
    ahead: Tick,
}

impl Default for Stream {
    fn default() -> Self {
        Self { camera: Camera::default(), shown_camera: Camera::default(), pointer: VIEW / 2, ahead: 0 }
    }
}

/// The world, with everyone moved to where they are expected to be some ticks `ahead`.
pub(super) struct Expected {
    pub world: World,
    pub rows: Vec<(RowId, Row)>,
    pub ahead: Tick,
}

impl Stream {
    /// Takes a command whose aim is a place on the screen, and aims it at what is there in `world`, which is about to play `tick`.
    pub(super) fn point(&mut self, command: &mut Command, tick: Tick, world: &World, seat: Seat) {
        let corner = self.camera.follow_seat(tick_time(tick.saturating_sub(1)), world, seat);
        if command.present {
            self.pointer = command.aim;
            command.aim = (corner + command.aim + Vec2::new(UNITS, UNITS) / 2) / UNITS * UNITS;
        }
    }

    /// What the frame of a tick shows besides `world`.
    pub(super) fn screen(&mut self, tick: Tick, world: &World, seat: Seat, ahead: Tick) -> Screen {
        Screen {
            camera: self.shown_camera.follow_seat(tick_time(tick), world, seat),
            pointer: self.pointer,
            ahead,
        }
    }

    /// Runs the world on for a round trip, with every key held as it is. Only motion is taken from that, so that no hit or
    /// death is shown which may never happen.
    pub(super) fn expect(&mut self, world: &mut World, commands: &[Command], peer: &Peer) -> Expected {
        let round_trip = [&peer.up, &peer.down].map(|link| link.usual_delay() + link.padding + link.real / 2);
        let round_trip = round_trip[0] + round_trip[1];
        // A guess that changed its reach with every wobble of the link would shake the picture.
        if (round_trip - tick_time(self.ahead)).abs() > tick_time(1) {
            self.ahead = tick_at(round_trip).min(FURTHEST_AHEAD);
        }
        let held: Vec<Command> =
            commands.iter().map(|it| Command { pressed: Buttons::NONE, ..*it }).collect();
        let mut world = world.without_ledger();
        let mut later = world.clone();
        while later.tick < world.tick + self.ahead && later.outcome.is_none() {
            later.step(later.tick + 1, &held);
        }
        for (hero, then) in world.heroes.iter_mut().zip(&later.heroes) {
            if hero.alive() && then.life == hero.life {
                hero.body = then.body;
            }
        }
        for enemy in &mut world.enemies {
            if let Some(then) = later.enemy(enemy.id) {
                (enemy.rect, enemy.vel) = (then.rect, then.vel);
            }
        }
        let mut rows = Vec::new();
        entity_rows(&world, &mut rows);
        Expected { world, rows, ahead: self.ahead }
    }
}
