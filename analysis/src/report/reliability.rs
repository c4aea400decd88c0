//! The items of each subscale, kept for its reliability.

use std::collections::BTreeMap;

use snapback_study::plan::{Flow, Subscale};

use super::design::Place;
use super::metric::Played;
use super::table::{Table, row};
use crate::stats::cronbachs_alpha;

/// The scores of a subscale's items each time that all were answered, by condition.
type Scores = BTreeMap<Place, Vec<Vec<f64>>>;

/// Each subscale, with its scores.
#[derive(Default)]
pub(super) struct Reliability(Vec<(Subscale, Scores)>);

/// Within conditions. A manipulation that moves all items would otherwise make them agree.
fn alpha(scores: &Scores) -> Option<f64> {
    cronbachs_alpha(&scores.values().map(Vec::as_slice).collect::<Vec<_>>())
}

impl Reliability {
    /// Takes in those of a plan's subscales whose names are new.
    pub(super) fn admit(&mut self, flow: &Flow) {
        for subscale in flow.subscales() {
            if self.subscales().all(|known| known.name != subscale.name) {
                self.0.push((subscale, Scores::new()));
            }
        }
    }

    pub(super) fn subscales(&self) -> impl Iterator<Item = &Subscale> {
        self.0.iter().map(|(subscale, _)| subscale)
    }

    /// Takes in a round, whose `condition` depends on an item's id. What is asked once in a session counts with a
    /// player's `first` round only.
    pub(super) fn add(&mut self, played: &Played, first: bool, condition: impl Fn(&str) -> Place) {
        for (subscale, scores) in self.0.iter_mut().filter(|(it, _)| first || !it.is_asked_once()) {
            if let Some(row) = subscale.scores(|id| played.answer(id)) {
                scores.entry(condition(&subscale.items[0].0)).or_default().push(row);
            }
        }
    }

    fn answered(&self) -> impl Iterator<Item = &(Subscale, Scores)> {
        self.0.iter().filter(|(_, scores)| !scores.is_empty())
    }

    /// Each subscale that anyone answered, with its alpha.
    pub(super) fn alphas(&self) -> impl Iterator<Item = (&Subscale, Option<f64>)> {
        self.answered().map(|(subscale, scores)| (subscale, alpha(scores)))
    }

    /// A row for each subscale that anyone answered.
    pub(super) fn table(&self) -> Table<'static> {
        let rows = self.answered().map(|(subscale, scores)| {
            let count: usize = scores.values().map(Vec::len).sum();
            row![&*subscale.name, subscale.items.len(), alpha(scores), count, subscale.describe()]
        });
        let columns =
            vec![("subscale", "Subscale"), ("items", "Items"), ("alpha", "α"), ("n", "n"), ("", "Scoring")];
        Table { name: "reliability", columns, rows: rows.collect() }
    }
}
