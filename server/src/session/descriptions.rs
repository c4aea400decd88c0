//! A session's rounds in words, for the experimenter.

use std::collections::BTreeMap;

use snapback_shared::settings::{Property, Settings};
use snapback_study::procedure::Procedure;

/// One round's condition.
#[derive(Default)]
pub(super) struct Description {
    /// Its latency, its labels, and every setting that tells any of the session's rounds or seats apart.
    pub full: String,
    /// Those of them in which it departs from most rounds.
    pub differs: String,
}

pub(super) struct Descriptions {
    /// What most rounds have.
    pub usual: String,
    pub rounds: Vec<Description>,
}

/// `key=value`, with each seat's value if they differ.
fn pair(setting: &Property, seats: &[Settings]) -> String {
    let mut values: Vec<String> = seats.iter().map(|seat| setting.value(seat)).collect();
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    format!("{}={}", setting.key(), values.join("/"))
}

/// The pair that over two thirds of the rounds have, if there is one.
fn usual(pairs: &[String]) -> Option<&String> {
    let mut counts = BTreeMap::<&String, usize>::new();
    for pair in pairs {
        *counts.entry(pair).or_default() += 1;
    }
    counts.into_iter().find(|&(_, count)| 3 * count > 2 * pairs.len()).map(|(pair, _)| pair)
}

fn append(words: &mut String, pair: &str) {
    if !words.is_empty() {
        words.push(' ');
    }
    words.push_str(pair);
}

impl Descriptions {
    pub(super) fn of(procedure: &Procedure) -> Self {
        let mut all: Vec<&Settings> = procedure.rounds().flat_map(|round| round.seats.iter()).collect();
        all.dedup();
        let varies =
            |setting: &&Property| all.windows(2).any(|two| setting.value(two[0]) != setting.value(two[1]));
        let rounds = procedure.rounds().map(|_| Description::default()).collect();
        let mut described = Self { usual: String::new(), rounds };
        for setting in Property::all(all.iter().copied())
            .iter()
            .filter(|setting| setting.key() == "latency_ms" || setting.setting().is_none() || varies(setting))
        {
            let pairs: Vec<String> = procedure.rounds().map(|round| pair(setting, &round.seats)).collect();
            let usual = usual(&pairs);
            // A default goes without saying.
            if let Some(usual) = usual.filter(|usual| **usual != pair(setting, &[Settings::default()])) {
                append(&mut described.usual, usual);
            }
            for (round, pair) in described.rounds.iter_mut().zip(&pairs) {
                append(&mut round.full, pair);
                if Some(pair) != usual {
                    append(&mut round.differs, pair);
                }
            }
        }
        described
    }
}
