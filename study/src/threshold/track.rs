//! A session's tracks, from its schedule and its answers. The schedule lists the most trials that each track can have,
//! and those that a staircase does not need are passed over.

use std::collections::BTreeMap;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::random::{Stream, derive};
use snapback_shared::settings::Settings;

use super::staircase::Staircase;
use super::{JUDGEMENT, Method, Task, Threshold};
use crate::plan::Condition;
use crate::record::{Header, Progress, Survey};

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
    /// The values at its reversals, in order.
    pub fn reversals(&self) -> Vec<f64> {
        self.trials.iter().filter(|trial| trial.reversal).map(|trial| trial.stimulus.value).collect()
    }
}

impl Threshold {
    /// A session's tracks, in the order of their conditions.
    pub fn tracks(&self, conditions: &[Condition], header: &Header, progress: &Progress) -> Vec<Track> {
        let mut positions = BTreeMap::<u32, Vec<u32>>::new();
        let counted = (1..).zip(&header.schedule).filter(|(_, slot)| !slot.practice);
        for (position, slot) in counted.step_by(self.intervals()) {
            positions.entry(slot.condition).or_default().push(position);
        }
        let played = progress.rounds();
        let answered = |first: u32| {
            let rounds = (first..first + self.intervals() as u32).map(|position| played.at(position));
            let attempts: Vec<_> =
                rounds.map(|round| round.standing.filter(|_| round.settled)).collect::<Option<_>>()?;
            let last = attempts.last()?;
            let answer =
                progress.answers.to(&last.seats.first()?.0, Survey::Round(last.id))?.get(JUDGEMENT)?;
            let choice = self.choices().iter().position(|choice| Some(*choice) == answer.as_deref())?;
            Some((attempts.iter().map(|attempt| attempt.id).collect(), choice))
        };
        let track = |(condition, positions): (u32, Vec<u32>)| {
            let settings = conditions.get((condition as usize).checked_sub(1)?)?.first()?;
            self.track(
                condition,
                settings,
                derive(header.seed, "track", condition.into()),
                &positions,
                answered,
            )
        };
        positions.into_iter().filter_map(track).collect()
    }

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
        let (mut draws, mut left) = (Stream::new(seed, "trials", 0), Vec::new());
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
                    left.pop().map(|value| (value, self.task == Task::YesNo && value == reference))?
                }
            };
            let stimulus = Stimulus { position, interval, value, catch };
            let Some((attempts, choice)) = answered(position) else {
                track.next = Some(stimulus);
                break;
            };
            let correct = choice == if catch { 1 } else { interval };
            let reversal =
                !catch && staircase.as_mut().is_some_and(|(_, staircase)| staircase.answer(correct));
            track.trials.push(Judged { stimulus, attempts, correct, reversal });
        }
        Some(track)
    }
}
