//! The items of each subscale, kept for its reliability.

use super::metric::Played;
use super::table::{Table, row};
use crate::plan::{Flow, Subscale};
use crate::stats::cronbachs_alpha;

/// Each subscale, with its items' scores each time that all were answered.
#[derive(Default)]
pub struct Reliability(Vec<(Subscale, Vec<Vec<f64>>)>);

impl Reliability {
    /// Takes in those of a plan's subscales whose names are new.
    pub fn admit(&mut self, flow: &Flow) {
        for subscale in flow.subscales() {
            if self.subscales().all(|known| known.name != subscale.name) {
                self.0.push((subscale, Vec::new()));
            }
        }
    }

    pub fn subscales(&self) -> impl Iterator<Item = &Subscale> {
        self.0.iter().map(|(subscale, _)| subscale)
    }

    /// What is asked once in a session counts with a player's `first` round only.
    pub fn add(&mut self, played: &Played, first: bool) {
        for (subscale, rows) in self.0.iter_mut().filter(|(it, _)| first || !it.is_asked_once()) {
            rows.extend(subscale.scores(|id| played.answer(id)));
        }
    }

    /// Each subscale that anyone answered, with its alpha.
    pub fn alphas(&self) -> impl Iterator<Item = (&Subscale, Option<f64>)> {
        self.0
            .iter()
            .filter(|(_, rows)| !rows.is_empty())
            .map(|(subscale, rows)| (subscale, cronbachs_alpha(rows)))
    }

    /// A row for each subscale that anyone answered.
    pub fn table(&self) -> Table<'static> {
        let rows = self.0.iter().filter(|(_, rows)| !rows.is_empty()).map(|(subscale, rows)| {
            row![
                &*subscale.name,
                subscale.items.len(),
                cronbachs_alpha(rows),
                rows.len(),
                subscale.describe()
            ]
        });
        let columns =
            vec![("subscale", "Subscale"), ("items", "Items"), ("alpha", "α"), ("n", "n"), ("", "Scoring")];
        Table { name: "reliability", columns, rows: rows.collect() }
    }
}
