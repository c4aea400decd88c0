//! What a plan means, apart from how it was written: the form in which it is stored, compared and fingerprinted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use snapback_shared::content::Content;
use snapback_shared::document::{Node, Value};
use snapback_shared::language::ENGLISH;
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::protocol::encode;
use snapback_shared::random::Digest;
use snapback_shared::settings::{self, SETTINGS, Setting, Settings, Updates};

use super::content::definitions;
use super::{Arrangement, Condition, Flow, Order, Plan, Slot, TraceFile, is_default};
use crate::script::Script;
use crate::threshold::Threshold;

/// A plan as resolved, with digests in the place of its content and traces. The other fields are [`Plan`]'s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(with = "stored")]
    pub practice: Vec<Condition>,
    /// The rounds that count, in the plan's order.
    #[serde(with = "stored")]
    pub conditions: Vec<Condition>,
    /// Its groups and blocks.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrangement: Arrangement,
    /// Those that its rounds name.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub scripts: BTreeMap<String, Script>,
    /// The task of which each condition is a track.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub threshold: Option<Threshold>,
    /// What participants read and are asked.
    pub flow: Flow,
    /// A digest of each weapon, each enemy, the sprites, and each level, VFC table, set of strategy paths and track
    /// that a round uses. Comments and layout do not count.
    pub content: BTreeMap<String, u64>,
    /// A digest of each trace, by the value of the `trace` setting.
    pub traces: BTreeMap<String, u64>,
}

type Pairs = BTreeMap<String, String>;

/// Settings from their stored form. One that is missing has its default, as it had before it existed.
fn from_stored(pairs: Pairs) -> Result<Settings, String> {
    if let Some(key) = pairs.keys().find(|key| settings::find(key).is_err()) {
        return Err(format!("it has the setting `{key}`, which needs a newer release of Snapback"));
    }
    // In the table's order, since a preset must follow the figures that it stands for.
    let given = |setting: &Setting| Some((setting.key.to_string(), pairs.get(setting.key)?.clone()));
    Settings::from_pairs(&SETTINGS.iter().filter_map(given).collect::<Vec<_>>())
}

/// Every setting, as a JSON object of texts.
pub(crate) fn settings_to_json(settings: &Settings) -> String {
    serde_json::Value::from_iter(settings.pairs()).to_string()
}

/// What [`settings_to_json`] wrote, in this release or an earlier one.
pub(crate) fn settings_from_json(json: &str) -> Result<Settings, String> {
    from_stored(serde_json::from_str(json).map_err(|error| error.to_string())?)
}

/// Rounds with every setting, so that they do not depend on any release's defaults.
mod stored {
    use super::*;

