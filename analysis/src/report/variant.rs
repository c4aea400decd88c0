//! One design under one version of the rules. A group has one, unless `--merge` has put several together.

use std::collections::BTreeSet;
use std::sync::Arc;

use snapback_records::{AttemptRecord, Error, Reader};
use snapback_shared::content::Content;
use snapback_shared::random::Digest;
use snapback_shared::settings::Property;
use snapback_shared::sim::mode::Mode;
use snapback_study::entries::Detail;
use snapback_study::manipulation::{ManipulationCheck, Observed, Treatment, Verdict};
use snapback_study::measures::Key;
use snapback_study::plan::{Condition, Design, Plan};

use super::design::{Role, distinct};
use super::member::PlayerRound;

/// Less than this on average comes of the real network's noise.
const LEAST_PADDING_MS: f64 = 1.0;

/// What one seat's round was really like.
pub(super) struct Judged {
    pub verdict: Verdict,
    pub treatments: Vec<Treatment>,
    /// The settings that its technique changed.
    pub adapted: BTreeSet<String>,
}

/// The same for [`Design::comparable`] designs whose seats meet the same factors with the same levels.
pub(super) fn digest_of_factors(design: &Design) -> u64 {
    let mut digest = Digest::default();
    if let Some(task) = &design.threshold {
        digest = digest.with_text(&task.setting);
    }
    for role in Role::of(design, &[]) {
        digest = digest.with_text("seats");
        for &seat in &role.seats {
            digest = digest.with(seat as u64);
        }
        for factor in &role.factors {
            digest = digest.with(factor.between.into()).with_text(&factor.name);
            // Two conditions of one name are one level only if they have the same settings.
            let defined = factor.levels.iter().zip(&factor.definitions);
            digest =
                BTreeSet::from_iter(defined).into_iter().fold(digest, |digest, (_, it)| digest.with_text(it));
            for level in BTreeSet::from_iter(&factor.levels) {
                digest = digest.with_text(level);
            }
        }
    }
    digest.value()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct VariantKey {
    /// Of the [`Design::comparable`] design.
    pub fingerprint: u64,
    pub rules_version: u32,
}

pub(super) struct Variant {
    pub key: VariantKey,
    /// See [`Design::comparable`].
    pub design: Design,
    pub plans: BTreeSet<String>,
    pub sessions: BTreeSet<String>,
    pub roles: Vec<Role>,
    pub content: Arc<Content>,
    pub manipulation: ManipulationCheck,
    /// A sentence on each set of its conditions that differ only in settings with no effect.
    pub same_in_play: Vec<String>,
}

impl Variant {
    /// That of a session.
    pub(super) fn new(key: VariantKey, reader: &Reader) -> Result<Self, Error> {
        let design = reader.design.comparable();
        let plan = Plan::of_design(&reader.design, Arc::new(reader.content()?), reader.all_traces()?);
        Ok(Self {
            key,
            plans: BTreeSet::new(),
            sessions: BTreeSet::new(),
            roles: Role::of(&design, &[]),
            manipulation: ManipulationCheck::of(&plan),
            same_in_play: plan.same_in_play(),
            content: plan.content,
            design,
        })
    }

    /// The settings that a seat played with and among, and its place in them, as [`Design::comparable`] has such a round.
    pub(super) fn played(&self, attempt: &AttemptRecord, seat: usize) -> (Condition, usize) {
        if self.design.players == 1 {
            (vec![attempt.seats[seat].settings.clone()], 0)
        } else {
            (attempt.seats.iter().map(|seat| seat.settings.clone()).collect(), seat)
        }
    }

    /// The settings by which such a round is placed. An interval of a threshold trial belongs to its track's condition.
    pub(super) fn planned<'a>(&'a self, attempt: &AttemptRecord, played: &'a Condition) -> &'a Condition {
        let own = self.design.conditions.get((attempt.slot.condition as usize).wrapping_sub(1));
        own.filter(|_| self.design.threshold.is_some()).unwrap_or(played)
    }

    /// The check of the manipulation, on a round that was [`Variant::played`] thus.
    pub(super) fn judge(
        &mut self,
        player_round: &PlayerRound,
        round: &Condition,
        seat: usize,
    ) -> Result<Judged, Error> {
        let measures = &player_round.attempt.seats[player_round.seat].measures;
        let detail = if self.manipulation.changes_in_round(&round[seat]) {
            player_round.reader.detail(player_round.attempt, player_round.seat)?
        } else {
            Detail::default()
        };
        // Whom a seat waits for matters, even where all are alike.
        let mut verdict = if round[seat].netcode.is_relayed() {
            let all_seats: Condition =
                player_round.attempt.seats.iter().map(|seat| seat.settings.clone()).collect();
            self.manipulation.judge(&all_seats, player_round.seat, measures, &detail)
        } else {
            self.manipulation.judge(round, seat, measures, &detail)
        };
        let id = &player_round.attempt.seats[player_round.seat].participant;
        // A response needs a movement, which neither the range nor a short interval does, and which an agent need never make.
        if player_round.reader.is_agent(id)
            || self.design.threshold.is_some()
            || Mode::of(&round[seat], &self.content).rules().targets
        {
            verdict.findings.retain(|it| it.delivered.is_some() || it.check.key != Key::response_ms_p50);
        }
        let any_padding =
            player_round.attempt.seats.iter().any(|seat| seat.measures.padding_ms >= Some(LEAST_PADDING_MS));
        let observed = Observed {
            measures,
            detail: &detail,
            snap_backs: player_round.snap_backs,
            any_padding,
            rules_version: self.rules_version(),
        };
        let treatments = self.manipulation.treatments(&round[seat], &observed);
        let adapted =
            detail.adaptations.into_iter().flat_map(|(_, changes)| changes).map(|(key, _)| key).collect();
        Ok(Judged { verdict, treatments, adapted })
    }

    pub(super) fn rules_version(&self) -> u32 {
        self.key.rules_version
    }

    fn values(&self, setting: &Property) -> String {
        let mut values = distinct(self.design.conditions.iter().flatten().map(|seat| setting.value(seat)));
        values.sort();
        values.join(" / ")
    }

    /// How it differs from another, a phrase for each difference.
    pub(super) fn differences_from(&self, first: &Self) -> Vec<String> {
        let mut phrases = Vec::new();
        if self.rules_version() != first.rules_version() {
            phrases.push(format!(
                "rules version {} instead of {}",
                self.rules_version(),
                first.rules_version()
            ));
        }
        let properties =
            Property::all([self, first].into_iter().flat_map(|it| it.design.conditions.iter().flatten()));
        for setting in properties.iter().filter(|setting| self.values(setting) != first.values(setting)) {
            phrases.push(format!(
                "{} = {} instead of {}",
                setting.key(),
                self.values(setting),
                first.values(setting)
            ));
        }
        let [own, others] = [self, first].map(|variant| BTreeSet::from_iter(variant.design.traces.values()));
        if own != others {
            phrases.push("other traces".into());
        }
        if self.design.practice != first.design.practice {
            phrases.push("other practice rounds".into());
        }
        let apart_from_rounds = |variant: &Self| Design {
            practice: Vec::new(),
            conditions: Vec::new(),
            ..variant.design.clone()
        };
        phrases.extend(apart_from_rounds(first).differences(&apart_from_rounds(self)));
        if phrases.is_empty() {
            phrases.push("the same conditions, listed in another order or number".into());
        }
        phrases
    }
}
