//! What the heading of a column says that it holds, and in what unit.

use super::number::short;
use super::stated::Kind;
use super::unit::Unit;

/// Words that make a column a statistic of the probes, and not their delays or times.
const STATISTICS: [&str; 20] = [
    "min", "max", "std", "stddev", "sd", "mdev", "var", "jitter", "ipdv", "drop", "rate", "pct", "count",
    "id", "index", "number", "nr", "interval", "size", "bytes",
];
const TIMES: [&str; 9] = ["time", "timestamp", "t", "ts", "datetime", "epoch", "elapsed", "utc", "wall"];
const PLACES: [&str; 9] = ["host", "site", "target", "server", "dst", "dest", "destination", "address", "ip"];

/// Words that leave a flag or a status one of the probe. `gps_status` and `total_lost` are not.
const OF_THE_PROBE: [&str; 6] = ["is", "was", "packet", "probe", "reply", "icmp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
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
pub(super) struct Heading {
    /// As written.
    pub text: String,
    pub holds: Holds,
    pub unit: Option<Unit>,
    /// Whether any of its words could be a unit, as in `rtt_us_east`.
    pub may_have_unit: bool,
}

/// In lower case, parted at anything but letters and at each capital that follows a small letter.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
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
    pub(super) fn read(text: &str) -> Self {
        let words = words(text);
        let joined = words.concat();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
        let is_just = |any: &[&str]| {
            let is_known =
                |word: &String| any.contains(&word.as_str()) || OF_THE_PROBE.contains(&word.as_str());
            has(any) && words.iter().all(is_known) && !text.contains('%')
        };
        // A unit comes last, and alone: neither `us_east_rtt` nor `RTT ms (US)` is in microseconds.
        let units: Vec<Option<Unit>> = words.iter().map(|word| Unit::of_word(word)).collect();
        let unit = match units[..] {
            [.., None, last] | [last] => last,
            _ => None,
        };
        let holds = if has(&["seq", "seqno", "sequence"]) {
            Holds::SequenceNumbers
        } else if has(&STATISTICS) || text.ends_with('#') {
            Holds::Other
        } else if is_just(&["lost", "loss", "timeout"]) {
            Holds::Losses
        } else if has(&["lost", "loss", "timeout"]) {
            Holds::Other
        } else if has(&["owd"]) || joined.contains("oneway") {
            Holds::OneWayDelays
        } else if has(&["rtt"]) || joined.contains("roundtrip") {
            Holds::RoundTrips
        } else if has(&["ping"]) {
            Holds::Pings
        } else if has(&["delay", "delays", "latency", "lag"]) || joined.contains("responsetime") {
            Holds::Delays
        } else if has(&["mahimahi", "delivery", "deliveries"]) {
            Holds::Deliveries
        } else if has(&TIMES) || (words.len() == 1 && unit == Some(Unit::S)) {
            Holds::Times
        } else if has(&["date"]) {
            Holds::Dates
        } else if is_just(&["success", "ok", "received", "reachable", "alive"]) {
            Holds::Successes
        } else if is_just(&["status", "result", "state", "outcome"]) {
            Holds::Statuses
        } else if has(&PLACES) {
            Holds::Places
        } else {
            Holds::Other
        };
        Self { text: text.trim().into(), holds, unit, may_have_unit: units.iter().any(Option::is_some) }
    }

    pub(super) fn may_be_delays(&self) -> bool {
        matches!(self.holds, Holds::RoundTrips | Holds::OneWayDelays | Holds::Delays | Holds::Pings)
    }

    /// What it says that its numbers are, if it does.
    pub(super) fn kind(&self) -> Option<Kind> {
        match self.holds {
            Holds::RoundTrips => Some(Kind::RoundTrip),
            Holds::Pings if self.unit.is_some() => Some(Kind::RoundTrip),
            Holds::OneWayDelays => Some(Kind::OneWay),
            Holds::Deliveries => Some(Kind::Mahimahi),
            _ => None,
        }
    }

    /// Its name in a message.
    pub(super) fn shown(&self) -> String {
        format!("`{}`", short(&self.text))
    }
}
