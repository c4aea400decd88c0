//! Reads a plan's scripts, and checks them against the rounds that name them.

use std::collections::BTreeMap;

use snapback_shared::document::{self, Node, Problem, Value, unknown};
use snapback_shared::protocol::message::LONGEST_FREEZE_MS;
use snapback_shared::settings::{self, Group, SETTINGS, Settings};

use super::declaration::{Key, Takes, has, names, words};
use super::{Condition, Plan};
use crate::script::{Deed, NO_SCRIPT, Script, Step, Trigger};

const AT: Key = Key::new(
    "at_s",
    Takes::Number(0.0..=3600.0),
    "When the step happens, in seconds from the start of play.",
);
const EVERY: Key = Key::new(
    "every_s",
    Takes::Number(0.05..=3600.0),
    "Makes the step happen again and again, this many seconds apart.",
);
const ON: Key = Key::new(
    "on",
    Takes::Words(|| words(&Deed::NAMED)),
    "Makes the step happen whenever the player does or meets this, and not at a time.",
);
const FOR: Key = Key::new(
    "for_ms",
    Takes::Whole(1..=3_600_000),
    "How long the step's settings hold, in ms, if not to the end of the round.",
);
const FREEZE: Key = Key::new(
    "freeze_ms",
    Takes::Whole(1..=LONGEST_FREEZE_MS as i32),
    "Holds the picture still for this many ms, while the game goes on.",
);
/// A step's keys that are no settings.
pub(super) const OWN_KEYS: [Key; 5] = [AT, EVERY, ON, FOR, FREEZE];
const MOST_STEPS: usize = 500;
const MOST_STEPS_ON_DEEDS: usize = 10;

fn milliseconds(key: &Key, node: &Node) -> Result<u32, Problem> {
    Ok((1000.0 * key.number(node)?).round() as u32)
}

fn trigger(table: &Node) -> Result<Trigger, Problem> {
    let every_ms = EVERY.optional(table, milliseconds)?;
    match (AT.optional(table, milliseconds)?.or(every_ms), table.get(ON.name)) {
        (Some(ms), None) => Ok(Trigger::At { ms, every_ms }),
        (None, Some(on)) => Ok(Trigger::On(on.read(|text| document::choice(text, &Deed::NAMED))?)),
        (Some(_), Some(on)) => Err(on.complaint("cannot stand beside a time; write two steps")),
        (None, None) => Err(table.problem("a step needs `at_s` or `on`, which says when it happens")),
    }
}

/// The settings that a step gives, in the order of the table of settings.
fn settings_of(table: &Node) -> Result<Vec<(String, String)>, Problem> {
    let mut pairs = Vec::new();
    for entry in table.entries()?.iter().filter(|entry| !has(&OWN_KEYS, &entry.key)) {
        if matches!(entry.value, Value::Table(_)) {
            return Err(
                entry.complaint("cannot be named in a script; give that seat its own, as in p1.script")
            );
        }
        let known = SETTINGS.iter().map(|setting| setting.key).chain(names(&OWN_KEYS));
        let setting =
            settings::find(&entry.key).map_err(|_| entry.problem(unknown("key", &entry.key, known)))?;
        if !setting.can_change_in_round() {
            return Err(entry.complaint("cannot change within a round"));
        }
        let mut alone = Settings::default();
        alone.set(setting.key, entry.text()?).map_err(|cause| entry.problem(cause))?;
        pairs.push((entry.key.clone(), (setting.get)(&alone)));
    }
    let preset = table.get("network").filter(|_| !pairs.contains(&("network".into(), "none".into())));
    let in_preset =
        SETTINGS.iter().filter(|setting| setting.traits.in_preset).find_map(|it| table.get(it.key));
    if let Some((preset, entry)) = preset.zip(in_preset) {
        return Err(preset.complaint(format!("sets `{}` itself; give one or the other", entry.key)));
    }
    pairs.sort_by_key(|(key, _)| SETTINGS.iter().position(|setting| setting.key == key));
    Ok(pairs)
}

fn step(table: &Node) -> Result<Step, Problem> {
    let settings = settings_of(table)?;
    let length = |key: &Key, node: &Node| Ok(key.whole(node)? as u32);
    let step = Step {
        trigger: trigger(table)?,
        for_ms: FOR.optional(table, length)?,
        settings,
        freeze_ms: FREEZE.optional(table, length)?,
    };
    let longest = step.for_ms.max(step.freeze_ms);
    match step {
        Step { freeze_ms: None, .. } if step.settings.is_empty() => {
            Err(table.problem("this step changes nothing; give it a setting or `freeze_ms`"))
        }
        Step { for_ms: Some(_), .. } if step.settings.is_empty() => {
            Err(table.need("for_ms")?.complaint("is for settings; a freeze lasts for `freeze_ms`"))
        }
        Step { trigger: Trigger::At { every_ms: Some(every_ms), .. }, .. }
            if longest.is_some_and(|ms| ms >= every_ms) =>
        {
            Err(table.need("every_s")?.complaint("must be longer than the step lasts, or that never ends"))
        }
        _ => Ok(step),
    }
}

