//! Where a group's sessions came from.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::Reader;
use snapback_study::plan::{Disclosure, Flow, Order};

/// The values that the group's sessions have for things that may differ between them.
#[derive(Default)]
pub(super) struct Provenance {
    pub plans: BTreeSet<String>,
    pub versions: BTreeSet<String>,
    /// Sorted by name.
    pub orders: Vec<Order>,
    pub repeats: BTreeSet<u32>,
    pub seeds: BTreeSet<u64>,
    pub players: BTreeSet<usize>,
    pub simulated: usize,
    pub consented: bool,
    /// The questions whose answers some plan does not want published as they are.
    pub guarded: BTreeMap<String, Disclosure>,
    /// Those that some plan has with `public = false`, and their follow-ups.
    pub private: BTreeSet<String>,
}

impl Provenance {
    pub(super) fn add(&mut self, reader: &Reader) {
        self.plans.insert(reader.plan_name.clone());
        if !self.orders.contains(&reader.design.order) {
            self.orders.push(reader.design.order);
            self.orders.sort_by_key(|order| order.name());
        }
        self.repeats.insert(reader.design.repeat);
        self.seeds.insert(reader.design.seed);
        self.players.insert(reader.design.players);
        for (id, how) in &reader.design.flow.disclosure {
            if self.guarded.get(id) != Some(&Disclosure::Sensitive) {
                self.guarded.insert(id.clone(), how.clone());
            }
        }
        self.add_private_and_follow_ups(&reader.design.flow);
        self.simulated += usize::from(reader.header.simulated);
        self.consented &= reader.design.flow.consent.is_some();
    }

    /// That a follow-up was asked tells of the answer that it follows, so it is guarded as that is.
    fn add_private_and_follow_ups(&mut self, flow: &Flow) {
        for (_, question) in flow.questions() {
            let follows = || flow.details_of(question).selection.ask_if.keys();
            if follows().any(|id| self.guarded.get(id) == Some(&Disclosure::Sensitive)) {
                self.guarded.insert(question.id.clone(), Disclosure::Sensitive);
            }
            let is_withheld = |id: &String| self.private.contains(id) || self.guarded.contains_key(id);
            if flow.public.get(&question.id) == Some(&false) || follows().any(is_withheld) {
                self.private.insert(question.id.clone());
            }
        }
    }
}
