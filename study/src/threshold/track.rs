//! One condition's trials, each of which follows from the answers before it.

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;

use super::staircase::Staircase;
use super::{Method, Task, Threshold};

/// The place of "no" among the [choices](Threshold::choices) of a yes-no trial.
const NO: usize = 1;

/// What one trial presents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stimulus {
    /// The position of its first interval.
    pub position: u32,
    /// The interval that has the value, from 0. Any other has the reference.
    pub interval: usize,
    /// The setting's value.
    pub value: f64,
    /// Whether it is a yes-no trial that is meant to have no difference.
    pub catch: bool,
}

/// A trial that was answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    /// What it presented.
    pub stimulus: Stimulus,
    /// Its intervals.
    pub attempts: Vec<AttemptId>,
    /// Whether the answer was right.
    pub correct: bool,
    /// Whether the staircase turned round there.
    pub reversal: bool,
}

/// One condition's trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// Its place among the plan's conditions, from 1.
    pub condition: u32,
    /// The condition's own value of the setting.
    pub reference: f64,
    /// The value past which a staircase cannot go.
    pub limit: f64,
    /// In order.
    pub trials: Vec<Judged>,
    /// The trial after those, unless the track has ended.
    pub next: Option<Stimulus>,
}

impl Track {
    /// The setting's value at a difference from the reference.
    pub fn value_at(&self, difference: f64) -> f64 {
        self.reference + difference.copysign(self.limit - self.reference)
    }

    /// The same, unless the setting can have no such value.
    pub fn possible_value_at(&self, difference: f64) -> Option<f64> {
        (difference <= (self.limit - self.reference).abs()).then(|| self.value_at(difference))
    }

    /// The values at its reversals, in order.
    pub fn reversals(&self) -> Vec<f64> {
        self.trials.iter().filter(|trial| trial.reversal).map(|trial| trial.stimulus.value).collect()
    }
}

impl Threshold {
    /// One track, whose trials begin at these positions. `answered` gives such a trial's attempts and the choice made.
    pub fn track(
        &self,
        condition: u32,
        settings: &Settings,
        seed: u64,
        positions: &[u32],
        mut answered: impl FnMut(u32) -> Option<(Vec<AttemptId>, usize)>,
    ) -> Option<Track> {
        let reference = self.value_in(settings)?;
        let limit = self.limit(settings, self.furthest_from(reference)?);
        let mut track = Track { condition, reference, limit, trials: Vec::new(), next: None };
        let mut draws = Stream::new(seed, "trials", 0);
        let mut left = Vec::new();
        let mut staircase = match &self.method {
            Method::Staircase(rule) => Some((rule, Staircase::new(rule, reference, limit))),
            Method::Constant { .. } => None,
        };
        for &position in positions {
            let interval = draws.below(self.intervals() as u32) as usize;
            let (value, catch) = match &staircase {
                Some((rule, staircase)) if staircase.reversals >= rule.reversals => break,
                Some(_) if draws.below(100) < self.catch_pct => (reference, true),
                Some((_, staircase)) => (staircase.value, false),
                None => {
                    // Every value comes once before any comes again.
                    if left.is_empty() {
                        left = self.planned_values();
                        draws.shuffle(&mut left);
                    }
                    let value = left.pop()?;
                    (value, self.task == Task::YesNo && value == reference)
                }
            };
            let stimulus = Stimulus { position, interval, value, catch };
            let Some((attempts, choice)) = answered(position) else {
                track.next = Some(stimulus);
                break;
            };
            let right_choice = if catch { NO } else { interval };
            let correct = choice == right_choice;
            let reversal =
                !catch && staircase.as_mut().is_some_and(|(_, staircase)| staircase.answer(correct));
            track.trials.push(Judged { stimulus, attempts, correct, reversal });
        }
        Some(track)
    }
}
