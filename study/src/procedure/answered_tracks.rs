//! A session's tracks, from its schedule and its answers. The schedule lists the most trials that each track can have,
//! and those that a staircase does not need are passed over.

use std::collections::BTreeMap;

use snapback_shared::random::derive;

use crate::entries::{Header, Progress, Survey};
use crate::plan::Condition;
use crate::threshold::{JUDGEMENT, Threshold, Track};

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
            let observer = &last.seats.first()?.participant;
            let answer = progress.answers.to(observer, Survey::Round(last.id))?.get(JUDGEMENT)?;
            let choice = self.choices().iter().position(|choice| Some(*choice) == answer.as_deref())?;
            Some((attempts.iter().map(|attempt| attempt.id).collect(), choice))
        };
        let track = |(condition, positions): (u32, Vec<u32>)| {
            let settings = conditions.get((condition as usize).checked_sub(1)?)?.first()?;
            let seed = derive(header.seed, "track", condition.into());
            self.track(condition, settings, seed, &positions, answered)
        };
        positions.into_iter().filter_map(track).collect()
    }
}