    pub fn serialize<S: serde::Serializer>(rounds: &[Condition], to: S) -> Result<S::Ok, S::Error> {
        let pairs = |seat: &Settings| Pairs::from_iter(seat.pairs());
        to.collect_seq(rounds.iter().map(|round| round.iter().map(pairs).collect::<Vec<_>>()))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Condition>, D::Error> {
        let rounds = Vec::<Vec<Pairs>>::deserialize(from)?.into_iter();
        let rounds = rounds.map(|round| round.into_iter().map(from_stored).collect());
        rounds.collect::<Result<_, _>>().map_err(serde::de::Error::custom)
    }
}

/// Adds a value, whatever its keys' order, its spacing, its words' case or the way its numbers are written.
fn digest_node(digest: Digest, node: &Node) -> Digest {
    match &node.value {
        Value::Scalar(text) => match (text.trim(), text.trim().parse::<f64>()) {
            (_, Ok(number)) => digest.with(number.to_bits()),
            // A map's and a marker's letters differ by case.
            (text, _) if text.len() == 1 || text.contains('\n') => {
                text.split_whitespace().fold(digest, Digest::with_text)
            }
            (text, _) => digest.with_text(&text.to_lowercase()),
        },
        Value::List(items) => items.iter().fold(digest, digest_node),
        Value::Table(entries) => {
            let sorted: BTreeMap<&str, &Node> =
                entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
            let start = digest.with(sorted.len() as u64);
            sorted.into_iter().fold(start, |digest, (key, entry)| digest_node(digest.with_text(key), entry))
        }
    }
}

/// The [`definitions`] that count only when a round uses them, as one with these settings does.
fn used_by(seat: &Settings) -> Vec<String> {
    let policy = match seat.updates {
        Updates::Full | Updates::DeadReckoning => Vec::new(),
        Updates::HybridStrategy => vec![format!("strategy `{}`", seat.level)],
        Updates::Vfc => vec!["vfc `normal`".into()],
        Updates::VfcFov => vec!["vfc `normal`".into(), "vfc `scoped`".into()],
    };
    [vec![format!("level `{}`", seat.level), format!("track `{}`", seat.watch)], policy].concat()
}

fn digest_content(content: &Content, used: &BTreeSet<String>) -> BTreeMap<String, u64> {
    let mut digests = BTreeMap::new();
    for source in &content.sources {
        let Ok(root) = Node::parse(&source.file, &source.text) else { continue };
        for (name, node) in definitions(source, &root) {
            if name.starts_with("weapon") || name.starts_with("enemy") || used.contains(&name.to_lowercase())
            {
                digests.insert(name, digest_node(Digest::default(), node).value());
            }
        }
    }
    let order =
        content.weapons.iter().fold(Digest::default(), |digest, weapon| digest.with_text(&weapon.name));
    digests.insert("order of the weapons".into(), order.value());
    let sprites = content.sprites.iter().map(|sprite| {
        let shape = [
            sprite.width.into(),
            sprite.origin.0 as u32,
            sprite.origin.1 as u32,
            sprite.frame_ms,
            sprite.scale,
        ];
        let pixels =
            sprite.frames.iter().flat_map(|frame| frame.as_chunks().0).map(|&rgba| u32::from_le_bytes(rgba));
        let words = shape.into_iter().chain(pixels).map(u64::from);
        words.fold(Digest::default().with_text(&sprite.name), Digest::with).value()
    });
    digests.insert("set of sprites".into(), sprites.fold(0, u64::wrapping_add));
    digests
}

fn digest_trace(trace: &LinkTrace) -> Digest {
    match trace {
        LinkTrace::Plain(delays) => {
            delays.iter().map(|&delay| delay as u64).fold(Digest::default(), Digest::with)
        }
        LinkTrace::Measured(measurement) => encode(&**measurement)
            .into_iter()
            .map(u64::from)
            .fold(Digest::default().with_text("measured"), Digest::with),
    }
}

impl Plan {
    /// The plan that a stored design means, with the content and the traces that were stored beside it.
    pub(crate) fn of_design(
        design: &Design,
        content: Arc<Content>,
        traces: BTreeMap<String, LinkTrace>,
    ) -> Self {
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
            flow,
            ..
        } = design.clone();
        let stored = |(name, trace): (String, LinkTrace)| (name.clone(), TraceFile::stored(&name, trace));
        let trace_files = traces.into_iter().map(stored).collect();
        Self {
            players,
            order,
            repeat,
            seed,
            practice,
            arrangement,
            scripts,
            threshold,
            flow,
            trace_files,
            ..Self::of_rounds("", conditions, content)
        }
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
    /// names, comments, paths and layout.
    pub fn fingerprint(&self) -> u64 {
        self.design().fingerprint()
    }
}

/// A value without the fields that are null, false or empty, so that a release can add such fields.
fn without_defaults(value: serde_json::Value) -> serde_json::Value {
    use serde_json::{Value, json};
    let Value::Object(fields) = value else { return value };
    let empty = [Value::Null, json!(false), json!(""), json!([]), json!({})];
    let fields = fields.into_iter().map(|(name, field)| (name, without_defaults(field)));
    let sorted: BTreeMap<String, Value> = fields.filter(|(_, field)| !empty.contains(field)).collect();
    Value::Object(sorted.into_iter().collect())
}

/// Marks a fact whose value is a digest, which would tell a reader nothing.
const OPAQUE: char = '#';

impl Design {
    /// The settings that differ between conditions or between seats, in the order of the export's columns.
    pub fn varying(&self) -> Vec<&'static Setting> {
        let varies = |setting: &&Setting| {
            let mut values = self.conditions.iter().flatten().map(setting.get);
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        SETTINGS.iter().filter(varies).collect()
    }

