//! irtt's JSON. Its one-way delays hold the offset between two clocks, so only its round trips are used.

use serde::Deserialize;
use snapback_shared::document::Problem;

use super::Reading;
use super::probes::{self, Probe};

#[derive(Deserialize)]
struct Results {
    round_trips: Vec<RoundTrip>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RoundTrip {
    /// `false`, `true`, `true_up` or `true_down`.
    lost: serde_json::Value,
    timestamps: Timestamps,
    delay: Delay,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Timestamps {
    client: End,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct End {
    send: Clocks,
}

/// In nanoseconds, like the delay.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Clocks {
    wall: Option<i64>,
    monotonic: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delay {
    rtt: Option<i64>,
}

pub fn parse(file: &str, text: &str) -> Result<Reading, Problem> {
    let Results { round_trips } = serde_json::from_str(text).map_err(|error| {
        Problem::at(file, error.line().max(1), format!("this is not the JSON of `irtt client -o`: {error}"))
    })?;
    let monotonic = round_trips.iter().all(|trip| trip.timestamps.client.send.monotonic.is_some());
    let probe = |trip: &RoundTrip| {
        let sent = &trip.timestamps.client.send;
        let lost = trip.lost == true || trip.lost.as_str().is_some_and(|lost| lost.starts_with("true"));
        Probe {
            time: (if monotonic { sent.monotonic } else { sent.wall }).map(|ns| ns / 1000),
            delay: trip.delay.rtt.filter(|&ns| ns > 0 && !lost).map(|ns| ns / 1000),
        }
    };
    let probes: Vec<Probe> = round_trips.iter().map(probe).collect();
    Ok((probes::trace(file, &probes, true, None)?, "irtt's JSON".into()))
}
