//! Turns a player's controls, which come by the frame, into inputs, which go by the tick. It also applies the
//! local delay, and remembers when each movement began so that the response can be timed.

use std::collections::VecDeque;

use super::view::{Controls, Select};
use crate::content::weapon::MAX_WEAPONS;
use crate::physics::command::Buttons;
use crate::physics::geometry::Vec2;
use crate::protocol::input::{COUNTED, COUNTER_WRAP, Input, JUMPS, SWITCHES};
use crate::protocol::rows::Own;
use crate::sim::interaction::Act;
use crate::sim::mode::Rules;
use crate::time::{Micros, Tick};

const MAX_WAITING: usize = 1024;

/// When a frame read the controls.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub at: Micros,
    /// The time since the frame before, in which any key that has changed did so.
    pub unread: Micros,
}

/// A change of the movement keys whose response has not been drawn yet.
#[derive(Clone, Copy, Debug)]
struct Movement {
    read: Reading,
    /// The tick of its input, once it has one.
    tick: Option<Tick>,
}

#[derive(Clone, Debug)]
pub(super) struct InputSampler {
    /// Controls that the local delay still holds back.
    delayed: VecDeque<(Reading, Controls)>,
    last_read: Option<Micros>,
    pub held: Buttons,
    pub pointer: Vec2,
    /// Buttons that went down since the last input, which count for one tick even if they are up again.
    tapped: Buttons,
    /// Presses not yet in an input. Each input takes one of each, as the server does.
    waiting: [u8; COUNTED.len()],
    counters: [u8; COUNTED.len()],
    wanted: u8,
    /// Whether the keys that choose a weapon do an action instead, and the action last asked for.
    actions: bool,
    pub act: Option<Act>,
    movements: VecDeque<Movement>,
}

impl InputSampler {
    pub(super) fn new(rules: &Rules) -> Self {
        Self {
            delayed: VecDeque::with_capacity(8),
            last_read: None,
            held: Buttons::NONE,
            pointer: Vec2::from_px(420, 180),
            tapped: Buttons::NONE,
            waiting: Default::default(),
            counters: Default::default(),
            wanted: 0,
            actions: rules.actions,
            act: None,
            movements: VecDeque::with_capacity(64),
        }
    }

    pub(super) fn control(&mut self, now: Micros, controls: Controls) {
        let unread = now - self.last_read.replace(now).unwrap_or(now);
        if self.delayed.len() < MAX_WAITING {
            self.delayed.push_back((Reading { at: now, unread }, controls));
        }
    }

    /// Takes in the controls made up to `until`. `own` is the hero, if presses can act on it now.
    pub(super) fn catch_up(&mut self, until: Micros, own: Option<&Own>) {
        while let Some((made, controls)) = self.delayed.pop_front_if(|(made, _)| made.at <= until) {
            let controls = if self.actions { self.take_action(controls) } else { controls };
            let held = controls.held.among(Buttons::HOLDABLE);
            let before = std::mem::replace(&mut self.held, held);
            self.pointer = controls.pointer;
            let Some(own) = own else { continue };
            let mut pressed = controls.pressed.without(Buttons::SWITCH) | held.without(before);
            if let Some(weapon) = controls.select.and_then(|select| self.choose(select, own)) {
                self.wanted = weapon;
                pressed |= Buttons::SWITCH;
            }
            self.tapped |= pressed.among(Buttons::HOLDABLE).without(Buttons::FIRE);
            self.count(pressed);
            let moved =
                pressed.has(Buttons::MOVING | Buttons::JUMP) || before.without(held).has(Buttons::MOVING);
            if moved && self.movements.len() < MAX_WAITING {
                self.movements.push_back(Movement { read: made, tick: None });
            }
        }
    }

    /// Notes the action that some controls ask for, and returns their movement.
    fn take_action(&mut self, controls: Controls) -> Controls {
        if let Some(Select::Weapon(index)) = controls.select {
            self.act = Act::numbered(index);
        }
        let moves = Buttons::MOVING | Buttons::JUMP;
        Controls {
            held: controls.held.among(moves),
            pressed: controls.pressed.among(moves),
            select: None,
            ..controls
        }
    }

    /// Puts an action in the next input.
    pub(super) fn send_act(&mut self, act: Act) {
        let (button, slot) = act.coded();
        self.wanted = slot;
        self.count(button);
    }

    fn count(&mut self, pressed: Buttons) {
        for (waiting, button) in self.waiting.iter_mut().zip(COUNTED) {
            *waiting = waiting.saturating_add(pressed.has(button).into());
        }
    }

    /// Drops the movement that the next input would have had, for a hero who must stand still.
    pub(super) fn stand_still(&mut self) {
        self.waiting[JUMPS] = 0;
        self.movements.retain(|movement| movement.tick.is_some());
    }

    fn choose(&self, select: Select, own: &Own) -> Option<u8> {
        const SLOTS: u8 = MAX_WEAPONS as u8;
        let current = self.weapon(own);
        let around = |step: u8| {
            (1..SLOTS)
                .map(move |turns| (current + turns * step) % SLOTS)
                .find(|&weapon| own.arms.carries(weapon))
        };
        match select {
            Select::Weapon(weapon) => (weapon != current && own.arms.carries(weapon)).then_some(weapon),
            Select::Next => around(1),
            Select::Previous => around(SLOTS - 1),
        }
    }

    /// The weapon last chosen, until the server has applied that choice, and from then on the server's.
    pub(super) fn weapon(&self, own: &Own) -> u8 {
        let applied = self.waiting[SWITCHES] == 0 && self.counters[SWITCHES] == own.switches;
        if applied { own.arms.weapon } else { self.wanted }
    }

    /// The buttons of the input for `tick`, and which of them are newly pressed.
    pub(super) fn input(&mut self, tick: Tick) -> (Input, Buttons) {
        let mut pressed = Buttons::NONE;
        for (index, button) in COUNTED.into_iter().enumerate() {
            if self.waiting[index] > 0 {
                self.waiting[index] -= 1;
                self.counters[index] = (self.counters[index] + 1) % COUNTER_WRAP;
                pressed |= button;
            }
        }
        for movement in self.movements.iter_mut().rev().take_while(|movement| movement.tick.is_none()) {
            movement.tick = Some(tick);
        }
        let held = self.held | std::mem::take(&mut self.tapped);
        (Input { held, presses: self.counters, weapon: self.wanted, ..Input::default() }, pressed)
    }

    /// When the oldest unanswered movement was read, if a hero that has had the inputs up to `tick` reflects it.
    pub(super) fn answered(&mut self, tick: Tick) -> Option<Reading> {
        let movement =
            self.movements.pop_front_if(|movement| movement.tick.is_some_and(|sent| sent <= tick))?;
        Some(movement.read)
    }

    /// A hero that has died never reflects the movements that were on their way.
    pub(super) fn forget_movements(&mut self) {
        self.movements.clear();
    }
}
