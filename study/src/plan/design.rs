//! What a plan means, apart from how it was written.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use snapback_shared::content::Content;
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::settings::{SETTINGS, Setting};

use super::stored::{self, digest_content, digest_trace, used_by};
use super::{Arrangement, Assignment, Condition, Flow, Order, Plan};
use crate::entries::Header;
use crate::script::Script;
use crate::threshold::Threshold;

/// A plan as resolved, with digests in the place of its content and traces. The other fields are [`Plan`]'s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "stored::Design", try_from = "stored::Design")]
pub struct Design {
    /// Seats in a session.
    pub players: usize,
    /// How rounds are ordered.
    pub order: Order,
    /// How many times each condition is played.
    pub repeat: u32,
    /// Decides the waves.
    pub seed: u64,
    /// The practice rounds.
    pub practice: Vec<Condition>,
    /// The rounds that count, in the plan's order.
    pub conditions: Vec<Condition>,
    /// Its groups and blocks.
    pub arrangement: Arrangement,
    /// Those that its rounds name.
    pub scripts: BTreeMap<String, Script>,
    /// The task of which each condition is a track.
    pub threshold: Option<Threshold>,
    /// The primary outcomes.
    pub primary: Vec<String>,
    /// What participants read and are asked.
    pub flow: Flow,
    /// A digest of each weapon, each enemy, the sprites, and each level, VFC table, set of strategy paths, track and technique
    /// that a round uses. Comments and formatting do not count.
    pub content: BTreeMap<String, u64>,
    /// A digest of each trace, by the value of the `trace` setting.
    pub traces: BTreeMap<String, u64>,
}

/// A [fingerprint](Plan::fingerprint) as users see it.
pub fn plan_id(fingerprint: u64) -> String {
    format!("plan-{fingerprint:016x}")
}

impl Plan {
    /// The plan that a stored design means, with the content and the traces that were stored beside it.
    pub fn of_design(design: &Design, content: Arc<Content>, traces: BTreeMap<String, LinkTrace>) -> Self {
        let Design {
            players,
            order,
            repeat,
            seed,
            practice,
            conditions,
            arrangement,
            scripts,
            threshold,
            primary,
            flow,
            ..
        } = design.clone();
        let mut plan = Self {
            players,
            order,
            repeat,
            seed,
            practice,
            arrangement,
            scripts,
            threshold,
            primary,
            flow,
            ..Self::of_rounds("", conditions, content)
        };
        for (name, trace) in traces {
            plan.add_trace(&name, trace);
        }
        plan
    }

    /// What this plan means.
    pub fn design(&self) -> Design {
        let mut seats: Vec<_> = self.practice.iter().chain(&self.conditions).flatten().collect();
        seats.dedup();
        let used = seats.into_iter().flat_map(|seat| self.states(seat)).flat_map(|it| used_by(&it)).collect();
        Design {
            players: self.players,
            order: self.order,
            repeat: self.repeat,
            seed: self.seed,
            practice: self.practice.clone(),
            conditions: self.conditions.clone(),
            arrangement: self.arrangement.clone(),
            scripts: self.scripts.clone(),
            threshold: self.threshold.clone(),
            primary: self.primary.clone(),
            flow: self.flow.clone(),
            content: digest_content(&self.content, &used),
            traces: self
                .all_traces()
                .into_iter()
                .map(|(name, trace)| (name, digest_trace(&trace).value()))
                .collect(),
        }
    }

    /// The same for two plans of the same settings, order, questions, content, traces and seed, whatever their
    /// names, comments, paths and formatting.
    pub fn fingerprint(&self) -> u64 {
        self.design().fingerprint()
    }
}

impl Design {
    /// The settings that differ between conditions or between seats, in the order of the export's columns.
    pub fn varying(&self) -> Vec<&'static Setting> {
        let varies = |setting: &&Setting| {
            let mut values = self.conditions.iter().flatten().map(setting.get);
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        SETTINGS.iter().filter(varies).collect()
    }

    /// It without what may differ between sessions that are analysed together: the order, the seed, the consent text and the
    /// debrief, and the number of seats if all are alike.
    pub fn comparable(&self) -> Self {
        let mut design = Self { order: Order::Fixed, repeat: 1, seed: 0, ..self.clone() };
        design.flow.consent = None;
        design.flow.debrief = None;
        let alike = |seats: &Condition| seats.iter().all(|seat| *seat == seats[0]);
        if design.conditions.iter().chain(&design.practice).all(alike) {
            design.players = 1;
            for seats in design.conditions.iter_mut().chain(&mut design.practice) {
                seats.truncate(1);
            }
        }
        design
    }

    /// What a session was assigned.
    pub fn assignment_of(&self, header: &Header) -> Assignment {
        self.arrangement.assignment_of(header, self.conditions.len())
    }

    /// See [`Plan::fingerprint`].
    pub fn fingerprint(&self) -> u64 {
        stored::fingerprint(self)
    }

    /// How `now` differs from this design, a line for each difference.
    pub fn differences(&self, now: &Self) -> Vec<String> {
        stored::differences(self, now)
    }
}
