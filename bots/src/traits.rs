//! What one simulated participant is like: its abilities and habits, from its seed, skill and bravery.

use snapback_shared::content::weapon::MAX_WEAPONS;
use snapback_shared::physics::geometry::px;
use snapback_shared::random::Stream;
use snapback_shared::time::{TICK_HZ, Tick, ticks_in_ms};

/// How far each trait of a participant strays from the typical one, as a standard deviation.
const INDIVIDUALITY_PCT: i32 = 8;

/// A bell-shaped draw with this standard deviation, never beyond three of them. It is made of whole numbers, so
/// that it is the same on every machine.
pub(crate) fn scatter(stream: &mut Stream, deviation: i32) -> i32 {
    let sum: i32 = (0..3).map(|_| stream.between(-1024, 1024)).sum();
    (sum * deviation + 512).div_euclid(1024)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Traits {
    /// From something appearing on the screen to acting on it.
    pub reaction: Tick,
    /// The fastest that the pointer moves, in units a tick.
    pub hand_speed: i32,
    /// The standard deviation of the pointer's wander along each axis.
    pub tremor: i32,
    /// How much of a target's steady motion it allows for.
    pub anticipation_pct: i32,
    /// How long it holds the trigger, against what the target needs and recoil allows.
    pub spray_pct: i32,
    /// The standard deviation of a running jump's timing with no delay, in hundredths of a tick.
    pub slip: i32,
    /// The share of threats that it tries to dodge.
    pub vigilance_pct: i32,
    /// It stops to fight an enemy this near.
    pub caution: i32,
    /// How near it goes to a boss.
    pub boss_range: i32,
    /// Its liking for each weapon.
    pub taste_pct: [i32; MAX_WEAPONS],
}

impl Traits {
    pub(crate) fn new(seed: u64, skill: u32, bravery: u32) -> Self {
        let mut stream = Stream::new(seed, "bot nature", 0);
        let taste_pct = std::array::from_fn(|_| 100 + scatter(&mut stream, 2 * INDIVIDUALITY_PCT));
        let mut between = |at_0: i32, at_100: i32, setting: u32| {
            let typical = at_0 + (at_100 - at_0) * setting as i32 / 100;
            typical * (100 + scatter(&mut stream, INDIVIDUALITY_PCT)) / 100
        };
        Self {
            reaction: ticks_in_ms(between(380, 160, skill) as u32),
            hand_speed: px(between(400, 1400, skill)) / TICK_HZ as i32,
            tremor: between(px(14), px(2), skill),
            anticipation_pct: between(60, 100, skill).min(100),
            spray_pct: between(300, 80, skill),
            slip: between(300, 60, skill),
            vigilance_pct: between(30, 100, skill),
            caution: between(px(400), px(120), bravery),
            boss_range: between(px(250), px(130), bravery),
            taste_pct,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_participant_follows_from_its_seed_and_keeps_its_tastes_at_any_skill() {
        assert_eq!(Traits::new(1, 50, 50), Traits::new(1, 50, 50));
        assert_ne!(Traits::new(1, 50, 50), Traits::new(2, 50, 50));
        assert_eq!(Traits::new(1, 0, 50).taste_pct, Traits::new(1, 100, 50).taste_pct);
    }

    #[test]
    fn scatter_has_the_deviation_asked_for() {
        let mut stream = Stream::new(1, "test", 0);
        let squares: i64 = (0..10_000).map(|_| i64::from(scatter(&mut stream, 100)).pow(2)).sum();
        assert!((97..=103).contains(&(squares / 10_000).isqrt()));
    }
}
