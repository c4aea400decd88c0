//! Finds settings that do nothing in their round, and the conditions that therefore do not differ.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::content::Content;
use snapback_shared::settings::{self, Network, PARAM, Property, Settings};
use snapback_shared::sim::idle_settings::Situation;
use snapback_shared::time::{Micros, SECOND, TICK_HZ, Tick, tick_time};

use super::start::first_spike;
use super::{Condition, Plan};

/// What a loud warning starts with.
pub const LOUD: &str = "WARNING: ";
/// A list of rounds is cut short after this many.
const MOST_LISTED: usize = 8;

/// A seat's settings that do nothing in any state that its round can come to, each with a reason. That is of
/// the last state, since a script may have put right what the first one lacks.
fn idle(seat: &Settings, plan: &Plan, least_wait: Tick) -> BTreeMap<&'static str, &'static str> {
    let each = plan.states(seat).into_iter().rev().map(|state| idle_in(&state, plan, least_wait));
    let throughout = each.reduce(|mut so_far, next| {
        so_far.retain(|key, _| next.contains_key(key));
        so_far
    });
    throughout.unwrap_or_default()
}

/// That of a round that is played to its time limit, from its countdown.
fn last_tick(seat: &Settings, least_wait: Tick) -> Tick {
    least_wait.max(seat.countdown_s * TICK_HZ) + seat.duration_s * TICK_HZ
}

fn idle_in(seat: &Settings, plan: &Plan, least_wait: Tick) -> BTreeMap<&'static str, &'static str> {
    let trace = plan.trace(seat);
    let situation = Situation {
        seat,
        content: &plan.content,
        players: plan.players,
        trace: trace.as_ref(),
        reaches_spike: first_spike(seat) < last_tick(seat, least_wait),
    };
    let reason = |setting: &settings::Setting| Some((setting.key, situation.idle(setting).next()?.words()));
    settings::SETTINGS.iter().filter_map(reason).collect()
}

/// The parameters that a seat is given, and that its technique does not have.
fn idle_params(seat: &Settings, content: &Content) -> Vec<String> {
    let known = content.technique(seat).ok().flatten().map(|it| it.defaults()).unwrap_or_default();
    let keys = seat.labels.pairs().map(|(key, _)| key);
    keys.filter(|key| key.starts_with(PARAM) && known.iter().all(|(known, _)| known != key)).collect()
}

/// "condition 2", or "conditions 1, 2 and 5".
pub(super) fn listed(what: &str, numbers: &[usize]) -> String {
    let mut words: Vec<String> = numbers.iter().take(MOST_LISTED).map(ToString::to_string).collect();
    if numbers.len() > MOST_LISTED {
        words.push(format!("{} more", numbers.len() - MOST_LISTED));
    }
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{what}s {} and {last}", others.join(", ")),
        _ => format!("{what} {}", words.concat()),
    }
}

/// Each seat's idle settings, in each of a list of rounds.
type Reasons = Vec<Vec<BTreeMap<&'static str, &'static str>>>;

/// A line for each setting that is given where it does nothing, unless `excused` says otherwise of it and its value.
fn idle_settings(
    what: &str,
    rounds: &[Condition],
    reasons: &Reasons,
    excused: impl Fn(&str, &str) -> bool,
) -> Vec<String> {
    let defaults = Settings::default();
    let mut places = BTreeMap::<_, Vec<usize>>::new();
    for (number, (round, reasons)) in (1..).zip(rounds.iter().zip(reasons)) {
        for (seat, reasons) in round.iter().zip(reasons) {
            for (&key, &when) in reasons {
                let given = seat.get(key).filter(|value| Some(value) != defaults.get(key).as_ref());
                if given.is_some_and(|value| !excused(key, &value)) {
                    places.entry((key, when)).or_default().push(number);
                }
            }
        }
    }
    let line = |((key, when), mut numbers): ((&str, &str), Vec<usize>)| {
        numbers.dedup();
        format!("`{key}` has no effect {when}, as in {}", listed(what, &numbers))
    };
    places.into_iter().map(line).collect()
}

/// A line for each set of conditions that are written differently and play the same.
fn same_conditions(conditions: &[Condition], reasons: &Reasons, content: &Content) -> Vec<String> {
    let in_effect = |(seat, idle): (&Settings, &BTreeMap<&str, &str>)| {
        let mut pairs = Settings { network: Network::None, ..seat.clone() }.changed();
        pairs.retain(|(key, _)| !idle.contains_key(key.as_str()));
        // What a label stands for may well have an effect.
        pairs.extend(seat.labels.pairs().filter(|(key, _)| key != settings::NAME));
        let idle_params = idle_params(seat, content);
        pairs.retain(|(key, _)| !idle_params.contains(key));
        pairs
    };
    let mut alike = BTreeMap::<Vec<_>, Vec<usize>>::new();
    for (number, (round, reasons)) in (1..).zip(conditions.iter().zip(reasons)) {
        alike.entry(round.iter().zip(reasons).map(in_effect).collect()).or_default().push(number);
    }
    let mut sets: Vec<Vec<usize>> = alike.into_values().collect();
    sets.sort();
    let properties = Property::all(conditions.iter().flatten());
    let line = |numbers: Vec<usize>| {
        let values = |property: &Property, number: usize| -> Vec<String> {
            conditions[number - 1].iter().map(|seat| property.value(seat)).collect()
        };
        let differs = |property: &&Property| {
            property.key() != settings::NAME
                && numbers
                    .iter()
                    .skip(1)
                    .any(|&number| values(property, number) != values(property, numbers[0]))
        };
        let keys: Vec<String> =
            properties.iter().filter(differs).map(|it| format!("`{}`", it.key())).collect();
        (!keys.is_empty()).then(|| {
            format!(
                "{} are the same in play: they differ only in {}, which {} no effect there. Any difference in their results is chance",
                listed("condition", &numbers),
                keys.join(" and "),
                if keys.len() == 1 { "has" } else { "have" }
            )
        })
    };
    sets.into_iter().filter_map(line).collect()
}

