//! When a player without a window looks at its client.

use super::Client;
use super::view::View;
use crate::protocol::step::{Reply, Step};
use crate::random::derive;
use crate::time::{MS, Micros, SECOND, TICK_HZ};

/// How often the client is looked at between rounds.
pub const BETWEEN_ROUNDS: Micros = 50 * MS;

/// Says that it is ready, if the client asks.
pub fn be_ready(client: &mut Client) {
    if let Some((key, Step::Ready { .. })) = client.step() {
        client.reply(key, Reply::Continue);
    }
}

/// A display of 60 Hz, under the plan's cap and its frame times.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// When in each second its first frame falls.
    phase: Micros,
}

impl Pace {
    /// That of the player with this seed.
    pub fn new(seed: u64) -> Self {
        Self { phase: (derive(seed, "bot frames", 0) % SECOND as u64) as Micros }
    }

    /// When the frame after this view, which was drawn `now`, is due.
    pub fn after(self, now: Micros, view: &View) -> Micros {
        match view.frame_time {
            Some(lasts) => now + lasts.max(view.freeze),
            None => next_frame(now + (view.freeze - 1).max(0), self.phase, view.fps),
        }
    }
}

/// The first frame after `now` under a cap, on a schedule that no late frame shifts.
fn next_frame(now: Micros, phase: Micros, cap: u32) -> Micros {
    let fps = Micros::from(if cap == 0 { TICK_HZ } else { cap });
    let number = ((now - phase + 1) * fps - 1).div_euclid(SECOND) + 1;
    phase + (number * SECOND).div_euclid(fps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_their_rate_however_late_each_is_drawn() {
        for (cap, expected) in [(0, 600), (24, 240), (144, 1440)] {
            let first = next_frame(0, 123_456, cap);
            let last = (0..expected).fold(first, |due, frame| next_frame(due + frame % 3 * MS, 123_456, cap));
            assert_eq!(last - first, 10 * SECOND);
        }
    }
}
