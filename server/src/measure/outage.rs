//! Outages: the play that was lost to gaps and stalls which the plan did not ask for.

use std::ops::Range;

use snapback_shared::protocol::log_note::LEAST_OUTAGE;
use snapback_shared::time::{Micros, tick_time};

use super::wire::WireLog;

/// Stretches of time by the server's clock.
type Spans = Vec<Range<Micros>>;

/// When nothing came off the wire, although a client sends in every tick. Its computer, the server's or the
/// real network had stopped.
fn silences_up(wire: &WireLog, play: &Range<Micros>) -> Spans {
    let mut gaps = Vec::new();
    let mut last = play.start;
    for time in [play.start].into_iter().chain(wire.arrivals.times()).chain([play.end]) {
        gaps.push(last + tick_time(1)..time);
        last = time.max(play.start);
    }
    gaps
}

/// When the client heard nothing, from the moment that it should have, going by when the next datagram left.
fn silences_down(wire: &WireLog, heard: &[(u32, Micros)], play: &Range<Micros>) -> Spans {
    let departures = wire.departures.times();
    let next_heard = heard.iter().skip(1).map(|&(_, time)| time).chain([play.end]);
    let gap = |(&(number, time), until): (&(u32, Micros), Micros)| {
        let left = wire.departures.time_of(number)?;
        let next = departures.get(departures.partition_point(|&other| other <= left))?;
        Some(time + (next - left)..until)
    };
    heard.iter().zip(next_heard).filter_map(gap).collect()
}

/// How much of `play` is in any of the spans that are long enough to be an outage.
fn covered(mut spans: Spans, play: &Range<Micros>) -> Micros {
    spans.retain(|span| span.end - span.start > LEAST_OUTAGE);
    spans.sort_unstable_by_key(|span| span.start);
    let mut total = 0;
    let mut reached = play.start;
    for span in spans {
        let end = span.end.min(play.end);
        total += (end - span.start.max(reached)).max(0);
        reached = reached.max(end);
    }
    total
}

/// The time of `play` in which the client drew nothing, heard nothing or was not heard. `heard` has the number and
/// the time of each datagram that reached it.
pub(super) fn total(wire: &WireLog, heard: &[(u32, Micros)], stalls: Spans, play: &Range<Micros>) -> Micros {
    covered([stalls, silences_up(wire, play), silences_down(wire, heard, play)].concat(), play)
}

#[cfg(test)]
mod tests {
    use snapback_shared::time::MS;

    use super::*;

    #[test]
    fn overlapping_spans_count_once_and_only_within_play() {
        let spans = [(-500, 100), (300, 600), (400, 500), (550, 700), (800, 850), (950, 2000)];
        let spans = spans.map(|(from, to)| from * MS..to * MS).into();
        assert_eq!(covered(spans, &(0..1000 * MS)), (100 + 400 + 50) * MS);
    }
}
