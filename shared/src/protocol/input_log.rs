//! Under lockstep and rollback, every input must reach everyone, and none may wait for a resend timer. So each datagram
//! repeats the newest inputs, and some of the older ones that have not been acknowledged.

use std::collections::BTreeMap;
use std::ops::Range;

use super::input::{COUNTED, Input};
use crate::physics::command::{Buttons, Command};
use crate::sim::Seat;
use crate::time::{LAST_TICK, Tick};

/// How many of the newest inputs each datagram has, and at most how many older ones.
const REPEATED: Tick = 8;
/// The most inputs in a run. Three seats' runs then fit in a datagram.
pub(super) const LONGEST_RUN: Tick = 12;
/// An input that is further than this beyond a gap is dropped. It will be sent again.
const FURTHEST_BEYOND: Tick = 2048;

/// One seat's inputs for some ticks in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Whose.
    pub seat: Seat,
    /// The tick of the first.
    pub first: Tick,
    /// At least one.
    pub inputs: Vec<Input>,
}

/// One seat's inputs for a whole round, from tick 1.
#[derive(Clone, Debug)]
pub struct InputLog {
    /// By tick, up to the first that is missing.
    inputs: Vec<Input>,
    beyond_gap: BTreeMap<Tick, Input>,
}

impl Default for InputLog {
    fn default() -> Self {
        Self { inputs: vec![Input::default()], beyond_gap: BTreeMap::new() }
    }
}

impl InputLog {
    /// The tick up to which it has them all.
    pub fn complete(&self) -> Tick {
        self.inputs.len() as Tick - 1
    }

    /// The input for a tick. The guess for one that has not come is that nothing has changed.
    pub fn at(&self, tick: Tick) -> &Input {
        &self.inputs[tick.min(self.complete()) as usize]
    }

    /// Adds the input for the next tick. Nothing is rewound here, so how far back its player looked is dropped.
    pub fn push(&mut self, input: Input) {
        self.inputs.push(Input { look_back: 0, ..input });
    }

    /// Takes in what is new of a run.
    pub fn take(&mut self, run: &Run) {
        let wanted = self.complete() + 1..(self.complete() + FURTHEST_BEYOND).min(LAST_TICK);
        let numbered = (run.first..).zip(run.inputs.iter().copied());
        self.beyond_gap.extend(numbered.filter(|(tick, _)| wanted.contains(tick)));
        while let Some(next) = self.beyond_gap.remove(&(self.complete() + 1)) {
            self.push(next);
        }
    }

    /// The command in a tick, for a hero in this life.
    pub fn command(&self, tick: Tick, life: u32) -> Command {
        let (before, input) = (self.at(tick.saturating_sub(1)), self.at(tick));
        let is_pressed = |&(index, _): &(usize, Buttons)| before.presses[index] != input.presses[index];
        let pressed = COUNTED.into_iter().enumerate().filter(is_pressed);
        input.command(pressed.fold(Buttons::NONE, |all, (_, button)| all | button), life)
    }
}

/// How far one log has been sent to one receiver.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    acknowledged: Tick,
    sent: Tick,
    /// Goes round and round the older inputs that are not acknowledged.
    next_repeat: Tick,
}

impl Feed {
    /// Learns that the receiver has all inputs up to this tick.
    pub fn acknowledge(&mut self, tick: Tick) {
        self.acknowledged = self.acknowledged.max(tick.min(self.sent));
    }

    /// The runs of a seat's log for the next datagram.
    pub fn runs(&mut self, seat: Seat, log: &InputLog) -> impl Iterator<Item = Run> {
        let end = log.complete() + 1;
        let first = (self.sent + 1).min(end.saturating_sub(REPEATED)).max(self.acknowledged + 1);
        let newer = first..end.min(first + LONGEST_RUN);
        self.sent = self.sent.max(newer.end - 1);
        if !(self.acknowledged + 1..first).contains(&self.next_repeat) {
            self.next_repeat = self.acknowledged + 1;
        }
        let older = self.next_repeat..first.min(self.next_repeat + REPEATED);
        // It starts again at the oldest once it has caught up, or it would follow the newer ones for ever.
        self.next_repeat = if older.end < first { older.end } else { 0 };
        let run = move |ticks: Range<Tick>| Run {
            seat,
            first: ticks.start,
            inputs: ticks.map(|tick| *log.at(tick)).collect(),
        };
        [older, newer].into_iter().filter(|ticks| !ticks.is_empty()).map(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::geometry::Vec2;
    use crate::random::Stream;

    #[test]
    fn every_input_gets_through_long_runs_of_losses_however_late_the_receipts_are() {
        let (mut sent, mut received, mut feed) = (InputLog::default(), InputLog::default(), Feed::default());
        let (mut dice, mut receipts) = (Stream::new(1, "test", 0), Vec::new());
        for step in 0..1500 {
            if step < 1000 {
                sent.push(Input { aim: Vec2::new(step, 0), ..Input::default() });
            }
            let is_lost = step % 200 < 60 || dice.below(2) == 0;
            for run in feed.runs(0, &sent).filter(|_| !is_lost) {
                received.take(&run);
            }
            assert!(step != 999 || received.complete() > 800, "it falls behind while inputs are still made");
            receipts.push(received.complete());
            feed.acknowledge(receipts[receipts.len().saturating_sub(40)]);
        }
        assert_eq!(received.inputs, sent.inputs);
        assert_eq!(feed.runs(0, &sent).count(), 0);
    }
}
