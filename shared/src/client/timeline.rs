//! The client's recent ticks: what it sent for each, and where it expects that to leave the hero.

use std::ops::{Index, IndexMut};

use crate::physics::command::{Buttons, Command};
use crate::physics::movement::Body;
use crate::protocol::input::Input;
use crate::time::{Micros, Tick};

/// Seventeen seconds: longer than any round trip that the settings allow.
pub(super) const LENGTH: Tick = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub input: Input,
    /// The counted buttons that went up by one in this input.
    pub pressed: Buttons,
    /// When it was first sent, and the datagram's number.
    pub sent: Option<(Micros, u32)>,
    /// The predicted hero after this tick.
    pub body: Body,
}

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    entries: Vec<Entry>,
    /// The newest tick that has an entry.
    pub latest: Tick,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { entries: vec![Entry::default(); LENGTH as usize], latest: 0 }
    }
}

impl Timeline {
    pub(super) fn holds(&self, tick: Tick) -> bool {
        tick <= self.latest && self.latest - tick < LENGTH
    }

    pub(super) fn newest(&self) -> &Entry {
        &self[self.latest]
    }

    /// Adds the next tick, with the hero where it was.
    pub(super) fn push(&mut self, input: Input, pressed: Buttons) {
        let body = self.newest().body;
        let tick = self.latest + 1;
        self[tick] = Entry { input, pressed, sent: None, body };
        self.latest = tick;
    }

    /// What the server will make of a tick's input, for a hero in this life.
    pub(super) fn command(&self, tick: Tick, life: u32) -> Command {
        let Entry { input, pressed, .. } = self[tick];
        input.command(pressed, life)
    }
}

impl Index<Tick> for Timeline {
    type Output = Entry;

    fn index(&self, tick: Tick) -> &Entry {
        &self.entries[(tick % LENGTH) as usize]
    }
}

impl IndexMut<Tick> for Timeline {
    fn index_mut(&mut self, tick: Tick) -> &mut Entry {
        &mut self.entries[(tick % LENGTH) as usize]
    }
}
