//! One seat's inputs, on their way to becoming one command a tick. Whatever a client sends, that is all it gets.

use std::collections::VecDeque;

use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::protocol::input::{COUNTED, COUNTER_WRAP, FIRES, Input, LABEL_WRAP};
use snapback_shared::time::Tick;

const LENGTH: Tick = 512;
/// An input for further ahead than this is dropped.
const FURTHEST_AHEAD: Tick = LENGTH / 2;

pub(super) struct Inbox {
    /// The inputs that have arrived, by tick.
    arrived: Vec<Option<(Tick, Input)>>,
    /// The newest input that has been used, which is repeated when one is missing.
    current: Input,
    pub applied: Tick,
    /// Presses that have arrived and are not yet applied. Each tick applies one of each.
    owed: [u8; COUNTED.len()],
    /// The input and tick of each owed press of fire, which keeps its own aim.
    shots: VecDeque<(Tick, Input)>,
    /// Buttons that went down in a late input, which count for a tick even if they are up again.
    tapped: Buttons,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            arrived: vec![None; LENGTH as usize],
            current: Input::default(),
            applied: 0,
            owed: Default::default(),
            shots: VecDeque::with_capacity(COUNTER_WRAP.into()),
            tapped: Buttons::NONE,
        }
    }
}

impl Inbox {
    /// Takes in the input for `tick` while the server's next tick is `next`, and returns whether it had not come
    /// before. A late one takes effect in that next tick.
    pub(super) fn take(&mut self, tick: Tick, input: &Input, next: Tick) -> bool {
        let slot = &mut self.arrived[(tick % LENGTH) as usize];
        if slot.is_some_and(|(held, _)| held == tick) {
            return false;
        }
        if tick < next + FURTHEST_AHEAD && slot.is_none_or(|(held, _)| held < tick) {
            *slot = Some((tick, *input));
        }
        if tick < next && tick > self.applied {
            // Fire is counted by its presses.
            self.tapped |= input.held.without(self.current.held).without(Buttons::FIRE);
            self.absorb(tick, input);
        }
        true
    }

    fn absorb(&mut self, tick: Tick, input: &Input) {
        if input.life != self.current.life {
            self.forget_presses();
        }
        for (index, owed) in self.owed.iter_mut().enumerate() {
            let new = input.presses[index].wrapping_sub(self.current.presses[index]) % COUNTER_WRAP;
            *owed = (*owed + new).min(COUNTER_WRAP - 1);
        }
        self.shots.resize(self.owed[FIRES].into(), (tick, *input));
        self.current = *input;
        self.applied = tick;
    }

    fn forget_presses(&mut self) {
        self.owed = Default::default();
        self.tapped = Buttons::NONE;
        self.shots.clear();
    }

    /// One of the client's counters, as far as it has been applied.
    pub(super) fn counter(&self, index: usize) -> u8 {
        self.current.presses[index].wrapping_sub(self.owed[index]) % COUNTER_WRAP
    }

    /// The command for `tick` and a hero in `life`, and whether that tick's own input was there. Its `rewind` is
    /// how far back the player was looking, not yet what they are granted.
    pub(super) fn command(&mut self, tick: Tick, life: u32) -> (Command, bool) {
        let on_time = self.arrived[(tick % LENGTH) as usize].filter(|&(held, _)| held == tick);
        if let Some((_, input)) = on_time {
            self.absorb(tick, &input);
        }
        if u32::from(self.current.life) != life % LABEL_WRAP || self.applied == 0 {
            self.forget_presses();
            return (Command::default(), on_time.is_some());
        }
        let Input { held, aim, weapon, look_back, .. } = self.current;
        let held = held | std::mem::take(&mut self.tapped);
        let rewind = look_back + tick - self.applied;
        let mut command = Command { held, aim, weapon, present: true, rewind, ..Command::default() };
        for (owed, button) in self.owed.iter_mut().zip(COUNTED).filter(|(owed, _)| **owed > 0) {
            *owed -= 1;
            command.pressed |= button;
        }
        if let Some((made, shot)) = self.shots.pop_front() {
            command.held = held.without(Buttons::SCOPE) | shot.held.among(Buttons::SCOPE);
            if !command.pressed.has(Buttons::SWITCH) {
                // A press uses the slot that was chosen when it was made.
                command.weapon = shot.weapon;
            }
            command.aim = shot.aim;
            command.rewind = shot.look_back + tick - made;
        }
        (command, on_time.is_some())
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::physics::geometry::Vec2;

    use super::*;

    fn input(held: Buttons, fires: u8, aim_x: i32) -> Input {
        Input { held, presses: [0, fires, 0, 0], aim: Vec2::new(aim_x, 0), ..Input::default() }
    }

    #[test]
    fn a_missing_input_repeats_the_held_buttons_but_no_press() {
        let mut inbox = Inbox::default();
        inbox.take(1, &input(Buttons::RIGHT, 1, 0), 1);
        assert_eq!(inbox.command(1, 0).0.pressed, Buttons::FIRE);
        let (command, on_time) = inbox.command(2, 0);
        assert_eq!((command.held, command.pressed, on_time), (Buttons::RIGHT, Buttons::NONE, false));
    }

    #[test]
    fn a_late_press_applies_once_on_the_next_tick_with_its_own_aim() {
        let mut inbox = Inbox::default();
        inbox.command(1, 0);
        assert!(inbox.take(1, &input(Buttons::NONE, 1, 111), 2));
        assert!(!inbox.take(1, &input(Buttons::NONE, 1, 111), 2));
        for tick in 2..4 {
            inbox.take(tick, &input(Buttons::NONE, 1, 222), 2);
        }
        let commands =
            [2, 3].map(|tick| inbox.command(tick, 0).0).map(|command| (command.pressed, command.aim.x));
        assert_eq!(commands, [(Buttons::FIRE, 111), (Buttons::NONE, 222)]);
    }

    #[test]
    fn late_held_buttons_apply_on_the_next_tick_and_a_late_tap_for_one() {
        let mut inbox = Inbox::default();
        inbox.take(3, &input(Buttons::SCOPE | Buttons::CROUCH, 0, 0), 10);
        inbox.take(4, &Input { look_back: 5, ..input(Buttons::RIGHT, 0, 0) }, 10);
        let commands =
            [10, 11].map(|tick| inbox.command(tick, 0).0).map(|command| (command.held, command.rewind));
        // The player was looking at tick -1, which is 11 and then 12 ticks back.
        assert_eq!(commands, [(Buttons::RIGHT | Buttons::SCOPE | Buttons::CROUCH, 11), (Buttons::RIGHT, 12)]);
    }

    #[test]
    fn an_input_for_another_life_has_no_effect_then_or_later() {
        let mut inbox = Inbox::default();
        inbox.take(1, &input(Buttons::RIGHT, 3, 0), 1);
        inbox.take(2, &Input { life: 1, ..input(Buttons::LEFT, 3, 0) }, 1);
        assert_eq!(inbox.command(1, 1).0, Command::default());
        let command = inbox.command(2, 1).0;
        assert_eq!((command.held, command.pressed), (Buttons::LEFT, Buttons::NONE));
    }
}
