//! irtt's JSON. Its one-way delays hold the offset between two clocks, so only its round trips are used.

use serde::Deserialize;
use snapback_shared::document::Problem;

use super::Reading;
use super::probes::{self, Probe};
use super::stated::{Kind, Source};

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

pub(super) fn recognises(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub(super) fn parse(source: &Source, text: &str) -> Result<Reading, Problem> {
    let how = "irtt's JSON";
    let Results { round_trips } = serde_json::from_str(text).map_err(|error| {
        source.problem_at(error.line().max(1), format!("this is not the JSON of `irtt client -o`: {error}"))
    })?;
    source.allow_only(&["kind"], how)?;
    source.kind(Some(Kind::RoundTrip), "irtt")?;
    let monotonic = round_trips.iter().all(|trip| trip.timestamps.client.send.monotonic.is_some());
    let mut probes = Vec::new();
    for (number, trip) in (1..).zip(&round_trips) {
        let lost = trip.lost == true || trip.lost.as_str().is_some_and(|lost| lost.starts_with("true"));
        if !lost && trip.delay.rtt.is_none() {
            return Err(source
                .problem(format!("round trip {number} is not lost, and has no `rtt`; mend or remove it")));
        }
        let sent = &trip.timestamps.client.send;
        probes.push(Probe {
            time: (if monotonic { sent.monotonic } else { sent.wall }).map(|ns| ns / 1000),
            delay: trip.delay.rtt.filter(|&ns| ns > 0 && !lost).map(|ns| ns / 1000),
        });
    }
    Ok((probes::trace(source, &probes, Kind::RoundTrip, None)?, how.into()))
}
