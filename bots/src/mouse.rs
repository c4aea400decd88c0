//! The hand on the mouse: it moves at a limited speed, slows as it nears its mark, and never holds quite still.

use snapback_shared::physics::VIEW;
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::random::Stream;
use snapback_shared::time::Tick;

use crate::traits::{Traits, scatter};

/// The hand closes this part of what is left in each tick.
const EASE: i32 = 5;
/// The wander takes a new direction this often.
const WANDER_TICKS: Tick = 15;
/// Following something adds a wander of as far as it moves on the screen in this many ticks.
const PURSUIT_ERROR_TICKS: i32 = 2;

pub(crate) struct Mouse {
    /// Where it means the pointer to be, on the screen.
    meant: Vec2,
    /// The wander at its last turn, and at the next.
    wander_from: Vec2,
    wander_to: Vec2,
    turns_at: Tick,
    speed: i32,
    tremor: i32,
    stream: Stream,
}

fn on_screen(point: Vec2) -> Vec2 {
    Vec2::new(point.x.clamp(0, VIEW.x), point.y.clamp(0, VIEW.y))
}

impl Mouse {
    pub(crate) fn new(traits: &Traits, seed: u64, pointer: Vec2) -> Self {
        Self {
            meant: pointer,
            wander_from: Vec2::ZERO,
            wander_to: Vec2::ZERO,
            turns_at: 0,
            speed: traits.hand_speed,
            tremor: traits.tremor,
            stream: Stream::new(seed, "hand", 0),
        }
    }

    /// How far it knows itself to be from a mark. It does not know its own wander.
    pub(crate) fn short_of(&self, mark: Vec2) -> Vec2 {
        mark - self.meant
    }

    /// Moves for `ticks` toward a mark that has moved by `drift` in them, and returns the pointer.
    pub(crate) fn reach(&mut self, now: Tick, ticks: Tick, mark: Vec2, drift: Vec2) -> Vec2 {
        let ticks = ticks.min(WANDER_TICKS) as i32;
        let step = drift + (mark - drift - self.meant).scaled(ticks, ticks + EASE - 1);
        let most = self.speed * ticks;
        let step = if step.within(most) { step } else { step.scaled(most, step.length()) };
        self.meant = on_screen(self.meant + step);
        if now >= self.turns_at {
            let deviation = self.tremor + (drift.length() / ticks).min(self.speed) * PURSUIT_ERROR_TICKS;
            let mut draw = || scatter(&mut self.stream, deviation);
            self.wander_from = self.wander_to;
            self.wander_to = Vec2::new(draw(), draw());
            self.turns_at = now + WANDER_TICKS;
        }
        let ticks_left = (self.turns_at - now) as i32;
        let wander = self.wander_to + (self.wander_from - self.wander_to) * ticks_left / WANDER_TICKS as i32;
        on_screen(self.meant + wander)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pointer_gets_to_its_mark_and_no_faster_than_the_hand_can() {
        let traits = Traits { tremor: 0, ..Traits::new(1, 50, 50) };
        let (mut hand, mut pointer) = (Mouse::new(&traits, 1, Vec2::ZERO), Vec2::ZERO);
        for now in 0..120 {
            let before = std::mem::replace(&mut pointer, hand.reach(now, 1, VIEW, Vec2::ZERO));
            assert!((pointer - before).within(traits.hand_speed + 1));
        }
        assert!((pointer - VIEW).within(2 * EASE));
    }
}
