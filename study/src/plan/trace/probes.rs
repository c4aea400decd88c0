//! From a series of probes, as any format gives them, to the trace that is played.

use std::sync::Arc;

use snapback_shared::document::Problem;
use snapback_shared::net::trace::{LinkTrace, MAX_TRACE_DELAY, Measurement, TimeBase};
use snapback_shared::time::{Micros, SECOND, percentile};

use super::stated::{Kind, Source};

/// Over five hours of probes 10 ms apart.
pub(super) const MAX_PROBES: usize = 2_000_000;
/// The most numbers in a row that can be missing. More would take memory out of all proportion to a file's size.
const MAX_GAP: i64 = 1 << 16;
/// Times are held within this, so that no sum of a few can overflow. A trace that reaches it is refused.
pub(super) const MAX_TIME: Micros = 1 << 57;
/// From one probe to the next, time that falls or rises by more than this is a clock that was set, as for summer time.
const CLOCK_STEPS: std::ops::RangeInclusive<Micros> = -30 * SECOND..=1500 * SECOND;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Probe {
    /// When it was sent, if the file says.
    pub time: Option<Micros>,
    /// `None` if it was lost.
    pub delay: Option<Micros>,
}

/// Probes in the order of their numbers, with a lost one for each number that is missing.
pub(super) fn in_sequence(source: &Source, mut numbered: Vec<(i64, Probe)>) -> Result<Vec<Probe>, Problem> {
    numbered.sort_by_key(|&(number, probe)| (number, probe.delay.is_none()));
    numbered.dedup_by_key(|&mut (number, _)| number);
    let first = numbered.first().map_or(0, |&(number, _)| number);
    let mut probes = Vec::new();
    for (number, probe) in numbered {
        if number - first >= MAX_PROBES as i64 {
            return Err(too_many(source));
        }
        if number - first - probes.len() as i64 > MAX_GAP {
            return Err(
                source.problem(format!("has no line for over {MAX_GAP} probes in a row; cut that part out"))
            );
        }
        probes.resize((number - first) as usize, Probe::default());
        probes.push(probe);
    }
    Ok(probes)
}

fn too_many(source: &Source) -> Problem {
    source.problem(format!("has more than {MAX_PROBES} probes; keep the part that is to be played"))
}

/// Refuses probes whose clock jumps. Ones that were all taken far apart are no such thing.
pub(super) fn check_clock(source: &Source, probes: &[Probe]) -> Result<(), Problem> {
    let known: Vec<(usize, Micros)> =
        (1..).zip(probes).filter_map(|(number, probe)| Some((number, probe.time?))).collect();
    let steps = known
        .iter()
        .zip(known.iter().skip(1))
        .map(|(&(_, before), &(number, time))| (number, time.saturating_sub(before)));
    let jumps: Vec<(usize, Micros)> = steps.filter(|(_, step)| !CLOCK_STEPS.contains(step)).collect();
    let Some((number, step)) = jumps.first().filter(|_| jumps.len() * 10 <= known.len()) else {
        return Ok(());
    };
    let cause = format!(
        "its time jumps by {} s at probe {number}, as if the clock was set or the measuring stopped; keep the part \
         before or after that",
        step / SECOND
    );
    Err(source.problem(cause))
}

/// Every probe's time after the first's, if at least two differ. One that has none lies evenly between those that do.
fn times(probes: &[Probe]) -> Option<Vec<Micros>> {
    let known: Vec<(Micros, Micros)> =
        (0..).zip(probes).filter_map(|(index, probe)| Some((index, probe.time?))).collect();
    let (&(_, first_time), &(_, last_time)) = known.first().zip(known.last())?;
    if last_time <= first_time {
        return None;
    }
    let time = |index: Micros| {
        let after = known.partition_point(|&(known, _)| known < index).clamp(1, known.len() - 1);
        let (from_index, from_time) = known[after - 1];
        let (to_index, to_time) = known[after];
        let since = i128::from(to_time - from_time) * i128::from(index - from_index)
            / i128::from(to_index - from_index);
        from_time + since.clamp((-MAX_TIME).into(), MAX_TIME.into()) as Micros
    };
    let mut latest = 0;
    let since_first = |index| {
        latest = latest.max(time(index).saturating_sub(time(0)));
        latest
    };
    Some((0..probes.len() as Micros).map(since_first).collect())
}

/// The delays, and until when each holds. A probe holds until the next, but a lost one for no more than the usual
/// time between two: a pause in the measuring says nothing of the link, and gets the next delay that was measured.
fn spans(probes: &[Probe], times: &[Micros]) -> (Vec<Option<Micros>>, Vec<Micros>) {
    let mut gaps: Vec<Micros> =
        times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0).collect();
    let usual = percentile(&mut gaps, 50).unwrap_or(SECOND);
    let mut next_delay = probes.iter().find_map(|probe| probe.delay);
    let mut end = times[times.len() - 1] + usual;
    let mut spans = Vec::new();
    for (probe, &time) in probes.iter().zip(times).rev() {
        if probe.delay.is_none() && end - time > usual + usual / 2 {
            spans.push((next_delay, end));
            end = time + usual;
        }
        spans.push((probe.delay, end));
        next_delay = probe.delay.or(next_delay);
        end = time;
    }
    spans.into_iter().rev().unzip()
}

/// The trace of these probes. Where they have no times, they are `step` apart, if that is known.
pub(super) fn trace(
    source: &Source,
    probes: &[Probe],
    kind: Kind,
    step: Option<Micros>,
) -> Result<LinkTrace, Problem> {
    let longest = probes.iter().filter_map(|probe| probe.delay).max();
    match longest {
        None => return Err(source.problem("holds no probe that was answered")),
        Some(longest) if longest > MAX_TRACE_DELAY => {
            let cause = format!(
                "has a delay of {} s, and the most is {} s; check the unit, or cut that part out",
                longest as f64 / 1e6,
                MAX_TRACE_DELAY / SECOND
            );
            return Err(source.problem(cause));
        }
        Some(_) if probes.len() > MAX_PROBES => return Err(too_many(source)),
        Some(_) => {}
    }
    check_clock(source, probes)?;
    let (delays, time_base) = match times(probes) {
        Some(times) => {
            let (delays, ends) = spans(probes, &times);
            (delays, TimeBase::Ends(ends))
        }
        None => (probes.iter().map(|probe| probe.delay).collect(), TimeBase::Steps(step)),
    };
    measured(source, Measurement::Probes { round_trips: kind == Kind::RoundTrip, delays, time_base })
}

pub(super) fn measured(source: &Source, measurement: Measurement) -> Result<LinkTrace, Problem> {
    if !measurement.is_sound() {
        return Err(source.problem("has impossible times; check their unit"));
    }
    Ok(LinkTrace::Measured(Arc::new(measurement)))
}
