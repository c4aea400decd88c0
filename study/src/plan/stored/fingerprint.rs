//! All that makes a design what it is, as named facts. Their digest is the `plan_id`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};
use snapback_shared::random::Digest;
use snapback_shared::settings::{FILE_SETTINGS, Settings};

use super::forms::{Arrangement, Flow, Frozen, Keys, Order, Script, Threshold};
use crate::plan::Design;

/// Marks a fact whose value is a digest, which would tell a reader nothing.
const OPAQUE: char = '#';

/// A paragraph of the sample consent that is not hashed. Sessions of the built-in plans were stored without it, and those plans
/// must keep their ids. Each participant's record has the whole text that they agreed to.
const UNHASHED_CONSENT: &str = "If you are screened out, or no partner is found for you, we keep only your participant code, \
                                the time, and how your visit ended, so that you can be paid.\n\n";

/// Each action's stored name, and its keys in a plan that does not give them.
const UNNAMED_KEYS: [(&str, &str); 9] = [
    ("left", "A or Left"),
    ("right", "D or Right"),
    ("jump", "Space or W or Up"),
    ("crouch", "S or Down"),
    ("fire", "Left click"),
    ("scope", "Right click or Shift"),
    ("reload", "R"),
    ("next_weapon", "E"),
    ("previous_weapon", "Q"),
];

/// Values by their names. A name is hashed as it stands, so it cannot be reworded.
#[derive(Default)]
struct Facts(BTreeMap<String, String>);

/// A value without the fields that are null, false or empty, so that a release can add such fields.
fn without_defaults(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let empty = [Value::Null, json!(false), json!(""), json!([]), json!({})];
    let fields = fields.into_iter().map(|(name, field)| (name, without_defaults(field)));
    let sorted: BTreeMap<String, Value> = fields.filter(|(_, field)| !empty.contains(field)).collect();
    Value::Object(sorted.into_iter().collect())
}

fn keys_in_words(keys: &Keys) -> String {
    let given = serde_json::to_value(keys).unwrap_or_default();
    let of_action = |(action, usual): (&str, &str)| {
        let own: Vec<&str> =
            given[action].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        format!(
            "{}: {}",
            action.replace('_', " "),
            if own.is_empty() { usual.into() } else { own.join(" or ") }
        )
    };
    UNNAMED_KEYS.map(of_action).join("; ")
}

impl Facts {
    fn of(design: &Design) -> Self {
        let mut facts = Self::default();
        facts.plain("`players`", design.players);
        facts.plain("`order`", json!(Order::freeze(&design.order)).as_str().unwrap_or_default());
        facts.plain("`repeat`", design.repeat);
        facts.plain("`seed`", design.seed);
        facts.add_rounds(design);
        facts.add_flow(&Flow::freeze(&design.flow));
        let Arrangement { groups, blocks, later_visits, .. } = Arrangement::freeze(&design.arrangement);
        if later_visits > 0 {
            facts.plain("`visits`", later_visits + 1);
        }
        if !groups.is_empty() {
            facts.part("the division into groups", &groups.len());
        }
        if !blocks.is_empty() {
            facts.part("the division into blocks", &blocks);
        }
        for (name, script) in &design.scripts {
            facts.part(&format!("the script `{name}`"), &Script::freeze(script));
        }
        if let Some(task) = &design.threshold {
            facts.part("the threshold task", &Threshold::freeze(task));
        }
        if !design.primary.is_empty() {
            facts.plain("the list of primary outcomes", design.primary.join(", "));
        }
        for (name, &digest) in &design.content {
            facts.digest(&format!("the {name}"), digest);
        }
        facts
    }

    fn plain(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.into(), value.to_string());
    }

    fn digest(&mut self, name: &str, digest: u64) {
        self.plain(name, format!("{OPAQUE}{digest:x}"));
    }

    fn text(&mut self, name: &str, text: &str) {
        self.digest(name, Digest::default().with_text(text).value());
    }

    /// A part that a plan has only if it uses it.
    fn part(&mut self, name: &str, part: &impl Serialize) {
        self.text(name, &without_defaults(serde_json::to_value(part).unwrap_or_default()).to_string());
    }

    fn add_rounds(&mut self, design: &Design) {
        for (what, rounds) in [("practice round", &design.practice), ("condition", &design.conditions)] {
            self.plain(&format!("the number of {what}s"), rounds.len());
            for (number, round) in (1..).zip(rounds) {
                for (seat, settings) in (1..).zip(round) {
                    for (key, value) in settings.stored_pairs() {
                        let name = format!("`{key}` in {what} {number}, seat {seat}");
                        match design.traces.get(&value).filter(|_| FILE_SETTINGS.contains(&&*key)) {
                            Some(&digest) => self.digest(&name, digest),
                            None => self.plain(&name, value),
                        }
                    }
                }
            }
        }
    }

    fn add_flow(&mut self, flow: &Flow) {
        self.plain("`tutorial`", flow.tutorial);
        if let Some(text) = &flow.consent {
            self.text("the consent text", &text.replace(UNHASHED_CONSENT, ""));
        }
        if let Some(text) = &flow.debrief {
            self.text("the debrief", text);
        }
        let surveys = [
            ("background", &flow.background),
            ("after_round", &flow.after_round),
            ("after_block", &flow.after_block),
            ("closing", &flow.closing),
        ];
        for (survey, questions) in surveys {
            for (number, question) in (1..).zip(questions) {
                let wording = serde_json::to_string(question).unwrap_or_default();
                self.text(&format!("{survey} question {number}, `{}`,", question.id), &wording);
            }
        }
        if !flow.keys.is_empty() {
            self.part("the choice of keys", &keys_in_words(&flow.keys));
        }
        if let Some(screening) = &flow.screening {
            self.part("the screening", screening);
        }
        if let Some(most) = flow.max_failed_checks {
            self.part("the rule on attention checks", &most);
        }
        for (id, details) in &flow.details {
            self.part(&format!("the way that `{id}` is asked or scored"), details);
        }
        for (number, questionnaire) in (1..).zip(&flow.questionnaires) {
            self.part(&format!("questionnaire {number}"), questionnaire);
        }
        for (number, page) in (1..).zip(&flow.pages) {
            self.part(&format!("page {number}"), page);
        }
        if flow.language.code != "en" {
            self.plain("`language`", &flow.language.code);
        }
        for (key, line) in &flow.language.own {
            self.part(&format!("the line `{key}`"), line);
        }
    }
}

pub(crate) fn fingerprint(design: &Design) -> u64 {
    let add = |digest: Digest, (name, value): (&String, &String)| digest.with_text(name).with_text(value);
    Facts::of(design).0.iter().fold(Digest::default(), add).value()
}

/// How `now` differs from `before`, a line for each fact.
pub(crate) fn differences(before: &Design, now: &Design) -> Vec<String> {
    let (Facts(before), Facts(now)) = (Facts::of(before), Facts::of(now));
    let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let unnamed = Settings::from_stored(&[]).unwrap_or_default();
    let describe = |name: &String| {
        let setting = name.strip_prefix('`').and_then(|rest| rest.split('`').next());
        let usual = setting.and_then(|key| unnamed.get(key));
        match (before.get(name).or(usual.as_ref()), now.get(name).or(usual.as_ref())) {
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
