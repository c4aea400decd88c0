//! A trace in words, and whether a round can be played on it.

use snapback_shared::net::trace::LinkTrace;
use snapback_shared::net::trace::{
    DELIVERY_BYTES, MAX_TRACE_DELAY, Measurement, TRACE_STEP, TimeBase, step_of,
};
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, as_ms, percentile};

use super::TraceFile;

/// How long a round may wait beyond its countdown.
const LONGEST_WAIT_S: u32 = 30;

fn seconds(span: Micros) -> f64 {
    (as_ms(span) / 10.0).round() / 100.0
}

fn probes(what: &str, delays: &[Option<Micros>], length: Micros) -> String {
    let mut answered: Vec<Micros> = delays.iter().flatten().copied().collect();
    let mean = as_ms(answered.iter().sum()) / answered.len() as f64;
    let [least, median, most] = [0, 50, 100].map(|pct| as_ms(percentile(&mut answered, pct).unwrap_or(0)));
    let lost = match delays.len() - answered.len() {
        0 => String::new(),
        lost => format!("; {lost} {} lost", if lost == 1 { "probe" } else { "probes" }),
    };
    format!(
        "a trace of {} s; {what} from {least} to {most} ms, mean {mean:.2} ms, median {median} ms{lost}",
        seconds(length)
    )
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
            let length = step.saturating_mul(delays.len() as Micros);
            format!("{}; read as {}, one every {} ms", probes(what, delays, length), self.how, as_ms(step))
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
                format!("{}; read as {}", probes(what, delays, ends[ends.len() - 1]), self.how)
            }
        }
    }

    /// Why a round with these settings cannot be played on it, if it cannot.
    pub fn obstacle(&self, settings: &Settings) -> Option<String> {
        if self.trace.needs_step() && step_of(settings).is_none() {
            return Some(format!(
                "was read as {}, and has no times; set `trace_step_ms` to the time between its lines, such as 1000",
                self.how
            ));
        }
        // A client takes a longer silence for a server that has gone.
        let reach = Micros::from(settings.countdown_s + LONGEST_WAIT_S + settings.duration_s) * SECOND;
        let mut last_arrival = 0;
        for time in (0..reach).step_by(TRACE_STEP as usize) {
            let arrival = self.trace.transit(time, settings, 50).map(|delay| time + delay);
            if arrival.unwrap_or(time) - last_arrival > MAX_TRACE_DELAY + TRACE_STEP {
                return Some(format!(
                    "lets nothing through for over {} s from {} s on, which would end the round; cut that part out",
                    MAX_TRACE_DELAY / SECOND,
                    seconds(last_arrival)
                ));
            }
            last_arrival = last_arrival.max(arrival.unwrap_or(0));
        }
        None
    }
}
