//! The easy trials that teach a threshold task, and the feedback on an answer.

use std::sync::Arc;

use snapback_shared::protocol::step::RoundLabel;
use snapback_shared::random::Stream;

use super::{PlannedRound, Procedure};
use crate::entries::{Progress, Survey};
use crate::plan::Plan;
use crate::threshold::JUDGEMENT;

/// Makes intervals of the last practice rounds. Their value is the plan's furthest from the reference, and each of the two answers
/// is right equally often.
pub(super) fn mark(rounds: &mut [PlannedRound], plan: &Plan, seed: u64) {
    let Some(task) = plan.threshold.as_ref().filter(|task| task.practice_trials > 0) else { return };
    let mut right_choices: Vec<usize> = (0..plan.practice_trials()).map(|trial| trial % 2).collect();
    Stream::new(seed, "practice trials", 0).shuffle(&mut right_choices);
    let before = plan.practice_rounds();
    let of = (before + plan.practice_trials()) as u32;
    let Some((earlier, later)) = rounds.split_at_mut_checked(before) else { return };
    for round in earlier {
        round.label.of = of;
    }
    for (number, (trial, right_choice)) in
        (before as u32 + 1..).zip(later.chunks_mut(task.intervals()).zip(right_choices))
    {
        for (index, round) in trial.iter_mut().enumerate() {
            round.interval = Some((index as u32 + 1, task.intervals() as u32));
            round.label = RoundLabel { number, of, ..round.label };
            let reference = &round.seats[0];
            let easiest =
                task.value_in(reference).and_then(|value| task.at(reference, task.furthest_from(value)?));
            if let Some(seat) = easiest.filter(|_| index == right_choice) {
                round.seats = Arc::new(vec![seat]);
            }
        }
    }
}

impl Procedure {
    /// Each practice trial's intervals.
    fn practice_trials(&self) -> impl Iterator<Item = &[PlannedRound]> {
        let practice = &self.rounds[..self.rounds.len() - self.counted().len()];
        practice[self.plan.practice_rounds().min(practice.len())..].chunks(self.plan.trial_length())
    }

    /// The positions of the intervals that have been played of a practice trial which is not yet answered. A bot that `is_asked`
    /// nothing needs only to have played them all.
    pub(super) fn unjudged_practice(&self, progress: &Progress, is_asked: bool) -> Vec<u32> {
        let played = progress.rounds();
        let mut unjudged = Vec::new();
        for trial in self.practice_trials() {
            let last = played.at(trial[trial.len() - 1].position);
            let is_judged = last.standing.is_some_and(|attempt| {
                let given = progress.answers.to(&attempt.seats[0].participant, Survey::Round(attempt.id));
                !is_asked || given.is_some_and(|given| given.contains_key(JUDGEMENT))
            });
            if !(last.settled && is_judged) {
                unjudged.extend(
                    trial.iter().map(|round| round.position).filter(|&position| played.at(position).settled),
                );
            }
        }
        unjudged
    }

    /// Whether the answer about the latest trial was right, if its observer is to be told.
    pub fn feedback(&self, progress: &Progress) -> Option<bool> {
        let task = self.plan.threshold.as_ref()?;
        let attempt = progress.attempts.last()?;
        let Some(trial) =
            self.practice_trials().find(|trial| trial.iter().any(|round| round.position == attempt.round))
        else {
            let tracks = if task.feedback { self.tracks(progress) } else { Vec::new() };
            let mut latest = tracks.iter().filter_map(|track| track.trials.last());
            return latest.find(|trial| trial.attempts.contains(&attempt.id)).map(|trial| trial.correct);
        };
        let changed = trial.iter().position(|round| *round.seats != *self.plan.condition(round.slot));
        // With no difference, which only a yes/no trial has, the second choice is right.
        let right_choice = task.choices()[changed.unwrap_or(1)];
        let answer = progress
            .answers
            .to(&attempt.seats.first()?.participant, Survey::Round(attempt.id))?
            .get(JUDGEMENT)?;
        Some(answer.as_deref() == Some(right_choice))
    }
}
