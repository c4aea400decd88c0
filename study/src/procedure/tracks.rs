//! The trials of a threshold task, which are known only as far as they have been answered.

use std::borrow::Cow;
use std::sync::Arc;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Item;

use super::{Asking, Part, PlannedRound, Procedure, Seated};
use crate::entries::{Attempt, Participant, Progress, Survey};
use crate::threshold::{JUDGEMENT, Track};

impl Seated<'_> {
    pub(super) fn has_judged(&self, attempt: &Attempt) -> bool {
        let given = self.progress.answers.to(&self.holder.person.id, Survey::Round(attempt.id));
        given.is_some_and(|given| given.contains_key(JUDGEMENT))
    }
}

impl Procedure {
    /// The session's tracks, if it is a threshold task.
    pub fn tracks(&self, progress: &Progress) -> Vec<Track> {
        let task = self.plan.threshold.as_ref();
        task.map(|task| task.tracks(&self.plan.conditions, &self.header, progress)).unwrap_or_default()
    }

    /// Whose the tracks are, once one has begun.
    pub fn observer<'a>(&self, progress: &'a Progress) -> Option<&'a Participant> {
        // The console asks this for every round, and without a threshold task each attempt would be looked at.
        self.plan.threshold.as_ref()?;
        let is_interval = |attempt: &&Attempt| {
            self.index_of(attempt.round).is_some_and(|index| self.rounds[index].interval.is_some())
        };
        let id = &progress.attempts.iter().find(is_interval)?.seats.first()?.participant;
        progress.participants.iter().find(|participant| participant.person.id == *id)
    }

    /// The procedure as the answers so far have made it: without the trials that will not be needed, and with the
    /// value of each track's next one.
    pub fn so_far(&self, progress: &Progress) -> Cow<'_, Self> {
        let Some(task) = &self.plan.threshold else { return Cow::Borrowed(self) };
        let tracks = self.tracks(progress);
        let observer = self.observer(progress);
        // Nobody else can go on with someone's tracks, and a bot that is not asked can play only one trial of each.
        let has_left = observer.is_some_and(|observer| observer.exit.is_some());
        let is_asked = self.mock_answers || observer.is_none_or(|it| it.person.kind == PlayerKind::Human);
        let mut rounds = Vec::with_capacity(self.rounds.len());
        let mut number = 0;
        for round in &self.rounds {
            let track =
                tracks.iter().find(|track| !round.slot.practice && track.condition == round.slot.condition);
            let (Some((interval, _)), Some(track)) = (round.interval, track) else {
                if !has_left || round.interval.is_none() {
                    rounds.push(round.clone());
                }
                continue;
            };
            let first = round.position + 1 - interval;
            let judged = track.trials.last().is_some_and(|last| first <= last.stimulus.position);
            let next = track.next.filter(|next| !has_left && (is_asked || next.position == first));
            if !judged && next.is_none() {
                continue;
            }
            let changed =
                next.filter(|next| next.position == first && next.interval + 1 == interval as usize);
            let seats = changed.and_then(|next| task.at(&round.seats[0], next.value));
            let mut round = PlannedRound {
                seats: seats.map_or_else(|| round.seats.clone(), |seat| Arc::new(vec![seat])),
                ..*round
            };
            number += u32::from(interval == 1);
            round.label.number = number;
            rounds.push(round);
        }
        Cow::Owned(Self {
            plan: self.plan.clone(),
            header: self.header.clone(),
            rounds,
            judgement: self.judgement.clone(),
            mock_answers: self.mock_answers,
        })
    }

    /// The positions of the intervals that have been played of a trial which is not yet answered. If it is interrupted,
    /// they must be played again.
    pub fn unjudged_intervals(&self, progress: &Progress) -> Vec<u32> {
        let is_asked = self.mock_answers
            || self.observer(progress).is_some_and(|it| it.person.kind == PlayerKind::Human);
        let played = progress.rounds();
        let length = self.plan.trial_length() as u32;
        let mut unjudged = self.unjudged_practice(progress, is_asked);
        for next in self.tracks(progress).into_iter().filter_map(|track| track.next) {
            let settled: Vec<u32> = (next.position..next.position + length)
                .filter(|&position| played.at(position).settled)
                .collect();
            if is_asked || settled.len() < length as usize {
                unjudged.extend(settled);
            }
        }
        unjudged
    }

    /// The question about a trial that has just been played.
    pub(super) fn open_judgement(&self, who: &Seated) -> Option<Asking> {
        let question = self.judgement.clone()?;
        let attempt = who.progress.attempts.last()?;
        let round = &self.rounds[self.index_of(attempt.round)?];
        let played = who.progress.rounds();
        let is_whole = round.interval.is_some() && round.ends_trial() && played.at(round.position).settled;
        (is_whole && !who.has_judged(attempt)).then(|| Asking {
            survey: Survey::Round(attempt.id),
            part: Part::Judgement,
            number: round.label.number,
            of: round.label.of,
            instructions: String::new(),
            tries_left: None,
            items: vec![Item { question, slider: None }],
        })
    }
}
