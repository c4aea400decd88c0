//! What a session keeps of its latest rounds: for measuring draw logs that are still to come, and for the console.

use std::collections::VecDeque;
use std::sync::Arc;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::sim::Seat;
use snapback_study::entries::{Detail, Logged};
use snapback_study::measures::Measures;
use snapback_study::plan::Condition;

use crate::measure::{PositionHistory, Sighting, who_saw_first};

/// How many attempts are kept.
const KEPT: usize = 2;

/// What has been measured so far of one seat in a round that was played to its end.
#[derive(Clone)]
pub(crate) struct Measured {
    pub position: u32,
    /// Which attempt at that position it was, from 1.
    pub attempt: usize,
    /// Each seat's settings, as the round began.
    pub seats: Arc<Condition>,
    pub seat: Seat,
    pub measures: Measures,
    pub detail: Detail,
}

struct RecentRound {
    history: PositionHistory,
    /// Each seat's, unless it was interrupted.
    measured: Vec<Measured>,
    /// The seats that the console has not had as they now stand.
    fresh: Vec<Seat>,
    /// In a duel, what each seat saw of the other, once its draw log has come.
    sightings: [Option<Vec<Sighting>>; 2],
}

#[derive(Default)]
pub(super) struct RecentRounds(VecDeque<RecentRound>);

impl RecentRounds {
    pub(super) fn push(&mut self, history: PositionHistory, measured: Vec<Measured>) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(RecentRound {
            history,
            fresh: (0..measured.len()).collect(),
            measured,
            sightings: [None, None],
        });
    }

    pub(super) fn history(&self, id: AttemptId) -> Option<&PositionHistory> {
        self.0.iter().map(|round| &round.history).find(|history| history.attempt == id)
    }

    /// Takes in what a seat saw of its rival. Once both have told, returns for each who saw whom first.
    pub(super) fn compare_sight(
        &mut self,
        id: AttemptId,
        seat: Seat,
        sightings: Vec<Sighting>,
    ) -> Vec<Logged> {
        let is_compared =
            |round: &&mut RecentRound| round.history.attempt == id && round.history.compares_sight;
        let Some(round) = self.0.iter_mut().find(is_compared) else { return Vec::new() };
        round.sightings[seat] = Some(sightings);
        match &round.sightings {
            [Some(first), Some(second)] => who_saw_first([first, second], &round.history).into(),
            _ => Vec::new(),
        }
    }

    /// Adds what a draw log has shown.
    pub(super) fn merge(&mut self, logged: &Logged) {
        let Some(round) = self.0.iter_mut().find(|round| round.history.attempt == logged.id) else { return };
        let Some(measured) = round.measured.get_mut(logged.seat) else { return };
        measured.measures.merge(&logged.measures);
        if !round.fresh.contains(&logged.seat) {
            round.fresh.push(logged.seat);
        }
    }

    /// What has been measured since the last call.
    pub(super) fn take_fresh(&mut self) -> Vec<Measured> {
        let mut fresh = Vec::new();
        for round in &mut self.0 {
            fresh.extend(round.fresh.drain(..).map(|seat| round.measured[seat].clone()));
        }
        fresh
    }
}
