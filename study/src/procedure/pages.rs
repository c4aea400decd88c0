//! Which instructions and breaks are due.

use std::slice;

use snapback_shared::sim::Seat;

use super::{PlannedRound, Procedure, Seated, Task, selects};
use crate::entries::PageVisit;
use crate::plan::Place;

impl Procedure {
    /// The numbers of the pages at a place that are for a seat in these rounds.
    pub(super) fn pages_at(
        &self,
        place: &Place,
        rounds: &[PlannedRound],
        seat: Seat,
    ) -> impl Iterator<Item = u32> {
        let pages = (1..).zip(&self.plan.flow.pages).filter(move |(_, page)| {
            let only_the_first = *place == Place::BeforePractice && page.selection.rounds.is_empty();
            page.place == *place
                && selects(&page.selection, rounds, seat)
                && (!only_the_first || rounds.iter().all(|round| round.position == 1))
        });
        pages.map(|(number, _)| number)
    }

    /// Those at a place that a session has once.
    pub(crate) fn pages_of_session(&self, place: &Place, seat: Seat) -> Vec<PageVisit> {
        self.pages_at(place, self.counted(), seat)
            .map(|page| PageVisit { page, round: 0, attempt: 0 })
            .collect()
    }

    /// Those between a round and the one before it. Someone who has played none needs no break.
    pub(crate) fn pages_before(&self, round: &PlannedRound, seat: Seat, has_played: bool) -> Vec<PageVisit> {
        let mut visits = Vec::new();
        let block = self.block_of(round);
        let mut add = |place: Place, about: &[PlannedRound], next: &PlannedRound| {
            let pages = self.pages_at(&place, about, seat);
            visits.extend(pages.map(|page| PageVisit { page, round: next.position, attempt: 0 }));
        };
        let before = |next: &PlannedRound| {
            self.rounds[..self.index_of(next.position)?]
                .last()
                .filter(|last| has_played && !last.slot.practice)
        };
        if round.continues_trial() {
            return visits;
        } else if round.slot.practice {
            add(Place::BeforePractice, slice::from_ref(round), round);
            return visits;
        }
        if let Some(last) = before(round) {
            add(Place::AfterRound, slice::from_ref(last), round);
        }
        // A block's pages go by its first round, so that they come once even if that round is skipped.
        if let Some(last) = before(&block[0]) {
            add(Place::AfterBlock, self.block_of(last), &block[0]);
        }
        add(Place::BeforeBlock, block, &block[0]);
        add(Place::BeforeRound, slice::from_ref(round), round);
        visits
    }

    /// The first page that someone has yet to read, at a place that a session has once.
    pub(super) fn unread_at(&self, who: &Seated, place: Place) -> Option<Task> {
        self.unread(who, self.pages_of_session(&place, who.seat()))
    }

    /// The first of these that someone has yet to read, and that their answers call for. A bot reads none.
    pub(super) fn unread(&self, who: &Seated, visits: Vec<PageVisit>) -> Option<Task> {
        let has_read = |visit: &PageVisit| {
            who.progress
                .pages
                .iter()
                .any(|read| read.visit == *visit && read.participant == who.holder.person.id)
        };
        let is_called_for = |visit: &PageVisit| {
            let latest = || {
                who.progress
                    .attempts
                    .iter()
                    .rfind(|attempt| self.rated(attempt, who).is_some())
                    .map(|attempt| attempt.id)
            };
            let selection = &self.plan.flow.pages[visit.page as usize - 1].selection;
            selection.ask_if.is_empty()
                || self.is_called_for(
                    selection,
                    who,
                    Some(visit.attempt).filter(|&id| id > 0).or_else(latest).unwrap_or(0),
                )
        };
        visits
            .into_iter()
            .find(|visit| who.is_human() && !has_read(visit) && is_called_for(visit))
            .map(Task::Read)
    }
}
