//! What a plan's `[traces."FILE"]` says of a file, and the refusal that asks for more.

use std::fmt::Display;

use snapback_shared::document::{self, Node, Problem, Value, unknown};
use snapback_shared::time::{MS, Micros};

use super::number::Mark;
use super::unit::Unit;
use crate::plan::declaration::{Key, Takes, names, words};

const MARKS: [(&str, Mark); 2] = [(".", Mark::Point), (",", Mark::Comma)];
const UNIT: Takes = Takes::Words(|| Unit::ALL.map(Unit::name).to_vec());

const TIMEOUT: Key = Key::new(
    "timeout_ms",
    Takes::Whole(1..=60_000),
    "How long Windows' ping waited for each reply, which it was given as -w.",
);
pub(in crate::plan) const KEYS: [Key; 7] = [
    Key::new("column", Takes::Text, "The heading of the column that holds the delays."),
    Key::new(
        "kind",
        Takes::Words(|| Kind::ALL.map(Kind::name).to_vec()),
        "Whether the numbers are round trips, one-way delays, or Mahimahi's delivery times.",
    ),
    Key::new("unit", UNIT, "The unit of the delays."),
    Key::new(
        "time_column",
        Takes::Text,
        "The heading of the column that holds the times, or none to go by trace_step_ms.",
    ),
    Key::new("time_unit", UNIT, "The unit of the times, if they are numbers."),
    Key::new("decimal", Takes::Words(|| words(&MARKS)), "The mark that stands before the decimals."),
    TIMEOUT,
];

pub(super) const ASK_KIND: &str = r#"kind = "round-trip"    # or "one-way""#;
pub(super) const ASK_UNIT: &str = r#"unit = "ms"    # or "s", "us", "ns""#;
pub(super) const SET_STEP: &str = "set `trace_step_ms` to the time between its lines, such as 1000";

/// What a file's numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    RoundTrip,
    OneWay,
    Mahimahi,
}

impl Kind {
    const ALL: [Self; 3] = [Self::RoundTrip, Self::OneWay, Self::Mahimahi];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::RoundTrip => "round-trip",
            Self::OneWay => "one-way",
            Self::Mahimahi => "mahimahi",
        }
    }
}

/// One `[traces."FILE"]`. The default says nothing.
#[derive(Clone, Default)]
pub(crate) struct Stated {
    entry: Option<Node>,
    pub(super) column: Option<String>,
    pub(super) kind: Option<Kind>,
    pub(super) unit: Option<Unit>,
    pub(super) time_column: Option<String>,
    pub(super) time_unit: Option<Unit>,
    pub(super) decimal: Option<Mark>,
    /// How long Windows' ping waited for a reply.
    pub(super) timeout: Option<Micros>,
}

impl Stated {
    pub(crate) fn read(entry: &Node) -> Result<Self, Problem> {
        let has_tables =
            |entries: &[Node]| entries.iter().any(|inner| matches!(inner.value, Value::Table(_)));
        if entry.entries().ok().is_none_or(has_tables) {
            return Err(
                entry.problem("write a table for each file, with its name in quotes: [traces.\"home.csv\"]")
            );
        }
        entry.only(&names(&KEYS))?;
        let kinds = Kind::ALL.map(|kind| (kind.name(), kind));
        let heading = |node: &Node| Ok(node.text()?.trim().to_string());
        let unit = |node: &Node| {
            let refusal =
                |text: &str| format!("has an {}", unknown("value", text, Unit::ALL.map(Unit::name)));
            node.read(|text| Unit::of_word(text.trim()).ok_or_else(|| refusal(text)))
        };
        Ok(Self {
            entry: Some(entry.clone()),
            column: entry.optional("column", heading)?,
            kind: entry.optional("kind", |node| node.read(|text| document::choice(text, &kinds)))?,
            unit: entry.optional("unit", unit)?,
            time_column: entry.optional("time_column", heading)?,
            time_unit: entry.optional("time_unit", unit)?,
            decimal: entry.optional("decimal", |node| node.read(|text| document::choice(text, &MARKS)))?,
            timeout: TIMEOUT.optional(entry, Key::whole)?.map(|ms| Micros::from(ms) * MS),
        })
    }
}

/// A text as TOML writes it.
pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The file that is being read, and all that the plan says of it.
pub(super) struct Source<'a> {
    /// Its name in messages.
    pub file: &'a str,
    /// Its name in the plan.
    pub written: &'a str,
    pub stated: &'a Stated,
    /// Whether every seat that plays it has a `trace_step_ms`.
    pub has_step: bool,
}

impl Source<'_> {
    pub(super) fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::in_file(self.file, cause)
    }

    pub(super) fn problem_at(&self, line: usize, cause: impl Into<String>) -> Problem {
        Problem::at(self.file, line, cause)
    }

    /// Refuses the file for a doubt, and gives the lines of a plan that would settle it.
    pub(super) fn ask(&self, line: usize, doubt: impl Display, lines: &[&str]) -> Problem {
        let heading = format!("[traces.{}]", quoted(self.written));
        let place =
            if self.stated.entry.is_some() { "in the table that the plan has" } else { "in the plan" };
        self.problem_at(
            line,
            format!("{doubt}. Say what is right {place}:\n\n{heading}\n{}\n", lines.join("\n")),
        )
    }

    /// Refuses what the plan says under `key`.
    pub(super) fn refuse_key(&self, key: &str, cause: impl Display) -> Problem {
        let cause = format!("`{key}` does not fit {}: {cause}", self.written);
        match self.stated.entry.as_ref().and_then(|entry| entry.get(key)) {
            Some(node) => node.problem(cause),
            None => self.problem(cause),
        }
    }

    /// Refuses any of the plan's keys but these, which are all that the format has a use for.
    pub(super) fn allow_only(&self, keys: &[&str], format: &str) -> Result<(), Problem> {
        let mut given = self.stated.entry.iter().flat_map(|entry| entry.entries().unwrap_or_default());
        match given.find(|node| !keys.contains(&node.key.as_str())) {
            Some(stray) => Err(self.refuse_key(&stray.key, format!("it is {format}; remove the key"))),
            None => Ok(()),
        }
    }

    /// The kind that `witness`, a part of the file, states, or else the plan's. They must not differ.
    pub(super) fn kind(&self, own: Option<Kind>, witness: &str) -> Result<Option<Kind>, Problem> {
        self.agreed("kind", own, self.stated.kind, Kind::name, witness)
    }

    /// Likewise, the unit of its delays.
    pub(super) fn unit(&self, own: Option<Unit>, witness: &str) -> Result<Option<Unit>, Problem> {
        self.agreed("unit", own, self.stated.unit, Unit::name, witness)
    }

    /// Likewise, the unit of its times.
    pub(super) fn time_unit(&self, own: Option<Unit>, witness: &str) -> Result<Option<Unit>, Problem> {
        self.agreed("time_unit", own, self.stated.time_unit, Unit::name, witness)
    }

    fn agreed<T: Copy + PartialEq>(
        &self,
        key: &str,
        own: Option<T>,
        planned: Option<T>,
        name: fn(T) -> &'static str,
        witness: &str,
    ) -> Result<Option<T>, Problem> {
        match (own, planned) {
            (Some(own), Some(planned)) if own != planned => Err(self
                .refuse_key(key, format!("{witness} says \"{}\"; correct the one that is wrong", name(own)))),
            _ => Ok(own.or(planned)),
        }
    }
}