/// Every `[[script.NAME]]`, by name.
pub(super) fn read(root: &Node) -> Result<BTreeMap<String, Script>, Problem> {
    let Some(all) = root.get("script") else { return Ok(BTreeMap::new()) };
    let form = "is written as [[script.NAME]], and chosen by script = \"NAME\" under [defaults], [factors] or [[round]]";
    let script = |named: &Node| {
        let name = named.identifier(&named.key)?;
        if name == NO_SCRIPT {
            return Err(named.complaint("means no script; choose another name"));
        } else if named.items().is_empty() || named.items().iter().any(|table| table.entries().is_err()) {
            return Err(named.problem(format!("a script {form}")));
        }
        let steps: Vec<Step> = named.items().iter().map(step).collect::<Result<_, _>>()?;
        let on_deeds = steps.iter().filter(|step| matches!(step.trigger, Trigger::On(_))).count();
        if steps.len() > MOST_STEPS || on_deeds > MOST_STEPS_ON_DEEDS {
            let cause = format!("can have {MOST_STEPS} steps, and {MOST_STEPS_ON_DEEDS} of them with `on`");
            return Err(named.complaint(cause));
        }
        Ok((name, Script(steps)))
    };
    all.entries().map_err(|_| all.complaint(form))?.iter().map(script).collect()
}

impl Plan {
    /// The script that a seat's settings name.
    pub fn script(&self, seat: &Settings) -> Option<&Script> {
        self.scripts.get(&seat.script)
    }

    /// All the settings that a seat can have in a round: its own, and what a script or a threshold task makes of them.
    pub(super) fn states(&self, seat: &Settings) -> Vec<Settings> {
        let mut states = vec![seat.clone()];
        if let Some(task) = &self.threshold {
            states.extend(task.planned_values().into_iter().filter_map(|value| task.at(seat, value)));
        }
        if let Some(script) = self.script(seat) {
            let scripted: Vec<Settings> = states.iter().flat_map(|state| script.states(state)).collect();
            states.extend(scripted);
        }
        states
    }

    /// What is wrong with a step in a round, since it would change the world of all its seats.
    fn shared_change(&self, step: &Step, round: &Condition) -> Option<String> {
        let is_shared =
            |key: &&String| settings::find(key).is_ok_and(|setting| setting.group == Group::Round);
        let key = step.settings.iter().map(|(key, _)| key).find(is_shared)?;
        let together = matches!(step.trigger, Trigger::At { .. })
            && round.iter().all(|seat| seat.script == round[0].script);
        (self.players > 1 && !together).then(|| {
            format!(
                "`{key}` is shared by all seats, so it can change only at a time, in a script that all have"
            )
        })
    }

    /// What is wrong with a step of the script `name` in a round, for that round's netcode.
    fn foreign_change(name: &str, step: &Step, round: &Condition) -> Option<String> {
        let netcode = round.iter().find(|seat| seat.script == name && seat.netcode.is_relayed())?.netcode;
        let is_foreign =
            |key: &&String| settings::find(key).is_ok_and(|setting| !netcode.can_change(setting));
        let key = step.settings.iter().map(|(key, _)| key).find(is_foreign)?;
        Some(format!(
            "`{key}` cannot change within a round under `netcode = {netcode}`, where each client runs the world"
        ))
    }

    /// Refuses what cannot be played, and drops the scripts that no round names.
    pub(super) fn check_scripts(&mut self, root: &Node) -> Result<(), Problem> {
        let rounds = || self.practice.iter().chain(&self.conditions);
        let mut notes = Vec::new();
        for named in root.get("script").map_or(Ok(&[][..]), Node::entries)? {
            let name = &named.key;
            let script = &self.scripts[&named.key];
            let using = || rounds().filter(|round| round.iter().any(|seat| seat.script == *name));
            let Some(longest_s) = using().map(|round| round[0].duration_s).max() else {
                notes.push(format!("no round has script = \"{name}\", so that script has no effect"));
                continue;
            };
            for (table, step) in named.items().iter().zip(&script.0) {
                if let Some(cause) = using().find_map(|round| {
                    self.shared_change(step, round).or_else(|| Self::foreign_change(name, step, round))
                }) {
                    return Err(table.problem(cause));
                } else if matches!(step.trigger, Trigger::At { ms, .. } if ms >= 1000 * longest_s) {
                    notes.push(
                        table.problem("this step has no effect: its rounds are over by then").to_string(),
                    );
                }
            }
            let mut seats: Vec<&Settings> = using().flatten().filter(|seat| seat.script == *name).collect();
            seats.dedup();
            for state in seats.into_iter().flat_map(|seat| self.states(seat)) {
                let fault = state.contradiction().or_else(|| self.content.admits(&state, self.players).err());
                if let Some(cause) = fault {
                    return Err(named.problem(format!("under the script `{name}`, {cause}")));
                }
            }
        }
        let used: Vec<String> = rounds().flatten().map(|seat| seat.script.clone()).collect();
        self.scripts.retain(|name, _| used.contains(name));
        self.notes.extend(notes);
        Ok(())
    }
}