impl Plan {
    /// A line for each setting that a script or a threshold task changes to no effect.
    fn idle_changes(&self, least_wait: Tick) -> BTreeSet<String> {
        let mut places = BTreeMap::<_, Vec<usize>>::new();
        let varied = |seat: &&Settings| self.threshold.is_some() || self.script(seat).is_some();
        for (number, round) in (1..).zip(&self.conditions) {
            for seat in round.iter().filter(varied) {
                let states = self.states(seat);
                for (key, when) in idle(seat, self, least_wait) {
                    if states.iter().any(|state| state.get(key) != seat.get(key)) {
                        places.entry((key, when)).or_default().push(number);
                    }
                }
            }
        }
        let line = |((key, when), mut numbers): ((&str, &str), Vec<usize>)| {
            numbers.dedup();
            format!("{LOUD}changing `{key}` has no effect {when}, as in {}", listed("condition", &numbers))
        };
        places.into_iter().map(line).collect()
    }

    /// A line for each parameter that no round's technique has.
    fn notes_on_params(&self) -> Vec<String> {
        let seats = || self.conditions.iter().flatten();
        let is_idle = |param: &Property| {
            seats().all(|seat| idle_params(seat, &self.content).iter().any(|key| key == param.key()))
        };
        let idle = Property::all(seats()).into_iter().filter(|it| it.is_param() && is_idle(it));
        idle.map(|it| {
            format!("{LOUD}`{}` has no effect: no round has a `technique` with that parameter", it.key())
        })
        .collect()
    }

    /// A line for each trace of which no round plays the end.
    fn notes_on_long_traces(&self, least_wait: Tick) -> Vec<String> {
        let mut reaches = BTreeMap::<&str, (Micros, Micros)>::new();
        for seat in self.conditions.iter().flatten() {
            let Some(trace) = self.trace(seat) else { continue };
            let reach = tick_time(last_tick(seat, least_wait));
            let (furthest, length) = reaches.entry(&seat.trace).or_default();
            *furthest = reach.max(*furthest);
            *length = trace.length(seat).max(*length);
        }
        reaches.retain(|_, (reach, length)| *length >= *reach + SECOND);
        let line = |(name, (reach, length)): (&str, (Micros, Micros))| {
            format!(
                "a round plays only the first {} s of {name}, countdown included, and it lasts {} s; cut it to the part that you mean",
                reach / SECOND,
                length / SECOND
            )
        };
        reaches.into_iter().map(line).chain(self.notes_on_long_frame_traces()).collect()
    }

    fn notes_on_long_frame_traces(&self) -> impl Iterator<Item = String> {
        self.frame_traces().into_iter().filter_map(|(name, times)| {
            let seats = self.conditions.iter().flatten().filter(|seat| seat.frame_trace == name);
            let reach_s = Micros::from(seats.map(|seat| seat.duration_s).max()?);
            let length_s = times.iter().sum::<Micros>() / SECOND;
            (length_s > reach_s).then(|| {
                format!("a round plays only the first {reach_s} s of {name}, and it lasts {length_s} s; cut it to the part that you mean")
            })
        })
    }

    fn reasons(&self, rounds: &[Condition]) -> Reasons {
        let least_wait = self.least_wait();
        rounds.iter().map(|round| round.iter().map(|seat| idle(seat, self, least_wait)).collect()).collect()
    }

    /// A line for each set of its conditions that differ only in settings with no effect.
    pub fn same_in_play(&self) -> Vec<String> {
        same_conditions(&self.conditions, &self.reasons(&self.conditions), &self.content)
    }

    /// What its author should be told of settings that do nothing. `for_all` says whether one was given for all
    /// rounds at once. If it works in some of them, it is no mistake in the others.
    pub(super) fn no_effect_notes(&self, for_all: impl Fn(&str) -> bool) -> Vec<String> {
        let least_wait = self.least_wait();
        let in_practice = self.reasons(&self.practice);
        let in_conditions = self.reasons(&self.conditions);
        let mut working = BTreeSet::new();
        for (seat, idle) in self.conditions.iter().flatten().zip(in_conditions.iter().flatten()) {
            working.extend(seat.changed().into_iter().filter(|(key, _)| !idle.contains_key(key.as_str())));
        }
        let excused = |key: &str, value: &str| for_all(key) && working.contains(&(key.into(), value.into()));
        [
            idle_settings("practice round", &self.practice, &in_practice, excused),
            idle_settings("condition", &self.conditions, &in_conditions, excused),
            same_conditions(&self.conditions, &in_conditions, &self.content)
                .iter()
                .map(|line| format!("{LOUD}{line}"))
                .collect(),
            self.idle_changes(least_wait).into_iter().collect(),
            self.notes_on_params(),
            super::range::notes(self),
            self.notes_on_long_traces(least_wait),
        ]
        .concat()
    }
}
