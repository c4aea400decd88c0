//! What a threshold trial needs besides its rounds: waits that give nothing away, and a fresh start if it is interrupted.

use snapback_shared::sim::Outcome;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Action, Entry};
use snapback_study::procedure::PlannedRound;

use super::Session;
use super::seats::Occupant;
use crate::round::{IntervalStart, Round};

/// After an interval has left the screen, nothing follows for this long. By then its last datagrams have arrived and
/// it is stored, both of which take longer under some values than under others.
const AFTER_INTERVAL: Micros = 150 * MS;

const FEEDBACK: Micros = 900 * MS;

/// What an observer is being told of their answer.
#[derive(Clone, Copy)]
pub(super) struct Feedback {
    pub right: bool,
    pub until: Micros,
}

/// The interval that was last played to its end.
#[derive(Clone, Copy)]
pub(super) struct LastInterval {
    onset: Micros,
    /// When the session may go on.
    pub until: Micros,
}

impl Session {
    /// Whether someone is ready for a round. Not even a pause comes between the intervals of a trial.
    pub(super) fn may_play(&self, occupant: &Occupant, round: &PlannedRound) -> bool {
        round.continues_trial() || occupant.ready && !self.progress().paused()
    }

    pub(super) fn interval_start(&self, round: &PlannedRound) -> Option<IntervalStart> {
        let follows = self.last_interval.filter(|_| round.continues_trial()).map(|last| last.onset);
        let (number, of) = round.interval?;
        Some(IntervalStart { number, of, lead: self.setup.plan.interval_lead(), follows })
    }

    /// An interval in words, for the log.
    pub(super) fn news_of_interval(&self, round: &PlannedRound) -> Option<String> {
        let task = self.setup.plan.threshold.as_ref()?;
        let (number, _) = round.interval?;
        let value = round.seats[0].get(&task.setting)?;
        let practice = if round.slot.practice { "practice " } else { "" };
        Some(format!(
            "round {} ({practice}trial {}, interval {number}, {}={value})",
            round.position, round.label.number, task.setting
        ))
    }

    /// Takes in a round that is ending.
    pub(super) fn note_interval(&mut self, round: &Round, outcome: Outcome) {
        self.last_interval = round.interval.filter(|_| outcome != Outcome::Interrupted).map(|interval| {
            let length = Micros::from(round.seats[0].planned.duration_s) * SECOND;
            let onset = round.epoch + Micros::from(interval.onset_us);
            LastInterval { onset, until: onset + length + AFTER_INTERVAL }
        });
    }

    /// Tells the observer of the answer that they have just given, if the plan says so.
    pub(super) fn give_feedback(&mut self, now: Micros) {
        self.feedback =
            self.procedure.feedback(self.progress()).map(|right| Feedback { right, until: now + FEEDBACK });
    }

    /// Has a trial that is not yet answered played again from its first interval, once its player is ready.
    pub(super) fn restart_trial(&mut self) {
        if self.setup.plan.threshold.is_none() || self.progress().finished {
            return;
        }
        self.seats.take_back_ready();
        let after = self.progress().attempts.last().map_or(0, |last| last.id);
        for round in self.procedure.unjudged_intervals(self.progress()) {
            self.journal.record(Entry::Acted(Action::Repeat { round, after }));
        }
    }
}
