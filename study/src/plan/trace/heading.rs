//! What the heading of a column says that it holds, and in what unit.

use super::number::short;
use super::stated::Kind;
use super::unit::Unit;

/// Words that make a column a figure about the probes, and not their delays or times.
const FIGURES: [&str; 20] = [
    "min", "max", "std", "stddev", "sd", "mdev", "var", "jitter", "ipdv", "drop", "rate", "pct", "count",
    "id", "index", "number", "nr", "interval", "size", "bytes",
];
const TIMES: [&str; 9] = ["time", "timestamp", "t", "ts", "datetime", "epoch", "elapsed", "utc", "wall"];
const PLACES: [&str; 9] = ["host", "site", "target", "server", "dst", "dest", "destination", "address", "ip"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    RoundTrips,
    OneWayDelays,
    /// Either of those.
    Delays,
    /// Round trips if the heading has a unit. Without one, they may be the probes' numbers.
    Pings,
    Deliveries,
    Times,
    Dates,
    SequenceNumbers,
    Losses,
    /// Whether each probe was answered, as a flag.
    Successes,
    /// The same, in words.
    Statuses,
    /// Where a probe went.
    Places,
    Other,
}

#[derive(Clone, Debug)]
pub struct Heading {
    /// As written.
    pub text: String,
    pub holds: Holds,
    pub unit: Option<Unit>,
}

/// In lower case, parted at anything but letters and at each capital that follows a small letter.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in text.chars() {
        if after_small && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_small = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(String::from).collect()
}

impl Heading {
    pub fn read(text: &str) -> Self {
        let words = words(text);
        let joined = words.concat();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
        // A unit comes last: in `us_east_rtt_ms`, the first word is none.
        let unit = words.iter().rev().find_map(|word| Unit::of_word(word));
        let holds = if has(&["seq", "seqno", "sequence"]) {
            Holds::SequenceNumbers
        } else if has(&FIGURES) {
            Holds::Other
        } else if has(&["lost", "loss", "timeout"]) {
            Holds::Losses
        } else if has(&["owd"]) || joined.contains("oneway") {
            Holds::OneWayDelays
        } else if has(&["rtt"]) || joined.contains("roundtrip") {
            Holds::RoundTrips
        } else if has(&["ping"]) {
            Holds::Pings
        } else if has(&["delay", "delays", "latency", "lag"]) {
            Holds::Delays
        } else if has(&["mahimahi", "delivery", "deliveries"]) {
            Holds::Deliveries
        } else if has(&TIMES) || (words.len() == 1 && unit == Some(Unit::S)) {
            Holds::Times
        } else if has(&["date"]) {
            Holds::Dates
        } else if has(&["success", "ok", "received", "reachable", "alive"]) {
            Holds::Successes
        } else if has(&["status", "result", "state", "outcome"]) {
            Holds::Statuses
        } else if has(&PLACES) {
            Holds::Places
        } else {
            Holds::Other
        };
        Self { text: text.trim().into(), holds, unit }
    }

    pub fn may_be_delays(&self) -> bool {
        matches!(self.holds, Holds::RoundTrips | Holds::OneWayDelays | Holds::Delays | Holds::Pings)
    }

    /// What it says that its numbers are, if it does.
    pub fn kind(&self) -> Option<Kind> {
        match self.holds {
            Holds::RoundTrips => Some(Kind::RoundTrip),
            Holds::Pings if self.unit.is_some() => Some(Kind::RoundTrip),
            Holds::OneWayDelays => Some(Kind::OneWay),
            Holds::Deliveries => Some(Kind::Mahimahi),
            _ => None,
        }
    }

    /// Its name in a message.
    pub fn shown(&self) -> String {
        format!("`{}`", short(&self.text))
    }
}
