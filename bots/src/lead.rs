//! Learns from hits and misses how much of the felt delay to lead a target by. The bot is never told whether the
//! server makes up for that delay, so it weighs each possible share by how well it explains its results.

use std::collections::VecDeque;

use snapback_shared::time::Tick;

/// The shares of the felt delay that it considers.
const SHARES_PCT: [i32; 5] = [0, 25, 50, 75, 100];
/// What a result counts against a share, in sixteenths of a bit. They follow from taking a well-led shot to hit 60%
/// of the time, and a badly led one 15%.
const HIT_THOUGH_BADLY_LED: i32 = 32;
const MISS_THOUGH_WELL_LED: i32 = 17;
/// What a share that is a whole delay from its habit has against it at first: one unlucky hit.
const UNFAMILIAR: i32 = HIT_THOUGH_BADLY_LED;
/// Each result makes those before it count for this part less.
const FORGETTING: i32 = 32;
/// A result can show this much sooner or later than expected.
const LEEWAY: Tick = 6;
const MOST_PENDING: usize = 16;

/// A shot or a burst whose result is awaited.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    /// From when, and until when, it expects to see a hit.
    pub due_from: Tick,
    pub due_until: Tick,
    /// How far the target moves across the line of fire in the felt delay.
    pub sweep: i32,
    /// Half the target's width.
    pub size: i32,
    /// Whether only a hit on a weak point counts.
    pub weak_point: bool,
}

struct Pending {
    trial: Trial,
    /// The share that it was led by.
    led_pct: i32,
    hit: bool,
}

pub(crate) struct Lead {
    /// The evidence against each of [`SHARES_PCT`].
    doubts: [i32; SHARES_PCT.len()],
    pending: VecDeque<Pending>,
}

impl Lead {
    /// Starts from the share that it would allow by habit.
    pub(crate) fn new(habit_pct: i32) -> Self {
        let doubts = SHARES_PCT.map(|share| (share - habit_pct).abs() * UNFAMILIAR / 100);
        Self { doubts, pending: VecDeque::with_capacity(MOST_PENDING) }
    }

    /// The share that it leads by now.
    pub(crate) fn share_pct(&self) -> i32 {
        self.doubts.into_iter().zip(SHARES_PCT).min().map_or(0, |(_, share)| share)
    }

    pub(crate) fn fired(&mut self, trial: Trial) {
        if self.pending.len() < MOST_PENDING {
            self.pending.push_back(Pending { trial, led_pct: self.share_pct(), hit: false });
        }
    }

    /// Credits a hit to the first shot that can have made it.
    pub(crate) fn saw_hit(&mut self, now: Tick, on_weak_point: bool) {
        let can_be = |trial: &Trial| now + LEEWAY >= trial.due_from && (on_weak_point || !trial.weak_point);
        if let Some(shot) = self.pending.iter_mut().find(|shot| can_be(&shot.trial)) {
            shot.hit = true;
        }
    }

    /// Learns from the shots whose time is up.
    pub(crate) fn review(&mut self, now: Tick) {
        while let Some(Pending { trial, led_pct, hit }) =
            self.pending.pop_front_if(|shot| now > shot.trial.due_until + LEEWAY)
        {
            // A target that hardly moves is hit or missed alike under every share.
            if trial.sweep <= trial.size {
                continue;
            }
            for (doubt, share) in self.doubts.iter_mut().zip(SHARES_PCT) {
                let well_led = (share - led_pct).abs() * trial.sweep / 100 <= trial.size;
                *doubt -= *doubt / FORGETTING;
                *doubt += match (hit, well_led) {
                    (true, false) => HIT_THOUGH_BADLY_LED,
                    (false, true) => MISS_THOUGH_WELL_LED,
                    _ => 0,
                };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_comes_to_the_share_that_hits_from_any_habit_and_follows_a_change() {
        for habit_pct in [0, 80] {
            let mut lead = Lead::new(habit_pct);
            for (start, right_pct) in [(0, 0), (3000, 100), (6000, 50)] {
                for now in (start..start + 3000).step_by(60) {
                    let led_pct = lead.share_pct();
                    lead.fired(Trial {
                        due_from: now + 24,
                        due_until: now + 24,
                        sweep: 100,
                        size: 10,
                        weak_point: false,
                    });
                    if led_pct == right_pct {
                        lead.saw_hit(now + 24, false);
                    }
                    lead.review(now + 59);
                }
                assert_eq!(lead.share_pct(), right_pct);
            }
        }
    }
}
