//! Learns how long the game takes to answer, from nothing but what the bot did and what it then saw.

use std::collections::VecDeque;

use snapback_shared::time::Tick;

/// Delays of this many ticks or more cannot be learnt.
pub(crate) const LONGEST: usize = 256;
const REMEMBERED: usize = 64;
const VOTE: u32 = 1 << 12;

/// Something done whose effect can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Leftward,
    Rightward,
    Jump,
    Shot,
}

/// Each effect votes for the delay to every action that could have caused it. Only the true delay gets all the votes.
pub(crate) struct Lag {
    actions: VecDeque<(Tick, Action)>,
    votes: [u32; LONGEST],
    /// The delay that it feels.
    pub felt: Tick,
}

impl Lag {
    pub(crate) fn new() -> Self {
        Self { actions: VecDeque::with_capacity(REMEMBERED), votes: [0; LONGEST], felt: 0 }
    }

    pub(crate) fn did(&mut self, at: Tick, action: Action) {
        if self.actions.len() == REMEMBERED {
            self.actions.pop_front();
        }
        self.actions.push_back((at, action));
    }

    pub(crate) fn saw(&mut self, now: Tick, effect: Action) {
        for votes in &mut self.votes {
            *votes -= *votes / 8;
        }
        // Oldest first, so that of equals the longest wins: a key pressed again and again was unanswered at first.
        let causes = self.actions.iter().filter(|&&(_, action)| action == effect);
        let delays = causes
            .filter_map(|&(at, _)| now.checked_sub(at))
            .map(|delay| delay as usize)
            .filter(|&delay| delay < LONGEST);
        for delay in delays.clone() {
            for votes in &mut self.votes[delay.saturating_sub(1)..(delay + 2).min(LONGEST)] {
                *votes += VOTE;
            }
            self.votes[delay] += VOTE / 2;
        }
        for delay in delays {
            if self.votes[delay] > self.votes[self.felt as usize] {
                self.felt = delay as Tick;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::random::Stream;

    use super::*;

    #[test]
    fn a_delay_longer_than_the_gaps_between_deeds_is_learnt_and_so_is_a_change() {
        let (mut lag, mut stream) = (Lag::new(), Stream::new(1, "test", 0));
        for (start, delay) in [(0, 48), (1000, 6)] {
            let jumps: Vec<Tick> = (start..start + 600).filter(|_| stream.below(20) == 0).collect();
            for now in start..start + 700 {
                if jumps.contains(&now) {
                    lag.did(now, Action::Jump);
                }
                if jumps.iter().any(|jump| jump + delay == now) {
                    lag.saw(now, Action::Jump);
                }
            }
            assert_eq!(lag.felt, delay);
        }
    }
}
