//! What the heading of a column says that it holds, and in what unit.

/// Each unit's words, and its length in microseconds.
const UNITS: [(&[&str], f64); 4] = [
    (&["s", "sec", "secs", "second", "seconds"], 1e6),
    (&["ms", "msec", "msecs", "millis", "milliseconds"], 1e3),
    (&["us", "µs", "μs", "usec", "usecs", "micros", "microseconds"], 1.0),
    (&["ns", "nsec", "nanos", "nanoseconds"], 1e-3),
];
/// Words that make a column a figure about delays, and not the delays.
const STATISTICS: [&str; 14] = [
    "min", "max", "std", "stddev", "sd", "mdev", "var", "jitter", "ipdv", "drop", "rate", "pct", "count",
    "id",
];
const TIMES: [&str; 9] = ["time", "timestamp", "t", "ts", "datetime", "epoch", "elapsed", "utc", "wall"];
const PLACES: [&str; 9] = ["host", "site", "target", "server", "dst", "dest", "destination", "address", "ip"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    RoundTrips,
    OneWayDelays,
    /// Either of those.
    Latencies,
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
    /// As written, but short enough for a message.
    pub text: String,
    pub holds: Holds,
    /// In microseconds.
    pub unit: Option<f64>,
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
        let unit = UNITS.iter().find(|unit| has(unit.0)).map(|unit| unit.1);
        let holds = if has(&["seq", "seqno", "sequence"]) {
            Holds::SequenceNumbers
        } else if has(&STATISTICS) {
            Holds::Other
        } else if has(&["lost", "loss", "timeout"]) {
            Holds::Losses
        } else if has(&["owd"]) || joined.contains("oneway") {
            Holds::OneWayDelays
        } else if has(&["rtt", "ping"]) || joined.contains("roundtrip") {
            Holds::RoundTrips
        } else if has(&["mahimahi", "delivery", "deliveries"]) && !has(&["delay"]) {
            Holds::Deliveries
        } else if has(&["delay", "delays"]) {
            Holds::OneWayDelays
        } else if has(&["latency", "lag"]) {
            Holds::Latencies
        } else if has(&TIMES) || (words.len() == 1 && unit == Some(1e6)) {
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
        Self { text: text.trim().chars().take(40).collect(), holds, unit }
    }
}
