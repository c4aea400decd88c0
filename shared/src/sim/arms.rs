//! One piece of logic for every weapon: switching, firing, recoil, ammunition and reloading.

use crate::content::weapon::{FINE, MAX_WEAPONS, Weapon};
use crate::physics::command::{Buttons, Command};
use crate::time::Tick;

/// The reserve of a weapon that never runs out.
pub const UNLIMITED: i32 = -1;
/// A click this close to the weapon being ready still fires.
const TRIGGER_BUFFER: Tick = 8;

/// The state of a hero's weapons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arms {
    /// The weapons carried, as a bit for each.
    pub loadout: u8,
    /// The weapon in hand.
    pub weapon: u8,
    /// Ticks until any weapon can fire. Switching does not shorten it.
    pub cooldown: Tick,
    /// Ticks until the reload is done, or 0.
    pub reloading: Tick,
    /// Ticks for which a click is still remembered.
    pub trigger: Tick,
    /// Spread added by recent shots.
    pub recoil: i32,
    /// Rounds in each weapon's clip.
    pub clips: [i32; MAX_WEAPONS],
    /// Spare rounds for each weapon, or [`UNLIMITED`].
    pub reserves: [i32; MAX_WEAPONS],
}

impl Arms {
    /// Fully loaded, with the first weapon of the loadout in hand.
    pub fn new(loadout: u8, unlimited: bool, weapons: &[Weapon]) -> Self {
        let mut arms = Self { loadout, weapon: loadout.trailing_zeros() as u8, ..Self::default() };
        for (index, weapon) in weapons.iter().enumerate() {
            arms.clips[index] = weapon.clip;
            arms.reserves[index] = if unlimited { UNLIMITED } else { weapon.reserve };
        }
        arms
    }

    /// Whether a weapon is in the loadout.
    pub fn carries(&self, weapon: u8) -> bool {
        usize::from(weapon) < MAX_WEAPONS && self.loadout & 1 << weapon != 0
    }

    /// The angle to either side by which the next unscoped shot of `weapon` can stray.
    pub fn spread(&self, weapon: &Weapon) -> i32 {
        (weapon.spread + self.recoil) / FINE
    }

    /// Takes the weapon that `command` switches to, if it does.
    pub fn switch(&mut self, command: &Command) {
        if command.pressed.has(Buttons::SWITCH)
            && command.weapon != self.weapon
            && self.carries(command.weapon)
        {
            self.weapon = command.weapon;
            self.reloading = 0;
            self.trigger = 0;
            self.recoil = 0;
        }
    }

    /// Advances one tick. Returns the spread of the shot, if one is fired.
    pub fn step(&mut self, command: &Command, weapons: &[Weapon]) -> Option<i32> {
        self.switch(command);
        let slot = usize::from(self.weapon);
        let weapon = &weapons[slot];
        self.cooldown = self.cooldown.saturating_sub(1);
        self.recoil = (self.recoil - weapon.recovery).max(0);
        self.trigger =
            if command.pressed.has(Buttons::FIRE) { TRIGGER_BUFFER } else { self.trigger.saturating_sub(1) };
        let room = weapon.clip - self.clips[slot];
        if self.reloading == 1 {
            let unlimited = self.reserves[slot] == UNLIMITED;
            let loaded = if unlimited { room } else { room.min(self.reserves[slot]) };
            self.clips[slot] += loaded;
            if !unlimited {
                self.reserves[slot] -= loaded;
            }
        }
        if self.reloading > 0 {
            self.reloading -= 1;
            return None;
        }
        let is_empty = self.clips[slot] == 0;
        if (command.pressed.has(Buttons::RELOAD) || is_empty) && room > 0 && self.reserves[slot] != 0 {
            self.reloading = weapon.reload;
            return None;
        }
        let wants_to_fire = command.held.has(Buttons::FIRE) || self.trigger > 0;
        if !wants_to_fire || self.cooldown > 0 || is_empty {
            return None;
        }
        let spread = self.spread(weapon);
        self.clips[slot] -= 1;
        self.cooldown = weapon.interval;
        self.trigger = 0;
        self.recoil = (self.recoil + weapon.recoil).min(weapon.recoil_max);
        Some(spread)
    }
}