    /// Everything that counts, by name. A setting at its default is left out, so that a release that adds one
    /// changes no fingerprint.
    fn facts(&self) -> BTreeMap<String, String> {
        let opaque = |digest: u64| format!("{OPAQUE}{digest:x}");
        let of_text = |text: &str| opaque(Digest::default().with_text(text).value());
        let mut facts = BTreeMap::from([
            ("`players`".into(), self.players.to_string()),
            ("`order`".into(), self.order.name().into()),
            ("`repeat`".into(), self.repeat.to_string()),
            ("`seed`".into(), self.seed.to_string()),
            ("`tutorial`".into(), self.flow.tutorial.to_string()),
        ]);
        for (what, rounds) in [("practice round", &self.practice), ("condition", &self.conditions)] {
            facts.insert(format!("the number of {what}s"), rounds.len().to_string());
            for (number, round) in (1..).zip(rounds) {
                for (seat, settings) in (1..).zip(round) {
                    facts.extend(settings.changed().into_iter().map(|(key, value)| {
                        let trace = self.traces.get(&value).filter(|_| key == "trace");
                        (
                            format!("`{key}` in {what} {number}, seat {seat}"),
                            trace.map_or(value, |&digest| opaque(digest)),
                        )
                    }));
                }
            }
        }
        for (what, page) in [("the consent text", &self.flow.consent), ("the debrief", &self.flow.debrief)] {
            facts.extend(page.as_ref().map(|text| (what.into(), of_text(text))));
        }
        for (survey, questions) in
            self.flow.surveys().into_iter().chain([("after_block", &self.flow.after_block[..])])
        {
            for (number, question) in (1..).zip(questions) {
                let wording = serde_json::to_string(question).unwrap_or_default();
                facts.insert(format!("{survey} question {number}, `{}`,", question.id), of_text(&wording));
            }
        }
        facts.extend(self.optional_facts().into_iter().map(|(name, json)| (name, of_text(&json))));
        facts.extend(
            (self.flow.language.code != ENGLISH)
                .then(|| ("`language`".into(), self.flow.language.code.clone())),
        );
        facts.extend(self.content.iter().map(|(name, &digest)| (format!("the {name}"), opaque(digest))));
        facts
    }

    /// The parts that a plan has only if it uses them, each as JSON.
    fn optional_facts(&self) -> Vec<(String, String)> {
        fn fact(name: String, value: &impl Serialize) -> (String, String) {
            (name, without_defaults(serde_json::to_value(value).unwrap_or_default()).to_string())
        }
        let (Arrangement { groups, blocks, .. }, flow) = (&self.arrangement, &self.flow);
        let mut facts = Vec::new();
        facts.extend((!groups.is_empty()).then(|| fact("the division into groups".into(), &groups.len())));
        facts.extend((!blocks.is_empty()).then(|| fact("the division into blocks".into(), blocks)));
        facts.extend(self.scripts.iter().map(|(name, it)| fact(format!("the script `{name}`"), it)));
        facts.extend(self.threshold.iter().map(|it| fact("the threshold task".into(), it)));
        facts.extend(flow.own_keys().map(|keys| fact("the choice of keys".into(), &keys)));
        facts.extend(flow.screening.iter().map(|it| fact("the screening".into(), it)));
        facts.extend(flow.max_failed_checks.map(|most| fact("the rule on attention checks".into(), &most)));
        facts.extend(
            flow.details.iter().map(|(id, it)| fact(format!("the way that `{id}` is asked or scored"), it)),
        );
        facts.extend(
            (1..).zip(&flow.questionnaires).map(|(number, it)| fact(format!("questionnaire {number}"), it)),
        );
        facts.extend((1..).zip(&flow.pages).map(|(number, it)| fact(format!("page {number}"), it)));
        facts.extend(flow.language.own.iter().map(|(key, line)| fact(format!("the line `{key}`"), line)));
        facts
    }

    /// The group, from 0, whose schedule this is.
    pub(crate) fn group_of(&self, schedule: &[Slot]) -> usize {
        self.arrangement.group_of(schedule, self.conditions.len())
    }

    /// See [`Plan::fingerprint`].
    pub fn fingerprint(&self) -> u64 {
        let add = |digest: Digest, (name, value): (&String, &String)| digest.with_text(name).with_text(value);
        self.facts().iter().fold(Digest::default(), add).value()
    }

    /// How `now` differs from this design, a line for each difference.
    pub fn differences(&self, now: &Self) -> Vec<String> {
        let (before, now) = (self.facts(), now.facts());
        let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
        let describe = |name: &String| {
            let default = name.split('`').nth(1).and_then(|key| Settings::default().get(key));
            let default = default.filter(|_| name.starts_with('`'));
            let value = |facts: &Pairs| facts.get(name).or(default.as_ref()).cloned();
            match (value(&before), value(&now)) {
                (None, _) => format!("{name} is new"),
                (_, None) => format!("{name} is gone"),
                (Some(was), Some(is)) if was.starts_with(OPAQUE) || is.starts_with(OPAQUE) => {
                    format!("{name} has changed")
                }
                (Some(was), Some(is)) => format!("{name} was {was} and is now {is}"),
            }
        };
        names.into_iter().filter(|name| before.get(*name) != now.get(*name)).map(describe).collect()
    }
}
