//! A trace in words, and whether a round can be played on it.

use snapback_shared::document::Problem;
use snapback_shared::net::trace::{
    DELIVERY_BYTES, LinkTrace, MAX_TRACE_DELAY, Measurement, TRACE_STEP, TimeBase, step_of,
};
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, as_ms, percentile};

use super::TraceFile;
use crate::counted::counted;

/// How long a round may wait beyond its countdown.
const LONGEST_WAIT_S: u32 = 30;
/// This many times the usual time between probes is a pause in the measuring.
const PAUSE_SPANS: Micros = 5;

fn seconds(span: Micros) -> f64 {
    (as_ms(span) / 10.0).round() / 100.0
}

/// The mean and the median are of the time that is played, in which each delay holds for its span.
fn probes(what: &str, delays: &[Option<Micros>], spans: &[Micros]) -> String {
    let mut answered: Vec<(Micros, Micros)> =
        delays.iter().zip(spans).filter_map(|(delay, &span)| Some(((*delay)?, span))).collect();
    answered.sort_unstable();
    let time: f64 = answered.iter().map(|&(_, span)| span as f64).sum();
    let mean = answered.iter().map(|&(delay, span)| as_ms(delay) * span as f64).sum::<f64>() / time.max(1.0);
    let mut below = 0.0;
    let middle = answered.iter().find(|&&(_, span)| {
        below += span as f64;
        2.0 * below >= time
    });
    let [least, median, most] =
        [answered.first(), middle, answered.last()].map(|probe| as_ms(probe.map_or(0, |&(delay, _)| delay)));
    let lost = match delays.len() - answered.len() {
        0 => String::new(),
        lost => format!("; {} lost", counted(lost, "probe")),
    };
    format!(
        "a trace of {} s; {what} from {least} to {most} ms, mean {mean:.2} ms, median {median} ms{lost}{}",
        seconds(spans.iter().sum()),
        longest_pause(delays, spans).unwrap_or_default()
    )
}

/// Words on the longest pause in the measuring, if there is one.
fn longest_pause(delays: &[Option<Micros>], spans: &[Micros]) -> Option<String> {
    let usual = percentile(&mut spans.to_vec(), 50)?;
    let (index, &span) = spans.iter().enumerate().max_by_key(|&(_, span)| span)?;
    let from = seconds(spans[..index].iter().sum());
    let held = as_ms(delays[index]?);
    (span > PAUSE_SPANS * usual && span > SECOND)
        .then(|| format!("; no probe for {} s from {from} s on, so {held} ms holds meanwhile", seconds(span)))
}

fn deliveries(times: &[Micros]) -> String {
    let length = times[times.len() - 1];
    let gap = times.windows(2).map(|pair| pair[1] - pair[0]).fold(times[0], Micros::max);
    let rate = (times.len() * DELIVERY_BYTES * 8) as f64 / length as f64;
    format!(
        "a trace of {} s; {} deliveries of {DELIVERY_BYTES} bytes each way, {rate:.2} Mbit/s on average, longest gap {} ms",
        seconds(length),
        times.len(),
        as_ms(gap)
    )
}

impl TraceFile {
    /// What it holds and how it was read, under these settings.
    pub fn describe(&self, settings: &Settings) -> String {
        let stepped = |what: &str, delays: &[Option<Micros>], step: Option<Micros>| {
            let step = step_of(settings).or(step).unwrap_or(TRACE_STEP);
            let spans = vec![step; delays.len()];
            format!("{}; read as {}, one every {} ms", probes(what, delays, &spans), self.how, as_ms(step))
        };
        let measurement = match &self.trace {
            LinkTrace::Plain(delays) => {
                return stepped("one-way delay", &delays.iter().copied().map(Some).collect::<Vec<_>>(), None);
            }
            LinkTrace::Measured(measurement) => &**measurement,
        };
        let what = if self.trace.has_round_trips() { "round trip" } else { "one-way delay" };
        match measurement {
            Measurement::Deliveries(times) => format!("{}; read as {}", deliveries(times), self.how),
            Measurement::Probes { delays, time_base: TimeBase::Steps(step), .. } => {
                stepped(what, delays, *step)
            }
            Measurement::Probes { delays, time_base: TimeBase::Ends(ends), .. } => {
                let spans: Vec<Micros> =
                    ends.iter().zip([0].iter().chain(ends)).map(|(end, start)| end - start).collect();
                format!("{}; read as {}", probes(what, delays, &spans), self.how)
            }
        }
    }

    /// Refuses it, if a round with these settings would end on it.
    pub(in crate::plan) fn check_playable(&self, settings: &Settings) -> Result<(), Problem> {
        // A client takes a longer silence for a server that has gone.
        let reach = Micros::from(settings.countdown_s + LONGEST_WAIT_S + settings.duration_s) * SECOND;
        let mut last_arrival = 0;
        for time in (0..reach).step_by(TRACE_STEP as usize) {
            let arrival = self.trace.transit(time, settings, 50).map(|delay| time + delay);
            if arrival.unwrap_or(time) - last_arrival > MAX_TRACE_DELAY + TRACE_STEP {
                let cause = format!(
                    "lets nothing through for over {} s from {} s on, which would end the round; cut that part out",
                    MAX_TRACE_DELAY / SECOND,
                    seconds(last_arrival)
                );
                return Err(Problem::in_file(&self.written, cause));
            }
            last_arrival = last_arrival.max(arrival.unwrap_or(0));
        }
        Ok(())
    }
}
